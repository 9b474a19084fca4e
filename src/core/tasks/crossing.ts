// Drives into a gap, or through it. Lines from its two ends close every way round.
import { fault, isFault, type Fault } from '../contracts/index.ts';
import { dot, heading, lerp, level, minus, planarDistance, plus, rotate } from '../geometry/index.ts';
import { distanceToLeg, yawOf, yawPose, type Leg, type Rigid, type Vec3 } from '../geometry/index.ts';
import { middleOfGap, onwardsOf, pastGapM, type Gap } from '../grounding/index.ts';
import { placeInWords } from '../language/index.ts';
import { MAPPING } from '../mapping/index.ts';
import { RestWatch, type Blocked, type Route, type Situation, type Spot } from '../planning/index.ts';
import type { LabelStore } from '../tracking/index.ts';
import { Pilot } from './pilot.ts';
import { TASKS } from './thresholds.ts';

const { atGapM, funnelRad, acrossShares, beyond, penaltyPerM } = TASKS.crossing;

const acrossOf = ({ ends: [left, right] }: Gap): Vec3 => level(minus(right, left));
const reversed = (gap: Gap): Gap => ({ ...gap, ends: [gap.ends[1], gap.ends[0]] });

/** Along the gap's line, from its nearer end; negative between the ends. */
const outsideM = (gap: Gap, point: Vec3): number =>
  Math.abs(dot(minus(point, middleOfGap(gap)), acrossOf(gap))) - planarDistance(...gap.ends) / 2;

/** They lean away from the robot, which may start in line with the two things. */
function linesFrom(gap: Gap): Leg[] {
  const onwardsRad = yawOf(onwardsOf(gap));
  return gap.ends.map((end, i) => {
    const outwards = heading(onwardsRad + (i === 0 ? 1 : -1) * (Math.PI / 2 - funnelRad));
    return [end, plus(end, outwards, MAPPING.endlessM)];
  });
}

function spotsIn(gap: Gap): Spot[] {
  return acrossShares.map((share) => {
    const position = lerp(...gap.ends, share);
    return { position, penaltyM: penaltyPerM * planarDistance(position, middleOfGap(gap)) };
  });
}

/** Clear of the things if there is room, and at least so far that all of the robot is through when it stops. */
function spotsBeyond(gap: Gap, { options: { robot, goal } }: Situation): Spot[] {
  const leastM = Math.max(robot.radius, robot.rectangle?.backM ?? 0) + goal.tolerance + beyond.wallM;
  const thickM = Math.min(beyond.maxThickM, Math.max(0, ...gap.flanks.map((point) => pastGapM(gap, point))));
  const bestM = leastM + thickM;
  const best = plus(middleOfGap(gap), onwardsOf(gap), bestM);
  return [bestM, (bestM + leastM) / 2, leastM].flatMap((pastM) =>
    beyond.asideM.map((asideM) => {
      const position = plus(plus(middleOfGap(gap), onwardsOf(gap), pastM), acrossOf(gap), asideM);
      return { position, penaltyM: penaltyPerM * planarDistance(position, best) };
    }),
  );
}

/** Another planner has its own way to the goal, so the route tells it where to cross. */
function withPoseInGap(route: Route, gap: Gap, { fixedFromBase, options }: Situation): Route {
  const points = [fixedFromBase, ...route.waypoints, route.goal].map(({ translation }) => translation);
  const pastM = points.map((point) => pastGapM(gap, point));
  const leg = pastM.findLastIndex((metres, i) => metres <= 0 && pastM[i + 1] > 0);
  if (leg < 0) return route;
  const [from, to] = points.slice(leg);
  const inGap = yawPose(lerp(from, to, pastM[leg] / (pastM[leg] - pastM[leg + 1])), yawOf(minus(to, from)));
  const isNear = ({ translation }: Rigid, tolerances: number): boolean =>
    planarDistance(translation, inGap.translation) < tolerances * options.goal.tolerance;
  // A planner would stop at a pose that it has all but reached.
  if (isNear(fixedFromBase, 1.5)) return route;
  const own = route.waypoints.find((waypoint) => isNear(waypoint, 0.25));
  return {
    ...route,
    mustPass: own ?? inGap,
    waypoints: own ? route.waypoints : route.waypoints.toSpliced(leg, 0, inGap),
  };
}

