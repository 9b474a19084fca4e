import { describe, expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import {
  BODY_FROM_OPTICAL,
  compose,
  distance,
  fromXyz,
  IDENTITY,
  invert,
  yawPose,
} from '../../../src/core/geometry/rigid.ts';
import { mountPose, render } from '../../../src/evaluation/synthetic/render.ts';
import { ball, box, FORWARD, headerAt, START_S, tfInput, World } from '../../../sim/world.ts';
import { asMessages, infoOf } from '../../../sim/camera-messages.ts';

const SCENE = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];
const TASK = { target: 'red ball', obstacle: 'blue box' };
const placeOf = (decision, role = 'target') =>
  fromXyz(decision.objects.find((object) => object.role === role).pose.position);

function expectRight(decision) {
  expect(decision).toMatchObject({ status: 'ok', side: 'left' });
  expect(distance(placeOf(decision), SCENE[1].centre)).toBeLessThan(0.07);
}

function expectRefused(decision, status, detail) {
  expect(decision).toMatchObject({ status, detail: expect.stringMatching(detail), route: { poses: [] }, vias: [] });
  expect(Object.values(decision.goal.position)).toEqual([0, 0, 0]);
}

/** The decision for one frame, after `spoil` has changed what is published. */
async function decide(spoil, { parameters, warn, ...options } = {}) {
  const world = new World(options);
  const shot = world.shoot(START_S, SCENE);
  await spoil(shot, world);
  return (await world.decisions([shot], TASK, { parameters, warn })).at(-1);
}

const floatsOf = ({ data }) => new Float32Array(data.buffer);

describe('depth', () => {
  test('metres as 32FC1 and millimetres as 16UC1 give the same goal', async () => {
    const inMetres = await decide(() => {});
    const inMillimetres = await decide(({ depth }) => {
      Object.assign(depth, {
        encoding: '16UC1',
        step: 2 * depth.width,
        data: new Uint8Array(Uint16Array.from(floatsOf(depth), (m) => Math.round(m * 1000)).buffer),
      });
    });
    expectRight(inMetres);
    expect(distance(fromXyz(inMetres.goal.position), fromXyz(inMillimetres.goal.position))).toBeLessThan(0.01);
  });

  function unregistered({ withInfo = true, camera = pinhole(160, 120, 87) }) {
    return (shot, world) => {
      const colorFromDepth = yawPose([0.06, 0, 0], 0.01);
      const header = headerAt(START_S, 'depth_optical');
      Object.assign(
        shot.depth,
        asMessages(render(SCENE, camera, compose(world.baseFromOptical, colorFromDepth)), header).depth,
      );
      shot.inputs.unshift(tfInput('optical', 'depth_optical', colorFromDepth));
      if (withInfo) shot.inputs.unshift({ kind: 'info', stream: 'depth', info: infoOf(camera, header) });
    };
  }

  test('depth of equal size from another lens is registered', async () => expectRight(await decide(unregistered({}))));

  test('depth at another resolution is registered', async () =>
    expectRight(await decide(unregistered({ camera: pinhole(424, 240, 87) }))));

  test('unregistered depth with no calibration is refused, with the way to align it', async () => {
    expectRefused(await decide(unregistered({ withInfo: false })), 'bad_calibration', /depth_optical.*alignment/);
  });

  test('holes of 0, NaN and infinity are bridged by their neighbours', async () => {
    expectRight(
      await decide(({ depth }) =>
        floatsOf(depth).forEach((_, i, all) => i % 7 === 0 && (all[i] = [0, NaN, Infinity, -Infinity][(i / 7) % 4])),
      ),
    );
  });

  test('no depth at the target, or none at all, is no goal at the target', async () => {
    function blankTarget({ depth, things }) {
      const [x0, y0, x1, y1] = things[1].box;
      for (let row = y0; row < y1; row++) floatsOf(depth).fill(NaN, row * depth.width + x0, row * depth.width + x1);
    }
    expect((await decide(blankTarget)).detail).toMatch(/target has no depth/);
    expectRefused(await decide(({ depth }) => floatsOf(depth).fill(NaN)), 'no_depth', /depth.unit/);
  });

  test('ground without depth is not free, so the next pose stops short of it', async () => {
    const world = new World();
    const shot = world.shoot(START_S, [box('red box', 4.4, 0, [0.4, 0.4, 0.7])]);
    floatsOf(shot.depth).forEach((metres, i, all) => metres > 1.8 && metres < 3.7 && (all[i] = 0));
    const [{ vias, goal }] = await world.decisions([shot], { target: 'red box' });
    expect(vias[0].position.x).toBeLessThan(2.1);
    expect(goal.position.x).toBeGreaterThan(3);
  });
});

