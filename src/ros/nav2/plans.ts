// The plan of Nav2's present mission. Nav2 publishes nothing on that topic when a mission ends, or when it finds no way.
import { decodePath, TYPES } from '../../io/bag/cdr.ts';
import type { Plan } from '../../runtime/nav2/adviser.ts';
import type { Log } from '../client/log.ts';
import { GOAL_STATUS, qosOf, type Node, type Rcl } from '../client/rcl.ts';
import { isActive, watchGoals, type Statuses } from './goal-status.ts';

const NAVIGATORS = ['navigate_to_pose', 'navigate_through_poses'];
const isAborted = (status: number | undefined): boolean => status === GOAL_STATUS.aborted;
/** By action. Each new plan aborts the controller's goal, so a robot that is stuck shows only in the recovery. */
const NO_WAY = { compute_path_to_pose: isAborted, compute_path_through_poses: isAborted, spin: isActive };
/** How long a plan counts if no known navigator runs. The slower stock tree plans every three seconds. */
const MAX_AGE_MS = 4000;

export class Plans {
  readonly #node: Node;
  /** The status topics of the navigators that have a goal. */
  readonly #running = new Set<string>();
  #newest?: { plan: Plan; atMs: number };

  constructor(rcl: Rcl, node: Node, log: Log, onNoWay: () => void) {
    this.#node = node;
    const onPlan = (bytes: Uint8Array): void => {
      const plan = decodePath(bytes);
      const isFinite = plan?.poses.every(({ pose: { position } }) => Number.isFinite(position.x + position.y));
      if (plan?.header.frame_id && plan.poses.length > 0 && isFinite) this.#newest = { plan, atMs: performance.now() };
    };
    node.createSubscription(TYPES.path, 'plan', { ...qosOf(rcl, 'reliable', 1), isRaw: true }, log.guard(onPlan));
    for (const navigator of NAVIGATORS) {
      const topic = watchGoals(rcl, node, navigator, log, (statuses) => {
        if ([...statuses.values()].some(isActive)) this.#running.add(topic);
        else if (this.#running.delete(topic) && this.#running.size === 0) this.#newest = undefined;
      });
    }
    for (const [action, showsNoWay] of Object.entries(NO_WAY)) {
      let before: Statuses = new Map();
      watchGoals(rcl, node, action, log, (statuses) => {
        if ([...statuses].some(([id, status]) => showsNoWay(status) && !showsNoWay(before.get(id)))) onNoWay();
        before = statuses;
      });
    }
  }

  get current(): Plan | undefined {
    if (this.#newest && performance.now() - this.#newest.atMs > MAX_AGE_MS) {
      for (const topic of this.#running) if (this.#node.countPublishers(topic) === 0) this.#running.delete(topic);
      if (this.#running.size === 0) this.#newest = undefined;
    }
    return this.#newest?.plan;
  }
}
