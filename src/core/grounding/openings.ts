// Finds doorways and gaps in the grid. They are empty space, which no locator finds well.
import { atHeight, distanceToLeg, dot, leftOf, lerp, level, minus, planarDistance } from '../geometry/index.ts';
import { plus, yawOf, type Vec3 } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { PERCEPTION, type Ground } from '../perception/index.ts';
import { middleOfGap, narrowsAmong, onwardsOf, pastGapM, thinned, type Gap } from './gaps.ts';
import type { Sited } from './relations.ts';
import { GROUNDING } from './thresholds.ts';

export interface Opening extends Gap {
  /** A wall goes on from one of its ends, in line with it. */
  isInWall: boolean;
  /** That wall also goes on from its other end, or over it. */
  isFramed: boolean;
  /** The floor beyond it has been seen, and is not only on the map. */
  isSeen: boolean;
}

/** A part of the floor. */
interface Area {
  at: Vec3;
  radiusM: number;
}

const { cellM, maxWidthM, wall, flank, beyond, errorM } = GROUNDING.gaps;

const inSight = ({ frame }: WorldModel): Area => ({
  at: frame.fixedFromBase.translation,
  radiusM: PERCEPTION.maxGroundRangeM,
});

function stillPointsIn({ at, radiusM }: Area, points: readonly Vec3[]): Vec3[] {
  return thinned(points.filter((point) => planarDistance(point, at) < radiusM));
}

/** With its first end on the left, as the robot sees it. */
function facingRobot(gap: Gap, { frame }: WorldModel): Gap {
  return pastGapM(gap, frame.fixedFromBase.translation) < 0 ? gap : { ...gap, ends: [gap.ends[1], gap.ends[0]] };
}

function groundsBeyond(gap: Gap, world: WorldModel): Ground[] {
  const onwards = onwardsOf(gap);
  return [0.2, 0.5, 0.8].flatMap((share) =>
    [1, 3, 6].map((steps) => world.groundAt(plus(lerp(...gap.ends, share), onwards, steps * beyond.seenM))),
  );
}

/** Floor is known beyond it, and it is no recess. */
function leadsOn(gap: Gap, points: Vec3[], world: WorldModel): boolean {
  const hasFloor = groundsBeyond(gap, world).some((ground) => ground === 'seen' || ground === 'mapped');
  const middle = middleOfGap(gap);
  const laneM = Math.min(beyond.maxLaneM, beyond.laneShare * gap.widthM);
  const end = plus(middle, onwardsOf(gap), beyond.depthM - laneM);
  return hasFloor && points.every((point) => distanceToLeg(point, middle, end) > laneM);
}

/** How far a wall goes on from a gap's end, in line with the gap. A far wall has holes of noise. */
function wallInLineM(end: Vec3, outwards: Vec3, flanks: Vec3[]): number {
  const alongM = flanks
    .map((point) => minus(point, end))
    .map((offset) => [dot(offset, outwards), Math.abs(dot(offset, leftOf(outwards)))])
    .filter(([metres, offM]) => offM < Math.max(flank.offM, flank.offShare * metres))
    .map(([metres]) => metres)
    .sort((a, b) => a - b);
  return alongM.reduce((reachM, metres) => (metres > reachM && metres < reachM + flank.maxHoleM ? metres : reachM), 0);
}

/** A wall that is seen at a glancing angle leaves few cells, but the floor shows where it stands. */
function hidesFloor(end: Vec3, outwards: Vec3, onwards: Vec3, world: WorldModel): boolean {
  return [flank.stubM, flank.lengthM].every((alongM) => {
    const [before, behind] = [-1, 2].map((steps) =>
      world.groundAt(plus(plus(end, outwards, alongM), onwards, steps * flank.offM)),
    );
    return before === 'seen' && behind === 'walled';
  });
}

