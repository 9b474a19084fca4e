// The stages look at the same pictures, so each is encoded once and kept in a folder.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { Encoder } from '../../src/core/contracts/encoder.ts';

export function savedEncoder(encoder: Encoder, folder: string): Encoder {
  async function saved<Value>(parts: (string | Uint8Array)[], make: () => Promise<Value>): Promise<Value> {
    const path = join(folder, parts.reduce((hash, part) => hash.update(part), createHash('sha1')).digest('hex'));
    if (existsSync(path)) return deserialize(readFileSync(path)) as Value;
    const value = await make();
    writeFileSync(path, serialize(value));
    return value;
  }
  return {
    ...encoder,
    embedName: (name) => saved([name], () => encoder.embedName(name)),
    encode: (picture) =>
      saved([picture.image.data, JSON.stringify([picture.crop, picture.format])], () => encoder.encode(picture)),
  };
}
