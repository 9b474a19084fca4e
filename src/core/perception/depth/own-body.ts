// Finds the robot itself in depth. An arm is what is connected to its base or its tool, and so is a thing that it holds.
import { distance, dot, lerp, minus, planarDistance, spread, surfaceZ } from '../../geometry/index.ts';
import type { Leg, Plane, Vec3 } from '../../geometry/index.ts';
import type { View } from '../frame.ts';
import { pointAt, type Cloud, type Group } from '../segment.ts';
import { groupCells } from './grouping.ts';
import { DEPTH } from './thresholds.ts';

const ARM = DEPTH.arm;
const MIN_CELLS = DEPTH.things.minCells.occupied;

/** 0 at the link's first end, and 1 at its second. */
function shareAlong(point: Vec3, { 0: a, 1: b }: Leg): number {
  const along = minus(b, a);
  return dot(minus(point, a), along) / (dot(along, along) || 1);
}

const isOnLink = (point: Vec3, link: Leg): boolean =>
  distance(point, lerp(link[0], link[1], Math.max(0, Math.min(1, shareAlong(point, link))))) <= ARM.linkRadiusM;

export function withoutLinks(cells: number[], cloud: Cloud, { body = [] }: View): number[] {
  for (const link of body) cells = cells.filter((cell) => !isOnLink(pointAt(cloud, cell), link));
  return cells;
}

const voxelOf = (point: Vec3): number =>
  point.reduce((key, metres) => key * 2 ** 17 + Math.round(metres / ARM.voxelM), 0);

export function isOfArm(samples: Vec3[], armVoxels?: ReadonlySet<number>): boolean {
  return samples.filter((point) => armVoxels?.has(voxelOf(point))).length > samples.length / 2;
}

export interface ArmSplit {
  /** The cells of everything else, in ascending order. */
  rest: number[];
  /** The end of the arm, with what it holds. It is no obstacle, but a task may name it. */
  held: Group[];
  voxels: Set<number>;
}

/** The cells of things on the table that the arm touches, which depth joins to the arm. */
function standingAmong(cells: number[], cloud: Cloud, view: View, support: Plane): number[] {
  const { maxFootHeightM, minFootToBaseM, minToBaseM, maxToFootM } = ARM.touched;
  const base = view.fixedFromBase.translation;
  const isFoot = (cell: number): boolean => {
    const point = pointAt(cloud, cell);
    return point[2] - surfaceZ(support, point) < maxFootHeightM && planarDistance(point, base) > minFootToBaseM;
  };
  const points = cells.filter(isFoot).map((cell) => pointAt(cloud, cell));
  const feet = [...new Map(points.map((point) => [voxelOf(point), point])).values()];
  if (feet.length === 0) return [];
  const near = cells.filter((cell) => {
    const point = pointAt(cloud, cell);
    return planarDistance(point, base) > minToBaseM && feet.some((foot) => planarDistance(foot, point) < maxToFootM);
  });
  const groups = groupCells(cloud, view, near, MIN_CELLS);
  return groups.filter((group) => group.cells.some(isFoot)).flatMap((group) => group.cells);
}

export function splitArm(raised: number[], cloud: Cloud, view: View, support: Plane): ArmSplit {
  const { body = [] } = view;
  const base = view.fixedFromBase.translation;
  const tool = body.at(0)?.[0];
  // A single link is only the straight line from the base to the tool.
  const hasLinks = body.length > 1;
  const reachOf = (cell: number): number =>
    Math.sqrt((cloud[cell * 3] - base[0]) ** 2 + (cloud[cell * 3 + 1] - base[1]) ** 2);
  const toToolM = (cell: number): number => (tool ? distance(pointAt(cloud, cell), tool) : Infinity);
  const isAtBaseOrTool = (cell: number): boolean =>
    (reachOf(cell) < ARM.base.radiusM && cloud[cell * 3 + 2] < base[2] + ARM.base.heightM) ||
    toToolM(cell) < ARM.graspM;
  const ascending = (cells: number[]): number[] => cells.sort((a, b) => a - b);

  if (!raised.some(isAtBaseOrTool)) return { rest: withoutLinks(raised, cloud, view), held: [], voxels: new Set() };
  const groups = groupCells(cloud, view, raised, MIN_CELLS);
  const main = groups.filter(({ cells }) => cells.some(isAtBaseOrTool)).flatMap(({ cells }) => cells);
  const samples = spread(main.length, ARM.pieces.samples).map((i) => pointAt(cloud, main[i]));
  // Gaps in depth cut pieces off the arm, such as a cable or a finger.
  const isPiece = ({ cells }: Group): boolean =>
    cells.length < ARM.pieces.maxShare * main.length &&
    cells.every((cell) => {
      const point = pointAt(cloud, cell);
      if (reachOf(cell) < ARM.pieces.besideBaseM) return true;
      const isInAir = point[2] - surfaceZ(support, point) > ARM.touched.maxFootHeightM;
      const isNear = (sample: Vec3): boolean => distance(sample, point) < ARM.pieces.maxGapM;
      return isInAir && (reachOf(cell) < ARM.foldedM || samples.some(isNear));
    });
  let connected = [...new Set([...main, ...groups.filter(isPiece).flatMap(({ cells }) => cells)])];
  if (hasLinks) connected = connected.filter((cell) => reachOf(cell) < ARM.foldedM || toToolM(cell) < ARM.heldM);
  const standing = new Set(standingAmong(withoutLinks(ascending(connected), cloud, view), cloud, view, support));
  const own = new Set(connected.filter((cell) => !standing.has(cell)));

  const tipM = connected.reduce((maxM, cell) => (own.has(cell) ? Math.max(maxM, reachOf(cell)) : maxM), 0);
  function mayBeHeld(cell: number): boolean {
    if (!tool) return reachOf(cell) > Math.max(ARM.foldedM, tipM - ARM.heldM);
    const point = pointAt(cloud, cell);
    const isPastTool = hasLinks && shareAlong(point, body[0]) < 0;
    return toToolM(cell) < ARM.heldM && (!hasLinks || isPastTool || !body.some((link) => isOnLink(point, link)));
  }
  const held = [...own].filter(mayBeHeld);
  const others = raised.filter((cell) => !own.has(cell));
  return {
    rest: withoutLinks(others, cloud, view),
    held: groupCells(cloud, view, held, DEPTH.things.minCells.floating),
    voxels: new Set([...own].map((cell) => voxelOf(pointAt(cloud, cell)))),
  };
}
