// Writes ROS 2 messages into one MCAP file, which Foxglove and `ros2 bag play` open.
import { open, type FileHandle } from 'node:fs/promises';
import { zstdCompressSync } from 'node:zlib';
import { McapWriter } from '@mcap/core';
import { stringify } from 'yaml';
import { encode } from './cdr.ts';
import { schemaOf } from './definitions.ts';
import type { Topic } from './storage.ts';

export interface Channel extends Topic {
  isLatched?: boolean;
}

/** How a file that this wrote begins: the magic, and a header record with the profile and the library. */
export const MCAP_MARK = /^\x89MCAP0\r\n.{13}ros2.{4}sidewise/s;

/** The index has an entry for each chunk, and stays in memory until the end. */
const CHUNK_BYTES = 8 << 20;
const UNLIMITED = { sec: 0, nsec: 0 };

/** In rmw's numbers, which every distribution reads from a file that has no metadata.yaml. It is reliable, and keeps the last ten. */
const qosProfilesOf = ({ isLatched }: Channel): string =>
  stringify(
    [
      {
        history: 1,
        depth: 10,
        reliability: 1,
        durability: isLatched ? 1 : 2,
        deadline: UNLIMITED,
        lifespan: UNLIMITED,
        liveliness: 1,
        liveliness_lease_duration: UNLIMITED,
        avoid_ros_namespace_conventions: false,
      },
    ],
    { aliasDuplicateObjects: false },
  );

export class BagWriter {
  readonly #file: FileHandle;
  readonly #mcap: McapWriter;
  readonly #channelIds = new Map<string, number>();
  readonly #queue: { channel: Channel; logTimeNs: bigint; data: Uint8Array }[] = [];

  private constructor(file: FileHandle) {
    let position = 0n;
    this.#file = file;
    this.#mcap = new McapWriter({
      writable: {
        position: () => position,
        write(bytes) {
          position += BigInt(bytes.length);
          return file.writeFile(bytes);
        },
      },
      chunkSize: CHUNK_BYTES,
      compressChunk: (bytes) => ({ compression: 'zstd', compressedData: zstdCompressSync(bytes) }),
    });
  }

  static async open(path: string): Promise<BagWriter> {
    const writer = new BagWriter(await open(path, 'w'));
    await writer.#mcap.start({ profile: 'ros2', library: 'sidewise' });
    return writer;
  }

  /** The message is encoded at once, and written by `flush`. */
  add(channel: Channel, logTimeNs: bigint, message: object): void {
    this.#queue.push({ channel, logTimeNs, data: encode(channel.type, message) });
  }

  async flush(): Promise<void> {
    for (const { channel, logTimeNs, data } of this.#queue.splice(0)) {
      const channelId = this.#channelIds.get(channel.name) ?? (await this.#register(channel));
      await this.#mcap.addMessage({ channelId, sequence: 0, logTime: logTimeNs, publishTime: logTimeNs, data });
    }
  }

  /** Writes the index. */
  async close(): Promise<void> {
    try {
      await this.flush();
      await this.#mcap.end();
    } finally {
      await this.#file.close();
    }
  }

  async #register(channel: Channel): Promise<number> {
    const { name, type } = channel;
    const schemaId = await this.#mcap.registerSchema({
      name: type,
      encoding: 'ros2msg',
      data: Buffer.from(schemaOf(type)),
    });
    const metadata = new Map([['offered_qos_profiles', qosProfilesOf(channel)]]);
    const channelId = await this.#mcap.registerChannel({ topic: name, schemaId, messageEncoding: 'cdr', metadata });
    this.#channelIds.set(name, channelId);
    return channelId;
  }
}
