import { describe, expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { distance, lerp, yawPose } from '../../../src/core/geometry/rigid.ts';
import { box, START_S, tfInput, World } from '../../../sim/world.ts';

const solid = (name, shape, centre, size, color) => ({ name, shape, centre, size, color });
const BOTTLE = solid('green bottle', 'cylinder', [0.68, 0.1, 0.2], [0.06, 0.06, 0.2], [45, 170, 80]);
const TOOL = [0.68, 0.1, 0.28];
const TABLE = [
  box('red cup', 0.8, -0.2, [0.07, 0.07, 0.1]),
  box('blue box', 0.45, -0.1, [0.08, 0.14, 0.12]),
  box('yellow block', 0.5, 0.3, [0.06, 0.06, 0.06]),
];
const TASKS = [
  { target: 'red cup' },
  { target: 'yellow block' },
  { obstacle: 'blue box', side: 'left' },
  { target: 'green bottle', obstacle: 'yellow block', side: 'left' },
];
const MOUNTS = {
  'all in view': { position: [1.7, 0.5, 0.9], yaw: 200, pitch: 25 },
  'with its elbow out of view': { position: [1.46, 0.07, 0.66], yaw: 180, pitch: 32 },
  'with its base out of view': { position: [0.85, -0.9, 0.6], yaw: 90, pitch: 22 },
};
const JOINTS = [
  [0, 0, 0.05],
  [0, 0, 0.33],
  [0.2, 0.03, 0.66],
  [0.68, 0.1, 0.5],
  [0.68, 0.1, 0.33],
];
/** Each link is a row of spheres. */
const ARM = JOINTS.slice(1).flatMap((to, i) =>
  Array.from({ length: 12 }, (_, step) =>
    solid('arm', 'sphere', lerp(JOINTS[i], to, step / 11), [0.11, 0.11, 0.11], [235, 235, 235]),
  ),
);
const CHAINS = { 'no tool frame': [], 'only the tool in TF': [TOOL], 'its links in TF': [...JOINTS.slice(1), TOOL] };

/** Returns a function that decides a task. `chain` has the positions of the frames from the base to the tool. */
function sceneOf(solids, mount, chain) {
  const world = new World({ mount, camera: pinhole(320, 180, 70) });
  const shot = world.shoot(START_S, solids);
  const names = ['base_link', ...chain.slice(1).map((_, i) => `link${i}`), 'tool'];
  for (const [i, point] of chain.entries()) {
    const offset = point.map((value, axis) => value - (chain[i - 1]?.[axis] ?? 0));
    shot.inputs.unshift(tfInput(names[i], names[i + 1], yawPose(offset, 0)));
  }
  const parameters = { 'robot.kind': 'arm', 'frames.tool': chain.length > 0 ? 'tool' : '' };
  return async (task) => (await world.decisions([shot], task, { parameters })).at(-1);
}

describe.each(Object.keys(CHAINS))('an arm with %s', (kind) => {
  const chain = CHAINS[kind];

  test.each(Object.keys(MOUNTS))('%s is not blocked by itself or by the bottle that it holds', async (view) => {
    const decide = sceneOf([...TABLE, ...ARM, BOTTLE], MOUNTS[view], chain);
    const problems = [];
    for (const task of TASKS) {
      const { status, detail, route } = await decide(task);
      if (route.poses.length === 0) problems.push(`${JSON.stringify(task)} ${status}: ${detail}`);
    }
    expect(problems).toEqual([]);
  });

  test('avoids a thing that hangs into the picture', async () => {
    const lamp = solid('lamp', 'cylinder', [0.72, -0.2, 0.62], [0.1, 0.1, 1.1], [240, 210, 40]);
    const decide = sceneOf([...ARM, BOTTLE, lamp], MOUNTS['with its elbow out of view'], chain);
    const end = chain.length > 0 ? [0.75, -0.45, 0.28] : [0.92, -0.26, 0.1];
    const [x, y, z] = end;
    const pose = { position: { x, y, z }, orientation: { x: 0, y: 0, z: 0, w: 0 } };
    const { route } = await decide({ destination: { header: { frame_id: 'base_link' }, pose } });
    const points = [chain.at(-1) ?? [0, 0, z], ...route.poses.map(({ pose: { position: p } }) => [p.x, p.y, p.z])];
    expect(distance(points.at(-1), end)).toBeLessThan(0.02);
    const along = points.slice(1).flatMap((to, i) => Array.from({ length: 50 }, (_, k) => lerp(points[i], to, k / 49)));
    expect(Math.min(...along.map((point) => Math.hypot(point[0] - 0.72, point[1] + 0.2)))).toBeGreaterThan(0.1);
  });
});

test.each(['no tool frame', 'its links in TF'])(
  'with %s, a thing that the arm touches stays an obstacle',
  async (kind) => {
    const post = box('blue post', 0.44, 0.14, [0.08, 0.08, 0.56]);
    const decide = sceneOf([...ARM, post], MOUNTS['all in view'], CHAINS[kind]);
    const pose = { position: { x: 0.44, y: 0.14, z: 0.1 }, orientation: { x: 0, y: 0, z: 0, w: 0 } };
    expect((await decide({ destination: { header: { frame_id: 'base_link' }, pose } })).status).toBe('blocked');
  },
);
