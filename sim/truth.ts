// The truth of the recordings, in the terms that decisions use.
import type { PixelBox } from '../src/core/contracts/images.ts';
import type { Decision, PassingSide } from '../src/core/contracts/messages.ts';
import { footprint, legToPolygon, planarDistance } from '../src/core/geometry/planar.ts';
import { apply, dot, fromXyz, leftOf, level, minus, type Rigid, type Vec3 } from '../src/core/geometry/rigid.ts';
import { readLabels, type LabelledObject } from '../src/evaluation/labels.ts';
import { readJson, shared } from './shared.ts';

interface RenderedObject {
  name: string;
  box_xyxy: PixelBox;
  centre_m: Vec3;
  size_m: Vec3;
  velocity_mps: Vec3;
  role?: string;
}

interface MountTruth {
  things: { name: string; box: PixelBox; centre: Vec3 }[];
  task: { target: string; obstacle: string };
  side: PassingSide;
  /** The least distance from the route to the obstacle's true bounding box. */
  gapOf: (decision: Decision) => number;
}

interface BagTruth {
  frames: { odom_from_base: Rigid; objects: RenderedObject[] }[];
  /** What a scripted model should see. */
  thingsIn: (question: { frameStampNs: bigint }) => { name: string; box: PixelBox }[];
  /** For each frame, the goal in odom, if there is one. */
  goalsOf: (decisions: Decision[]) => (Vec3 | undefined)[];
}

/** A task whose id is its true side. */
export interface Pair {
  id: PassingSide;
  target: string;
  obstacle: string;
}

export const MOUNTS = ['forward', 'low', 'rolled', 'upside-down', 'rear', 'side'];

/** No weight or threshold may be chosen on the held-out rooms. */
export const ROOMS = {
  tuned: ['copy-room', 'five-people', 'lounge', 'office-door'],
  'held out': ['corridor', 'floor-bottles', 'floor-laptop', 'lab-empty', 'lab-person'],
};

/** SmolVLM does not know these two by their own names. */
export const spoken = (name: string): string =>
  name.replace('rubber duck', 'yellow duck').replace('mustard', 'yellow').toLowerCase();

/** `frame` is a folder of the recordings. */
export const objectsIn = (frame: string): LabelledObject[] => readLabels(shared(frame, 'objects.json')).objects;

export function mountTruth(mount: string): MountTruth {
  const { objects, target_from_obstacle } = readJson<{
    objects: RenderedObject[];
    target_from_obstacle: { side_along_line_of_sight: PassingSide };
  }>(shared('simulated', mount, 'objects.json'));
  const target = objects.find(({ role }) => role === 'target')!;
  const obstacle = objects.find(({ role }) => role === 'obstacle')!;
  const outline = footprint({ centre: obstacle.centre_m, size: obstacle.size_m, yawRad: 0 });
  return {
    things: objects.map(({ name, box_xyxy, centre_m }) => ({ name: spoken(name), box: box_xyxy, centre: centre_m })),
    task: { target: spoken(target.name), obstacle: spoken(obstacle.name) },
    side: target_from_obstacle.side_along_line_of_sight,
    gapOf: ({ vias, goal }) => {
      const points: Vec3[] = [[0, 0, 0], ...[...vias, goal].map(({ position }) => fromXyz(position))];
      return Math.min(...points.slice(1).map((point, i) => legToPolygon(points[i], point, outline)));
    },
  };
}

/** Every ordered pair whose offset across the line exceeds `minM`. */
function pairsAmong(objects: LabelledObject[], minM: number): Pair[] {
  const placeOf = ({ surface_m, point_m }: LabelledObject): Vec3 => surface_m ?? point_m!;
  return objects.flatMap((target) =>
    objects.flatMap((obstacle): Pair[] => {
      const acrossM = dot(minus(placeOf(target), placeOf(obstacle)), leftOf(level(placeOf(obstacle))));
      return Math.abs(acrossM) > minM
        ? [{ id: acrossM > 0 ? 'left' : 'right', target: spoken(target.name), obstacle: spoken(obstacle.name) }]
        : [];
    }),
  );
}

export function frankaPairs(frame: string): Pair[] {
  const objects = objectsIn(`real/franka-table/${frame}`).filter(({ name }) => !name.includes('cable'));
  return pairsAmong(objects, 0.05);
}

export const roomPairs = (room: string): Pair[] => pairsAmong(objectsIn(`real/rooms/${room}`), 0.15);

/** Of a rendered bag. */
export function bagTruth(name: string): BagTruth {
  const { frames } = readJson<Pick<BagTruth, 'frames'>>(shared('bags', name, 'truth.json'));
  return {
    frames,
    thingsIn: ({ frameStampNs }) =>
      frames[Number(frameStampNs - 1750000000n * 10n ** 9n) / 1e8].objects.map((object) => ({
        name: spoken(object.name),
        box: object.box_xyxy,
      })),
    goalsOf: (decisions) =>
      decisions.map(({ status, goal }, i) =>
        status === 'ok' ? apply(frames[i].odom_from_base, fromXyz(goal.position)) : undefined,
      ),
  };
}

/** How far the farthest point is from the median one. */
export function spreadOf(points: Vec3[]): number {
  const middleOf = (axis: number): number =>
    points.map((point) => point[axis]).sort((a, b) => a - b)[points.length >> 1];
  const median: Vec3 = [middleOf(0), middleOf(1), 0];
  return Math.max(...points.map((point) => planarDistance(point, median)));
}
