import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { project, rayOf } from '../../../src/core/geometry/camera.ts';
import {
  convexHull,
  distanceToPolygon,
  footprint,
  legToPolygon,
  pointOffBox,
} from '../../../src/core/geometry/planar.ts';
import {
  angleBetween,
  apply,
  compose,
  distance,
  heading,
  IDENTITY,
  invert,
  lerp,
  normalised,
  yawPose,
} from '../../../src/core/geometry/rigid.ts';
import { TfBuffer } from '../../../src/core/geometry/tf-buffer.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { transformOf } from '../../../sim/world.ts';

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1 });
const real = (low, high) => fc.integer({ min: low * 1000, max: high * 1000 }).map((n) => n / 1000);
const point = fc.tuple(real(-5, 5), real(-5, 5), real(-5, 5));
const rigid = fc.record({
  translation: point,
  rotation: fc.tuple(real(-1, 1), real(-1, 1), real(-1, 1), real(0.1, 1)).map(normalised),
});
const box = fc.record({ centre: point, size: fc.tuple(real(0.1, 2), real(0.1, 2), real(0.1, 2)), yawRad: real(-3, 3) });
const at = (x) => yawPose([x, 0, 0], 0);

describe('transforms and shapes', () => {
  test('an inverse undoes a transform', () =>
    holds(rigid, point, (pose, p) => distance(apply(invert(pose), apply(pose, p)), p) < 1e-9));

  test('millimetres survive thousands of kilometres from the origin', () => {
    expect(apply(at(5_000_000.123), [0.001, 0, 0])[0]).toBeCloseTo(5_000_000.124, 6);
  });

  test('a hull holds all its points', () =>
    holds(fc.array(point, { minLength: 1 }), (points) =>
      points.every((p) => distanceToPolygon(p, convexHull(points)) < 1e-6),
    ));

  test('a leg is as near to a box as its nearest point', () =>
    holds(box, point, point, (solid, a, b) => {
      const sampled = Math.min(
        ...Array.from({ length: 401 }, (_, i) => distanceToPolygon(lerp(a, b, i / 400), footprint(solid))),
      );
      expect(Math.abs(legToPolygon(a, b, footprint(solid)) - sampled)).toBeLessThan(0.02);
    }));

  test('a point off a box is the asked gap from its surface', () =>
    holds(
      box,
      real(-3, 3),
      real(0.01, 2),
      (solid, yaw, gap) =>
        Math.abs(distanceToPolygon(pointOffBox(solid, heading(yaw), gap), footprint(solid)) - gap) < 1e-4,
    ));
});

describe('the camera model', () => {
  const lens = fc.oneof(
    fc.constant(undefined),
    fc
      .tuple(real(-0.2, 0.2), real(0, 0.1), real(-0.002, 0.002), real(-0.002, 0.002), real(0, 0.02), real(0, 0.05))
      .map((d) => ({ model: 'radial', d: [...d, 0, 0] })),
    fc.tuple(real(-0.05, 0.05), real(0, 0.02)).map((d) => ({ model: 'fisheye', d: [...d, 0, 0] })),
  );
  const camera = fc.record({
    width: fc.constant(640),
    height: fc.constant(480),
    fx: real(500, 900),
    fy: real(500, 900),
    cx: real(300, 340),
    cy: real(220, 260),
    lens,
  });

  test('the ray of a pixel projects onto that pixel, through any lens', () =>
    holds(camera, real(0, 639), real(0, 479), real(0.2, 9), (model, u, v, depth) => {
      const [x, y] = project(
        model,
        rayOf(model, u, v).map((value) => value * depth),
      );
      expect(Math.hypot(x - u, y - v)).toBeLessThan(1e-3);
    }));

  test('barrel distortion follows the plumb bob formula, and does not fold far points back into view', () => {
    const model = {
      width: 640,
      height: 480,
      fx: 500,
      fy: 500,
      cx: 320,
      cy: 240,
      lens: { model: 'radial', d: [-0.2, 0, 0, 0, 0, 0, 0, 0] },
    };
    expect(project(model, [0.5, 0, 1])[0]).toBeCloseTo(320 + 500 * 0.5 * (1 - 0.2 * 0.25));
    expect(project(model, [2.2, 0, 1])).toBeUndefined();
    expect(project(model, [0, 0, -1])).toBeUndefined();
  });
});

