// A client of Nav2's NavigateToPose, which says what has become of the newest goal.
import { reasonOf, type PoseStamped } from '../../core/contracts/index.ts';
import { toNs } from '../../core/geometry/index.ts';
import { GOAL_STATUS, type ActionClient, type Node, type Rcl } from '../client/rcl.ts';
import { NAVIGATOR, uuidOf, type OwnGoals } from './own-goals.ts';

export const NAVIGATE = 'nav2_msgs/action/NavigateToPose';

export type Navigation =
  /** `accepted` becomes `running` with the first feedback. `lost`: Nav2 has gone silent, or has been restarted. */
  | { phase: 'sent' | 'accepted' | 'running' | 'refused' | 'lost' | 'succeeded' | 'cancelled' }
  /** `dropped`: aborted with error code 0, so neither the planner nor the controller has failed. */
  | { phase: 'dropped'; atMs: number }
  | { phase: 'aborted'; reason: string };

/** Older releases of Nav2 have neither field. */
interface Result {
  error_code?: number;
  error_msg?: string;
}

interface Goal {
  navigation: Navigation;
  heardAtNs: bigint;
  /** Those that were there when it was sent. */
  servers: string[];
}

/**
 * Nav2 replies to a goal at once, and by default sends feedback a hundred times a second. This is ROS time, since a
 * simulator that the load slows down also delays those messages.
 */
const MAX_SILENCE_NS = toNs(3);

export const isUnderWay = ({ phase }: Navigation): boolean => ['sent', 'accepted', 'running'].includes(phase);

export class Navigator {
  readonly name: string;
  readonly #action: ActionClient<Result>;
  readonly #goals: OwnGoals;
  readonly #nowNs: () => bigint;
  #newest?: Goal;

  constructor(rcl: Rcl, node: Node, goals: OwnGoals, nowNs: () => bigint) {
    this.name = node.resolveTopicName(NAVIGATOR);
    this.#action = new rcl.ActionClient(node, NAVIGATE, this.name);
    this.#goals = goals;
    this.#nowNs = nowNs;
  }

  get isAvailable(): boolean {
    return this.#action.isActionServerAvailable();
  }

  /** What has become of the newest goal; undefined after a stop. */
  get navigation(): Navigation | undefined {
    const goal = this.#newest;
    if (goal && isUnderWay(goal.navigation) && this.#isLost(goal)) goal.navigation = { phase: 'lost' };
    return goal?.navigation;
  }

  send(pose: PoseStamped): void {
    const goal: Goal = { navigation: { phase: 'sent' }, heardAtNs: this.#nowNs(), servers: this.#goals.servers };
    const id = this.#goals.open();
    this.#newest = goal;
    this.#action._feedbackCallbacks.clear();
    void this.#run(pose, id, goal)
      .catch((error: unknown): Navigation => ({ phase: 'aborted', reason: reasonOf(error) }))
      .then((end) => {
        // A lost goal is cancelled by this node, which must not pass for another node's doing.
        if (isUnderWay(goal.navigation)) goal.navigation = end;
        this.#goals.forget(id);
        if (end.phase !== 'dropped') return;
        this.#goals.noteDrop(this.#nowNs());
        if (!this.#newest) this.#goals.cancelAll();
      });
  }

  stop(): void {
    this.#newest = undefined;
    this.#goals.cancelAll();
  }

  #isLost({ navigation, heardAtNs, servers }: Goal): boolean {
    if (this.#goals.servers.some((server) => !servers.includes(server))) return true;
    // Another server of this action need not send feedback.
    return navigation.phase !== 'accepted' && this.#nowNs() - heardAtNs > MAX_SILENCE_NS;
  }

  async #run(pose: PoseStamped, id: string, goal: Goal): Promise<Navigation> {
    const onFeedback = (): void => {
      goal.heardAtNs = this.#nowNs();
      if (isUnderWay(goal.navigation)) goal.navigation = { phase: 'running' };
    };
    const handle = await this.#action.sendGoal({ pose, behavior_tree: '' }, onFeedback, { uuid: uuidOf(id) });
    if (!handle.isAccepted()) return { phase: 'refused' };
    if (goal.navigation.phase === 'sent') goal.navigation = { phase: 'accepted' };
    const { error_code, error_msg } = await handle.getResult();
    if (handle.status === GOAL_STATUS.succeeded) return { phase: 'succeeded' };
    if (handle.status === GOAL_STATUS.cancelled) return { phase: 'cancelled' };
    // Before localisation, or while another navigator runs, Nav2 accepts a goal and aborts it at once, with no code.
    if (!error_code && goal.navigation.phase === 'accepted') return { phase: 'refused' };
    if (error_code === 0) return { phase: 'dropped', atMs: performance.now() };
    return { phase: 'aborted', reason: [error_code && `error ${error_code}`, error_msg].filter(Boolean).join(': ') };
  }
}