describe('calibration', () => {
  test('the calibration of another resolution is refused', async () => {
    expectRefused(
      await decide(({ info }) => Object.assign(info, infoOf(pinhole(1280, 720), info.header))),
      'bad_calibration',
      /1280x720.*160x120/,
    );
  });

  test('an unlikely principal point gets a warning, and an impossible one is refused', async () => {
    const warnings = [];
    await decide(({ info }) => Object.assign(info.k, { 2: 40, 5: 30 }), { warn: (text) => warnings.push(text) });
    expect(warnings[0]).toMatch(/principal point \(40, 30\)/);
    expectRefused(await decide(({ info }) => (info.k[2] = 11448)), 'bad_calibration', /11448/);
  });

  test.each([
    ['an uncalibrated camera', ({ info }) => info.k.fill(0), /focal length in k/],
    ['a NaN focal length', ({ info }) => (info.k[0] = NaN), /focal length in k/],
    ['a focal length in millimetres', ({ info }) => (info.k[0] = info.k[4] = 1.93), /must be in pixels/],
    [
      'an unknown lens model',
      ({ info }) => Object.assign(info, { distortion_model: 'omni', d: [0.1] }),
      /distortion_model.*omni/,
    ],
    ['distortion that is no number', ({ info }) => (info.d = [NaN]), /distortion terms/],
    ['no camera info', (shot) => (shot.inputs = shot.inputs.filter(({ kind }) => kind !== 'info')), /\/camera_info/],
  ])('%s gives no goal, and the field is named', async (_, spoil, detail) =>
    expectRefused(await decide(spoil), 'bad_calibration', detail),
  );

  test('binning and a region of interest are taken into account', async () => {
    expectRight(
      await decide(({ info }, { camera: { fx, cx, cy } }) => {
        const sensor = infoOf(
          { width: 640, height: 480, fx: 2 * fx, fy: 2 * fx, cx: 2 * cx + 100, cy: 2 * cy + 60 },
          info.header,
        );
        Object.assign(info, sensor, {
          binning_x: 2,
          binning_y: 2,
          roi: { x_offset: 100, y_offset: 60, width: 320, height: 240 },
        });
      }),
    );
  });

  test('an answer keeps its own camera model when the resolution changes while it is pending', async () => {
    const world = new World();
    const first = world.shoot(START_S, SCENE);
    world.camera = pinhole(320, 180, 80);
    expectRight(
      (
        await world.decisions([first, world.shoot(START_S + 0.5, SCENE), world.shoot(START_S + 1, SCENE)], TASK, {
          delayS: 1,
        })
      ).at(-1),
    );
  });

  test.each([
    { model: 'radial', d: [-0.3, 0.1, 0, 0, 0, 0, 0, 0] },
    { model: 'fisheye', d: [0, 0, 0, 0, 0, 0, 0, 0] },
  ])('a $model lens does not move things', async (lens) =>
    expectRight(await decide(() => {}, { camera: { ...pinhole(160, 120), lens } })),
  );

  test('a rectified image uses p, and no distortion', async () => {
    const spoil = ({ info }) => Object.assign(info, { d: [-0.4], k: info.k.map((value) => value * 1.2) });
    expectRight(await decide(spoil, { parameters: { 'input.lens': 'rectified' } }));
  });

  test.each([0, 15, 45, 60, 90])('an x-forward image frame pitched by %i° never gives a position', async (pitch) => {
    const spoil = (shot, world) =>
      (shot.inputs[0] = tfInput('base_link', 'optical', compose(world.baseFromOptical, invert(BODY_FROM_OPTICAL))));
    expectRefused(await decide(spoil, { mount: { position: [0.5, 0, 1.2], pitch } }), 'bad_calibration', /optical/);
  });

  test.each([
    ['pitch', { pitch: 35 }],
    ['pitch, the other way', { pitch: -5 }],
    ['roll', { roll: 90 }],
    ['roll, upside down', { roll: 180 }],
    ['height', { position: [0.15, 0, 2] }],
  ])('extrinsics with a grossly wrong %s never give a position', async (_, error) => {
    const spoil = (shot) => (shot.inputs[0] = tfInput('base_link', 'optical', mountPose({ ...FORWARD, ...error })));
    expectRefused(await decide(spoil), 'bad_calibration', /camera/);
  });

  test('a leading slash on the image’s frame is ignored', async () =>
    expectRight(await decide(({ color }) => (color.header.frame_id = '/optical'))));

  test('a camera with no robot gets a base on the floor below it, and says so', async () => {
    const decision = await decide((shot) => shot.inputs.splice(0, 2), {
      parameters: { 'frames.base': 'auto' },
      mount: { ...FORWARD, position: [0, 0, 0.9], roll: 5 },
    });
    expectRight(decision);
    expect(decision).toMatchObject({
      header: { frame_id: 'sidewise_base' },
      detail: expect.stringMatching(/no robot/),
    });
  });
});

