// The node converts its model on the thread that also has to hear a stop.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeGguf } from '../../../src/model/import/gguf.ts';
import { listTensors } from '../../../src/model/safetensors.ts';
import { scratch, scratchFile } from '../../support/files.js';

const COUNT = 2 ** 20 + 64;

test('a large tensor is read whole, and other work gets its turn while it is quantised', async () => {
  const stored = Float32Array.from({ length: COUNT }, (_, i) => i);
  const header = Buffer.from(JSON.stringify({ big: { dtype: 'F32', shape: [COUNT], data_offsets: [0, 4 * COUNT] } }));
  const parts = [BigUint64Array.of(BigInt(header.length)).buffer, header, stored.buffer];
  const [tensor] = await listTensors(
    scratchFile('big.safetensors', Buffer.concat(parts.map((part) => Buffer.from(part)))),
  );
  const values = await tensor.read();
  expect(Buffer.from(values.buffer).equals(Buffer.from(stored.buffer))).toBe(true);

  const events = [];
  values.subarray = (start, end) => {
    events.push('part');
    setImmediate(() => events.push('other work'));
    return stored.subarray(start, end);
  };
  await writeGguf(join(scratch(), 'big.gguf'), {}, [{ ...tensor, quantise: true, read: async () => values }], () => {});
  expect(events.slice(0, 4)).toEqual(['part', 'other work', 'part', 'other work']);
});
