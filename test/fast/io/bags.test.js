import { readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { openBag } from '../../../src/io/bag/bag.ts';
import { findCamera } from '../../../src/io/bag/camera-topics.ts';
import { decodeTf, TYPES } from '../../../src/io/bag/cdr.ts';
import { IDENTITY } from '../../../src/core/geometry/rigid.ts';
import { TfBuffer } from '../../../src/core/geometry/tf-buffer.ts';
import { mountPose } from '../../../src/evaluation/synthetic/render.ts';
import { recordsOf, replayBag, writeMcap, writeSqlite } from '../../../sim/bags.ts';
import { fakeOllama } from '../../support/fake-ollama.js';
import { noShared, scratch, scratchFile, shared, sidewise } from '../../support/files.js';
import { ball, box, FORWARD, headerAt, tfInput, World } from '../../../sim/world.ts';

const SCENE = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];
const shots = () => [...new World().film(1, () => ({ solids: SCENE }))];
const RECORDS = recordsOf(shots());
const inScratch = (name) => join(scratch(), name);
const countsOf = ({ frames }) => frames.map(({ objects }) => objects.length);
const TEN_FRAMES = Array.from({ length: 10 }, () => 2);

describe('storage', () => {
  test.each([
    ['MCAP', () => writeMcap(inScratch('a.mcap'), RECORDS)],
    ['MCAP with zstd', () => writeMcap(inScratch('a.mcap'), RECORDS, 'zstd')],
    ['MCAP with lz4', () => writeMcap(inScratch('a.mcap'), RECORDS, 'lz4')],
    ['MCAP with no chunks or index', () => writeMcap(inScratch('a.mcap'), RECORDS, '', { useChunks: false })],
    [
      'MCAP written topic by topic',
      () =>
        writeMcap(
          inScratch('a.mcap'),
          RECORDS.toSorted((a, b) => a.topic.localeCompare(b.topic)),
        ),
    ],
    ['sqlite3 under an odd name', () => writeSqlite(inScratch('a b#?%.db3'), RECORDS)],
    [
      'sqlite3 with compressed messages',
      () =>
        writeSqlite(
          inScratch('a.db3'),
          RECORDS.map((record) => ({ ...record, data: zstdCompressSync(record.data) })),
        ),
    ],
    [
      'a compressed file',
      () => scratchFile('a.db3.zstd', zstdCompressSync(readFileSync(writeSqlite(inScratch('a.db3'), RECORDS)))),
    ],
  ])('%s gives every frame', async (_, write) => {
    const replayed = await replayBag(await write());
    expect(countsOf(replayed)).toEqual(TEN_FRAMES);
    expect(replayed.warnings).toEqual([]);
  });

  test('a split bag is read in order, and a missing part is reported', async () => {
    const folder = scratch();
    for (const [i, part] of [2, 10].entries())
      await writeMcap(join(folder, `run_${part}.mcap`), RECORDS.slice(25 * i, 25 * i + 25));
    writeFileSync(
      join(folder, 'metadata.yaml'),
      'rosbag2_bagfile_information: {relative_file_paths: [run_2.mcap, run_10.mcap, run_11.mcap]}',
    );
    const replayed = await replayBag(folder);
    expect(countsOf(replayed)).toEqual(TEN_FRAMES);
    expect(replayed.warnings).toEqual([expect.stringMatching(/run_11.mcap.*missing/)]);
  });

  test.each([
    ['MCAP', () => writeMcap(inScratch('a.mcap'), RECORDS, 'zstd')],
    ['sqlite3', () => writeSqlite(inScratch('a.db3'), RECORDS)],
  ])('%s cut short gives what is intact, and says what was lost', async (_, write) => {
    const path = await write();
    truncateSync(path, Math.floor(statSync(path).size * 0.65));
    const replayed = await replayBag(path);
    expect(countsOf(replayed).slice(0, 5)).toEqual([2, 2, 2, 2, 2]);
    expect(replayed.warnings[0]).toMatch(/damaged after \d+ messages.*lost/);
  });

  test('a damaged chunk in the middle costs only its own messages', async () => {
    const path = await writeMcap(inScratch('a.mcap'), RECORDS, 'zstd');
    const bytes = readFileSync(path);
    writeFileSync(
      path,
      bytes.fill(7, bytes.indexOf('zstd', bytes.length / 3) + 12, bytes.indexOf('zstd', bytes.length / 3) + 60),
    );
    const replayed = await replayBag(path);
    expect(replayed.frames.length).toBeGreaterThanOrEqual(8);
    expect(replayed.warnings[0]).toMatch(/damaged/);
  });

  test('a record past the size limit is refused before it is unpacked', async () => {
    const path = await writeMcap(inScratch('a.mcap'), RECORDS, 'zstd');
    const bytes = readFileSync(path);
    bytes.writeBigUInt64LE(10n ** 12n, bytes.indexOf('zstd') - 16);
    writeFileSync(path, bytes);
    expect((await replayBag(path)).warnings[0]).toMatch(/over the limit of 512 MB/);
  });

  test('a recording whose stamps start again resets the memory and goes on', async () => {
    const again = [...new World().film(3, () => ({ solids: SCENE }))].slice(20);
    const records = [
      ...recordsOf(again),
      ...RECORDS.map((record) => ({ ...record, logTime: record.logTime + 10n ** 10n })),
    ];
    expect(
      (await replayBag(await writeMcap(inScratch('a.mcap'), records))).frames.at(-1).objects.map(({ id }) => id),
    ).toEqual([3, 4]);
  });

  test.skipIf(noShared)('the TurtleBot 4 bag resolves map to the camera along the whole run', async () => {
    const bag = await openBag(shared('real/bags/turtlebot4-tf/nav2_turtlebot.mcap'), (text) => expect.fail(text));
    const tf = new TfBuffer();
    const found = [];
    let previousNs;
    for await (const { topic, data } of bag.read(new Set(['/tf', '/tf_static']))) {
      for (const transform of decodeTf(data)) tf.insert(transform, topic === '/tf_static');
      const latest = tf.lookup('map', 'oakd_rgb_camera_optical_frame', 0n);
      if (previousNs)
        found.push(
          tf.lookup('map', 'oakd_rgb_camera_optical_frame', (previousNs + latest.stampNs) / 2n).targetFromSource
            .translation,
        );
      previousNs = latest.stampNs;
    }
    await bag.close();
    expect(found.length).toBeGreaterThan(1000);
    expect(found.every(([, , z]) => Math.abs(z - 0.2435) < 0.001)).toBe(true);
  });
});