describe('streams', () => {
  async function film(spoil, options) {
    const world = new World();
    const shots = [...world.film(2, () => ({ solids: SCENE, pose: IDENTITY }))];
    shots.forEach(spoil);
    return world.decisions(shots, TASK, options);
  }
  const delayDepth = (seconds) => (shot) => (shot.depth.header = headerAt(shot.seconds + seconds, 'optical'));

  test('depth 1 ms after colour is paired', async () => {
    expect((await film(delayDepth(0.001))).slice(0, -1).every(({ status }) => status === 'ok')).toBe(true);
  });

  test('depth 2 s after colour is not paired, and the skew is reported', async () => {
    const decisions = await film(delayDepth(2));
    expect(decisions).toHaveLength(20);
    expectRefused(decisions[0], 'no_input', /stamped \d\.\d+ s after colour/);
    expect(decisions.some(({ status }) => status === 'ok')).toBe(false);
  });

  test('with four in five depth frames lost, only close stamps pair and the goal holds', async () => {
    const warnings = [];
    const decisions = await film((shot, i) => i % 5 !== 0 && shot.inputs.pop(), {
      warn: (text) => warnings.push(text),
    });
    expect(decisions.map(({ status, objects }) => [status, objects[0].last_seen.nanosec % 5e8])).toEqual(
      decisions.map(() => ['ok', 0]),
    );
    expect(warnings).toHaveLength(16);
  });

  test.each([
    ['an unknown encoding', ({ color }) => (color.encoding = '8UC3'), /8UC3/],
    ['a short buffer', ({ depth }) => (depth.data = depth.data.subarray(0, 99)), /99 bytes/],
    [
      'a corrupt JPEG',
      ({ color }) => Object.assign(color, { format: 'jpeg', data: Uint8Array.of(0xff, 0xd8, 1, 2) }),
      /damaged/,
    ],
    ['a stamp of zero', ({ color }) => (color.header = headerAt(0, 'optical')), /stamped 0.*use_sim_time/],
    ['a repeated stamp', ({ color }) => (color.header = headerAt(START_S + 0.4, 'optical')), /repeat/],
  ])('a frame with %s is dropped, and the rest carry on', async (_, spoil, detail) => {
    const warnings = [];
    const decisions = await film((shot, i) => i === 5 && spoil(shot), { warn: (text) => warnings.push(text) });
    expect(warnings).toEqual([expect.stringMatching(detail)]);
    decisions.forEach(expectRight);
  });

  test('a frame waits for TF that lags, and never takes the newest transform instead', async () => {
    const lagging = (frames) => (shot, i, all) => all[i + frames]?.inputs.push(...shot.inputs.splice(1, 1));
    const earlyOnly = (frames) => (shot, i, all) =>
      i + frames < all.length ? lagging(frames)(shot, i, all) : shot.inputs.splice(1, 1);
    expectRight((await film(earlyOnly(3)))[5]);
    expectRefused((await film(earlyOnly(9)))[5], 'no_transform', /odom > base_link ends 0\.\d+ s before/);
  });
});
