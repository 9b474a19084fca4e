import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { onTestFinished } from 'vitest';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { mountPose, render } from '../../src/evaluation/synthetic/render.ts';
import { ROOT } from '../../sim/shared.ts';
import { FORWARD } from '../../sim/world.ts';

export { noShared, ROOT, shared } from '../../sim/shared.ts';
import { infoOf } from '../../sim/camera-messages.ts';
export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'sidewise-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function scratchFile(name, contents) {
  const path = join(scratch(), name);
  writeFileSync(path, contents);
  return path;
}

export const depthPng = (millimetres, width, height) =>
  sharp(millimetres, { raw: { width, height, channels: 1 } })
    .toColourspace('grey16')
    .png()
    .toBuffer();

export async function frameFolder(solids, changes = {}) {
  const folder = join(scratch(), 'frame');
  const camera = pinhole(320, 240);
  const pose = mountPose(FORWARD);
  const { color, depthM } = render(solids, camera, pose);
  mkdirSync(folder);
  await sharp(color.data, { raw: { ...color, channels: 3 } }).toFile(join(folder, 'color.png'));
  writeFileSync(
    join(folder, 'depth.png'),
    await depthPng(
      Uint16Array.from(depthM, (metres) => Math.round(metres * 1000)),
      320,
      240,
    ),
  );
  writeFileSync(
    join(folder, 'camera.json'),
    JSON.stringify({ width: 320, height: 240, k: infoOf(camera).k, base_from_optical: pose, ...changes }),
  );
  return folder;
}

/** It is printed only when a run is slow, which depends on the machine. */
const PROGRESS_LINE = /^(questions to the model: \d+|replaying( \[.*|: [\d.]+))\n/gm;

/** Runs the command line as a user would. */
export async function sidewise(words, env = {}) {
  const child = spawn(join(ROOT, 'bin/sidewise'), words, { env: { ...process.env, ...env } });
  const [stdout, stderr] = [child.stdout, child.stderr].map(async (stream) =>
    Buffer.concat(await stream.toArray()).toString(),
  );
  const [code] = await once(child, 'close');
  const result = { code, stdout: await stdout, stderr: (await stderr).replace(PROGRESS_LINE, '') };
  return {
    ...result,
    messages: words.includes('--json')
      ? result.stdout
          .split('\n')
          .filter(Boolean)
          .map((line) => JSON.parse(line))
      : [],
  };
}

/** The id of a model's worker among the children of a process, if it runs. */
export function workerOf(parentId, source) {
  const { stdout } = spawnSync('ps', ['-ww', '--ppid', String(parentId), '-o', 'pid=,args='], { encoding: 'utf8' });
  const line = stdout.split('\n').find((one) => one.includes(`worker.ts ${source} `));
  return line && parseInt(line);
}