describe('the TF buffer', () => {
  function bufferOf(...edges) {
    const tf = new TfBuffer();
    for (const [parent, child, pose, seconds] of edges)
      tf.insert(transformOf(parent, child, pose, seconds), seconds === undefined);
    return tf;
  }
  const xAt = (tf, seconds, target = 'odom', source = 'base') =>
    tf.lookup(target, source, toNs(seconds)).targetFromSource?.translation[0];

  test('any two frames of a random tree are related as their poses in the root say', () =>
    holds(
      fc.array(fc.tuple(fc.nat(), rigid, fc.boolean()), { minLength: 1, maxLength: 12 }),
      fc.nat(),
      fc.nat(),
      (edges, a, b) => {
        const tf = new TfBuffer();
        const inRoot = [IDENTITY];
        for (const [pick, pose, isStatic] of edges) {
          const parent = pick % inRoot.length;
          const child = inRoot.length;
          for (const seconds of [7, 5]) tf.insert(transformOf(`f${parent}`, `/f${child}`, pose, seconds), isStatic);
          inRoot.push(compose(inRoot[parent], pose));
        }
        const target = a % inRoot.length;
        const source = b % inRoot.length;
        const found = tf.lookup(`f${target}`, `f${source}`, toNs(6)).targetFromSource;
        const wanted = compose(invert(inRoot[target]), inRoot[source]);
        expect(distance(found.translation, wanted.translation) + angleBetween(found, wanted)).toBeLessThan(1e-6);
      },
    ));

  test('it interpolates by the shortest turn, and never extrapolates by even a nanosecond', () => {
    const tf = bufferOf(['odom', 'base', yawPose([0, 0, 0], 3), 1], ['odom', 'base', yawPose([2, 0, 0], -3), 2]);
    expect(xAt(tf, 1.25)).toBeCloseTo(0.5);
    expect(
      angleBetween(tf.lookup('odom', 'base', toNs(1.5)).targetFromSource, yawPose([0, 0, 0], Math.PI)),
    ).toBeLessThan(1e-6);
    expect(tf.lookup('odom', 'base', toNs(2) + 1n)).toMatchObject({ status: 'no_transform', early: true });
    expect(tf.lookup('odom', 'base', toNs(1) - 1n)).toMatchObject({ status: 'no_transform', early: false });
  });

  test('a sensor that moved while TF paused has no pose in the pause', () => {
    function poseAt(stampS, publishedS, lastX) {
      const tf = bufferOf(...publishedS.map((s) => ['odom', 'base', at(s === publishedS.at(-1) ? lastX : 0), s]));
      const found = tf.lookupSensor('odom', 'base', toNs(stampS));
      return found.targetFromSource?.translation[0] ?? found;
    }
    const paused = [1, 1.1, 1.2, 3.2];
    expect(poseAt(2.2, paused, 1)).toMatchObject({
      status: 'no_transform',
      detail: expect.stringContaining('odom > base paused for 2.0 s'),
      early: false,
    });
    expect([poseAt(1.2, paused, 1), poseAt(3.2, paused, 1)]).toEqual([0, 1]);
    expect(poseAt(2.2, paused, 0), 'it stood still').toBe(0);
    expect(poseAt(4, [1, 3, 5], 1), 'it is always slow').toBeCloseTo(0.5);
    expect(poseAt(1.9, [1, 1.001, 1.002, 1.6, 1.601, 1.602, 2.202], 1), 'it comes in bursts').toBeCloseTo(0.5, 1);
    expect(poseAt(3, [1, 1.5, 2, 4.4], 1).status, 'it is slow, and paused').toBe('no_transform');
    expect(poseAt(2, [1, 3], 1).status, 'it paused at once').toBe('no_transform');
    expect(poseAt(1.17, [1, 1.01, 1.02, 1.32], 1), 'a few messages were lost').toBeCloseTo(0.5);
  });

  test('time zero is the latest common time, and a stale edge above the common ancestor does not matter', () => {
    const tf = bufferOf(
      ['map', 'odom', at(0), 1],
      ['map', 'odom', at(0), 3],
      ['odom', 'base', at(0), 2],
      ['odom', 'base', at(4), 6],
    );
    expect(tf.lookup('map', 'base', 0n).stampNs).toBe(toNs(3));
    expect(xAt(tf, 5)).toBeCloseTo(3);
  });

  test('it keeps ten seconds behind each edge’s newest stamp, and refuses older data', () => {
    const tf = bufferOf(['odom', 'base', at(1), 1], ['odom', 'base', at(3), 3], ['odom', 'base', at(12), 12]);
    expect(xAt(tf, 2)).toBeUndefined();
    expect(xAt(tf, 3)).toBe(3);
    expect(tf.insert(transformOf('odom', 'base', at(0), 1.5), false)).toMatch(/older/);
  });

  test('between two parents, the older one holds', () => {
    const tf = bufferOf(['odom', 'hand', at(10)], ['odom', 'base', at(1), 1], ['hand', 'base', at(2), 3]);
    expect(xAt(tf, 2)).toBe(1);
    expect(xAt(tf, 3)).toBe(12);
  });

  test('an unknown frame or a split tree names both frames, and is never the identity', () => {
    const tf = bufferOf(['odom', 'base', at(1)], ['rig', 'camera', at(1)]);
    expect(tf.lookup('odom', 'camera', 0n).detail).toMatch(/odom to camera.*separate trees/);
    expect(tf.lookup('odom', 'lens', 0n).detail).toMatch(/odom to lens.*"lens" is not among/);
  });

  test.each([
    ['NaN', 'odom', 'base', at(NaN)],
    ['infinity', 'odom', 'base', at(Infinity)],
    ['a zero quaternion', 'odom', 'base', { ...at(5), rotation: [0, 0, 0, 0] }],
    ['a cycle', 'base', 'odom', at(5)],
    ['itself as parent', 'base', 'base', at(5)],
    ['no name', '', 'base', at(5)],
  ])('a transform with %s is rejected, and the tree stays', (_, parent, child, pose) => {
    const tf = bufferOf(['odom', 'base', at(1)]);
    expect(tf.insert(transformOf(parent, child, pose), true)).toMatch(/ignored/);
    expect(xAt(tf, 9)).toBe(1);
  });
});
