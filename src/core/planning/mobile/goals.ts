// A mobile robot's goals, which are on the floor.
import { atHeight, bottomOf, distanceToPolygon, footprint, heading, nearBoxTest } from '../../geometry/index.ts';
import { planarDistance, plus, pointOffBox, radians, reachAlong, spanOf, stands, topOf } from '../../geometry/index.ts';
import { enclose, minBy, yawOf } from '../../geometry/index.ts';
import type { Box, Vec3 } from '../../geometry/index.ts';
import type { WorldModel } from '../../mapping/index.ts';
import { fanOf, ringOf, type Situation, type Spot } from '../goals.ts';
import type { Placed, SideConstraint } from '../sides.ts';
import { PLANNING } from '../thresholds.ts';
import { spokesTo } from './parts.ts';

const { outwards, wall, offTarget } = PLANNING.goals;

const nearestM = (cells: Vec3[], point: Vec3): number =>
  cells.reduce((minM, cell) => Math.min(minM, planarDistance(cell, point)), Infinity);

/** A cell that the odometry's drift has left just beside a newly measured one is the same surface. */
function undrifted(cell: Vec3, measured: Vec3[]): Vec3 {
  const nearest = measured.length > 0 ? minBy(measured, (other) => planarDistance(other, cell)) : cell;
  return planarDistance(nearest, cell) < offTarget.ownM ? atHeight(nearest, cell[2]) : cell;
}

