// Every form that image_transport and `ros2 bag` produce is decoded, or refused by its real name.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { findCamera, otherCamerasNote } from '../../../src/io/bag/camera-topics.ts';
import { encode, TYPES } from '../../../src/io/bag/cdr.ts';
import { findTf } from '../../../src/io/bag/tf-topics.ts';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { decodeColor } from '../../../src/io/sensors/color.ts';
import { decodeDepth } from '../../../src/io/sensors/depth.ts';
import { recordsOf, replayBag, writeMcap, writeSqlite, zstdImage } from '../../../sim/bags.ts';
import { depthPng, scratch, scratchFile } from '../../support/files.js';
import { box, transformOf, World } from '../../../sim/world.ts';

const SHOTS = [...new World().film(0.4, () => ({ solids: [box('blue box', 2, 0)] }))];
const RECORDS = recordsOf(SHOTS);
const mcapOf = (records) => writeMcap(join(scratch(), 'a.mcap'), records);

async function expectTrueResult(path, warnings = []) {
  const replayed = await replayBag(path);
  expect(replayed.warnings).toEqual(warnings);
  expect(replayed.frames.map(({ objects }) => objects.map(({ pose }) => pose.position))).toEqual(
    SHOTS.map(() => [{ x: expect.closeTo(2, 1), y: expect.closeTo(0, 1), z: expect.closeTo(0.25, 1) }]),
  );
}

describe('the zstd transport', () => {
  const zstdRecords = (pack) =>
    SHOTS.flatMap((shot, i) =>
      ['color', 'depth'].map((stream) => ({
        topic: `/camera/${stream}/image_raw/zstd`,
        type: TYPES.compressed,
        logTime: RECORDS[5 * i].logTime,
        data: encode(TYPES.compressed, zstdImage(shot[stream], pack)),
      })),
    );
  const inOrder = (records) => records.toSorted((a, b) => Number(a.logTime - b.logTime));

  test('beside the raw topics, it is no second camera', async () =>
    expectTrueResult(await mcapOf(inOrder([...RECORDS, ...zstdRecords()]))));

  test.each([
    ['gzip, as on Jazzy', gzipSync],
    ['zstd', zstdCompressSync],
  ])('alone, it is decoded from %s', async (_, pack) =>
    expectTrueResult(
      await mcapOf(inOrder([...RECORDS.filter(({ type }) => type !== TYPES.image), ...zstdRecords(pack)])),
    ),
  );

  test.each([
    ['is cut short', (image) => ({ ...zstdImage(image), data: zstdImage(image).data.subarray(0, 60) }), /damaged/],
    ['has no header', (image) => ({ ...zstdImage(image), data: zstdCompressSync(image.data) }), /zstd transport/],
    ['holds more than it says', (image) => zstdImage({ ...image, height: 2 }), /damaged/],
    ['is too large', (image) => zstdImage({ ...image, height: 60_000, width: 60_000 }), /over the limit/],
    ['has an unknown encoding', (image) => zstdImage({ ...image, encoding: 'i420' }), /"i420"/],
  ])('an image that %s is refused', async (_, spoil, detail) => {
    expect((await decodeColor(spoil(SHOTS[0].color))).detail).toMatch(detail);
    expect((await decodeDepth(spoil(SHOTS[0].depth), 0.001)).detail).toMatch(detail);
  });
});

