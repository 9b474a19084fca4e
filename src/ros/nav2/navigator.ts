// A client of Nav2's NavigateToPose, which follows only the newest goal and can stop all of its own.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf } from '../../core/contracts/fault.ts';
import type { PoseStamped } from '../../core/contracts/messages.ts';
import type { Log } from '../client/log.ts';
import { GOAL_STATUS, type ActionClient, type Client, type Node, type Rcl } from '../client/rcl.ts';

export const NAVIGATE = 'nav2_msgs/action/NavigateToPose';

export type Navigation =
  { phase: 'sent' | 'running' | 'refused' | 'succeeded' | 'cancelled' } | { phase: 'aborted'; reason: string };

/** Older releases of Nav2 have neither field. */
interface Result {
  error_code?: number;
  error_msg?: string;
}

/** A request can be lost, and a cancel can overtake its goal, so it is repeated until the goal has ended. */
const CANCEL = { periodMs: 200, maxTries: 10 };

export class Navigator {
  readonly name: string;
  readonly #action: ActionClient<Result>;
  readonly #cancel: Client;
  readonly #log: Log;
  /** The ids of the goals that have not ended. A goal that was meant to replace another may have been refused. */
  readonly #open = new Set<Uint8Array>();
  #newest?: { navigation: Navigation };

  constructor(rcl: Rcl, node: Node, log: Log) {
    [this.name, this.#log] = [node.resolveTopicName('navigate_to_pose'), log];
    this.#action = new rcl.ActionClient(node, NAVIGATE, this.name);
    // The action client can cancel a goal only after the reply to it has come.
    this.#cancel = node.createClient('action_msgs/srv/CancelGoal', `${this.name}/_action/cancel_goal`);
  }

  get isAvailable(): boolean {
    return this.#action.isActionServerAvailable();
  }

  /** What has become of the newest goal; undefined after a stop. */
  get navigation(): Navigation | undefined {
    return this.#newest?.navigation;
  }

  send(pose: PoseStamped): void {
    const goal: { navigation: Navigation } = (this.#newest = { navigation: { phase: 'sent' } });
    const uuid = new Uint8Array(randomBytes(16));
    this.#open.add(uuid);
    void this.#run(pose, uuid, () => (goal.navigation = { phase: 'running' }))
      .catch((error: unknown): Navigation => ({ phase: 'aborted', reason: reasonOf(error) }))
      .then((end) => {
        goal.navigation = end;
        this.#open.delete(uuid);
      });
  }

  /** Resolves when Nav2 has ended the goals, or has not answered. */
  async stop(): Promise<void> {
    this.#newest = undefined;
    let goals = [...this.#open];
    for (let tries = 0; tries < CANCEL.maxTries && goals.length > 0; tries++) {
      for (const uuid of goals)
        this.#cancel.sendRequest({ goal_info: { goal_id: { uuid }, stamp: { sec: 0, nanosec: 0 } } }, () => {});
      await sleep(CANCEL.periodMs);
      goals = goals.filter((uuid) => this.#open.has(uuid));
    }
    for (const uuid of goals) this.#open.delete(uuid);
    if (goals.length > 0 && this.isAvailable)
      this.#log.warn('Nav2 has not confirmed the stop, so the robot may still move; check its bt_navigator.');
  }

  async #run(pose: PoseStamped, uuid: Uint8Array, onAccepted: () => void): Promise<Navigation> {
    const handle = await this.#action.sendGoal({ pose, behavior_tree: '' }, undefined, { uuid });
    if (!handle.isAccepted()) return { phase: 'refused' };
    if (!this.#open.has(uuid)) void handle.cancelGoal();
    onAccepted();
    const { error_code, error_msg } = await handle.getResult();
    if (handle.status === GOAL_STATUS.succeeded) return { phase: 'succeeded' };
    if (handle.status === GOAL_STATUS.cancelled) return { phase: 'cancelled' };
    return { phase: 'aborted', reason: [error_code && `error ${error_code}`, error_msg].filter(Boolean).join(': ') };
  }
}
