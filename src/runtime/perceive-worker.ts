// Runs `findThings` off the main thread, where slow work would delay /tf. This file is also the worker itself.
import { once } from 'node:events';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { isFault, type Fault } from '../core/contracts/index.ts';
import { findThings, observeDepth, type DepthScene } from '../core/perception/depth/index.ts';
import type { Perceiver } from './sensors/sensor.ts';

const ROLE = 'sidewise-perceive';

/** Copying thousands of small arrays between threads takes far longer than copying one. */
type PackedScene = DepthScene & { coordinates: Float64Array };

function packed(scene: DepthScene): PackedScene {
  const { points } = scene.occupied;
  const coordinates = new Float64Array(3 * points.length);
  for (let i = 0; i < coordinates.length; i++) coordinates[i] = points[Math.floor(i / 3)][i % 3];
  return { ...scene, occupied: { ...scene.occupied, points: [] }, coordinates };
}

function unpacked({ coordinates, ...scene }: PackedScene): DepthScene {
  for (let i = 0; i < coordinates.length; i += 3)
    scene.occupied.points.push([coordinates[i], coordinates[i + 1], coordinates[i + 2]]);
  return scene;
}

/** Takes one frame at a time. */
export function perceiveInWorker(): { perceiver: Perceiver; close(): Promise<unknown> } {
  let worker: Worker | undefined;
  return {
    async perceiver(view, options) {
      worker ??= new Worker(new URL(import.meta.url), { workerData: ROLE }).once('error', () => (worker = undefined));
      // Copying the colours or the workspace for every frame would be slow, and the worker has its own.
      worker.postMessage([{ ...view, color: undefined, workspace: undefined }, options]);
      const found = (await once(worker, 'message'))[0] as PackedScene | Fault;
      return isFault(found) ? found : observeDepth(view, unpacked(found), options);
    },
    close: async () => worker?.terminate(),
  };
}

if (workerData === ROLE) {
  const workspace = new Map();
  parentPort!.on('message', ([view, options]: Parameters<typeof findThings>) => {
    const found = findThings({ ...view, workspace }, options);
    parentPort!.postMessage(isFault(found) ? found : packed(found));
  });
}
