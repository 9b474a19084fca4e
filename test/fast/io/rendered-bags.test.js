// Whole bags in the forms that real robots record, made from rendered scenes.
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { planarDistance } from '../../../src/core/geometry/planar.ts';
import { seededRandom } from '../../../src/core/geometry/random.ts';
import { distance, fromXyz, yawPose } from '../../../src/core/geometry/rigid.ts';
import { TfBuffer } from '../../../src/core/geometry/tf-buffer.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { mountPose } from '../../../src/evaluation/synthetic/render.ts';
import { openBag } from '../../../src/io/bag/bag.ts';
import { decodeTf, encode, TYPES } from '../../../src/io/bag/cdr.ts';
import { recordsOf, replayBag, writeMcap } from '../../../sim/bags.ts';
import { depthPng, scratch } from '../../support/files.js';
import { box, FORWARD, START_S, tfInput, World } from '../../../sim/world.ts';

const mcapOf = (records) => writeMcap(join(scratch(), 'a.mcap'), records);
const centreOf = ({ pose }) => fromXyz(pose.position);
const millimetresOf = ({ data }) => Uint16Array.from(new Float32Array(data.buffer), (m) => Math.round(m * 1000));

function inMillimetres(shot) {
  const { depth } = shot;
  const image = {
    ...depth,
    encoding: '16UC1',
    step: 2 * depth.width,
    data: new Uint8Array(millimetresOf(depth).buffer),
  };
  return recordsOf([{ ...shot, inputs: shot.inputs.with(-1, { kind: 'image', stream: 'depth', image }) }]);
}

async function compressed(shot) {
  const { header, width, height, data } = shot.color;
  const jpeg = await sharp(data, { raw: { width, height, channels: 3 } })
    .jpeg()
    .toBuffer();
  const png = Buffer.concat([Buffer.alloc(12), await depthPng(millimetresOf(shot.depth), width, height)]);
  const recordOf = (topic, format, bytes) => ({
    topic,
    type: TYPES.compressed,
    logTime: toNs(shot.seconds),
    data: encode(TYPES.compressed, { header, format, data: bytes }),
  });
  return [
    ...recordsOf([shot]).filter(({ type }) => type !== TYPES.image),
    recordOf('/camera/color/image_raw/compressed', 'rgb8; jpeg compressed bgr8', jpeg),
    recordOf('/camera/depth/image_raw/compressedDepth', '16UC1; compressedDepth png', png),
  ];
}

test('a table in float, integer and compressed form gives the same side and places, and unmoved things keep their ids', async () => {
  const world = new World({ mount: { position: [1.3, 0, 0.8], yaw: 180, pitch: 45 } });
  const unmoved = [box('blue box', 0.5, 0, [0.1, 0.2, 0.12]), box('red cup', 0.75, -0.15, [0.06, 0.06, 0.1])];
  // One frame a second, and the green carton is put somewhere else between two of them.
  const shots = [0, 1, 2, 3].map((t) =>
    world.shoot(START_S + t, [...unmoved, box('green carton', t < 2 ? 0.7 : 0.4, 0.3, [0.08, 0.08, 0.1])]),
  );
  const task = { target: 'red cup', obstacle: 'blue box' };
  const runs = [];
  for (const form of [(shot) => recordsOf([shot]), inMillimetres, compressed]) {
    const bag = await mcapOf((await Promise.all(shots.map(async (shot) => form(shot)))).flat());
    const { frames } = await replayBag(bag, { task, parameters: { 'robot.kind': 'arm' }, answer: world.model });
    expect(frames.map(({ decision }) => decision)).toMatchObject(shots.map(() => ({ status: 'ok', side: 'right' })));
    const found = frames.flatMap(({ objects }) =>
      unmoved.map(({ centre }) => objects.find((object) => planarDistance(centreOf(object), centre) < 0.03)),
    );
    expect(new Set(found.map(({ id }) => id)).size).toBe(2);
    runs.push(found.map(centreOf));
  }
  expect(Math.max(...runs.flatMap((run) => run.map((centre, i) => distance(centre, runs[0][i]))))).toBeLessThan(0.02);
});

test('a camera that is carried round a table, with changing height and tilt, gives no warning', async () => {
  const world = new World({ random: seededRandom(1) });
  const solids = [box('table', 0, 0, [1, 0.8, 0.7])];
  const shots = Array.from({ length: 20 }, (_, frame) => {
    const t = frame / 10;
    const sway = Math.sin(frame / 3);
    const mount = mountPose({ position: [0, 0, 1.4 + 0.05 * sway], pitch: 35 + 5 * sway, roll: 4 * sway });
    world.baseFromOptical = mount;
    const shot = world.shoot(START_S + t, solids, yawPose([-1.8 * Math.cos(t / 4), -1.8 * Math.sin(t / 4), 0], t / 4));
    return { ...shot, inputs: shot.inputs.with(0, tfInput('base_link', 'optical', mount, shot.seconds)) };
  });
  const { frames, warnings } = await replayBag(await mcapOf(recordsOf(shots)));
  expect(frames).toHaveLength(20);
  expect(warnings).toEqual([]);
});

test('map resolves to the camera all along a bag that is longer than the TF cache, with links at different rates', async () => {
  const ticks = Array.from({ length: 300 }, (_, tick) => {
    const t = tick / 10;
    const seconds = START_S + tick / 10;
    const inputs = [tfInput('odom', 'base_link', yawPose([0.3 * t, 0, 0], 0), seconds)];
    if (tick === 0) inputs.push(tfInput('base_link', 'optical', mountPose(FORWARD)));
    // As AMCL does, this link is stamped in the future.
    if (tick % 5 === 0) inputs.push(tfInput('map', 'odom', yawPose([0, 0.01 * (t + 1), 0], 0), seconds + 1));
    return { seconds, inputs };
  });
  const bag = await openBag(await mcapOf(recordsOf(ticks)), (text) => expect.fail(text));
  const tf = new TfBuffer();
  const errorsM = [];
  for await (const { topic, data, logTimeNs } of bag.read(new Set(['/tf', '/tf_static']))) {
    for (const transform of decodeTf(data)) tf.insert(transform, topic === '/tf_static');
    const t = Number(logTimeNs) / 1e9 - START_S - 0.05;
    if (t < 1) continue;
    const { translation } = tf.lookup('map', 'optical', toNs(START_S + t)).targetFromSource;
    errorsM.push(distance(translation, [0.3 * t + FORWARD.position[0], 0.01 * t, FORWARD.position[2]]));
  }
  await bag.close();
  expect(errorsM.length).toBeGreaterThan(300);
  expect(Math.max(...errorsM)).toBeLessThan(0.001);
});
