// Judges each step of an errand by the true meshes, when the engine says that the step is over.
import type { Decision } from '../../src/core/contracts/messages.ts';
import { distanceToLeg, legsCross, planarDistance, type Leg } from '../../src/core/geometry/planar.ts';
import { heading, minus, plus, radians, yawOf, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { ROBOT, type FloorPose } from '../rooms/robot.ts';
import { gapM, middleOf, type Body } from '../../src/evaluation/worlds/body.ts';
import type { Duty, Errand } from './errand.ts';
import { collides, Judge, radiusOf, type Moment, type Verdict } from './judge.ts';

const ALLOWED = { turnRad: radians(15), facingRad: radians(20), driveM: 0.4, offGapM: 0.4, widerM: 0.15 };
/** From the robot's edge to the walker. The end is judged when the walker has stood for `settleS`. */
const FOLLOWING = { minM: 0.3, maxAtEndM: 1.8, settleS: 10, facingRad: radians(35), totalS: 90 };
const LIMITS_S = { rest: 15, restInLaterStep: 40, eachStep: 90 };

const pointOf = ({ x, y }: FloorPose): Vec3 => [x, y, 0];
const offRad = (aRad: number, bRad: number): number => Math.acos(Math.cos(aRad - bRad));

function faces(pose: FloorPose, { columns, low, high }: Body, withinRad: number): boolean {
  const points = [low, high, ...Array.from({ length: columns.length / 3 }, (_, i) => columns.subarray(3 * i))];
  return points
    .slice(columns.length > 0 ? 2 : 0)
    .some(([x, y]) => offRad(yawOf([x - pose.x, y - pose.y, 0]), pose.yawRad) < withinRad);
}

/** An odd number of times, so it has not come back. */
const hasCrossed = (trail: FloorPose[], line: Vec3[]): boolean =>
  trail
    .slice(1)
    .flatMap((pose, i) => line.slice(1).filter((end, j) => legsCross(pointOf(trail[i]), pointOf(pose), line[j], end)))
    .length %
    2 ===
  1;

function isDone(duty: Duty, trail: FloorPose[], errand: Errand, startErrorRad: number): boolean {
  const [start, end] = [trail[0], trail.at(-1)!];
  const isClearOf = (gap: Leg): boolean => distanceToLeg(pointOf(end), ...gap) > radiusOf(errand);
  switch (duty.kind) {
    case 'go':
      return gapM(duty.targets, end.x, end.y) <= radiusOf(errand) + errand.allowedM;
    case 'face':
      return duty.targets.some((target) => faces(end, target, ALLOWED.facingRad));
    case 'turn':
      return offRad(end.yawRad - start.yawRad, duty.yawRad) < ALLOWED.turnRad + startErrorRad;
    case 'drive':
      return planarDistance(pointOf(end), plus(pointOf(start), heading(start.yawRad), duty.aheadM)) < ALLOWED.driveM;
    case 'through':
      return hasCrossed(trail, duty.gap) && isClearOf(duty.gap);
    case 'between': {
      const { things, gap, passes } = duty;
      const [first, second] = things.map(middleOf);
      if (passes) return hasCrossed(trail, [first, ...gap, second]) && isClearOf(gap);
      const toBothM = gapM([things[0]], end.x, end.y) + gapM([things[1]], end.x, end.y);
      const offM = Math.min(distanceToLeg(pointOf(end), ...gap), distanceToLeg(pointOf(end), first, second));
      return offM < ALLOWED.offGapM || toBothM < planarDistance(...gap) + ALLOWED.widerM;
    }
    case 'follow':
      return false;
  }
}

export class ErrandJudge {
  readonly #errand: Errand;
  /** Of the first step, which alone may have a side. */
  readonly #sides: Judge;
  readonly #yawToleranceRad: number;
  #step = 1;
  /** Since the step began. */
  #trail: FloorPose[] = [];

  /** A turn counts from the heading that the step before asked for, which a planner may miss by `yawToleranceRad`. */
  constructor(errand: Errand, yawToleranceRad = 0) {
    this.#yawToleranceRad = yawToleranceRad;
    this.#errand = errand;
    this.#sides = new Judge(errand, false);
  }

  verdictAt(moment: Moment): Verdict | undefined {
    const { pose, decision, timeS, restS } = moment;
    const { duties } = this.#errand;
    this.#trail.push(pose);
    if (collides(this.#errand, pose)) return 'collision';
    if (duties[0].kind === 'follow') return this.#verdictOfFollowing(moment);
    const isReached = decision.status === 'reached';
    if (this.#step === 1 && this.#sides.isOnWrongSide(pose, isReached || decision.step > 1)) return 'wrong side';
    for (; this.#step < decision.step + Number(isReached); this.#step++) {
      const startErrorRad = this.#step > 1 ? this.#yawToleranceRad : 0;
      if (!isDone(duties[this.#step - 1], this.#trail, this.#errand, startErrorRad)) return 'false reached';
      this.#trail = [pose];
    }
    if (isReached) return this.#step > duties.length ? 'reached' : 'false reached';
    const isInTime =
      restS <= LIMITS_S[this.#step > 1 ? 'restInLaterStep' : 'rest'] && timeS <= LIMITS_S.eachStep * duties.length;
    return isInTime ? undefined : `gave up: ${decision.status}`;
  }

  #verdictOfFollowing({ pose, decision, timeS, walkers }: Moment): Verdict | undefined {
    const [leader] = walkers;
    const before = this.#trail.at(-2) ?? pose;
    const roomM = ({ x, y }: FloorPose, body: Body): number => gapM([body], x, y) - ROBOT.radiusM;
    if (walkers.some(({ body }) => roomM(pose, body) < 0)) return 'collision';
    if (roomM(pose, leader.body) < Math.min(FOLLOWING.minM, roomM(before, leader.body) - 1e-3)) return 'too near';
    if (decision.status === 'reached' || decision.is_final) return 'false reached';
    if (timeS < Math.min(FOLLOWING.totalS, (leader.endedS ?? Infinity) + FOLLOWING.settleS)) return undefined;
    const isFacing = offRad(yawOf(minus(leader.at, pointOf(pose))), pose.yawRad) < FOLLOWING.facingRad;
    const isBehind = leader.endedS !== undefined && isFacing && roomM(pose, leader.body) < FOLLOWING.maxAtEndM;
    return isBehind && isHolding(decision) ? 'reached' : `gave up: ${decision.status}`;
  }
}

const isHolding = ({ status, objects }: Decision): boolean =>
  status === 'ok' && objects.some(({ role }) => role === 'target');
