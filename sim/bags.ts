// Writes and reads bags.
import { writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { McapWriter, TempBuffer, type McapWriterOptions } from '@mcap/core';
import { openBag } from '../src/io/bag/bag.ts';
import { findCamera } from '../src/io/bag/camera-topics.ts';
import { encode, TYPES } from '../src/io/bag/cdr.ts';
import { toNs } from '../src/core/geometry/time.ts';
import { findTf } from '../src/io/bag/tf-topics.ts';
import { inputsOf, type Input } from '../src/runtime/inputs.ts';
import { replayInputs } from '../src/runtime/replay.ts';
import type { RawImage, CompressedImage } from '../src/core/contracts/images.ts';
import type { Decision, Task, TrackedObject } from '../src/core/contracts/messages.ts';
import { settingsFrom } from '../src/io/config/settings.ts';
import type { Capture } from '../src/io/sensors/capture.ts';
import type { Dropped } from '../src/io/sensors/intake.ts';
import { mirrored } from './mirror.ts';
import { noModel } from './scripted.ts';
import { taskWith, type ReplayOptions, type Shot } from './world.ts';

export interface BagRecord {
  topic: string;
  type: string;
  logTime: bigint;
  data: Uint8Array;
  encoding?: string;
}

export interface ReplayedFrame {
  capture: Capture | Dropped;
  decision: Decision;
  objects: TrackedObject[];
}

function published(input: Input, camera: string): { topic: string; type: string; message: object } {
  switch (input.kind) {
    case 'tf':
      return { topic: input.isStatic ? '/tf_static' : '/tf', type: TYPES.tf, message: input };
    case 'info':
      return {
        topic: `${camera}/${input.stream}/camera_info`,
        type: TYPES.info,
        message: { r: new Float64Array(9), ...input.info },
      };
    case 'image':
      return { topic: `${camera}/${input.stream}/image_raw`, type: TYPES.image, message: input.image };
    case 'lidar': {
      const source = 'ranges' in input.message ? 'scan' : 'points';
      return { topic: `/${source}`, type: TYPES[source], message: input.message };
    }
    case 'map':
      return { topic: '/map', type: TYPES.grid, message: input.grid };
    case 'detections':
      return { topic: '/detections', type: TYPES.detections, message: input.message };
    case 'damaged':
      throw new Error('A damaged input has no message to write.');
  }
}

/** The shots of a World, as records of a bag. */
export function recordsOf(shots: Iterable<Shot>, camera = '/camera'): BagRecord[] {
  return [...shots].flatMap(({ seconds, inputs }) =>
    inputs.map((input) => {
      const { topic, type, message } = published(input, camera);
      return { topic, type, logTime: toNs(seconds), data: encode(type, message) };
    }),
  );
}

/** A raw image in image_transport's zstd form. */
export function zstdImage(
  { header, height, width, is_bigendian, step, encoding, data }: RawImage,
  pack = gzipSync,
): CompressedImage {
  const words = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);
  const fields = [
    words(height, width),
    Buffer.of(Number(is_bigendian)),
    words(step, encoding.length),
    Buffer.from(encoding),
  ];
  return { header, format: 'zstd', data: Buffer.concat([...fields, pack(data)]) };
}

/** A valid LZ4 frame that stores its data as it is. 0x73 is the checksum of the two descriptor bytes. */
function lz4(bytes: Uint8Array): Buffer {
  const size = Buffer.alloc(4);
  size.writeUInt32LE(bytes.length + 2 ** 31);
  return Buffer.concat([Buffer.from('04224d18607073', 'hex'), size, bytes, Buffer.alloc(4)]);
}

export async function writeMcap(
  path: string,
  records: BagRecord[],
  compression: '' | 'zstd' | 'lz4' = '',
  options: Partial<McapWriterOptions> = {},
): Promise<string> {
  const writable = new TempBuffer();
  const compress = { '': undefined, zstd: zstdCompressSync, lz4 }[compression];
  const compressChunk = compress && ((bytes: Uint8Array) => ({ compression, compressedData: compress(bytes) }));
  const writer = new McapWriter({ writable, chunkSize: 100_000, compressChunk, ...options });
  await writer.start({ profile: 'ros2', library: 'test' });
  const channels = new Map<string, number>();
  for (const { topic, type, logTime, data, encoding = 'cdr' } of records) {
    if (!channels.has(topic)) {
      const schemaId = await writer.registerSchema({ name: type, encoding: 'ros2msg', data: new Uint8Array() });
      channels.set(
        topic,
        await writer.registerChannel({ topic, schemaId, messageEncoding: encoding, metadata: new Map() }),
      );
    }
    await writer.addMessage({ channelId: channels.get(topic)!, sequence: 0, logTime, publishTime: logTime, data });
  }
  await writer.end();
  writeFileSync(path, writable.get());
  return path;
}

export function writeSqlite(path: string, records: BagRecord[]): string {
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
export async function replayBag(
  path: string,
  {
    task,
    parameters,
    answer = noModel,
    delayS = 0,
    taskFromS = 0,
    isMirrored,
  }: ReplayOptions & { task?: Partial<Task>; isMirrored?: boolean } = {},
): Promise<{ frames: ReplayedFrame[]; warnings: string[] }> {
  const frames: ReplayedFrame[] = [];
  const warnings: string[] = [];
  const warn = (text: string): number => warnings.push(text);
  const bag = await openBag(path, warn);
  try {
    const topics = findCamera(bag.topics, {});
    const job = {
      topics,
      settings: settingsFrom(parameters),
      task: taskWith(task),
      answer,
      delayNs: toNs(delayS),
      taskFromNs: toNs(taskFromS),
      warn,
    };
    const inputs = inputsOf(bag, topics, findTf(bag.topics, topics.color));
    for await (const { capture, decision, engine } of replayInputs(isMirrored ? mirrored(inputs) : inputs, job)) {
      frames.push({ capture, decision, objects: engine.objects(capture.stampNs).objects });
    }
  } finally {
    await bag.close();
  }
  return { frames, warnings };
}
