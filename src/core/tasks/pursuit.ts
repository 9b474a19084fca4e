// Goes to where a leader was last seen, and turns there to find them.
import { fault, isFault } from '../contracts/index.ts';
import { angleBetween, dot, level, minus, planarDistance, plus, rotate, yawOf, yawPose } from '../geometry/index.ts';
import { headingRadOf, type Rigid, type Vec3 } from '../geometry/index.ts';
import type { Blocked, Route, Situation, Spot } from '../planning/index.ts';
import type { LabelStore, Track } from '../tracking/index.ts';
import type { Leader } from './leader.ts';
import { facing, turnOnTheSpot } from './lookout.ts';
import { Pilot } from './pilot.ts';
import { TASKS } from './thresholds.ts';

const { shortM, patienceNs, onwardsM, stepRad, dwellNs } = TASKS.follow.lost;

/** `sign` is 1 for a turn to the left, and `leftRad` what remains of it after this view. */
interface Sweep {
  view: Rigid;
  sign: number;
  leftRad: number;
  atViewNs?: bigint;
}

/** The leader may stand just out of sight, so the robot stops short of the place: on their trail, which was free. */
function spotsShortOf({ box, trajectory }: Track, toLast: Vec3): Spot[] {
  const onTrail = shortM
    .flatMap((metres) => trajectory.findLast(({ centre }) => planarDistance(centre, box.centre) > metres) ?? [])
    .map(({ centre }) => centre);
  const onTheWay = shortM.map((metres) => plus(box.centre, toLast, -metres));
  return [...onTrail, ...onTheWay].map((position, i) => ({ position, penaltyM: i }));
}

export class Pursuit {
  readonly #name: string;
  readonly #pilot: Pilot;
  #sweep?: Sweep;

  constructor(name: string, labels: LabelStore) {
    this.#name = name;
    this.#pilot = new Pilot(labels);
  }

  step({ last, direction }: Leader, given: Situation, nowNs: bigint): Route | Blocked {
    const { fixedFromBase } = given;
    if (this.#sweep) return this.#turn(this.#sweep, fixedFromBase, nowNs);
    const toLast = level(minus(last.box.centre, fixedFromBase.translation));
    const onwards = direction ?? toLast;
    const now: Situation = {
      ...given,
      spec: { ...given.spec, end: 'destination' },
      target: undefined,
      destination: yawPose(last.box.centre, yawOf(plus(toLast, onwards))),
      spots: spotsShortOf(last, toLast),
    };
    const isThere = planarDistance(last.box.centre, fixedFromBase.translation) < shortM[0];
    const route = isThere ? undefined : this.#pilot.routeIn(now);
    const mayWait = nowNs - last.lastSeenNs < patienceNs;
    if (route && (isFault(route) ? mayWait : !route.isReached)) return route;

    const view = facing(plus(last.box.centre, onwards, onwardsM), fixedFromBase);
    const sign = dot(onwards, rotate(fixedFromBase, [0, 1, 0])) < 0 ? -1 : 1;
    return this.#turn((this.#sweep = { view, sign, leftRad: 2 * Math.PI }), fixedFromBase, nowNs);
  }

  /** The robot stays at each view for long enough to see who moves there. */
  #turn(sweep: Sweep, fixedFromBase: Rigid, nowNs: bigint): Route | Blocked {
    const { view, sign, leftRad } = sweep;
    if (angleBetween(view, fixedFromBase) < TASKS.lookAround.toleranceRad) sweep.atViewNs ??= nowNs;
    if (nowNs - (sweep.atViewNs ?? nowNs) <= dwellNs) return turnOnTheSpot(view, fixedFromBase);
    if (leftRad <= 0)
      return fault('not_found', `The ${this.#name} is lost; the robot goes on when they come back into view.`);
    const next = yawPose(view.translation, headingRadOf(view) + sign * stepRad);
    this.#sweep = { view: next, sign, leftRad: leftRad - stepRad };
    return turnOnTheSpot(next, fixedFromBase);
  }
}