describe('finding the camera', () => {
  const topicsOf = (...names) =>
    names.map((name) => ({
      name,
      type: name.endsWith('camera_info') ? TYPES.info : name.includes('compressed') ? TYPES.compressed : TYPES.image,
    }));

  test.each([
    [
      'RealSense',
      '/camera/camera/',
      ['color/image_raw', 'aligned_depth_to_color/image_raw', 'color/camera_info'],
      [
        'depth/image_rect_raw',
        'infra1/image_rect_raw',
        'color/image_raw/compressed',
        'color/image_raw/compressedDepth',
      ],
    ],
    [
      'ZED',
      '/zed/zed_node/',
      ['rgb/color/rect/image', 'depth/depth_registered', 'rgb/color/rect/camera_info'],
      ['left/color/rect/image', 'confidence/confidence_map'],
    ],
    ['OAK', '/oak/', ['rgb/image_raw', 'stereo/image_raw', 'rgb/camera_info'], ['rgb/image_rect', 'left/image_raw']],
    ['Gazebo', '/depth_camera/', ['image', 'depth_image', 'camera_info'], []],
  ])('%s', (_, prefix, wanted, others) => {
    const { color, depth, colorInfo } = findCamera(
      topicsOf(...[...wanted, ...others].map((name) => prefix + name)),
      {},
    );
    expect(color).toBe(prefix + wanted[0]);
    expect(depth).toBe(prefix + wanted[1]);
    expect(colorInfo).toBe(prefix + wanted[2]);
  });

  test('two cameras are listed, and --image picks one with its own depth', () => {
    const topics = topicsOf(
      ...['front', 'rear'].flatMap((name) => [`/${name}/color/image_raw`, `/${name}/depth/image_raw`]),
    );
    expect(() => findCamera(topics, {})).toThrow(/\/front\/color\/image_raw, \/rear\/color\/image_raw.*--image/);
    expect(findCamera(topics, { image: 'rear/color/image_raw' }).depth).toBe('/rear/depth/image_raw');
  });

  test('a bag that lacks depth lists the topics that it has', () => {
    expect(() => findCamera(topicsOf('/image', '/camera_info'), {})).toThrow(/no depth image.*\/image, \/camera_info/);
  });
});

