// What the benchmarks share: the flags, a scratch folder, the models, and the baseline of a bare question.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { progressBar } from '../src/cli/output.ts';
import { settingsFrom } from '../src/io/config/settings.ts';
import { isFault } from '../src/core/contracts/fault.ts';
import type { Rgb } from '../src/core/contracts/images.ts';
import { renderPicture } from '../src/io/drawing/model-picture.ts';
import { openEncoder } from '../src/model/encoder/client.ts';
import { openModel, type Model } from '../src/model/model.ts';
import { findServer, type Server } from '../src/model/server.ts';
import type { Overrides } from '../src/io/config/parameters.ts';
import { openOracle, type Oracle } from '../src/runtime/answer.ts';

export interface Line {
  what: string;
  measured: string;
  target: string;
  held: boolean;
}

export interface Flags {
  count?: number;
  first?: number;
  family?: string[];
  set?: string[];
}

export interface Workbench {
  flags: Flags;
  /** Those of --set. */
  parameters: Overrides;
  scratch: string;
  /** The models that the parameters name. It throws if there is no server for them. */
  oracle(): Promise<Oracle>;
  /** For timing: of a server on which the default model is loaded. */
  modelUrl(): Promise<string>;
  /** Seconds for one question about a picture that the server has not seen. */
  bareQuestion(image: Rgb): Promise<number>;
  close(): Promise<void>;
}

export type Measure = (workbench: Workbench) => AsyncIterable<Line> | Iterable<Line>;

/** Names a case that went wrong, above the line that counts it. */
export const note = (text: string): void => console.log(`        - ${text}`);

export const times = (ratio: number): string => `${ratio.toFixed(ratio < 0.1 ? 3 : ratio < 10 ? 2 : 0)} times`;

export function openWorkbench(flags: Flags, parameters: Overrides): Workbench {
  const scratch = mkdtempSync(join(tmpdir(), 'sidewise-bench-'));
  const { signal } = new AbortController();
  let opened: Promise<{ server: Server; model: Model }> | undefined;
  let oracle: Oracle | undefined;
  let pictures = 0;

  async function open(): Promise<{ server: Server; model: Model }> {
    const server = await findServer('', signal);
    const model = openModel(settingsFrom({ 'model.url': server.url }).model, () => {});
    const reply = await model.ask({ context: '', text: 'Hello', maxTokens: 1 }, signal);
    if (isFault(reply)) throw new Error(reply.detail);
    // So that no benchmark times a download.
    const encoder = openEncoder(settingsFrom().model, progressBar(), console.error);
    await encoder.prepare();
    encoder.close();
    return { server, model };
  }

  return {
    flags,
    parameters,
    scratch,
    async oracle() {
      oracle ??= openOracle(settingsFrom(parameters).model, progressBar(), console.error);
      const problem = await oracle.prepare();
      if (problem) throw new Error(problem.detail);
      return oracle;
    },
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
      await oracle?.close();
      // A failure to open has been reported by the benchmark that met it.
      const { server, model } = (await opened?.catch(() => undefined)) ?? {};
      await model?.close();
      await server?.stop();
      rmSync(scratch, { recursive: true });
    },
  };
}
