// Finds the things on the floor or table in one depth image, in the fixed frame. It can run in a worker.
import { fault, isFault, type Fault } from '../../contracts/index.ts';
import { atHeight, cached, distanceToPolygon, footprint, lerp, spanOf, stands } from '../../geometry/index.ts';
import { surfaceZ, topOf, widthOf } from '../../geometry/index.ts';
import type { Box, PlaneFit, Vec3 } from '../../geometry/index.ts';
import { depthNoiseM, ownBodyTest, type SceneOptions, type View } from '../frame.ts';
import { occupiedCellM } from '../grid-cells.ts';
import type { Occupied } from '../observation.ts';
import type { Cloud, Group, Segment } from '../segment.ts';
import type { Terrain } from '../terrain.ts';
import { PERCEPTION } from '../thresholds.ts';
import { backProject } from './cloud.ts';
import { describeSegment, type DepthSegment } from './describe.ts';
import { hasDropNear, markDrops } from './drops.ts';
import { splitGround } from './ground.ts';
import { groupCells } from './grouping.ts';
import { splitAtLevels } from './levels.ts';
import { splitArm, withoutLinks } from './own-body.ts';
import { joinPieces } from './pieces.ts';
import { samplePatches } from './plane-fit.ts';
import { DepthProbe } from './probe.ts';
import { findSupport } from './support.ts';
import { occupiedCells, SURFACE } from './surfaces.ts';
import { DEPTH } from './thresholds.ts';
import { removeWalls } from './walls.ts';

/** Plain data, so that a worker can send it. */
export interface DepthScene {
  support: PlaneFit;
  terrain?: Terrain;
  segments: DepthSegment[];
  /** An arm avoids segments by their boxes, so for it only the other cells count. */
  occupied: Occupied;
  /** One SURFACE for each cell of the depth image. */
  surfaces: Uint8Array;
  /** The space that an arm and what it holds fill. */
  armVoxels?: ReadonlySet<number>;
  blindRadiusM: number;
}

export function findThings(view: View, options: SceneOptions): DepthScene | Fault {
  const size = view.depth.depthM.length;
  const { max_range: maxRangeM } = options.depth;
  const reused = cached(view.workspace, `cloud ${size}`, () => new Float64Array(size * 3));
  const cloud = backProject(view, maxRangeM, reused);
  if (!hasDepth(cloud)) {
    const advice = 'check the sensor, depth.unit and depth.max_range';
    return fault('no_depth', `The depth image has almost nothing within ${maxRangeM} m; ${advice}.`);
  }
  const isOnFloor = options.robot.kind === 'mobile' && view.body !== undefined;
  const patches = samplePatches(cloud, view);
  const support = findSupport(patches, view, isOnFloor, options.robot.max_slope);
  if (isFault(support)) return support;

  const { raised, sunken, surfaces, blindRadiusM, terrain } = splitGround(cloud, view, support, options);
  const { rest, walls } = removeWalls(cloud, view, withoutRobot(raised, cloud, view, options), support);
  const { minCells, maxCount } = DEPTH.things;
  const isArm = options.robot.kind === 'arm';
  const arm = isArm && view.body ? splitArm(rest, cloud, view, support) : undefined;
  const linked = groupCells(cloud, view, arm?.rest ?? rest, minCells.occupied);
  const groups = splitAtLevels(linked, patches.patches, cloud, view, support);
  const describe = (group: Group): DepthSegment => describeSegment(group, cloud, view, support);
  const count = Math.min(maxCount, groups.filter(({ cells }) => cells.length >= minCells.standing).length);
  const segments = joinPieces(groups.slice(0, count), view, describe);

  const others = segments.filter((segment) => !isThing(segment, view, support, options));
  const unnamed = [walls, ...[...groups.slice(count), ...others].map(({ cells }) => cells)];
  const band: [number, number] = isArm ? [0, Infinity] : [DEPTH.occupied.minHeightM, options.robot.height];
  const solid = isArm ? unnamed : [walls, ...groups.map(({ cells }) => cells)];
  const occupied = occupiedCells(solid, { cloud, view, support, terrain }, occupiedCellM(options), band);
  const building = others.filter(({ box }) => isPartOfBuilding(box)).map(({ cells }) => cells);
  for (const cells of [walls, ...building]) for (let i = 0; i < cells.length; i++) surfaces[cells[i]] = SURFACE.wall;
  if (isOnFloor && support.share > 0 && hasDropNear(sunken, cloud, view, support))
    markDrops(surfaces, sunken, view.depth);
  return {
    support,
    segments: [...segments.filter((segment) => !others.includes(segment)), ...(arm?.held.map(describe) ?? [])],
    armVoxels: arm?.voxels,
    occupied,
    surfaces,
    blindRadiusM,
    terrain,
  };
}

