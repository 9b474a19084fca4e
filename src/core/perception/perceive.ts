// Depth proposes: what stands on the support surface, in the fixed frame. Pure, so that it can run in a worker.
import { reusable } from '../geometry/arrays.ts';
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import { distanceToPolygon, footprint, planarDistance, spanOf } from '../geometry/planar.ts';
import { atHeight, distance, dot, lerp, minus, UP, type Vec3 } from '../geometry/rigid.ts';
import type { View } from './frame.ts';
import { backProject, depthNoiseM, pointAt, type Cloud } from './cloud.ts';
import { dropsOf, splitGround } from './ground.ts';
import { groupCells, linkDistanceM, type Group } from './grouping.ts';
import { stands, surfaceZ, type PlaneFit } from './plane.ts';
import { probeOf } from './probe.ts';
import { describeSegment, type Segment } from './segment.ts';
import { findSupport } from './support.ts';
import { removeWalls } from './walls.ts';

export interface SceneOptions {
  robot: { kind: 'mobile' | 'arm'; radius: number; height: number };
  depth: { max_range: number };
}

export interface Observation {
  support: PlaneFit;
  segments: Segment[];
  /** One point for each occupied cell that belongs to no segment: walls, and scraps too small to name. */
  occupied: Vec3[];
  /** Likewise where the floor is missing. */
  drops: Vec3[];
  /** Nearer to the base than this, the camera cannot see the ground. */
  blindRadiusM: number;
  /** There is no depth, and the floor is taken to be level and free. */
  assumed?: boolean;
}

/** A wheel takes this much, and an error in the floor's tilt makes as much out of nothing. */
const DRIVABLE_M = 0.02;
const MIN_CELLS = 12;
const MIN_FLOATING_CELLS = 40;
const MIN_SCRAP_CELLS = 5;
const MAX_SEGMENTS = 100;
const LARGEST_THING_M = 3.5;
const MIN_BIN_M = 0.3;
/** Around an arm's links; TF gives their axes but not their girth. */
const LINK_RADIUS_M = 0.12;

const clouds = reusable(Float64Array);
const owners = reusable(Int8Array);

export const occupiedCellM = ({ robot }: Pick<SceneOptions, 'robot'>): number => Math.max(0.02, robot.radius / 5);
export const cellKey = (point: Vec3, sizeM: number): number =>
  Math.round(point[0] / sizeM) * 2 ** 26 + Math.round(point[1] / sizeM);

export function bareFloor({ fixedFromBase }: View): Observation {
  const support = { normal: UP, offset: fixedFromBase.translation[2], share: 0, roughness: 0 };
  return { support, segments: [], occupied: [], drops: [], blindRadiusM: 0, assumed: true };
}

export function perceive(view: View, options: SceneOptions): Observation | Fault {
  const cloud = backProject(view, options.depth.max_range, clouds(view.depth.depthM.length * 3));
  if (!hasDepth(cloud)) {
    const range = `${options.depth.max_range} m`;
    return fault(
      'no_depth',
      `The depth image has almost nothing within ${range}; check the sensor, depth.unit and depth.max_range.`,
    );
  }
  const onFloor = options.robot.kind === 'mobile' && view.body !== undefined;
  const support = findSupport(cloud, view, onFloor);
  if (isFault(support)) return support;

  const { raised, sunken, blindRadiusM } = splitGround(cloud, view, support);
  const drops = onFloor && support.share > 0 ? dropsOf(sunken, cloud, view, support) : [];
  const { rest, walls } = removeWalls(cloud, view, withoutRobot(raised, cloud, view, options));
  const groups = groupCells(cloud, view, rest, MIN_SCRAP_CELLS).sort((a, b) => b.cells.length - a.cells.length);
  const describe = (group: Group): Segment => describeSegment(group, { cloud, indices: group.cells }, view, support);
  const count = Math.min(MAX_SEGMENTS, groups.filter(({ cells }) => cells.length >= MIN_CELLS).length);
  const things = joinPieces(groups.slice(0, count).map(describe), view, describe).filter(
    (segment) => !isTheArm(segment, view, options),
  );

  const unnameable = things.filter((segment) => !isThing(segment, view, support, options));
  const nameless = [walls, ...[...groups.slice(count), ...unnameable].map(({ cells }) => cells)];
  return {
    support,
    segments: things.filter((segment) => !unnameable.includes(segment)),
    occupied: occupiedCells(cloud, nameless, support, options),
    drops: [...new Map(drops.map((point) => [cellKey(point, occupiedCellM(options)), point])).values()],
    blindRadiusM,
  };
}

/** Not a piece of the building, a speck in mid-air, or what noise lets in from beyond the range limit. */
function isThing(segment: Segment, view: View, support: PlaneFit, options: SceneOptions): boolean {
  const { box, cells } = segment;
  if (options.robot.kind === 'arm' && isBin(segment, view, support)) return false;
  const depthM = view.depth.depthM[cells[cells.length >> 1]];

  const atLimit = depthM + 5 * depthNoiseM(depthM) > options.depth.max_range;
  return spanOf(box) <= LARGEST_THING_M && !atLimit && (stands(box, support) || cells.length >= MIN_FLOATING_CELLS);
}

