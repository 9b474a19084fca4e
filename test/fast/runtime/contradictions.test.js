// Input that contradicts itself is named by a replay, by the node's checks and by doctor. Sound input is not.
import { noModel } from '../../../sim/scripted.ts';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { pinhole, rayOf } from '../../../src/core/geometry/camera.ts';
import { seededRandom } from '../../../src/core/geometry/random.ts';
import { compose, distance, fromXyz, IDENTITY, yawPose } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { findingsOf } from '../../../src/doctor/findings.ts';
import { LiveLoop } from '../../../src/runtime/live.ts';
import { replayInputs } from '../../../src/runtime/replay.ts';
import { Survey } from '../../../src/doctor/survey.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { decodeCapture } from '../../../src/io/sensors/capture.ts';
import { mountPose, render } from '../../../src/evaluation/synthetic/render.ts';
import { replayBag } from '../../../sim/bags.ts';
import { frameFolder, noShared, shared, sidewise } from '../../support/files.js';
import { byNode, byReplay } from '../../../sim/shells.ts';
import { box, FORWARD, headerAt, settingsWith, START_S, taskWith, tfInput, TOPICS, World } from '../../../sim/world.ts';
import { asMessages, infoOf } from '../../../sim/camera-messages.ts';

const SCENE = [box('blue box', 2, 0), box('red box', 2.2, 1.1, [0.3, 0.3, 0.4])];
const LENS = { model: 'radial', d: [-0.25, 0, 0, 0, 0, 0, 0, 0] };
const floatsOf = ({ data }) => new Float32Array(data.buffer);

function film(spoil = () => {}, { seconds = 1.2, at = () => ({ solids: SCENE }), ...options } = {}) {
  const shots = [...new World(options).film(seconds, at)];
  shots.forEach(spoil);
  return shots.flatMap((shot) => shot.inputs.map((input) => ({ input, atNs: toNs(shot.seconds) })));
}

async function replayed(inputs, topics = TOPICS) {
  const result = { warnings: [], places: [] };
  const job = {
    topics,
    settings: settingsWith(),
    task: taskWith(),
    delayNs: 0n,
    answer: noModel,
    warn: (text) => result.warnings.push(text),
  };
  for await (const { engine, capture } of replayInputs(inputs, job))
    result.places = engine.objects(capture.stampNs).objects.map(({ pose }) => fromXyz(pose.position));
  return result;
}

async function doctorSays(inputs, topics = TOPICS) {
  const survey = new Survey(topics, settingsWith());
  for (const { input, atNs } of inputs) await survey.add(input, atNs);
  await survey.finish();
  return findingsOf(survey, false).flatMap(({ level, text }) => (level === 'ok' ? [] : text));
}

/** What the node puts into its diagnostics. */
async function nodeSays(inputs, topics = TOPICS) {
  let nowNs;
  const host = { nowNs: () => nowNs, onDecision() {}, onFrame() {}, warn() {} };
  const loop = new LiveLoop(topics, settingsWith(), host);
  nowNs = inputs[0].atNs;
  loop.setActive(true);
  for (const { input, atNs } of inputs) {
    nowNs = atNs;
    loop.receive(input);
    if (input.kind === 'image') await sleep(0);
  }
  return loop.checks.findings.map(({ text }) => text);
}

const allSay = async (inputs, topics) => [
  (await replayed(inputs, topics)).warnings,
  await nodeSays(inputs, topics),
  await doctorSays(inputs, topics),
];

const alsoPublish = (input) => (shot, i) => shot.inputs.unshift(input(shot, i));
const mountedAt = (error) => tfInput('base_link', 'optical', mountPose({ ...FORWARD, ...error }));
const ASIDE = yawPose([0.1, 0.25, 0], 0.1);

function alongRays({ depth }) {
  const camera = pinhole(depth.width, depth.height);
  floatsOf(depth).forEach(
    (metres, i, all) => (all[i] = metres * Math.hypot(...rayOf(camera, i % depth.width, Math.floor(i / depth.width)))),
  );
}

