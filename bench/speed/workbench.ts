// What the parts of the benchmark share: a scratch folder, one model server, and the baseline of a bare question.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

import { progressBar } from '../../src/cli/output.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { isFault } from '../../src/core/contracts/fault.ts';
import type { Rgb } from '../../src/core/contracts/images.ts';
import { renderPicture } from '../../src/io/drawing/model-picture.ts';
import { openEncoder } from '../../src/model/encoder/client.ts';
import { openModel, type Model } from '../../src/model/model.ts';
import { findServer, type Server } from '../../src/model/server.ts';

export interface Line {
  what: string;
  measured: string;
  target: string;
  held: boolean;
}

export interface Workbench {
  scratch: string;
  /** Of a server whose model is loaded. */
  modelUrl(): Promise<string>;
  /** Seconds for one question about a picture that the server has not seen. */
  bareQuestion(image: Rgb): Promise<number>;
  close(): Promise<void>;
}

export type Part = (workbench: Workbench) => AsyncGenerator<Line>;

export const ROOT = resolve(import.meta.dirname, '../..');

export const times = (ratio: number): string => `${ratio.toFixed(ratio < 0.1 ? 3 : ratio < 10 ? 2 : 0)} times`;

/** The recordings are not part of the repository. */
export function recordings(part: string): string | undefined {
  const folder = join(ROOT, '../shared');
  if (existsSync(folder)) return folder;
  console.log(`skipped ${part}: it needs the recordings in a folder "shared" beside the checkout`);
  return undefined;
}

export function openWorkbench(): Workbench {
  const scratch = mkdtempSync(join(tmpdir(), 'sidewise-bench-'));
  const { signal } = new AbortController();
  let opened: Promise<{ server: Server; model: Model }> | undefined;
  let pictures = 0;

  async function open(): Promise<{ server: Server; model: Model }> {
    const server = await findServer('', signal);
    const model = openModel(settingsFrom({ 'model.url': server.url }).model, () => {});
    const reply = await model.ask({ context: '', text: 'Hello', maxTokens: 1 }, signal);
    if (isFault(reply)) throw new Error(reply.detail);
    // So that no part times a download.
    const encoder = openEncoder(settingsFrom().model, progressBar(), console.error);
    await encoder.prepare();
    encoder.close();
    return { server, model };
  }

  return {
    scratch,
    modelUrl: async () => (await (opened ??= open())).server.url,
    async bareQuestion(image) {
      const { model } = await (opened ??= open());
      const startMs = performance.now();
      const format = settingsFrom().model.profile.picture;
      const picture = await renderPicture({ image, format, turnRad: 1e-3 * ++pictures, mirror: false });
      const text = 'Is the ball to the left or to the right of the box? Answer with one word.';
      const reply = await model.ask({ context: '', text, picture, maxTokens: 1 }, signal);
      if (isFault(reply)) throw new Error(reply.detail);
      return (performance.now() - startMs) / 1000;
    },
    async close() {
      const { server, model } = (await opened) ?? {};
      await model?.close();
      await server?.stop();
      rmSync(scratch, { recursive: true });
    },
  };
}
