// Words with two readings, as in "past the rack on the right". The robot moves only if the scene allows just one.
import { fault, isFault, type Fault, type Task } from '../contracts/index.ts';
import { apply, invert } from '../geometry/index.ts';
import { placeIn } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { RobotState } from '../options.ts';
import { hasEverMoved } from '../tracking/index.ts';
import type { Executor, NeededTracks } from './executor.ts';
import type { Outcome } from './report.ts';
import { ROLES } from './task-spec.ts';
import { idOf, trackOf } from './thing.ts';
import { TASKS } from './thresholds.ts';

export interface Reading {
  task: Task;
  /** In words that have only this reading. */
  text: string;
  executor: Executor;
}

/** A turn to look commits to nothing, but a route past the obstacle does, whatever it is for. */
const hasGoal = ({ result, purpose, constraint }: Outcome): boolean =>
  !isFault(result) && (purpose === 'task' || (purpose === 'look' && constraint !== undefined));

/** The readings differ only in their obstacle, so another thing that is missing tells nothing. */
function lacksObstacle({ things }: Outcome): boolean {
  const obstacle = things?.get('obstacle');
  return obstacle?.state === 'missing' && obstacle.failure.status === 'not_found';
}

/** A passer-by does not change what the words mean. */
function isBlockedForGood({ result }: Outcome, { tracks }: WorldModel): boolean {
  if (!isFault(result) || result.status !== 'blocked') return false;
  return !tracks.some((track) => hasEverMoved(track) && result.blockers?.some(({ what }) => what === track.id));
}

/** As a name, "the rack on the right" also fits an only rack that is straight ahead. As a reading, it does not. */
function isAhead({ task, things }: Outcome, { fixedFromBase }: RobotState, world: WorldModel): boolean {
  const place = placeIn(task!.obstacle);
  const track = trackOf(things?.get('obstacle'), world);
  if (!track || !place || !('extreme' in place) || !['left', 'right'].includes(place.extreme)) return false;
  return Math.abs(apply(invert(fixedFromBase), track.box.centre)[1]) < TASKS.minAsideM;
}

const isRuledOut = (outcome: Outcome, robot: RobotState, world: WorldModel): boolean =>
  isBlockedForGood(outcome, world) || lacksObstacle(outcome) || isAhead(outcome, robot, world);

const comeToTheSame = (a: Outcome, b: Outcome): boolean =>
  a.constraint?.side === b.constraint?.side &&
  ROLES.every((role) => idOf(a.things?.get(role)) === idOf(b.things?.get(role)));

const bothFit = ([first, second]: Reading[]): Fault =>
  fault('ambiguous', `The words have two readings that the scene allows; say "${first.text}", or "${second.text}".`);

export class EitherReading implements Executor {
  readonly canUsePicture = false;
  /** Two, until the scene has decided. */
  #readings: Reading[];
  #hadNoObstacle = false;

  constructor(readings: Reading[]) {
    this.#readings = readings;
  }

  get retention(): NeededTracks {
    const all = this.#readings.map(({ executor }) => executor.retention);
    return {
      inUse: new Set(all.flatMap(({ inUse }) => [...inUse])),
      predicted: new Set(all.flatMap(({ predicted }) => [...predicted])),
    };
  }

  step(world: WorldModel, robot: RobotState, nowNs: bigint): Outcome {
    const outcomes = this.#readings.map(({ executor, task }) => ({ ...executor.step(world, robot, nowNs), task }));
    const isNewlyFound = this.#hadNoObstacle && !outcomes.every(lacksObstacle);
    this.#hadNoObstacle = outcomes.every(lacksObstacle);
    if (isNewlyFound) {
      // The other reading's search is from before the thing came into view.
      this.#readings[outcomes.findIndex(lacksObstacle)]?.executor.forgetAnswers();
      return this.step(world, robot, nowNs);
    }
    const open = outcomes.filter((outcome) => !isRuledOut(outcome, robot, world));
    if (outcomes.length === 1 || open.length === 0) return outcomes[0];
    const undecided = open.find((outcome) => !hasGoal(outcome));
    if (undecided) return undecided;
    if (open.length === 2 && !comeToTheSame(open[0], open[1]))
      return { result: bothFit(this.#readings), things: open[0].things };
    this.#readings = [this.#readings[outcomes.indexOf(open[0])]];
    return open[0];
  }

  placeDestination(robot: RobotState): void {
    for (const { executor } of this.#readings) executor.placeDestination(robot);
  }

  forgetAnswers(): void {
    for (const { executor } of this.#readings) executor.forgetAnswers();
  }

  forgetPositions(): void {
    for (const { executor } of this.#readings) executor.forgetPositions();
  }
}