describe('inputs that contradict each other', () => {
  test.each([
    [
      'two odometries',
      alsoPublish(({ seconds }) => tfInput('odom', 'base_link', ASIDE, seconds - 0.03)),
      /odom > base_link jumps back and forth/,
    ],
    [
      'two odometries with equal stamps',
      alsoPublish(({ seconds }) => tfInput('odom', 'base_link', ASIDE, seconds)),
      /odom > base_link jumps back and forth/,
    ],
    [
      'two parents',
      alsoPublish(({ seconds }) => tfInput('map', 'base_link', IDENTITY, seconds - 0.03)),
      /base_link two parents.*map and odom/,
    ],
    [
      'a transform that is static and moving',
      alsoPublish(() => tfInput('odom', 'base_link', ASIDE)),
      /both static and moving/,
    ],
    [
      'two static transforms',
      alsoPublish(() => mountedAt({ yaw: 20 })),
      /static TF base_link > optical was published twice/,
    ],
    [
      'float depth in millimetres',
      ({ depth }) => floatsOf(depth).forEach((m, i, all) => (all[i] = m * 1000)),
      /not in metres/,
    ],
    [
      'float depth in centimetres',
      ({ depth }) => floatsOf(depth).forEach((m, i, all) => (all[i] = m * 100)),
      /not in metres/,
    ],
    [
      'integer depth in metres',
      ({ depth }) =>
        Object.assign(depth, {
          encoding: '16UC1',
          step: 2 * depth.width,
          data: new Uint8Array(Uint16Array.from(floatsOf(depth)).buffer),
        }),
      /set depth.unit/,
    ],
    ['depth along the ray', alongRays, /floor is curved.*along the ray/],
    ['a rectified image under a raw name', ({ info }) => (info.d = LENS.d), /set input.lens to rectified/],
    [
      'a wrong pitch',
      ({ inputs }) => (inputs[0] = mountedAt({ pitch: 11 })),
      /pitch is wrong: it looks 4° further down/,
    ],
    ['a wrong height', ({ inputs }) => (inputs[0] = mountedAt({ position: [0.15, 0, 0.8] })), /0.10 m above the base/],
    [
      'the info of another camera',
      ({ info, seconds }) => (info.header = headerAt(seconds, 'rear')),
      /is for the frame rear/,
    ],
    [
      'two calibrations on one topic',
      alsoPublish(({ info }) => ({ kind: 'info', stream: 'color', info: infoOf(pinhole(640, 480), info.header) })),
      /camera_info alternates between 160x120 .* and 640x480/,
    ],
  ])('replay, the node and doctor all name %s', async (_, spoil, cause) => {
    for (const said of await allSay(film(spoil))) expect(said).toContainEqual(expect.stringMatching(cause));
  });

  test('depth along the ray is not taken for a wrong roll', async () =>
    expect(await doctorSays(film(alongRays))).toEqual([expect.stringMatching(/along the ray/)]));

  test('a replay with no task says that the depth image is empty', async () =>
    expect((await replayed(film(({ depth }) => floatsOf(depth).fill(NaN)))).warnings[0]).toMatch(/almost nothing/));
});