describe('the compressed transport', () => {
  const picture = (values, channels) => sharp(values, { raw: { width: 2, height: 2, channels } });
  const plain = (pixel, Values = Uint8Array) => picture(Values.from([pixel, pixel, pixel, pixel].flat()), pixel.length);
  const tiff = (image) => image.tiff({ compression: 'lzw', predictor: 'none' });

  // OpenCV takes what it is given for BGR, so the file of an RGB image that was not converted has red and blue swapped.
  test.each([
    ['bgr8; tiff compressed ', () => tiff(plain([200, 100, 50]))],
    ['rgb8; tiff compressed ', () => tiff(plain([50, 100, 200]))],
    ['rgba8; tiff compressed ', () => tiff(plain([50, 100, 200, 255]))],
    ['rgb16; png compressed bgr16', () => plain([51_400, 25_700, 12_850], Uint16Array).toColourspace('rgb16').png()],
    [
      'bayer_rggb8; png compressed ',
      () =>
        picture(Uint8Array.of(200, 100, 100, 50), 1)
          .toColourspace('b-w')
          .png(),
    ],
  ])('"%s" keeps its colours', async (format, file) => {
    const { data } = await decodeColor({ format, data: await file().toBuffer() });
    expect([...data.subarray(0, 3)]).toEqual([200, 100, 50]);
  });

  test.each([
    ['16UC1; png compressed ', () => depthPng(Uint16Array.of(1500, 1500, 1500, 1500), 2, 2)],
    ['16UC1; tiff compressed ', () => tiff(plain([1500], Uint16Array).toColourspace('grey16')).toBuffer()],
    ['32FC1; tiff compressed ', () => floatTiff(1.5)],
  ])('"%s" keeps its depth', async (format, file) =>
    expect((await decodeDepth({ format, data: await file() }, 0.001)).metresAt(0, 0)).toBe(1.5),
  );

  /** One pixel. sharp writes no floats. */
  function floatTiff(metres) {
    const tags = Object.entries({ 256: 1, 257: 1, 258: 32, 262: 1, 273: 8, 277: 1, 279: 4, 339: 3 });
    const entries = tags.flatMap(([tag, value]) => [Number(tag), 3, 1, 0, value, 0]);
    const parts = [
      Uint16Array.of(0x4949, 42, 12, 0),
      Float32Array.of(metres),
      Uint16Array.of(tags.length, ...entries, 0, 0),
    ];
    return Buffer.concat(parts.map(({ buffer }) => Buffer.from(buffer)));
  }

  test('depth as JPEG, video, and a message with no data are refused by name', async () => {
    const jpeg = await plain([9]).toColourspace('b-w').jpeg().toBuffer();
    const refusals = await Promise.all([
      decodeDepth({ format: '16UC1; jpeg compressed mono8', data: jpeg }, 0.001),
      decodeColor({ format: 'h264', data: Uint8Array.of(0, 0, 0, 1) }),
      decodeColor({ format: 'rgb8; jpeg compressed bgr8', data: new Uint8Array() }),
    ]);
    expect(refusals.map(({ detail }) => detail)).toEqual(
      [/8-bit grey JPEG.*compressedDepth/, /"h264"/, /has no data/].map((cause) => expect.stringMatching(cause)),
    );
  });
});

describe('choosing topics', () => {
  const OTHER_TYPES = {
    theora: 'theora_image_transport/msg/Packet',
    ffmpeg: 'ffmpeg_image_transport_msgs/msg/FFMPEGPacket',
    foxglove: 'foxglove_msgs/msg/CompressedVideo',
  };
  const topicOf = (name) => ({
    name,
    type: /\/image\w*$/.test(name) ? TYPES.image : (OTHER_TYPES[name.split('/').at(-1)] ?? TYPES.compressed),
  });
  const chosen = (names, given = {}) => Object.values(findCamera(names.map(topicOf), given)).slice(0, 2);
  const formsOf = (transports) =>
    ['color', 'depth'].flatMap((stream) => transports.map((form) => `/c/${stream}/image_raw${form}`));

  test.each([
    [['/theora', '/zstd', '/compressedDepth', '/compressed', '/ffmpeg', ''], '', ''],
    [['/theora', '/zstd', '/compressedDepth', '/compressed'], '/compressed', '/compressedDepth'],
    [['/compressed', '/zstd'], '/compressed', '/zstd'],
  ])('of the forms %j, those that can be used are taken', (transports, color, depth) =>
    expect(chosen(formsOf(transports))).toEqual([`/c/color/image_raw${color}`, `/c/depth/image_raw${depth}`]),
  );

  test.each(['theora', 'ffmpeg', 'foxglove', 'svtav1'])('%s alone is refused by name, also when asked for', (form) => {
    for (const given of [{}, { image: '/c/color/image_raw' }, { image: `/c/color/image_raw/${form}` }])
      expect(() => chosen(formsOf([`/${form}`]), given)).toThrow(`in the ${form} transport`);
  });

  test.each([
    [['image_rect', 'image_raw'], ['image_raw'], 'image_raw'],
    [['image_raw', 'image_rect'], ['image_rect'], 'image_rect'],
    [['image_rect'], ['image_raw', 'image_rect'], 'image_rect'],
  ])('of colour %j and depth %j, both are %s', (colors, depths, stage) =>
    expect(chosen([...colors.map((name) => `/rgb/${name}`), ...depths.map((name) => `/depth_to_rgb/${name}`)])).toEqual(
      [`/rgb/${stage}`, `/depth_to_rgb/${stage}`],
    ),
  );

  test('a camera that was passed over is named, and other forms of the chosen one are not', () => {
    const note = (...names) =>
      otherCamerasNote(names.map(topicOf), { color: '/c/color/image_raw', depth: '/c/depth/image_raw' });
    expect(note(...formsOf(['', '/zstd']), '/c/color/image_rect')).toBeUndefined();
    expect(note(...formsOf(['']), '/rear/image_raw')).toMatch('/c/color/image_raw is used, not /rear/image_raw');
  });

  test.each([
    [['/tf', '/tf_static', '/tf_old', '/ground_truth/tf'], undefined, ['/tf', '/tf_static']],
    [['/a/tf', '/a/tf_static', '/b/tf', '/b/tf_static'], undefined, ['/a/tf', '/a/tf_static']],
    [['/b/tf', '/b/tf_static'], undefined, ['/b/tf', '/b/tf_static']],
    [['/tf', '/tf_static', '/tf_old'], 'tf_old', ['/tf_old', '/tf_static']],
    [['/tf', '/tf_static', '/b/tf', '/b/tf_static'], '/b/tf', ['/b/tf', '/b/tf_static']],
  ])('of the TF topics %j, with --tf %s, the tree is on %j', (names, given, tree) =>
    expect(
      findTf(
        names.map((name) => ({ name, type: TYPES.tf })),
        '/a/camera/image',
        given,
      ),
    ).toEqual(tree),
  );

  test('a second topic of TF messages moves nothing', async () => {
    const moved = (i) => ({
      transforms: [transformOf('odom', 'base_link', yawPose([1, 1, 0], 0.5), SHOTS[i].seconds)],
    });
    const records = RECORDS.flatMap((record, i) =>
      record.topic === '/tf'
        ? [record, { ...record, topic: '/tf_old', data: encode(TYPES.tf, moved(Math.floor(i / 5))) }]
        : record,
    );
    await expectTrueResult(await mcapOf(records));
  });
});

