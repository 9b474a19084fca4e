import { open, type FileHandle } from 'node:fs/promises';
import { zstdDecompressSync } from 'node:zlib';
import { McapIndexedReader, McapStreamReader, type DecompressHandlers, type TypedMcapRecord } from '@mcap/core';
import { loadDecompressHandlers } from '@mcap/support';
import { reasonOf } from '../../core/contracts/index.ts';
import { checkRecordSize, type BagMessage, type Storage, type StoredTopic } from './storage.ts';

const BLOCK_BYTES = 1 << 20;

async function handlers(): Promise<DecompressHandlers> {
  const all: DecompressHandlers = {
    ...(await loadDecompressHandlers()),
    zstd: (bytes, size) => zstdDecompressSync(bytes, { maxOutputLength: Number(size) || 1 }),
  };
  return Object.fromEntries(
    Object.entries(all).map(([name, decompress]) => [
      name,
      (bytes: Uint8Array, size: bigint) => {
        checkRecordSize(size);
        return decompress(bytes, size);
      },
    ]),
  );
}

/** Always into a new buffer, because messages are kept as views of it. */
async function readAt(file: FileHandle, offset: number, length: number): Promise<Uint8Array> {
  checkRecordSize(length);
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafeSlow(length), 0, length, offset);
  return buffer.subarray(0, bytesRead);
}

/** Reads in time order, using the index at the end of the file. `lastRead` shows which chunk a failure was in. */
function indexed(reader: McapIndexedReader, lastRead: { offset: bigint }): Omit<Storage, 'close'> {
  const { channelsById, schemasById, statistics, chunkIndexes } = reader;
  const used = [...channelsById.values()].filter(
    ({ id }) => !statistics?.channelMessageCounts.size || statistics.channelMessageCounts.get(id),
  );
  const startNs = chunkIndexes[0].messageStartTime;
  const endNs = chunkIndexes.at(-1)!.messageEndTime;
  return {
    topics: used.map(({ topic, schemaId, messageEncoding }) => ({
      name: topic,
      type: schemasById.get(schemaId)?.name ?? '',
      encoding: messageEncoding,
    })),
    async *read(wanted, onProgress, onSkip) {
      for (let startTime = 0n; ;) {
        try {
          for await (const { channelId, logTime, data } of reader.readMessages({ topics: [...wanted], startTime })) {
            onProgress(Number(logTime - startNs) / (Number(endNs - startNs) || 1));
            yield { topic: channelsById.get(channelId)!.topic, logTimeNs: logTime, data };
          }
          return;
        } catch (error) {
          const chunk = chunkIndexes.findLast(({ chunkStartOffset }) => chunkStartOffset <= lastRead.offset);
          if (!chunk || chunk.messageEndTime < startTime) throw error;
          const [from, to] = [chunk.messageStartTime, chunk.messageEndTime].map((ns) =>
            (Number(ns - startNs) / 1e9).toFixed(2),
          );
          onSkip(`the messages from ${from} to ${to} s are lost (${reasonOf(error)})`);
          startTime = chunk.messageEndTime + 1n;
        }
      }
    },
  };
}

/** Reads from the start, for a file whose recorder stopped before it wrote the index. */
async function unindexed(
  file: FileHandle,
  size: number,
  decompressHandlers: DecompressHandlers,
): Promise<Omit<Storage, 'close'>> {
  async function* records(onProgress?: (share: number) => void): AsyncGenerator<TypedMcapRecord> {
    const reader = new McapStreamReader({ decompressHandlers });
    for (let offset = 0; offset < size && !reader.done(); offset += BLOCK_BYTES) {
      reader.append(await readAt(file, offset, BLOCK_BYTES));
      checkRecordSize(reader.bytesRemaining());
      onProgress?.(offset / size);
      for (let record; (record = reader.nextRecord());) yield record;
    }
    if (!reader.done())
      throw new Error(`it is cut short, and its last ${reader.bytesRemaining()} bytes are not a complete record`);
  }

  const types = new Map<number, string>();
  const channels = new Map<number, StoredTopic>();
  const used = new Set<StoredTopic>();
  try {
    for await (const record of records()) {
      if (record.type === 'Schema') types.set(record.id, record.name);
      if (record.type === 'Channel' && !channels.has(record.id))
        channels.set(record.id, {
          name: record.topic,
          type: types.get(record.schemaId) ?? '',
          encoding: record.messageEncoding,
        });
      if (record.type === 'Message' && channels.has(record.channelId)) used.add(channels.get(record.channelId)!);
    }
  } catch (error) {
    // If some messages are readable, `read` reports the error when it reaches the same place.
    if (used.size === 0) throw error;
  }
  return {
    topics: [...used],
    async *read(wanted, onProgress): AsyncGenerator<BagMessage> {
      for await (const record of records(onProgress)) {
        const topic = record.type === 'Message' && channels.get(record.channelId)?.name;
        if (topic && wanted.has(topic)) yield { topic, logTimeNs: record.logTime, data: record.data };
      }
    },
  };
}

export async function openMcap(path: string): Promise<Storage> {
  const decompressHandlers = await handlers();
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const lastRead = { offset: 0n };
    const readable = {
      size: () => Promise.resolve(BigInt(size)),
      read: (offset: bigint, length: bigint) => readAt(file, Number((lastRead.offset = offset)), Number(length)),
    };
    const reader = await McapIndexedReader.Initialize({ readable, decompressHandlers }).catch(() => undefined);
    const hasIndex =
      reader &&
      reader.channelsById.size > 0 &&
      reader.chunkIndexes.some(({ messageIndexLength }) => messageIndexLength > 0n);
    return {
      ...(hasIndex ? indexed(reader, lastRead) : await unindexed(file, size, decompressHandlers)),
      close: () => file.close(),
    };
  } catch (error) {
    await file.close();
    throw error;
  }
}