describe('an error withdraws the goal', () => {
  const job = { task: { destination: parseDestination('4,0,odom') } };
  const statusesOf = ({ decisions }) => decisions.map(({ status }) => status);

  /** Five frames a second, of which those between the two times are spoiled. */
  function shotsOf(spoil, [fromS, untilS], seconds) {
    const world = new World();
    return Array.from({ length: 5 * seconds }, (_, i) => {
      const shot = world.shoot(START_S + i / 5, SCENE);
      if (i / 5 >= fromS && i / 5 < untilS) spoil(shot, i);
      return shot;
    });
  }
  function twoOdometries({ inputs, seconds }) {
    for (const [i, pose] of [ASIDE, IDENTITY, ASIDE].entries())
      inputs.unshift(tfInput('odom', 'base_link', pose, seconds - 0.05 * (i + 1)));
  }
  function twoCameras({ inputs, color, info }, i) {
    inputs.unshift(tfInput('base_link', 'rear', mountPose({ ...FORWARD, yaw: 180 })));
    if (i % 2) color.header.frame_id = info.header.frame_id = 'rear';
  }
  const wrongPitch = ({ inputs }) => (inputs[0] = mountedAt({ pitch: 7 }));

  test.each([
    ['two publishers of a transform', twoOdometries, 'no_transform', /jumps back and forth/],
    ['two static publishers', alsoPublish(() => mountedAt({ yaw: 20 })), 'no_transform', /published twice/],
    ['two cameras on a topic', twoCameras, 'bad_calibration', /alternates between/],
    ['a pitch that is 8° wrong', wrongPitch, 'bad_calibration', /pitch is wrong/],
    ['depth along the ray', alongRays, 'bad_calibration', /along the ray/],
  ])('%s', async (_, spoil, status, cause) => {
    const shots = shotsOf(spoil, [0, Infinity], 2);
    const withdrawn = { status, detail: expect.stringMatching(cause), route: expect.objectContaining({ poses: [] }) };
    for (const run of [byReplay, byNode])
      for (const decision of (await run(shots, job)).decisions.slice(4)) expect(decision).toMatchObject(withdrawn);
  });

  test('a wrong pitch gives no goal in the first frames, and one as soon as it is corrected', async () => {
    const statuses = statusesOf(await byReplay(shotsOf(wrongPitch, [0, 1], 2), job));
    expect(new Set(statuses.slice(0, 5))).toEqual(new Set(['bad_calibration']));
    expect(statuses.at(-1)).toBe('ok');
  });

  test('a second odometry ends a running goal before the timeout, which returns once it has stopped', async () => {
    const statuses = statusesOf(await byNode(shotsOf(twoOdometries, [1, 2], 15), job));
    expect(statuses[4]).toBe('ok');
    expect(statuses[7]).toBe('no_transform');
    expect(statuses.at(-1)).toBe('ok');
  });

  test.each([
    ['a pitch that is 4° wrong', ({ inputs }) => (inputs[0] = mountedAt({ pitch: 11 }))],
    ['a static transform that is corrected once', ({ inputs }, i) => i < 3 && (inputs[0] = mountedAt({ yaw: 5 }))],
  ])('%s is only a warning', async (_, spoil) => {
    const node = await byNode(shotsOf(spoil, [0, Infinity], 2), job);
    expect(new Set(statusesOf(node))).toEqual(new Set(['ok']));
    expect(node.findings).toMatchObject([{ level: 'warning' }]);
  });

  test('ask gives no goal for a frame whose pitch is 8° wrong', async () => {
    const folder = await frameFolder(SCENE, { base_from_optical: mountPose({ ...FORWARD, pitch: 7 }) });
    const { messages } = await sidewise(['ask', folder, '--destination', '4,0,base_link', '--json']);
    expect(messages).toMatchObject([{ status: 'bad_calibration', detail: expect.stringMatching(/pitch is wrong/) }]);
  });
});

describe('sound input draws no warning', () => {
  const table = (size) => ({ ...box('table', 1, 0, [size, size, 0.04]), centre: [1, 0, 0.7] });
  const overTable = { position: [0.15, 0, 1.3], pitch: 45 };
  test.each([
    [
      'a fast swerve',
      { at: (t) => ({ solids: SCENE, pose: yawPose([t, 0.1 * Math.sin(6 * t), 0], 0.3 * Math.sin(6 * t)) }) },
    ],
    ['one step of the odometry', { at: (t) => ({ solids: SCENE, pose: t > 0.5 ? ASIDE : IDENTITY }) }],
    ['noisy depth through a wide lens', { camera: { ...pinhole(160, 120), lens: LENS }, random: seededRandom(1) }],
    ['a table that hides nearly all of the floor', { mount: overTable, at: () => ({ solids: [table(1.9)] }) }],
    [
      'a table that fills the view after the floor was seen',
      { seconds: 4, mount: overTable, at: (t) => ({ solids: t < 0.3 ? [] : [table(4)] }) },
    ],
  ])('%s', async (_, options) => {
    const [replay, node, doctor] = await allSay(film(undefined, options));
    expect(replay).toEqual([]);
    expect(node).toEqual([]);
    expect(doctor.filter((text) => !text.startsWith('No floor'))).toEqual([]);
  });

  test.skipIf(noShared)('a real camera that is carried round a table', { timeout: 120_000 }, async () =>
    expect((await replayBag(shared('bags/kitchen'))).warnings).toEqual([]),
  );
});

