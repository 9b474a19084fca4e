// Which files make up a bag.
import { statSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { parse } from 'yaml';
import { InputError } from '../../core/contracts/index.ts';

/** `ros2 bag play` leaves the unpacked file beside the compressed one. */
const unpackedName = (name: string): string => name.replace(/\.zstd$/, '');

/** Empty if there is no metadata.yaml, as happens when the recorder crashes. */
async function listedIn(folder: string): Promise<string[]> {
  try {
    const metadata = parse(await readFile(join(folder, 'metadata.yaml'), 'utf8')) as {
      rosbag2_bagfile_information: { relative_file_paths: string[] };
    };
    return metadata.rosbag2_bagfile_information.relative_file_paths.map((file) => unpackedName(basename(file)));
  } catch {
    return [];
  }
}

/** In the order of their messages. Calls `warn` for files that are missing or skipped. */
export async function filesOfBag(path: string, warn: (text: string) => void): Promise<string[]> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new InputError(`There is no ${path}; give a bag's folder, or one .mcap or .db3 file.`);
  if (basename(path) === 'metadata.yaml') return filesOfBag(dirname(path), warn);
  if (!found.isDirectory()) return [path];

  const present = (await readdir(path))
    .filter((name) => !name.startsWith('.'))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const names = present
    .filter((name) => /\.(mcap|db3)(\.zstd)?$/.test(name))
    .filter((name) => name === unpackedName(name) || !present.includes(unpackedName(name)));
  if (names.length === 0) {
    // The error from opening a ROS 1 bag explains how to convert it.
    const ros1 = present.find((name) => /\.bag(\.active)?$/.test(name));
    if (ros1) return [join(path, ros1)];
    throw new InputError(`${path} holds no .mcap or .db3 file; give the folder of a ROS 2 bag.`);
  }

  const listed = await listedIn(path);
  const missing = listed.filter((name) => !names.map(unpackedName).includes(name));
  // In a renamed bag, no listed name matches a file, but nothing is missing.
  const isRenamed = missing.length === listed.length && names.length >= listed.length;
  if (missing.length > 0 && !isRenamed) warn(`${missing.join(', ')} of ${path} is missing; its messages are lost.`);
  // A converted or recovered copy beside the original would play every message twice.
  const isComplete = listed.length > 0 && missing.length === 0;
  const own = names.filter((name) =>
    isComplete
      ? listed.includes(unpackedName(name))
      : !/\.db3/.test(name) || !names.includes(name.replace(/\.db3.*/, '.mcap')),
  );
  const others = names.filter((name) => !own.includes(name));
  if (others.length > 0) {
    const reason = isComplete ? 'metadata.yaml does not list it' : 'it is also there as MCAP';
    warn(`${others.join(', ')} of ${path} is left out, since ${reason}; give that file itself to read it.`);
  }
  return own.map((name) => join(path, name));
}