function isPartOfBuilding(box: Box): boolean {
  const { maxSpanM, tall } = DEPTH.things;
  return spanOf(box) > maxSpanM || (box.size[2] > tall.minHeightM && spanOf(box) > tall.maxSpanM);
}

/** False for a part of the building, a few cells in mid-air, and noise from beyond the range limit. */
function isThing(segment: Segment, view: View, support: PlaneFit, options: SceneOptions): boolean {
  const { minCells, rangeLimitSigmas } = DEPTH.things;
  const { box, cells } = segment;
  if (options.robot.kind === 'arm' && isContainer(segment, view, support)) return false;
  const depthM = view.depth.depthM[cells[cells.length >> 1]];
  const isAtLimit = depthM + rangeLimitSigmas * depthNoiseM(depthM) > options.depth.max_range;
  if (isPartOfBuilding(box) || isAtLimit) return false;
  return stands(box, support) || segment.isOnLevel || cells.length >= minCells.floating;
}

/** One box around the walls of a container would fill the space that the arm works in. */
function isContainer({ box, cut }: Segment, view: View, support: PlaneFit): boolean {
  const { minWidthM, minFloorShare } = DEPTH.things.container;
  if (!cut || !stands(box, support) || widthOf(box) < minWidthM) return false;
  const [a, b, c, d] = footprint(box);
  const eye = view.fixedFromOptical.translation;
  const rimZ = topOf(box);
  // Only floor seen through the opening counts. At a low angle, the front of a solid box has about the same depth.
  const isInOpening = (point: Vec3): boolean =>
    eye[2] > rimZ && distanceToPolygon(lerp(eye, point, (eye[2] - rimZ) / (eye[2] - point[2])), [a, b, c, d]) <= 0;
  const steps = [0.1, 0.3, 0.5, 0.7, 0.9];
  const floor = steps
    .flatMap((u) => steps.map((v) => lerp(lerp(a, b, u), lerp(d, c, u), v)))
    .map((point) => atHeight(point, surfaceZ(support, point)));
  const probe = new DepthProbe(view);
  const seen = floor.filter((point) => isInOpening(point) && probe.test(point) === 'filled');
  return seen.length > minFloorShare * floor.length;
}

function hasDepth(cloud: Cloud): boolean {
  const minCount = (cloud.length / 3) * PERCEPTION.minDepthShare;
  for (let at = 0, count = 0; at < cloud.length; at += 3)
    if (!Number.isNaN(cloud[at]) && ++count > minCount) return true;
  return false;
}

function withoutRobot(cells: number[], cloud: Cloud, view: View, options: SceneOptions): number[] {
  if (!view.body || options.robot.kind === 'arm') return cells;
  const isOwn = ownBodyTest(options, view.fixedFromBase);
  const { 0: x, 1: y } = view.fixedFromBase.translation;
  let kept = 0;
  for (let i = 0; i < cells.length; i++) {
    const dx = cloud[cells[i] * 3] - x;
    const dy = cloud[cells[i] * 3 + 1] - y;
    if (!isOwn(dx, dy)) cells[kept++] = cells[i];
  }
  cells.length = kept;
  return withoutLinks(cells, cloud, view);
}
