// All that the node does for Nav2: the mask in every mode, and the plan or the goals as nav2.mode says.
import { fault, isFault, type Decision, type Fault, type Task } from '../../core/contracts/index.ts';
import type { WorldModel } from '../../core/mapping/index.ts';
import type { RobotState } from '../../core/options.ts';
import type { KeepoutZone } from '../../core/planning/index.ts';
import { withdrawn } from '../../core/tasks/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import { Adviser } from '../../runtime/nav2/adviser.ts';
import type { Log } from '../client/log.ts';
import { needInterface } from '../client/optional.ts';
import type { Node, Rcl } from '../client/rcl.ts';
import { Driver } from './driver.ts';
import { FILTER_INFO, Keepout } from './keepout.ts';
import { NAVIGATE, Navigator } from './navigator.ts';
import { OwnGoals } from './own-goals.ts';
import { Plans } from './plans.ts';

interface Moment {
  decision: Decision;
  robot: RobotState | Fault;
  wall?: KeepoutZone;
  requiredPose?: number;
}

const NO_WALL = fault(
  'blocked',
  "Nav2's costmap does not show the wall, so Nav2 would not keep to the side; enable its keepout filter, or update Nav2.",
);
const noWayOn = (side: string): Fault =>
  fault(
    'blocked',
    `Nav2 finds no way on the ${side}, so the other side is open again, and the mission goes its own way.`,
  );

/** Nav2 is sent only the route's last pose, and would take the shortest way there, round a gap or through another door. */
function endingAt(index: number | undefined, decision: Decision): Decision {
  const { route } = decision;
  return index === undefined ? decision : { ...decision, route: { ...route, poses: route.poses.slice(0, index + 1) } };
}

export class Nav2Link {
  readonly #keepout: Keepout;
  readonly #goals: OwnGoals;
  readonly #driver?: Driver;
  readonly #plans?: Plans;
  readonly #adviser = new Adviser();
  readonly #noFilter: Fault;
  /** The wall that is in the mask. */
  #closed?: KeepoutZone;

  constructor(rcl: Rcl, node: Node, { nav2: { mode }, frames }: Settings, log: Log, nowNs: () => bigint) {
    if (mode !== 'off') needInterface(rcl, mode === 'drive' ? NAVIGATE : FILTER_INFO, `nav2.mode ${mode}`);
    this.#keepout = new Keepout(rcl, node, frames.fixed, log);
    // In every mode, since the node that was killed may have had another.
    this.#goals = new OwnGoals(rcl, node, log);
    if (mode === 'drive') this.#driver = new Driver(new Navigator(rcl, node, this.#goals, nowNs), this.#goals, nowNs);
    if (mode === 'advise') this.#plans = new Plans(rcl, node, log, () => this.#onNoWay());
    this.#noFilter = fault(
      'blocked',
      `No costmap reads ${node.resolveTopicName('~/filter_info')}, so Nav2 would not keep to the side; add config/nav2-keepout.yaml to its parameters.`,
    );
  }

  /** The robot takes its goals from elsewhere. */
  get isAdvising(): boolean {
    return this.#plans !== undefined;
  }

  /** Call with each task from the user. `afterSuccess`: the one before has ended at its goal. */
  onTask(task: Task, afterSuccess: boolean): void {
    this.#adviser.setRequest(task);
    this.#driver?.startTask(afterSuccess);
  }

  /** The task that Nav2's plan now calls for, if it is not the running one. */
  taskFromPlan({ decision, robot }: Moment, world: WorldModel | undefined, settings: Settings): Task | undefined {
    if (!this.#plans || isFault(robot)) return undefined;
    return this.#adviser.next(
      this.#plans.current,
      { decision, robot, world, isSideClosed: this.#closed !== undefined },
      settings,
    );
  }

  /** Returns the decision, or one with no goal if Nav2 will not follow it. With `adviceOnly`, Nav2 is left alone. */
  update(
    { decision, robot, wall, requiredPose }: Moment,
    { robot: { kind }, goal }: Settings,
    adviceOnly: boolean,
  ): Decision {
    if (adviceOnly) {
      this.#release();
      return decision;
    }
    const hasReader = this.#keepout.checkReader();
    const wanted = kind === 'mobile' && !this.#driver?.hasFailed ? wall : undefined;
    const closed = wanted && this.#plans ? this.#adviser.allowed(wanted) : wanted;
    this.#closed = closed;
    if (closed && !isFault(robot)) this.#keepout.show(closed, decision, robot, this.#adviser.goal);
    else this.#keepout.clear();
    if (wanted && !closed) return withdrawn(decision, noWayOn(decision.side));
    const unheeded = closed && this.#whyUnheeded(hasReader);
    const checked = unheeded ? withdrawn(decision, unheeded) : decision;
    const problem = this.#driver?.update(endingAt(requiredPose, checked), this.#keepout, goal.min_change);
    return problem ? withdrawn(decision, problem) : checked;
  }

  /** Resolves when Nav2 has stopped. */
  async stop(): Promise<void> {
    this.#release();
    await this.#goals.stopped();
  }

  close(): void {
    this.#goals.close();
  }

  #whyUnheeded(hasReader: boolean): Fault | undefined {
    if ((this.#driver || this.#plans) && !hasReader) return this.#noFilter;
    return this.#driver && this.#keepout.isMissing ? NO_WALL : undefined;
  }

  #onNoWay(): void {
    if (this.#closed) this.#adviser.giveUp(this.#closed);
  }

  #release(): void {
    this.#driver?.stop();
    this.#closed = undefined;
    this.#keepout.clear();
  }
}
