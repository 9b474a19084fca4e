// Writes rendered frame folders, with exact truth.
import { join } from 'node:path';
import { degrees, pixelBoxOf, seededRandom } from '../core/geometry/index.ts';
import { writeFrameFolder, type FrameFiles } from '../io/frame-folder.ts';
import { historyOf, withPairs } from './labels.ts';
import { pixelsOf, render, type Rendering } from './synthetic/render.ts';
import { randomScene, swapped, thingsAt, type SceneKind, type SceneSetup } from './synthetic/scenes.ts';

async function writeSetup(folder: string, setup: SceneSetup, noise: () => number): Promise<void> {
  const { camera, baseFromOptical, room, furniture, things, historyS } = setup;
  function renderAt(seconds: number): Rendering & FrameFiles {
    const rendering = render([...thingsAt(things, seconds), ...furniture], camera, baseFromOptical, noise, room);
    return {
      ...rendering,
      image: rendering.color,
      metresAt: (u, v) => rendering.depthM[v * camera.width + u],
      camera,
      baseFromOptical,
    };
  }
  const history = historyOf(historyS);
  for (const [name, seconds] of Object.entries(history))
    await writeFrameFolder(join(folder, 'history', name), renderAt(-seconds));

  const shot = renderAt(0);
  const grid = { columns: camera.width, rows: camera.height, stride: 1, depthM: shot.depthM };
  const objects = things.flatMap((thing, i) => {
    const pixels = pixelsOf(shot, i);
    if (pixels.length === 0) return [];
    return {
      name: thing.name,
      box_xyxy: pixelBoxOf(pixels, grid, camera),
      centre_m: thing.centre,
      size_m: thing.size,
      yaw_deg: degrees(thing.yawRad ?? 0),
      velocity_mps: thing.velocity,
      visible_pixels: pixels.length,
      occluded_share: 1 - pixels.length / pixelsOf(render([thing], camera, baseFromOptical), 0).length,
    };
  });
  const about = { source: 'rendered', mount: setup.mount, gripper_yaw_deg: degrees(setup.gripperYawRad) };
  await writeFrameFolder(folder, shot, withPairs({ frame: 'base', ...about, history_s: history, objects }));
}

export const folderName = (index: number): string => String(index).padStart(4, '0');

export async function writeScene(folder: string, seed: number, index: number, kind: SceneKind = 'full'): Promise<void> {
  const setup = randomScene(seed, index, kind);
  const noise = seededRandom(seed + index);
  if (kind === 'full') await writeSetup(join(folder, 'swapped'), swapped(setup), noise);
  await writeSetup(folder, setup, noise);
}
