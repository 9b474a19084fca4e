// Where a task may end. The list keeps its order from frame to frame, so a chosen goal follows its object.
import {
  bottomOf,
  distanceToPolygon,
  footprint,
  planarDistance,
  pointOffBox,
  spanOf,
  topOf,
} from '../geometry/planar.ts';
import { atHeight, dot, heading, leftOf, plus, radians, scaled, yawOf } from '../geometry/rigid.ts';
import type { Rigid, Vec3 } from '../geometry/rigid.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { stands, surfaceZ } from '../perception/plane.ts';
import type { EngineOptions, RobotState } from '../options.ts';
import type { Placed, SideConstraint } from './sides.ts';
import { PLANNING } from './thresholds.ts';

/** The robot as an upright cylinder that moves along the path. */
export interface Body {
  radiusM: number;
  halfHeightM: number;
  speed: number;
}

export interface Goal {
  /** Its place in the list. */
  index: number;
  position: Vec3;
  /** Added to a path's length when goals are compared. */
  penaltyM: number;
  /** The goals that are nearer to the target on the same bearing. */
  nearer?: Vec3[];
}

type Spot = Omit<Goal, 'index'>;

/** What a task says about where it ends. */
export interface GoalSpec {
  /** `side`: on a side of the obstacle. `placement`: the same, with room for the target that an arm carries. */
  end: 'target' | 'side' | 'placement' | 'past-obstacle' | 'destination';
  destination?: { frame: string; pose: Rigid };
  standoffM: number;
}

/** Everything that a path depends on, at one time and in the fixed frame. */
export interface Situation extends RobotState {
  spec: GoalSpec;
  options: EngineOptions;
  world: WorldModel;
  /** An arm's tool, if TF has it. Progress is measured there, or else at the base. */
  tool?: Vec3;
  target?: Placed;
  obstacle?: Placed;
  avoid?: Placed;
  destination?: Rigid;
  /** A point on the bearing of a target that has no range. */
  lookAt?: Vec3;
}

/** If true, the task's side says where to stop. If false, it says how to pass the obstacle. */
export const endsBesideObstacle = ({ end }: Pick<GoalSpec, 'end'>): boolean => end === 'side' || end === 'placement';

export function bodyOf({ spec, options: { robot }, target }: Situation): Body {
  if (robot.kind === 'mobile') return { radiusM: robot.radius, halfHeightM: Infinity, speed: robot.speed };
  if (spec.end !== 'placement') return { radiusM: robot.radius, halfHeightM: robot.radius, speed: robot.speed };
  const [length, width, height] = target!.box.size;
  return { radiusM: Math.hypot(length, width) / 2, halfHeightM: height / 2, speed: robot.speed };
}

/** `direction` points from the obstacle to the chosen side. */
export const goalsOf = (situation: Situation, constraint: SideConstraint): Goal[] =>
  spotsOf(situation, constraint).map((spot, index) => ({ ...spot, index }));

const nearestM = (cells: Vec3[], point: Vec3): number =>
  cells.reduce((minM, cell) => Math.min(minM, planarDistance(cell, point)), Infinity);

/** The box of a large thing, such as an L-shaped sofa, may also hold a table and the noise of a carpet. */
function cellsOf({ id, box, errorM }: Placed, { occupied, sweep, tracks, support }: WorldModel): Vec3[] {
  const { maxSpanM, lowShare, slackM } = PLANNING.goals.offTarget;
  const outline = footprint(box);
  const isInBox = (point: Vec3): boolean =>
    planarDistance(point, box.centre) < spanOf(box) && distanceToPolygon(point, outline) < errorM;
  // A lidar sees the thing all the time, and cells from earlier sweeps have drifted.
  const cells = (sweep?.occupied ?? occupied).filter(isInBox);
  if (spanOf(box) < maxSpanM) return cells;
  const others = tracks
    .filter((other) => other.id !== id && spanOf(other.box) < spanOf(box) / 2)
    .filter((other) => isInBox(other.box.centre) && stands(other.box, support))
    .map((other) => footprint(other.box));
  const lowZ = bottomOf(box) + lowShare * box.size[2];
  const own = cells.filter(
    (cell) => cell[2] > lowZ && others.every((other) => distanceToPolygon(cell, other) > slackM),
  );
  return own.length > 0 ? own : cells;
}