function tooNarrow(gap: Gap, what: string, { fixedFromBase, options }: Situation): Fault {
  const widths = `is ${gap.widthM.toFixed(2)} m wide, and the robot ${(2 * options.robot.radius).toFixed(2)} m`;
  const place = placeInWords(middleOfGap(gap), fixedFromBase);
  return fault('blocked', `The ${what}, ${place}, ${widths}; choose another way, or check robot.radius.`);
}

export class Crossing {
  /** The gap, in words. */
  readonly #what: string;
  readonly #passes: boolean;
  readonly #pilot: Pilot;
  readonly #rest = new RestWatch();
  /** Its first end is on the left of a robot that goes through. */
  #gap?: Gap;
  #hasCrossed = false;
  #isReached = false;

  constructor(what: string, passes: boolean, labels: LabelStore) {
    this.#what = what;
    this.#passes = passes;
    this.#pilot = new Pilot(labels);
  }

  get gap(): Gap | undefined {
    return this.#gap;
  }

  get hasCrossed(): boolean {
    return this.#hasCrossed;
  }

  /** From here on, its sides leave the view. */
  isAtGap({ translation }: Rigid): boolean {
    return this.#hasCrossed || (this.#gap !== undefined && distanceToLeg(translation, ...this.#gap.ends) < atGapM);
  }

  /** `measured` is the gap as it is now known. */
  advance(measured: Gap, given: Situation, nowNs: bigint): Route | Blocked {
    const gap = (this.#gap = this.#directed(measured, given.fixedFromBase));
    const now: Situation = {
      ...given,
      spec: { ...given.spec, end: 'destination' },
      target: undefined,
      obstacle: undefined,
      destination: yawPose(middleOfGap(gap), yawOf(onwardsOf(gap))),
      spots: this.#passes ? spotsBeyond(gap, given) : spotsIn(gap),
      closedLines: linesFrom(gap),
    };
    const route = this.#pilot.routeIn(now);
    const isTooNarrow = gap.widthM < TASKS.crossing.minWidthRadii * now.options.robot.radius;
    if (isFault(route))
      return isTooNarrow ? { ...route, ...tooNarrow(gap, this.#what, now), outOfView: undefined } : route;
    this.#isReached = route.isReached && (this.#hasCrossed || this.#hasStoppedInGap(now, nowNs));
    return { ...(this.#passes ? withPoseInGap(route, gap, now) : route), isReached: this.#isReached };
  }

  /** Within the tolerance of its goal a robot may still be short of the gap, so its planner gets time to finish. */
  #hasStoppedInGap({ fixedFromBase }: Situation, nowNs: bigint): boolean {
    const isOnLine = pastGapM(this.#gap!, fixedFromBase.translation) > -TASKS.crossing.onLineM;
    return !this.#passes && (this.#isReached || isOnLine || this.#rest.isAtRest(fixedFromBase, nowNs));
  }

  /** The gap, turned so that the robot is before it, unless the robot has come through. */
  #directed(measured: Gap, fixedFromBase: Rigid): Gap {
    const base = fixedFromBase.translation;
    const onwards = this.#gap ? onwardsOf(this.#gap) : rotate(fixedFromBase, [1, 0, 0]);
    const gap = dot(onwardsOf(measured), onwards) < 0 ? reversed(measured) : measured;
    const pastM = pastGapM(gap, base);
    const asideM = outsideM(gap, base);
    this.#hasCrossed ||= asideM < 0 && pastM > 0 && pastM < TASKS.crossing.maxStepM;
    const isBefore = pastM <= (this.#gap ? Math.tan(funnelRad) * Math.max(0, asideM) : 0);
    if (this.#hasCrossed || isBefore) return gap;
    this.#pilot.restart();
    return reversed(gap);
  }
}
