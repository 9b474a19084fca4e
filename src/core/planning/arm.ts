// An arm moves its tool, or the thing that it carries. It avoids things by their boxes, and may go over them.
import { angleBetween, atHeight, convexHull, enclose, heading, IDENTITY, level, minus } from '../geometry/index.ts';
import { planarDistance, plus, pointOffBox, poseWithAxes, surfaceZ, topOf, unit, yawOf } from '../geometry/index.ts';
import type { Box, Rigid, Vec3 } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { isMoving, samplesOf } from '../tracking/index.ts';
import { fanOf, ringOf, subjectOf, type Body, type Goal, type Situation, type Spoke, type Spot } from './goals.ts';
import { gridPointsOf, prismOf, type Obstacles, type Prism } from './obstacles.ts';
import { lengthOf, pathBy, planAround } from './path.ts';
import { carriedBodyOf, isCarried, raisedPartOfSupport, spotOnSupport } from './placement.ts';
import type { Path, Problem, Robot } from './problem.ts';
import type { SideConstraint } from './sides.ts';
import { sightOfTarget } from './sight.ts';
import { PLANNING } from './thresholds.ts';

const DOWN: Vec3 = [0, 0, -1];
const SLICES = { points: 600, heightM: 0.06, minGapM: 0.05, maxUnseenM: 0.3 };

function spotsOf(situation: Situation, constraint: SideConstraint, body: Body): Spot[] {
  const { radiusM, halfHeightM } = body;
  const { spec, world, target, obstacle, destination } = situation;
  const atLeast = (point: Vec3, z: number): Vec3 =>
    atHeight(point, Math.max(z, surfaceZ(world.support, point) + halfHeightM));
  const above = (box: Box): Vec3 => atHeight(box.centre, topOf(box) + halfHeightM + spec.standoffM);
  function beside(box: Box, { yawRad, extraM, penaltyM }: Spoke): Spot {
    const point = pointOffBox(box, heading(yawRad), radiusM + spec.standoffM + extraM);
    if (spec.end === 'placement') return spotOnSupport(point, penaltyM, body, world);
    return { position: atLeast(point, box.centre[2]), penaltyM };
  }

  if (destination) return [{ position: atLeast(destination.translation, destination.translation[2]), penaltyM: 0 }];
  if (constraint.direction[2] === 1) return [{ position: above(obstacle!.box), penaltyM: 0 }];
  if (spec.end !== 'target') return fanOf(spec, constraint, radiusM).map((spoke) => beside(obstacle!.box, spoke));
  const { box } = target!;
  const ring = ringOf(constraint.axis).map((yawRad) => beside(box, { yawRad, extraM: 0, penaltyM: 0 }));
  const isFlat = box.size[2] < radiusM;
  return [...ring, { position: above(box), penaltyM: isFlat ? 0 : PLANNING.goals.abovePenaltyRadii * radiusM }];
}

/** Level slices of a thing that reaches in from above, such as a lamp, since one box would cover the table under it. */
function slicesOf(id: number, { visible, support, frame }: WorldModel): Prism[] | undefined {
  const segment = visible.get(id);
  if (!segment?.cut) return undefined;
  const points = samplesOf(segment, SLICES.points);
  if (points.some((point) => point[2] - surfaceZ(support, point) < SLICES.minGapM)) return undefined;
  const away = level(minus(segment.centroid, frame.fixedFromOptical.translation));
  return [...Map.groupBy(points, (point) => Math.floor(point[2] / SLICES.heightM))].map(([index, slice]) => {
    // The back is not seen, so a slice is taken to be as deep as it is wide.
    const [deepM, wideM] = enclose(slice, yawOf(away), 0, 0).size;
    const unseenM = Math.max(0, Math.min(wideM, SLICES.maxUnseenM) - deepM);
    const outline = convexHull([...slice, ...slice.map((point) => plus(point, away, unseenM))]);
    return { id, outline, bottom: index * SLICES.heightM, top: (index + 1) * SLICES.heightM };
  });
}

