// Runs the steps of a task, one after another, and holds them while the robot is told to wait.
import { fault, isFault, type Fault, type Task } from '../contracts/index.ts';
import type { Rigid } from '../geometry/index.ts';
import { placeIn } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { RobotState } from '../options.ts';
import type { Frame } from '../perception/index.ts';
import { RestWatch, type Route } from '../planning/index.ts';
import type { EngineContext } from './context.ts';
import type { Executor } from './executor.ts';
import type { Outcome, Progress } from './report.ts';
import type { TaskStep } from './steps.ts';
import { TASKS } from './thresholds.ts';
import { TurnExecutor } from './turn.ts';

export const PAUSED: Fault = fault('paused', 'The robot waits; say "continue" to go on, or "stop".');

/** A step is one stage, or two if the robot first turns round. */
type Stage = Pick<TaskStep, 'start'> & { stepIndex: number };

function stagesOf({ command, start }: TaskStep, stepIndex: number): Stage[] {
  const turnRound = { stepIndex, start: () => new TurnExecutor(Math.PI) };
  return [...(command.afterTurningRound ? [turnRound] : []), { stepIndex, start }];
}

export class Sequence {
  isPaused = false;
  /** Of the present stage. */
  executor!: Executor;
  readonly #steps: TaskStep[];
  readonly #stages: Stage[];
  readonly #context: EngineContext;
  #stageIndex = 0;
  /** The present step is reached, and the planner is finishing it. */
  #ending?: { sinceNs: bigint; rest: RestWatch };

  /** Names that were found before `frame` are looked for again. */
  constructor(steps: TaskStep[], context: EngineContext, frame?: Frame) {
    this.#steps = steps;
    this.#stages = steps.flatMap(stagesOf);
    this.#context = context;
    this.#start(0, frame);
  }

  get task(): Task {
    return this.#steps[this.#stepIndex].task;
  }

  get progress(): Progress {
    return { step: this.#stepIndex + 1, texts: this.#steps.map(({ text }) => text) };
  }

  step(world: WorldModel, robot: RobotState, nowNs: bigint): Outcome {
    const outcome = this.executor.step(world, robot, nowNs);
    const next = this.#stages.at(this.#stageIndex + 1);
    if (!next) return outcome;
    const { result } = outcome;
    if (isFault(result) || !result.isReached) {
      this.#ending = undefined;
      return { ...outcome, goesOn: true };
    }
    if (next.stepIndex !== this.#stepIndex && !this.#hasEnded(robot, nowNs))
      return { ...outcome, result: { ...result, isReached: false }, keepout: undefined, goesOn: true };
    this.#start(this.#stageIndex + 1, world.frame);
    this.executor.placeDestination(this.#asPlanned(robot, result));
    return this.step(world, robot, nowNs);
  }

  get #stepIndex(): number {
    return this.#stages[this.#stageIndex].stepIndex;
  }

  #start(stageIndex: number, frame?: Frame): void {
    const { labels, scheduler } = this.#context;
    scheduler.cancel();
    // "The nearest chair" was another chair from where the robot stood before.
    labels.unbind((name) => placeIn(name) !== undefined);
    if (frame) labels.distrustBefore(frame.stampNs);
    this.#stageIndex = stageIndex;
    this.#ending = undefined;
    this.executor = this.#stages[stageIndex].start(this.#context);
  }

  /** A step is reached within a tolerance, and the planner then still has the rest of the way and its last turn. */
  #hasEnded({ fixedFromBase, fixedFrom }: RobotState, nowNs: bigint): boolean {
    const { robot, frames } = this.#context.options;
    const pose: Rigid = (robot.kind === 'arm' && fixedFrom.get(frames.tool)) || fixedFromBase;
    const { sinceNs, rest } = (this.#ending ??= { sinceNs: nowNs, rest: new RestWatch() });
    return rest.isAtRest(pose, nowNs) || nowNs - sinceNs > TASKS.maxRestWaitNs;
  }

  /** The next step counts from where this one was to end, so that the planner's tolerances do not add up. */
  #asPlanned(robot: RobotState, { goal }: Route): RobotState {
    return this.#context.options.robot.kind === 'mobile' ? { ...robot, fixedFromBase: goal } : robot;
  }
}
