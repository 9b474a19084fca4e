// Ground that is not flat, as a depth camera shows it.
import { describe, expect, test } from 'vitest';
import { pinhole, rayOf } from '../../../src/core/geometry/camera.ts';
import { between, seededRandom } from '../../../src/core/geometry/random.ts';
import { plus, radians, rotate } from '../../../src/core/geometry/rigid.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { byReplay } from '../../../sim/shells.ts';
import { START_S, World } from '../../../sim/world.ts';
import { nearestApproachM } from '../../support/routes.js';
import { noShared, shared, sidewise } from '../../support/files.js';

const STEP_M = 0.004;

/** What the robot makes of a ground whose height at each place is given. */
async function over(heightAt, { parameters, cameraM = 0.6, random, scatterAt = () => 0 } = {}) {
  const world = new World({ camera: pinhole(160, 120), mount: { position: [0.1, 0, cameraM], pitch: 15 } });
  const shot = world.shoot(START_S, []);
  const depthM = Float32Array.from({ length: 160 * 120 }, (_, pixel) => {
    const ray = rotate(world.baseFromOptical, rayOf(world.camera, pixel % 160, Math.floor(pixel / 160)));
    const isBeyond = (metres) => {
      const [x, y, z] = plus(world.baseFromOptical.translation, ray, metres);
      return z < heightAt(x, y);
    };
    let metres = 0.3;
    while (metres < 8 && !isBeyond(metres)) metres += 8 * STEP_M;
    while (metres < 8 && isBeyond(metres - STEP_M)) metres -= STEP_M;
    metres += scatterAt(...plus(world.baseFromOptical.translation, ray, metres));
    return metres < 8 ? metres + (random ? between(random, -0.003, 0.003) * metres ** 2 : 0) : NaN;
  });
  shot.depth.data = new Uint8Array(depthM.buffer);
  const { decisions, worlds } = await byReplay([shot], {
    task: { destination: parseDestination('3.8,0,base_link') },
    parameters,
  });
  return { decision: decisions[0], world: worlds[0] };
}

const ramp = (degrees, fromM) => (x) => Math.tan(radians(degrees)) * Math.max(0, Math.min(2, x - fromM));
const isInTheWay = ([x, y]) => x < 3.8 && Math.abs(y) < 0.5;
const obstaclesIn = ({ occupied, drops }) => [...occupied, ...drops].filter(isInTheWay);

describe('a ramp', () => {
  test.each([1, 2, 3, 4, 5, 6, 7, 8])('within robot.max_slope is floor, up or down (seed %s)', async (seed) => {
    const random = seededRandom(seed);
    const ground = ramp((seed % 2 ? 1 : -1) * between(random, 2, 5), between(random, 1, 2.2));
    const { decision, world } = await over(ground, { cameraM: between(random, 0.5, 1.1), random });
    expect(obstaclesIn(world)).toEqual([]);
    expect(decision).toMatchObject({ status: 'ok', vias: [] });
  });

  test('that is steeper is an obstacle, until robot.max_slope allows it', async () => {
    expect(obstaclesIn((await over(ramp(12, 2))).world).length).toBeGreaterThan(20);
    expect(obstaclesIn((await over(ramp(12, 2), { parameters: { 'robot.max_slope': 15 } })).world)).toEqual([]);
  });

  test.each([4.5, -4.5])('of %s degrees does not hide a low box on it', async (degrees) => {
    const isOnBox = (x, y) => Math.abs(x - 2.7) < 0.15 && Math.abs(y) < 0.15;
    const { decision } = await over((x, y) => ramp(degrees, 1.3)(x) + (isOnBox(x, y) ? 0.1 : 0));
    expect(decision.status).toBe('ok');
    expect(nearestApproachM(decision, [2.7, 0])).toBeGreaterThan(0.4);
  });
});

describe('a step', () => {
  test.each([5, -5])('is found along the open side of a ramp of %s degrees', async (degrees) => {
    const { world } = await over((x, y) => (y > 0 ? ramp(degrees, 1)(x) : 0));
    expect(obstaclesIn(world).filter(([x]) => x > 2).length).toBeGreaterThan(10);
  });

  test.each([
    ['a kerb of 9 cm', (x) => (x > 2 ? 0.09 : 0)],
    ['a pit', (x) => (x > 2 && x < 3 ? -0.5 : 0)],
    ['a stair down', (x) => -0.17 * Math.max(0, Math.min(4, Math.ceil((x - 2) / 0.28)))],
    ['a drop beyond a ramp', (x) => (x > 2.8 ? -0.3 : ramp(4, 1.2)(x))],
  ])('is not driven over: %s', async (_, ground) => {
    const { world } = await over(ground, { parameters: { 'robot.step_height': 0.04 } });
    expect(obstaclesIn(world).length).toBeGreaterThan(10);
  });

  test('of 3 cm is crossed only if robot.step_height says so', async () => {
    const sill = (x) => (x > 2 && x < 2.15 ? 0.03 : 0);
    expect(obstaclesIn((await over(sill)).world).length).toBeGreaterThan(10);
    expect((await over(sill, { parameters: { 'robot.step_height': 0.04 } })).decision.vias).toEqual([]);
  });
});

describe('a floor that seems to sink', () => {
  const hollow = (x, y) => -0.3 * Math.max(0, 1 - Math.hypot(x - 2, y) / 0.9);
  const scattered = (ground) => {
    const random = seededRandom(1);
    return { scatterAt: (x, y) => (ground(x, y) < -0.03 ? between(random, -0.08, 0.08) : 0), cameraM: 1.2 };
  };

  test('is floor if it has no edge and its depths scatter, as on a dark carpet', async () =>
    expect((await over(hollow, scattered(hollow))).world.drops).toEqual([]));

  test('is a drop if its depths are clean', async () =>
    expect((await over(hollow, { cameraM: 1.2 })).world.drops.length).toBeGreaterThan(50));

  test('is a drop if it has an edge, however they scatter', async () => {
    const pit = (x, y) => (Math.hypot(x - 2, y) < 0.7 ? -0.3 : 0);
    expect((await over(pit, scattered(pit))).world.drops.length).toBeGreaterThan(50);
  });

  test('is a drop if its edge has no depth, and its noise is that of a stereo camera', async () => {
    const random = seededRandom(2);
    const pit = (x, y) => (x > 1.5 && x < 2.5 && Math.abs(y) < 0.6 ? -1 : 0);
    const scatterAt = (x, y) => (x > 1.44 && x < 1.52 && Math.abs(y) < 0.6 ? NaN : between(random, -0.02, 0.02));
    expect((await over(pit, { scatterAt })).world.drops.length).toBeGreaterThan(50);
  });

  test.skipIf(noShared)('the carpet in the lounge is floor', async () => {
    const words = [
      'ask',
      shared('real/rooms/lounge'),
      '--destination',
      '2.3,-1.1,base_link',
      '--set',
      'memory.labels=false',
      '--json',
    ];
    expect((await sidewise(words)).messages).toMatchObject([{ status: 'ok' }]);
  });
});
