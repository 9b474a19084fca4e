// What the benchmarks share: the flags, a scratch folder, the models, and the baseline of a bare question.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { progressBar } from '../src/cli/output.ts';
import { settingsFrom } from '../src/io/config/settings.ts';
import { isFault } from '../src/core/contracts/fault.ts';
import type { Rgb } from '../src/core/contracts/images.ts';
import { renderPicture } from '../src/io/drawing/model-picture.ts';
import { fetchModels } from '../src/cli/model-fetch.ts';
import type { Model } from '../src/model/client.ts';
import { openModel } from '../src/model/model.ts';
import { findServer } from '../src/model/server.ts';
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
  slower?: number;
  minutes?: number;
  family?: string[];
  world?: string[];
  set?: string[];
}

export interface Workbench {
  flags: Flags;
  /** Those of --set. */
  parameters: Overrides;
  scratch: string;
  /** The models that the parameters name. It throws if the VLM cannot be used. */
  oracle(): Promise<Oracle>;
  /** For an engine that those models answer: with the side question that the node would ask them. */
  realParameters(): Promise<Overrides>;
  /** Brings the default models into the cache, so that no benchmark times a download. */
  fetchModels(): Promise<void>;
  /** The default model in its worker, loaded. */
  embedded(): Promise<Model>;
  /** Of an Ollama in which the default model is loaded. */
  ollamaUrl(): Promise<string>;
  /** Seconds for one question to that Ollama, about a picture that it has not seen. */
  bareQuestion(image: Rgb): Promise<number>;
  close(): Promise<void>;
}

export type Measure = (workbench: Workbench) => AsyncIterable<Line> | Iterable<Line>;

/** Names a case that went wrong, above the line that counts it. */
export const note = (text: string): void => console.log(`        - ${text}`);

export const times = (ratio: number): string => `${ratio.toFixed(ratio < 0.1 ? 3 : ratio < 10 ? 2 : 0)} times`;

const BARE_QUESTION = 'Is the ball to the left or to the right of the box? Answer with one word.';
const { signal } = new AbortController();
let picturesMade = 0;

/** Each is turned a little more than the last, so that no cache has it. */
export const newPicture = (image: Rgb): Promise<Uint8Array> =>
  renderPicture({ image, format: settingsFrom().model.profile.picture, turnRad: 1e-3 * ++picturesMade, mirror: false });

export async function secondsToAnswer(model: Model, picture?: Uint8Array, text = BARE_QUESTION): Promise<number> {
  const startMs = performance.now();
  const reply = await model.ask({ context: '', text, picture, maxTokens: 1 }, signal);
  if (isFault(reply)) throw new Error(reply.detail);
  return (performance.now() - startMs) / 1000;
}

export function openWorkbench(flags: Flags, parameters: Overrides): Workbench {
  const scratch = mkdtempSync(join(tmpdir(), 'sidewise-bench-'));
  const closers: (() => Promise<void>)[] = [];
  let embedded: Promise<Model> | undefined;
  let ollama: Promise<{ url: string; model: Model }> | undefined;
  let oracle: Oracle | undefined;

  async function load(overrides: Overrides): Promise<Model> {
    const model = openModel(settingsFrom(overrides).model, progressBar(), console.error);
    closers.push(() => model.close());
    await secondsToAnswer(model, undefined, 'Hello');
    return model;
  }

  async function loadInOllama(): Promise<{ url: string; model: Model }> {
    const server = await findServer('', signal);
    closers.push(() => server.stop());
    return { url: server.url, model: await load({ 'model.url': server.url }) };
  }

  async function prepared(): Promise<Oracle> {
    oracle ??= openOracle(settingsFrom(parameters).model, progressBar(), console.error);
    const problem = await oracle.prepare();
    if (problem) throw new Error(problem.detail);
    return oracle;
  }

  return {
    flags,
    parameters,
    scratch,
    oracle: prepared,
    realParameters: async () => ({
      'model.side_question': (await prepared()).fineTunedQuestion() ?? 'auto',
      ...parameters,
    }),
    fetchModels: () => fetchModels(settingsFrom({ 'model.api': 'embedded' }).model, () => Promise.resolve()),
    embedded: () => (embedded ??= load({ 'model.api': 'embedded' })),
    ollamaUrl: async () => (await (ollama ??= loadInOllama())).url,
    async bareQuestion(image) {
      const { model } = await (ollama ??= loadInOllama());
      return secondsToAnswer(model, await newPicture(image));
    },
    async close() {
      await oracle?.close();
      for (const close of closers.toReversed()) await close();
      rmSync(scratch, { recursive: true });
    },
  };
}
