// The truth of the evaluation data, in the terms that decisions use.
import { footprint, legToPolygon, planarDistance } from '../../src/core/geometry/planar.ts';
import { apply, dot, fromXyz, leftOf, level, minus } from '../../src/core/geometry/rigid.ts';
import { readJson, shared } from './files.js';

export const MOUNTS = ['forward', 'low', 'rolled', 'upside-down', 'rear', 'side'];

/** SmolVLM does not know these two by their own names. */
export const spoken = (name) => name.replace('rubber duck', 'yellow duck').replace('mustard', 'yellow').toLowerCase();

export function mountTruth(mount) {
  const { objects, target_from_obstacle } = readJson(shared('simulated', mount, 'objects.json'));
  const [target, obstacle] = ['target', 'obstacle'].map((role) => objects.find((object) => object.role === role));
  const outline = footprint({ centre: obstacle.centre_m, size: obstacle.size_m, yawRad: 0 });
  return {
    things: objects.map(({ name, box_xyxy, centre_m }) => ({ name: spoken(name), box: box_xyxy, centre: centre_m })),
    task: { target: spoken(target.name), obstacle: spoken(obstacle.name) },
    side: target_from_obstacle.side_along_line_of_sight,
    /** The least distance from the route to the obstacle's true bounding box. */
    gapOf: ({ vias, goal }) => {
      const points = [[0, 0, 0], ...[...vias, goal].map(({ position }) => fromXyz(position))];
      return Math.min(...points.slice(1).map((point, i) => legToPolygon(points[i], point, outline)));
    },
  };
}

/** Every ordered pair whose offset across the line exceeds `minM`, as a task whose id is the true side. */
function pairsAmong(objects, minM) {
  return objects.flatMap((target) =>
    objects.flatMap((obstacle) => {
      const [there, here] = [target, obstacle].map((one) => one.surface_m ?? one.point_m);
      const acrossM = dot(minus(there, here), leftOf(level(here)));
      return Math.abs(acrossM) > minM
        ? { id: acrossM > 0 ? 'left' : 'right', target: spoken(target.name), obstacle: spoken(obstacle.name) }
        : [];
    }),
  );
}

export function frankaPairs(frame) {
  const { objects } = readJson(shared('real/franka-table', frame, 'objects.json'));
  return pairsAmong(
    objects.filter(({ name }) => !name.includes('cable')),
    0.05,
  );
}

/** No weight or threshold may be chosen on the held-out rooms. */
export const ROOMS = {
  'rooms-tuned': ['copy-room', 'five-people', 'lounge', 'office-door'],
  'rooms-held-out': ['corridor', 'floor-bottles', 'floor-laptop', 'lab-empty', 'lab-person'],
};

export const roomPairs = (room) => pairsAmong(readJson(shared('real/rooms', room, 'objects.json')).objects, 0.15);

/** A rendered bag's frames, and what a scripted model should see in each. */
export function bagTruth(name) {
  const { frames } = readJson(shared('bags', name, 'truth.json'));
  const thingsIn = ({ frameStampNs }) =>
    frames[Number(frameStampNs - 1750000000n * 10n ** 9n) / 1e8].objects.map((object) => ({
      name: spoken(object.name),
      box: object.box_xyxy,
    }));
  /** For each frame, the goal in odom, if there is one. */
  const goalsOf = (decisions) =>
    decisions.map(({ status, goal }, i) =>
      status === 'ok' ? apply(frames[i].odom_from_base, fromXyz(goal.position)) : undefined,
    );
  return { frames, thingsIn, goalsOf };
}

export function spreadOf(points) {
  const median = [0, 1].map((axis) => points.map((point) => point[axis]).sort((a, b) => a - b)[points.length >> 1]);
  return Math.max(...points.map((point) => planarDistance(point, median)));
}