describe('converted bags', () => {
  const listIn = (folder, files) =>
    writeFileSync(join(folder, 'metadata.yaml'), `rosbag2_bagfile_information: {relative_file_paths: [${files}]}`);

  test('the topic and type names of ROS 1 are understood', async () => {
    const typeOf = (type) => (type === TYPES.tf ? 'tf/tfMessage' : type.replace('/msg', ''));
    await expectTrueResult(
      await mcapOf(RECORDS.map((one) => ({ ...one, topic: one.topic.slice(1), type: typeOf(one.type) }))),
    );
  });

  test('a compressed file that `ros2 bag play` has unpacked beside itself is read once', async () => {
    const folder = scratch();
    writeFileSync(
      join(folder, 'a.db3.zstd'),
      zstdCompressSync(readFileSync(writeSqlite(join(folder, 'a.db3'), RECORDS))),
    );
    listIn(folder, 'a.db3.zstd');
    await expectTrueResult(join(folder, 'metadata.yaml'));
  });

  test.each([
    ['a.db3', /a.mcap .* left out/],
    [undefined, /a.db3 .* left out/],
  ])('a converted copy beside the original is not played too, with %s listed', async (listed, warning) => {
    const folder = scratch();
    writeSqlite(join(folder, 'a.db3'), RECORDS);
    await writeMcap(join(folder, 'a.mcap'), RECORDS);
    if (listed) listIn(folder, listed);
    await expectTrueResult(folder, [expect.stringMatching(warning)]);
  });

  test('a renamed file is not reported as missing', async () => {
    const folder = scratch();
    await writeMcap(join(folder, 'new.mcap'), RECORDS);
    listIn(folder, 'old.mcap');
    await expectTrueResult(folder);
  });

  test.each([
    ['ros1', /holds ROS 1 messages.*rosbags-convert/],
    ['protobuf', /encoded as protobuf/],
  ])('an MCAP file of %s messages is refused by name', async (encoding, cause) =>
    expect(replayBag(await mcapOf(RECORDS.map((record) => ({ ...record, encoding }))))).rejects.toThrow(cause),
  );

  test.each([
    ['#ROSBAG V2.0\n', /ROS 1 bag.*rosbags-convert/],
    [gzipSync('bag'), /gzip archive/],
    ['version https://git-lfs.github.com/spec/v1', /Git LFS/],
    ['', /empty/],
  ])('another kind of file is refused by name (%#)', (contents, cause) =>
    expect(replayBag(scratchFile('a.mcap', contents))).rejects.toThrow(cause),
  );
});
