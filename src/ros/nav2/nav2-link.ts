// All that the node does for Nav2: the mask in every mode, and the plan or the goals as nav2.mode says.
import { fault, isFault, type Fault } from '../../core/contracts/fault.ts';
import type { Decision } from '../../core/contracts/messages.ts';
import type { RobotState } from '../../core/options.ts';
import type { SideWall } from '../../core/planning/side-wall.ts';
import { withdrawn } from '../../core/tasks/report.ts';
import type { TaskRequest } from '../../core/tasks/task-spec.ts';
import type { Settings } from '../../io/config/settings.ts';
import { Adviser } from '../../runtime/nav2/adviser.ts';
import type { Log } from '../client/log.ts';
import { needInterface } from '../client/optional.ts';
import type { Node, Rcl } from '../client/rcl.ts';
import { Driver } from './driver.ts';
import { FILTER_INFO, Keepout } from './keepout.ts';
import { NAVIGATE, Navigator } from './navigator.ts';
import { Plans } from './plans.ts';

interface Moment {
  decision: Decision;
  robot: RobotState | Fault;
  wall?: SideWall;
}

export class Nav2Link {
  readonly #keepout: Keepout;
  readonly #driver?: Driver;
  readonly #plans?: Plans;
  readonly #adviser = new Adviser();
  readonly #noFilter: Fault;

  constructor(rcl: Rcl, node: Node, { nav2: { mode }, frames }: Settings, log: Log) {
    if (mode !== 'off') needInterface(rcl, mode === 'drive' ? NAVIGATE : FILTER_INFO, `nav2.mode ${mode}`);
    this.#keepout = new Keepout(rcl, node, frames.fixed, log);
    if (mode === 'drive') this.#driver = new Driver(new Navigator(rcl, node, log), log);
    if (mode === 'advise') this.#plans = new Plans(rcl, node, log);
    this.#noFilter = fault(
      'blocked',
      `No costmap reads ${node.resolveTopicName('~/filter_info')}, so Nav2 would not keep to the side; add config/nav2-keepout.yaml to its parameters.`,
    );
  }

  /** The robot takes its goals from elsewhere. */
  get isAdvising(): boolean {
    return this.#plans !== undefined;
  }

  /** Call with each task from the user. */
  onTask(request: TaskRequest): void {
    this.#adviser.setRequest(request);
  }

  /** The task that Nav2's plan now calls for, if it is not the running one. */
  taskFromPlan({ decision, robot, wall }: Moment, settings: Settings): TaskRequest | undefined {
    if (!this.#plans || isFault(robot)) return undefined;
    return this.#adviser.next(this.#plans.current, { decision, robot, isSideClosed: wall !== undefined }, settings);
  }

  /** Returns the decision, or one with no goal if Nav2 will not follow it. With `adviceOnly`, Nav2 is left alone. */
  update({ decision, robot, wall }: Moment, { robot: { kind }, goal }: Settings, adviceOnly: boolean): Decision {
    if (adviceOnly) {
      this.#release();
      return decision;
    }
    const closed = kind === 'mobile' && !this.#driver?.hasFailed(decision.task) ? wall : undefined;
    if (closed && !isFault(robot)) this.#keepout.show(closed, decision, robot);
    else this.#keepout.clear();
    const isIgnored = closed && (this.#driver || this.#plans) && !this.#keepout.isRead;
    const checked = isIgnored ? withdrawn(decision, this.#noFilter) : decision;
    const problem = this.#driver?.update(checked, this.#keepout, goal.min_change);
    return problem ? withdrawn(decision, problem) : checked;
  }

  /** The ~/follow action has succeeded. */
  leaveToFinish(): void {
    this.#driver?.leaveToFinish();
  }

  /** Resolves when Nav2 has stopped. */
  async stop(): Promise<void> {
    this.#release();
    await this.#driver?.stopped;
  }

  #release(): void {
    this.#driver?.stop();
    this.#keepout.clear();
  }
}