function spotsOf(situation: Situation, { axis, direction }: SideConstraint): Spot[] {
  const { spec, options, world, target, obstacle, destination } = situation;
  const { ringPoints, outwards, wall, fan, fanPenaltyRadii, abovePenaltyRadii, offTarget } = PLANNING.goals;
  const { radiusM, halfHeightM } = bodyOf(situation);
  const isArm = options.robot.kind === 'arm';
  const floorZ = situation.fixedFromBase.translation[2];
  const lowestZ = (point: Vec3): number => surfaceZ(world.support, point) + halfHeightM;
  const isHidden = (point: Vec3): boolean => ['hidden', 'walled'].includes(world.groundAt(point));
  const isSeen = (point: Vec3): boolean => world.groundAt(point) === 'seen';

  const ofTarget = target && !isArm ? cellsOf(target, world) : [];
  // A lidar's cells do not tell how high a thing is.
  const upperPart = ofTarget.filter((point) => world.sweep || point[2] > target!.box.centre[2]);
  /** A box stands out from a round or L-shaped thing, so the gap is measured to the thing's own cells. */
  function nearerTo(point: Vec3, yawRad: number, gapM: number): Vec3 {
    const tooFarFrom = (cells: Vec3[]): number => (cells.length > 0 ? Math.max(0, nearestM(cells, point) - gapM) : 0);
    // The cells do not show the thing's hidden back, and its low cells may belong to something that touches it.
    const slightM = Math.min(tooFarFrom(upperPart), spec.standoffM / 2);
    const fullM = tooFarFrom(ofTarget);
    const isInView = [fullM, fullM + gapM - radiusM / 2].every((inM) => !isHidden(plus(point, heading(yawRad), -inM)));
    return plus(point, heading(yawRad), -Math.max(slightM, isInView && spanOf(target!.box) > 2 * gapM ? fullM : 0));
  }

  function beside({ box }: Placed, yawRad: number, extraM = 0, penaltyM = 0): Spot {
    const gapM = radiusM + spec.standoffM + extraM;
    const point = pointOffBox(box, heading(yawRad), gapM);
    if (!isArm)
      return { position: atHeight(box === target?.box ? nearerTo(point, yawRad, gapM) : point, floorZ), penaltyM };
    if (spec.end !== 'placement')
      return { position: atHeight(point, Math.max(lowestZ(point), box.centre[2])), penaltyM };
    // A thing is put down only on a surface that has been seen.
    const isSupported = [0, 1, 2, 3].every((i) => isSeen(plus(point, heading((i * Math.PI) / 2), radiusM / 2)));
    return { position: atHeight(point, lowestZ(point)), penaltyM: isSupported ? penaltyM : Infinity };
  }
  const above = ({ box }: Placed, penaltyM: number): Spot => ({
    position: atHeight(box.centre, topOf(box) + halfHeightM + spec.standoffM),
    penaltyM,
  });
  const fanAround = (middle: Vec3, turnsDeg: readonly number[], sign = 1): Spot[] =>
    fan.stepsRadii.flatMap((step) =>
      turnsDeg.map((turn) => {
        const penaltyRadii = fanPenaltyRadii.perDeg * Math.abs(turn * sign) + fanPenaltyRadii.perStep * step;
        return beside(obstacle!, yawOf(middle) + radians(turn * sign), step * radiusM, penaltyRadii * radiusM);
      }),
    );
  function outFromTarget(yawRad: number, penaltyM = 0): Spot[] {
    const { position: nearest } = beside(target!, yawRad);
    const points = outwards.stepsM.map((extraM) => plus(nearest, heading(yawRad), extraM));
    return points.map((position, i) => {
      const extraM = outwards.penaltyPerM * outwards.stepsM[i] + (isSeen(position) ? 0 : outwards.unseenPenaltyM);
      return { position, penaltyM: penaltyM + extraM, nearer: points.slice(0, i) };
    });
  }

  if (endsBesideObstacle(spec)) return direction[2] === 1 ? [above(obstacle!, 0)] : fanAround(direction, fan.besideDeg);
  if (destination) {
    const point = destination.translation;
    return [{ position: atHeight(point, isArm ? Math.max(point[2], lowestZ(point)) : floorZ), penaltyM: 0 }];
  }
  if (spec.end !== 'target') return fanAround(axis, fan.pastDeg, Math.sign(dot(direction, leftOf(axis))));

  const { wallNormal, isEnclosed, box } = target!;
  if (!isArm && wallNormal)
    return wall.turnsDeg.flatMap((turn) =>
      outFromTarget(yawOf(wallNormal) + radians(turn), wall.penaltyMPerDeg * Math.abs(turn)),
    );
  const yaws = Array.from({ length: ringPoints }, (_, i) => yawOf(scaled(axis, -1)) + (2 * Math.PI * i) / ringPoints);
  if (!isArm && (isEnclosed || !stands(box, world.support))) return yaws.flatMap((yawRad) => outFromTarget(yawRad));
  const ring = yaws.map((yawRad) => beside(target!, yawRad));
  const topPart = ofTarget.filter((point) => point[2] > topOf(box) - offTarget.topShare * box.size[2]);
  const aimedAt = spanOf(box) < offTarget.maxSpanM ? topPart : ofTarget;
  if (aimedAt.length > 0) {
    const gapM = radiusM + spec.standoffM + offTarget.slackM;
    for (const spot of ring)
      spot.penaltyM += offTarget.penaltyPerM * Math.max(0, nearestM(aimedAt, spot.position) - gapM);
  }
  return isArm ? [...ring, above(target!, box.size[2] < radiusM ? 0 : abovePenaltyRadii * radiusM)] : ring;
}
