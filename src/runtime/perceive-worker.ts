// Runs `findThings` off the main thread, where slow work would delay /tf. This file is also the worker itself.
import { once } from 'node:events';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { isFault, type Fault } from '../core/contracts/index.ts';
import { findThings, observeDepth, type DepthScene } from '../core/perception/depth/index.ts';
import type { Perceiver } from './sensors/sensor.ts';

const ROLE = 'sidewise-perceive';

/** Takes one frame at a time. */
export function perceiveInWorker(): { perceiver: Perceiver; close(): Promise<unknown> } {
  let worker: Worker | undefined;
  return {
    async perceiver(view, options) {
      worker ??= new Worker(new URL(import.meta.url), { workerData: ROLE }).once('error', () => (worker = undefined));
      // Copying the colours or the workspace for every frame would be slow, and the worker has its own.
      worker.postMessage([{ ...view, color: undefined, workspace: undefined }, options]);
      const found = (await once(worker, 'message'))[0] as DepthScene | Fault;
      return isFault(found) ? found : observeDepth(view, found, options);
    },
    close: async () => worker?.terminate(),
  };
}

if (workerData === ROLE) {
  const workspace = new Map();
  parentPort!.on('message', ([view, options]: Parameters<typeof findThings>) =>
    parentPort!.postMessage(findThings({ ...view, workspace }, options)),
  );
}
