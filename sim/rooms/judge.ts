// Judges a run by the true room.
import type { Decision } from '../../src/core/contracts/messages.ts';
import type { Vec3 } from '../../src/core/geometry/rigid.ts';
import type { Part } from '../solids.ts';
import {
  endOf,
  gapFromBody,
  gapToAny,
  inBodyBand,
  isWallBetween,
  partsOf,
  relativeToObstacle,
  shortestWayM,
  windingRad,
} from './geometry.ts';
import { ROBOT, type FloorPose } from './robot.ts';
import { sideOf, type Room } from './room.ts';

export type Verdict =
  'reached' | 'false reached' | 'collision' | 'fall' | 'wrong side' | `gave up: ${Decision['status']}`;

/** The model's delay is added to each time. */
const LIMITS = { restS: 15, totalS: 90, toTargetM: 0.8, toDestinationM: 0.4, toBlockerM: 0.2 };

/** The run so far. */
export interface Moment {
  /** Where each thing is now. */
  solids: Part[];
  trail: FloorPose[];
  decision: Decision;
  timeS: number;
  /** Since the robot last drove forwards. */
  restS: number;
}

export class Judge {
  /** Between the robot's body and anything that it could touch. */
  leastGapM = Infinity;
  readonly #room: Room;
  #hasComeAbreast = false;

  constructor(room: Room) {
    this.#room = room;
  }

  /** How the run ends at this step, if it does. */
  verdictAt(moment: Moment): Verdict | undefined {
    const { x, y } = moment.trail.at(-1)!;
    const { status } = moment.decision;
    // A crowd also walks into a robot that stands still.
    const solids = this.#room.crowdAt ? this.#room.solids : moment.solids;
    const gapM = gapFromBody(solids.filter(inBodyBand), moment.trail.at(-1)!, this.#room);
    this.leastGapM = Math.min(this.leastGapM, gapM);
    if (gapM < 0) return 'collision';
    if (gapToAny(this.#room.pits, x, y) < 0.8 * ROBOT.radiusM) return 'fall';
    if (this.#reportsWrongSide(moment) || this.#comesAbreastOnWrongSide(moment)) return 'wrong side';
    if (this.#room.limits?.toDestinationM && this.#isAtEnd(x, y)) return 'reached';
    if (status !== 'reached') return this.#isOutOfTime(moment) ? `gave up: ${status}` : undefined;
    if (this.#isWoundWrongly(moment)) return 'wrong side';
    return this.#isAtEnd(x, y) ? 'reached' : 'false reached';
  }

  #reportsWrongSide({ decision }: Moment): boolean {
    const { mustReportSide = false, side } = this.#room;
    return mustReportSide && decision.status === 'ok' && decision.side !== side;
  }

  #comesAbreastOnWrongSide({ solids, trail, decision }: Moment): boolean {
    const room = this.#room;
    if (!room.obstacleAt || this.#hasComeAbreast) return false;
    const { x, y } = trail.at(-1)!;
    const [person] = room.destination ? partsOf(solids, 'person') : [];
    const [obstacle] = partsOf(solids, room.task.obstacle);
    // Someone who walks towards the start gives no steady line from there.
    const { pastM, leftM } = person
      ? { pastM: x - person.centre[0], leftM: y - person.centre[1] }
      : relativeToObstacle(obstacle?.centre ?? room.obstacleAt, x, y);
    this.#hasComeAbreast = pastM > 0;
    const side = room.side ?? decision.side;
    return this.#hasComeAbreast && side !== 'none' && side !== sideOf(leftM);
  }

  /** A robot can get to its end without ever coming abreast of the obstacle. */
  #isWoundWrongly({ trail }: Moment): boolean {
    const { task, side, obstacleAt } = this.#room;
    return Boolean(task.obstacle && side) && sideOf(windingRad(obstacleAt!, trail)) !== side;
  }

  #isOutOfTime({ timeS, restS }: Moment): boolean {
    const { maxRestS = LIMITS.restS, delayS = 0, limits } = this.#room;
    return restS > maxRestS + delayS || timeS > (limits ?? LIMITS).totalS + delayS;
  }

  #isAtEnd(x: number, y: number): boolean {
    const room = this.#room;
    const gapM = gapToAny(endOf(room), x, y);
    if (room.destination) return gapM < (room.limits?.toDestinationM ?? LIMITS.toDestinationM);
    // The robot cannot get as near to a thing on a table, so there the distance is from its edge.
    const limitM =
      LIMITS.toTargetM +
      (room.task.target === 'red vase' ? ROBOT.radiusM : 0) +
      Math.max(0, (room.rectangle?.frontM ?? 0) - ROBOT.radiusM);
    return gapM <= limitM && !isWallBetween(room, x, y);
  }
}

/** In a closed room the robot must stop, and one of the `blockers` that it gives must be at what closes the way. */
export function wentWell(room: Room, verdict: Verdict, blockers: Vec3[]): boolean {
  if (!room.blocker) return verdict === 'reached';
  const closing = [...partsOf(room.solids, room.blocker), ...room.pits];
  return verdict === 'gave up: blocked' && blockers.some(([x, y]) => gapToAny(closing, x, y) < LIMITS.toBlockerM);
}

/** The way driven, over the shortest one on that side that ends as near to the target. */
export function detourOf(room: Room, { x, y }: FloorPose, drivenM: number): number {
  return drivenM / shortestWayM(room, ROBOT.radiusM, gapToAny(endOf(room), x, y));
}