/** The walls of a bin: as one box they would fill the space that the arm works in. */
function isBin({ box, cut }: Segment, view: View, support: PlaneFit): boolean {
  if (!cut || !stands(box, support) || Math.min(box.size[0], box.size[1]) < MIN_BIN_M) return false;
  const [a, b, c, d] = footprint(box);
  const [eye, rimZ] = [view.fixedFromOptical.translation, box.centre[2] + box.size[2] / 2];
  // A bin's floor is seen through its opening. At a grazing angle, the foot of any solid is about as far as that floor.
  const throughOpening = (point: Vec3): boolean =>
    eye[2] > rimZ && distanceToPolygon(lerp(eye, point, (eye[2] - rimZ) / (eye[2] - point[2])), [a, b, c, d]) <= 0;
  const steps = [0.1, 0.3, 0.5, 0.7, 0.9];
  const floor = steps
    .flatMap((u) => steps.map((v) => lerp(lerp(a, b, u), lerp(d, c, u), v)))
    .map((point) => atHeight(point, surfaceZ(support, point)));
  const probe = probeOf(view);
  return floor.filter((point) => throughOpening(point) && probe(point) === 'filled').length > 0.2 * floor.length;
}

function hasDepth(cloud: Cloud): boolean {
  let count = 0;
  for (let at = 0; at < cloud.length; at += 3)
    if (!Number.isNaN(cloud[at]) && ++count > cloud.length / 300) return true;
  return false;
}

function distanceToLink(point: Vec3, { 0: a, 1: b }: [Vec3, Vec3]): number {
  const along = minus(b, a);
  return distance(point, lerp(a, b, Math.max(0, Math.min(1, dot(minus(point, a), along) / (dot(along, along) || 1)))));
}

function withoutRobot(cells: number[], cloud: Cloud, { body, fixedFromBase }: View, { robot }: SceneOptions): number[] {
  if (!body) return cells;
  const radiusM = robot.kind === 'mobile' ? robot.radius : 0;
  const [x, y] = fixedFromBase.translation;
  const outside =
    radiusM > 0
      ? cells.filter((cell) => (cloud[cell * 3] - x) ** 2 + (cloud[cell * 3 + 1] - y) ** 2 >= radiusM ** 2)
      : cells;
  return body.reduce(
    (rest, link) => rest.filter((cell) => distanceToLink(pointAt(cloud, cell), link) > LINK_RADIUS_M),
    outside,
  );
}

/**
 * A thing's own parts can hide the joints between them. A piece belongs to a larger one that it touches in the picture
 * if it lies within that one's outline, or is a mere scrap beside its box, such as a handle.
 */
function joinPieces(largestFirst: Segment[], view: View, describe: (group: Group) => Segment): Segment[] {
  const { columns, depthM } = view.depth;
  const owner = owners(depthM.length).fill(-1);
  const steps = [1, 2, 3].flatMap((far) => [far, -far, far * columns, -far * columns]);
  const joined: Segment[] = [];
  for (const piece of largestFirst) {
    const belongsTo = ({ outline, box, errorM, cells }: Segment): boolean =>
      Math.abs(piece.box.centre[2] - box.centre[2]) < (piece.box.size[2] + box.size[2]) / 2 + errorM &&
      (distanceToPolygon(piece.centroid, outline) < errorM / 2 ||
        (piece.cells.length < 0.15 * cells.length &&
          distanceToPolygon(piece.centroid, footprint(box)) < linkDistanceM(view, depthM[piece.cells[0]])));
    const touches = (index: number): boolean =>
      piece.cells.some((cell) => steps.some((step) => owner[cell + step] === index));
    let host = joined.findIndex((other, index) => belongsTo(other) && touches(index));
    if (host < 0) host = joined.push(piece) - 1;
    else joined[host] = describe({ cells: [...joined[host].cells, ...piece.cells], cut: joined[host].cut });
    for (let i = 0; i < piece.cells.length; i++) owner[piece.cells[i]] = host;
  }
  return joined;
}

/** Without its links in TF, an arm is still known by standing on its own base. */
function isTheArm({ outline, centroid }: Segment, { body, fixedFromBase }: View, { robot }: SceneOptions): boolean {
  const base = fixedFromBase.translation;
  const onBase =
    distanceToPolygon(base, outline) < LINK_RADIUS_M * 0.75 && planarDistance(centroid, base) < 3 * LINK_RADIUS_M;
  return robot.kind === 'arm' && body !== undefined && onBase;
}

function occupiedCells(cloud: Cloud, groups: ArrayLike<number>[], support: PlaneFit, options: SceneOptions): Vec3[] {
  const sizeM = occupiedCellM(options);
  const [lowestM, ceilingM] = options.robot.kind === 'mobile' ? [DRIVABLE_M, options.robot.height] : [0, Infinity];
  const {
    normal: [nx, ny, nz],
    offset,
  } = support;
  const highest = new Map<number, number>();
  for (const cells of groups) {
    for (let i = 0; i < cells.length; i++) {
      const at = cells[i] * 3;
      const heightM = nx * cloud[at] + ny * cloud[at + 1] + nz * cloud[at + 2] - offset;
      if (!(heightM > lowestM && heightM < ceilingM)) continue;
      // Unlike `cellKey` this is a small integer, and fast; within one frame it does not repeat.
      const key = (Math.round(cloud[at] / sizeM) << 15) + (Math.round(cloud[at + 1] / sizeM) & 0x7fff);
      const other = highest.get(key);
      if (other === undefined || cloud[at + 2] > cloud[other * 3 + 2]) highest.set(key, cells[i]);
    }
  }
  return Array.from(highest.values(), (cell) => pointAt(cloud, cell));
}