describe('sidewise replay', () => {
  test('it prints a decision a frame, honours --delay, and saves a frame that ask reads', async () => {
    const { url } = await fakeOllama();
    const path = await writeMcap(inScratch('a.mcap'), RECORDS);
    const folder = inScratch('frame');
    const flags = ['--target', 'red ball', '--obstacle', 'blue box', '--set', `model.url=${url}`, '--json'];
    const { code, messages } = await sidewise(['replay', path, ...flags, '--delay', '0.8', '--save-frame', folder]);
    expect(code).toBe(0);
    expect(
      messages
        .map(({ status }) => status)
        .join('')
        .replace(/thinking/g, '.'),
    ).toBe('........okok');
    expect((await sidewise(['ask', folder, ...flags])).messages[0].goal.position.x).toBeCloseTo(
      messages.at(-1).goal.position.x,
      1,
    );
  });

  test('--objects needs no task or model', async () => {
    const { messages } = await sidewise([
      'replay',
      await writeMcap(inScratch('a.mcap'), RECORDS),
      '--objects',
      '--json',
    ]);
    expect(messages.at(-1)).toMatchObject({
      header: { frame_id: 'odom' },
      objects: [{ id: 1, trajectory_age: [0.9, 0.7, 0.5, 0.3, 0.1] }, { id: 2 }],
    });
  });
});

describe('sidewise doctor', () => {
  async function problemsWith(spoil, server) {
    const all = shots();
    all.forEach(spoil);
    const path = await writeMcap(inScratch('a.mcap'), recordsOf(all));
    const { code, messages } = await sidewise([
      'doctor',
      path,
      '--json',
      '--model',
      'some-vlm',
      '--set',
      `model.url=${(await fakeOllama(server)).url}`,
    ]);
    return {
      code,
      launch: messages.at(-1).text,
      problems: messages.filter(({ level }) => level !== 'ok').map(({ text }) => text),
    };
  }

  test('a sound bag has no findings, and gets its launch line', async () => {
    expect(await problemsWith(() => {})).toEqual({
      code: 0,
      problems: [],
      launch: expect.stringMatching(/^ros2 launch sidewise .* image:=\/camera\/color\/image_raw/),
    });
  });

  test.each([
    [
      'unaligned depth',
      ({ depth, seconds }) => (depth.header = headerAt(seconds, 'depth_optical')),
      /not aligned.*align_depth/,
    ],
    ['a missing frame', ({ inputs }) => inputs.shift(), /"optical" is not among/],
    [
      'wall-clock TF with simulated images',
      ({ inputs, seconds }) => (inputs[1] = tfInput('odom', 'base_link', IDENTITY, 1.75e9 + seconds)),
      /TF is on wall time.*simulated time.*use_sim_time/,
    ],
    [
      'a pitch that is 10° wrong',
      ({ inputs }) => (inputs[0] = tfInput('base_link', 'optical', mountPose({ ...FORWARD, pitch: 5 }))),
      /pitch is wrong: it looks 10° further down/,
    ],
    [
      'a wrong height',
      ({ inputs }) => (inputs[0] = tfInput('base_link', 'optical', mountPose({ ...FORWARD, position: [0, 0, 0.9] }))),
      /0.20 m above the base/,
    ],
    [
      'depth in the wrong unit',
      ({ depth }) => new Float32Array(depth.data.buffer).forEach((m, i, all) => (all[i] = m * 1000)),
      /must be in metres/,
    ],
    ['lost frames', ({ inputs }, i) => i % 3 === 2 && inputs.pop(), /3\d% of the frames lost.*fastdds.xml/],
  ])('it names %s', async (_, spoil, cause) => expect((await problemsWith(spoil)).problems[0]).toMatch(cause));

  test('it names an absent model', async () => {
    expect(await problemsWith(() => {}, { hasModel: false })).toMatchObject({
      code: 1,
      problems: [expect.stringMatching(/ollama pull some-vlm/)],
    });
  });
});