function obstaclesOf(situation: Situation): Obstacles {
  const { world, hollow, stampNs } = situation;
  const points = [...gridPointsOf(situation), ...(hollow?.points ?? [])];
  const prisms: Prism[] = [];
  for (const track of world.tracks) {
    if (track.id === hollow?.id || isCarried(track, situation) || world.observation.isOfArm(track.samples)) continue;
    const raised = raisedPartOfSupport(track, world);
    if (raised) points.push(...raised);
    else prisms.push(...((!isMoving(track) && slicesOf(track.id, world)) || [prismOf(track, stampNs)]));
  }
  return { points, prisms, movers: [], passing: [], guesses: [] };
}

/** Straight, or else up, across and down. */
function planOver(problem: Problem, usable: Goal[]): Path | undefined {
  const { start, obstacles, body } = problem;
  const { stepsPerM, marginShares } = PLANNING.over;
  const costOf = ({ position, penaltyM }: Goal): number => planarDistance(start, position) + penaltyM;
  const tops = [...obstacles.prisms.map(({ top }) => top), ...obstacles.points.map((point) => point[2])];
  for (const marginM of marginShares.map((share) => share * problem.marginM)) {
    // Lowest first, so that the arm passes under what hangs overhead.
    const heights = new Set(tops.map((top) => Math.ceil((top + body.halfHeightM + marginM) * stepsPerM) / stepsPerM));
    for (const goal of usable.toSorted((a, b) => costOf(a) - costOf(b))) {
      const lowestZ = Math.max(start[2], goal.position[2]);
      const higher = [...heights].filter((height) => height > lowestZ).sort((a, b) => a - b);
      for (const z of [lowestZ, ...higher]) {
        const waypoints = [start, goal.position].filter((end) => z - end[2] > 1e-3).map((end) => atHeight(end, z));
        const path = pathBy(problem, waypoints, goal);
        if (Math.min(...path.roomsM) >= PLANNING.margin.keptShare * marginM)
          return { ...path, avoidsGuesses: false, goesOver: true, ignoresSide: !problem.fence };
      }
    }
  }
  return undefined;
}

function toolPoseAt(end: Vec3, situation: Situation): Rigid {
  const { spec, destination, fixedFromBase } = situation;
  // A destination with no orientation of its own would point the tool at the ceiling.
  if (destination && spec.destination && angleBetween(spec.destination.pose, IDENTITY) > 1e-6) return destination;
  const subject = subjectOf(situation);
  const isFromAbove = spec.end === 'placement' || !subject || planarDistance(subject, end) < 1e-3;
  if (isFromAbove) return poseWithAxes(end, level(minus(end, fixedFromBase.translation)), DOWN);
  return poseWithAxes(end, DOWN, unit(minus(subject, end)));
}

export const arm: Robot = {
  canGoOver: true,
  knowsWhereItIs: ({ tool }) => tool !== undefined,
  bodyOf(situation) {
    const { radius, speed } = situation.options.robot;
    return situation.spec.end === 'placement'
      ? carriedBodyOf(situation)
      : { radiusM: radius, halfHeightM: radius, speed };
  },
  spotsOf,
  obstaclesOf,
  floorOf: () => ({ unseenWalls: [] }),
  sightOf: sightOfTarget,
  plan(problem, usable, { spec }, { isFixed }) {
    const around = spec.end === 'placement' ? undefined : planAround(problem, usable);
    if (around && problem.fence && isFixed) return around;
    const over = planOver(isFixed ? problem : { ...problem, fence: undefined }, usable);
    if (!around || !over) return around ?? over;
    return lengthOf(around, problem) > PLANNING.over.maxDetour * lengthOf(over, problem) ? over : around;
  },
  posesOf(points, situation) {
    const rotation = situation.toolRotation ?? toolPoseAt(points.at(-1)!, situation).rotation;
    return points.slice(1).map((translation) => ({ translation, rotation }));
  },
};
