// Writes and reads bags for tests.
import { writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import common from '@foxglove/rosmsg-msgs-common';
import { MessageWriter } from '@foxglove/rosmsg2-serialization';
import { McapWriter, TempBuffer } from '@mcap/core';
import { openBag } from '../../src/io/bag/bag.ts';
import { findCamera } from '../../src/io/bag/camera-topics.ts';
import { TYPES } from '../../src/io/bag/cdr.ts';
import { toNs } from '../../src/core/geometry/time.ts';
import { inputsOf } from '../../src/runtime/inputs.ts';
import { replayInputs } from '../../src/runtime/replay.ts';
import { settingsWith, taskWith } from './world.js';

export const encode = (type, message) =>
  new MessageWriter([common.ros2jazzy[type.replace('/msg/', '/')], ...Object.values(common.ros2jazzy)]).writeMessage(
    message,
  );

/** The shots of a World, as records of a bag. */
export function recordsOf(shots, camera = '/camera') {
  return [...shots].flatMap(({ seconds, inputs }) =>
    inputs.map((input) => {
      const [topic, type, message] = {
        tf: [input.isStatic ? '/tf_static' : '/tf', TYPES.tf, input],
        info: [`${camera}/${input.stream}/camera_info`, TYPES.info, { r: new Float64Array(9), ...input.info }],
        lidar:
          'ranges' in (input.message ?? {})
            ? ['/scan', TYPES.scan, input.message]
            : ['/points', TYPES.points, input.message],
        image: [`${camera}/${input.stream}/image_raw`, TYPES.image, input.image],
      }[input.kind];
      return { topic, type, logTime: toNs(seconds), data: encode(type, message) };
    }),
  );
}

/** A raw image in image_transport's zstd form. */
export function zstdImage({ header, height, width, is_bigendian, step, encoding, data }, pack = gzipSync) {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const fields = [words(height, width), Buffer.of(is_bigendian), words(step, encoding.length), Buffer.from(encoding)];
  return { header, format: 'zstd', data: Buffer.concat([...fields, pack(data)]) };
}

/** A valid LZ4 frame that stores its data as it is. 0x73 is the checksum of the two descriptor bytes. */
function lz4(bytes) {
  const size = Buffer.alloc(4);
  size.writeUInt32LE(bytes.length + 2 ** 31);
  return Buffer.concat([Buffer.from('04224d18607073', 'hex'), size, bytes, Buffer.alloc(4)]);
}

export async function writeMcap(path, records, compression = '', options = {}) {
  const writable = new TempBuffer();
  const compress = { zstd: zstdCompressSync, lz4 }[compression];
  const compressChunk = compress && ((bytes) => ({ compression, compressedData: compress(bytes) }));
  const writer = new McapWriter({ writable, chunkSize: 100_000, compressChunk, ...options });
  await writer.start({ profile: 'ros2', library: 'test' });
  const channels = new Map();
  for (const { topic, type, logTime, data, encoding = 'cdr' } of records) {
    if (!channels.has(topic)) {
      const schemaId = await writer.registerSchema({ name: type, encoding: 'ros2msg', data: new Uint8Array() });
      channels.set(
        topic,
        await writer.registerChannel({ topic, schemaId, messageEncoding: encoding, metadata: new Map() }),
      );
    }
    await writer.addMessage({ channelId: channels.get(topic), sequence: 0, logTime, publishTime: logTime, data });
  }
  await writer.end();
  writeFileSync(path, writable.get());
  return path;
}

export function writeSqlite(path, records) {
  const database = new DatabaseSync(path);
  database.exec(`CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT);
    CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
    CREATE INDEX timestamp_idx ON messages (timestamp ASC); BEGIN`);
  const topics = [...new Map(records.map(({ topic, type }) => [topic, type]))];
  for (const [id, [name, type]] of topics.entries())
    database.prepare('INSERT INTO topics VALUES (?, ?, ?)').run(id, name, type);
  for (const { topic, logTime, data } of records) {
    database.prepare('INSERT INTO messages VALUES (NULL, ?, ?, ?)').run(
      topics.findIndex(([name]) => name === topic),
      logTime,
      data,
    );
  }
  database.exec('COMMIT');
  database.close();
  return path;
}

/** Each frame's decision and objects, and what was reported lost. */
export async function replayBag(path, { task = {}, parameters, answer, delayS = 0 } = {}) {
  const [frames, warnings] = [[], []];
  const warn = (text) => warnings.push(text);
  const bag = await openBag(path, warn);
  try {
    const topics = findCamera(bag.topics, {});
    const job = {
      topics,
      settings: settingsWith(parameters),
      task: taskWith(task),
      answer,
      delayNs: toNs(delayS),
      warn,
    };
    for await (const { capture, decision, engine } of replayInputs(inputsOf(bag, topics), job)) {
      frames.push({ capture, decision, objects: engine.objects(capture.stampNs).objects });
    }
  } finally {
    await bag.close();
  }
  return { frames, warnings };
}