describe('doctor on frames that do not pair', () => {
  const loseFrames = (share, random) => (shot) => {
    const lost = random() < share ? ['color', 'depth'] : [random() < 0.5 ? 'color' : 'depth'];
    shot.inputs = shot.inputs.filter(({ kind, stream }) => kind !== 'image' || !lost.includes(stream));
  };
  const small = { seconds: 3, camera: pinhole(32, 24) };

  test.each([0, 0.5, 0.8])(
    'equal stamps are not blamed when a share of %d of the frames is lost whole',
    async (share) => {
      for (let seed = 1; seed <= 5; seed++) {
        const said = (await doctorSays(film(loseFrames(share, seededRandom(seed)), small))).join(' ');
        expect(said).toMatch(/lost|fastdds/);
        expect(said).not.toMatch(/max_skew/);
      }
    },
  );

  test('stamps that do differ are blamed, though some frames are lost too', async () => {
    function spoil(shot, i) {
      shot.depth.header = headerAt(shot.seconds + 0.09, 'optical');
      if (i % 2 === 1 || i % 14 === 6) shot.inputs.splice(-2);
    }
    expect(await doctorSays(film(spoil, small))).toContainEqual(expect.stringMatching(/0.090 s after colour/));
  });
});

describe('two lenses', () => {
  const camera = pinhole(320, 240);
  const depthThrough = (lens, colorFromDepth, header) =>
    asMessages(render(SCENE, lens, compose(mountPose(FORWARD), colorFromDepth)), header).depth;

  async function expectAsAligned(spoil, topics) {
    const aligned = await replayed(film(undefined, { camera, seconds: 0.1 }));
    const { places, warnings } = await replayed(film(spoil, { camera, seconds: 0.1 }), topics);
    expect(places).toHaveLength(2);
    for (const [i, place] of places.entries()) expect(distance(place, aligned.places[i])).toBeLessThan(0.015);
    return warnings;
  }

  test('rectified colour and raw depth are each read with their own lens', async () => {
    const raw = { ...pinhole(320, 240, 62), lens: LENS };
    function spoil({ depth, info }) {
      Object.assign(depth, depthThrough(raw, IDENTITY, depth.header));
      Object.assign(info, infoOf(raw, info.header), { p: info.p });
    }
    expect(await expectAsAligned(spoil, { ...TOPICS, color: '/image_rect' })).toEqual([
      expect.stringMatching(/image_rect is rectified and \/depth is not/),
    ]);
  });

  test.each([
    ['in the colour frame, with a lens of its own', { ...camera, lens: LENS }, IDENTITY, 'optical'],
    ['from a sensor beside the colour one', pinhole(848, 480, 87), yawPose([0.015, 0, 0], 0.01), 'depth_optical'],
  ])('depth %s puts things where aligned depth does', async (_, lens, colorFromDepth, frame) => {
    const header = headerAt(START_S, frame);
    function spoil({ depth, inputs }) {
      Object.assign(depth, depthThrough(lens, colorFromDepth, header));
      inputs.unshift(tfInput('optical', 'depth_optical', colorFromDepth), {
        kind: 'info',
        stream: 'depth',
        info: infoOf(lens, header),
      });
    }
    expect(await expectAsAligned(spoil)).toEqual([]);
  });

  test('registered depth is within a millimetre of aligned depth at nearly every cell', async () => {
    const lens = pinhole(424, 240, 87);
    const colorFromDepth = yawPose([0.06, 0, 0], 0.01);
    const { color, depth, info } = new World({ camera }).shoot(START_S, SCENE);
    const capture = { color, depth, colorInfo: info, rectified: { color: false, depth: false } };
    const own = { depth: depthThrough(lens, colorFromDepth, depth.header), depthInfo: infoOf(lens), colorFromDepth };
    const [aligned, registered] = await Promise.all(
      [capture, { ...capture, ...own }].map(async (one) => (await decodeCapture(one, 0.001)).depth.depthM),
    );
    const near = [...aligned.keys()].filter((cell) => aligned[cell] > 0 && aligned[cell] < 4);
    const right = near.filter((cell) => Math.abs(registered[cell] - aligned[cell]) < 0.001);
    expect(right.length / near.length).toBeGreaterThan(0.97);
  });
});