/** The box of a large thing, such as an L-shaped sofa, may also hold a table and the noise of a carpet. */
export function cellsOf(target: Placed, { occupied, observation, tracks, support }: WorldModel): Vec3[] {
  const { id, box, errorM, isPartlySensed } = target;
  const { maxSpanM, lowShare, slackM } = offTarget;
  const isInBox = nearBoxTest(box, errorM);
  // Its few cells are measured again all the time, and older ones have drifted.
  const measured = observation.occupied.points.filter(isInBox);
  const cells = isPartlySensed ? measured : occupied.filter(isInBox).map((cell) => undrifted(cell, measured));
  const outlined = target.cells && cells.filter((cell) => nearestM(target.cells!, cell) < offTarget.ownM + errorM / 2);
  if (outlined?.length) return outlined;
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

const onFloor = ({ fixedFromBase }: Situation, point: Vec3): Vec3 => atHeight(point, fixedFromBase.translation[2]);
/** The robot ends facing the thing. */
export const gapOf = ({ options: { robot }, spec }: Situation): number =>
  Math.max(robot.radius, robot.rectangle?.frontM ?? 0) + spec.standoffM;

/** A box stands out from a round or L-shaped thing, so the gap is measured to the thing's own cells. */
function besideTarget(situation: Situation, cells: Vec3[], yawRad: number): Vec3 {
  const { spec, options, world } = situation;
  const { box, isPartlySensed } = situation.target!;
  const gapM = gapOf(situation);
  const point = pointOffBox(box, heading(yawRad), gapM);
  const nearerBy = (metres: number): Vec3 => plus(point, heading(yawRad), -metres);
  const tooFarFrom = (some: Vec3[]): number => (some.length > 0 ? Math.max(0, nearestM(some, point) - gapM) : 0);
  // The cells of a thing that is sensed in part do not tell how high it is.
  const upperPart = cells.filter((cell) => isPartlySensed || cell[2] > box.centre[2]);
  // The cells do not show the thing's hidden back, and its low cells may belong to something that touches it.
  const slightM = Math.min(tooFarFrom(upperPart), spec.standoffM / 2);
  const fullM = tooFarFrom(cells);
  const isHidden = (metres: number): boolean => ['hidden', 'walled'].includes(world.groundAt(nearerBy(metres)));
  const isInView = ![fullM, fullM + gapM - options.robot.radius / 2].some(isHidden);
  const isLarge = spanOf(box) > 2 * gapM;
  return onFloor(situation, nearerBy(Math.max(slightM, isInView && isLarge ? fullM : 0)));
}

/** For a target on furniture or a wall, where the nearest floor may not be free. */
function outFromTarget(situation: Situation, cells: Vec3[], yawRad: number, penaltyM = 0): Spot[] {
  const nearest = besideTarget(situation, cells, yawRad);
  const points = outwards.stepsM.map((extraM) => plus(nearest, heading(yawRad), extraM));
  return points.map((position, i) => {
    const unseenM = situation.world.groundAt(position) === 'seen' ? 0 : outwards.unseenPenaltyM;
    const extraM = outwards.penaltyPerM * outwards.stepsM[i] + unseenM;
    return { position, penaltyM: penaltyM + extraM, nearer: points.slice(0, i) };
  });
}

/** How far a box stands out from a round thing in it. That is the gap to expect if only a few cells are known. */
function cornerOf(box: Box, yawRad: number): number {
  const turnRad = yawRad - box.yawRad;
  return (
    reachAlong(box, heading(yawRad)) - Math.hypot(box.size[0] * Math.cos(turnRad), box.size[1] * Math.sin(turnRad)) / 2
  );
}

/** A corner of the box of an L-shaped sofa is only air, and a goal beside it would be far from the sofa. */
function inAirPenaltyOf(situation: Situation, cells: Vec3[], yawRad: number): number {
  const { box, cells: outlined, errorM } = situation.target!;
  if (!outlined?.length || spanOf(box) < offTarget.maxSpanM) return 0;
  const awayM = nearestM([...outlined, ...cells], besideTarget(situation, cells, yawRad));
  return offTarget.penaltyPerM * Math.max(0, awayM - gapOf(situation) - errorM);
}

/** Depth may join a small thing to its neighbour, and their box is then much wider than what the picture has outlined. */
function withoutNeighbour(target: Placed): Placed {
  const { box, cells } = target;
  if (!cells?.length || spanOf(box) > offTarget.maxSpanM) return target;
  const own = enclose(cells, box.yawRad, bottomOf(box), topOf(box));
  if (spanOf(box) < spanOf(own) + offTarget.neighbourM) return target;
  return { ...target, box: { ...own, size: [spanOf(own), spanOf(own), own.size[2]] } };
}

function roundTarget(situation: Situation, target: Placed, { axis }: SideConstraint): Spot[] {
  const { wallNormal, isEnclosed, isPartlySensed, box } = target;
  const cells = cellsOf(target, situation.world);
  const { part } = situation.spec;
  if (part && part !== 'edge')
    return spokesTo(part, box, gapOf(situation)).flatMap(({ yawRad, penaltyM }) =>
      outFromTarget(situation, cells, yawRad, penaltyM),
    );
  if (wallNormal)
    return wall.turnsDeg.flatMap((turn) =>
      outFromTarget(situation, cells, yawOf(wallNormal) + radians(turn), wall.penaltyMPerDeg * Math.abs(turn)),
    );
  if (isEnclosed || !stands(box, situation.world.support))
    return ringOf(axis).flatMap((yawRad) =>
      outFromTarget(situation, cells, yawRad, inAirPenaltyOf(situation, cells, yawRad)),
    );
  if (isPartlySensed)
    return ringOf(axis).map((yawRad) => ({
      position: besideTarget(situation, cells, yawRad),
      penaltyM: offTarget.cornerPenaltyPerM * cornerOf(box, yawRad),
    }));
  const topPart = cells.filter((cell) => cell[2] > topOf(box) - offTarget.topShare * box.size[2]);
  const aimedAt = spanOf(box) < offTarget.maxSpanM ? topPart : cells;
  return ringOf(axis).map((yawRad) => {
    const position = besideTarget(situation, cells, yawRad);
    const tooFarM = aimedAt.length > 0 ? nearestM(aimedAt, position) - (gapOf(situation) + offTarget.slackM) : 0;
    return { position, penaltyM: offTarget.penaltyPerM * Math.max(0, tooFarM) };
  });
}

export function spotsOf(situation: Situation, constraint: SideConstraint): Spot[] {
  const { spec, options, target, obstacle, destination } = situation;
  if (situation.spots) return situation.spots.map((spot) => ({ ...spot, position: onFloor(situation, spot.position) }));
  if (destination) return [{ position: onFloor(situation, destination.translation), penaltyM: 0 }];
  const own = spec.end === 'target' && withoutNeighbour(target!);
  if (own) return roundTarget({ ...situation, target: own }, own, constraint);
  return fanOf(spec, constraint, options.robot.radius).map(({ yawRad, extraM, penaltyM }) => ({
    position: onFloor(situation, pointOffBox(obstacle!.box, heading(yawRad), gapOf(situation) + extraM)),
    penaltyM,
  }));
}