function hasLintel(gap: Gap, { observation, frame }: WorldModel): boolean {
  const probe = observation.ranges.probe();
  const floorZ = frame.fixedFromBase.translation[2];
  return wall.lintelHeightsM.some((heightM) => probe.shows(atHeight(middleOfGap(gap), floorZ + heightM)));
}

function openingOf(gap: Gap, world: WorldModel): Opening {
  const { ends, flanks } = gap;
  const wallsM = ends.map((end, i) => {
    const outwards = level(minus(end, ends[1 - i]));
    return hidesFloor(end, outwards, onwardsOf(gap), world) ? flank.lengthM : wallInLineM(end, outwards, flanks);
  });
  const isInWall = Math.max(...wallsM) >= flank.lengthM;
  const isFramed = isInWall && (Math.min(...wallsM) >= flank.stubM || hasLintel(gap, world));
  return { ...gap, isInWall, isFramed, isSeen: groundsBeyond(gap, world).includes('seen') };
}

/** A passage with parallel sides narrows all along its length, and is one opening. */
function distinct(openings: Opening[]): Opening[] {
  const kept: Opening[] = [];
  for (const opening of openings) {
    const isSame = (other: Opening): boolean =>
      distanceToLeg(middleOfGap(opening), ...other.ends) < Math.max(other.widthM / 2, beyond.depthM) &&
      Math.abs(dot(level(minus(...opening.ends)), level(minus(...other.ends)))) > Math.SQRT1_2;
    if (!kept.some(isSame)) kept.push(opening);
  }
  return kept;
}

function openingsAmong(points: Vec3[], widestM: number, world: WorldModel): Opening[] {
  return narrowsAmong(points, widestM)
    .map((gap) => facingRobot(gap, world))
    .filter((gap) => leadsOn(gap, points, world))
    .map((gap) => openingOf(gap, world));
}

/** The grid holds nothing above the robot, so for a low one a wall is what reaches the grid's top and is not seen over. */
function wallPointsOf({ walls, occupied, mapWalls = [], observation, frame }: WorldModel): Vec3[] {
  const floorZ = frame.fixedFromBase.translation[2];
  const topZ = occupied.reduce((maxZ, point) => Math.max(maxZ, point[2]), floorZ);
  const probe = observation.ranges.probe();
  const isWall = (point: Vec3): boolean =>
    point[2] > topZ - wall.belowTopM && probe.test(atHeight(point, floorZ + wall.minHeightM)) !== 'empty';
  return [...walls, ...occupied.filter(isWall), ...mapWalls];
}

/** Breaks in a wall, with the framed ones first. */
export function doorwaysIn(world: WorldModel, area = inSight(world)): Opening[] {
  const points = stillPointsIn(area, wallPointsOf(world));
  const isWall = (end: Vec3): boolean =>
    points.some((point) => Math.abs(planarDistance(point, end) - flank.minExtentM) < cellM);
  const inWalls = openingsAmong(points, maxWidthM.doorway, world).filter(
    ({ ends, isInWall, isFramed }) => isFramed || (isInWall && ends.every(isWall)),
  );
  return distinct(inWalls.sort((a, b) => Number(b.isFramed) - Number(a.isFramed)));
}

/** Among things of any height. */
export function gapsIn(world: WorldModel, area = inSight(world)): Opening[] {
  const points = stillPointsIn(area, [...world.occupied, ...(world.mapWalls ?? [])]);
  return distinct(openingsAmong(points, maxWidthM.gap, world));
}

/** As a thing on the floor, so that a place in a name can pick it. */
export function sitedAt(gap: Gap, id: number, { frame }: WorldModel): Sited {
  const heightM = 2 * cellM;
  const centre = atHeight(middleOfGap(gap), frame.fixedFromBase.translation[2] + heightM / 2);
  return { id, errorM, box: { centre, size: [gap.widthM, cellM, heightM], yawRad: yawOf(minus(...gap.ends)) } };
}
