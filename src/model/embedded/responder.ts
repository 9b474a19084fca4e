// Greedy answers with their probabilities. A picture is encoded once, and a prompt is read from where it differs.
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { fault, type Answer, type Fault } from '../../core/contracts/index.ts';
import { promptParts, TOP_LOGPROBS, type Prompt } from '../client.ts';
import { MAX_TOKENS } from './smolvlm-graphs.ts';
import type { KvCache, SmolVlm } from './smolvlm.ts';

export type Responder = (prompt: Prompt, signal: AbortSignal) => Promise<Answer | Fault>;

/** An earlier prompt, as the language model has read it. */
interface ReadPrompt {
  tokens: number[];
  /** Identifies the picture and its camera. */
  view: string;
  withLora: boolean;
  cache: KvCache;
}

const PICTURES_KEPT = 64;
/** About five prompts. Each token takes 80 kB in SmolVLM-500M. */
const TOKENS_KEPT = 640;
/** Bounds the memory of one call, and the time until a cancellation is noticed. */
const TOKENS_PER_CALL = 256;
/** No token is longer, so a longer text is refused before it is tokenised. */
const MAX_CHARACTERS = 100 * MAX_TOKENS;

const TOO_LONG = fault('bad_task', `The question is longer than the model's ${MAX_TOKENS} tokens; shorten the task.`);
const CANCELLED = fault('model_unavailable', 'The question was cancelled.');

/** The likeliest tokens, best first. */
function likeliest(logits: Float32Array): { id: number; logprob: number }[] {
  const best: number[] = [];
  let sum = 0;
  for (let id = 0; id < logits.length; id++) {
    sum += Math.exp(logits[id]);
    if (best.length === TOP_LOGPROBS && logits[id] <= logits[best[TOP_LOGPROBS - 1]]) continue;
    best.splice(best.findLastIndex((other) => logits[other] >= logits[id]) + 1, 0, id);
    best.splice(TOP_LOGPROBS);
  }
  return best.map((id) => ({ id, logprob: logits[id] - Math.log(sum) }));
}

export function responderOf(vlm: SmolVlm): Responder {
  const { width, cellColumns } = vlm.shape;
  const pictures = new LRUCache<string, Float32Array>({ max: PICTURES_KEPT });
  const prompts = new LRUCache<string, ReadPrompt>({
    maxSize: TOKENS_KEPT,
    sizeCalculation: ({ cache }) => vlm.tokensIn(cache),
  });

  async function featuresOf({ picture, camera }: Prompt, digest: string): Promise<Float32Array> {
    const features = pictures.get(digest) ?? (await vlm.see(picture!));
    pictures.set(digest, features);
    return camera ? vlm.pose.addTo(features, camera) : features;
  }

  /** The last token is always read again, since the answer starts from its output. */
  function longestPrefix(tokens: number[], view: string, withLora: boolean): { known: number; cache: KvCache } {
    const lengthIn = (earlier: ReadPrompt): number =>
      tokens.findIndex(
        (token, i) =>
          i === tokens.length - 1 || token !== earlier.tokens[i] || (token === vlm.cellToken && view !== earlier.view),
      );
    const prefixes = [...prompts.values()]
      .filter((earlier) => earlier.withLora === withLora)
      .map((earlier) => ({ known: lengthIn(earlier), cache: earlier.cache }));
    return prefixes.reduce((best, one) => (one.known > best.known ? one : best), {
      known: 1,
      cache: vlm.firstCache(withLora),
    });
  }

  async function embeddingsOf(tokens: number[], features: () => Promise<Float32Array>): Promise<Float32Array[]> {
    const firstCell = tokens.indexOf(vlm.cellToken);
    const cells = firstCell < 0 ? undefined : await features();
    const cellAt = (index: number): Float32Array => cells!.subarray(index * width, (index + 1) * width);
    return tokens.map((token, i) => (token === vlm.cellToken ? cellAt(i - firstCell) : vlm.embed(token)));
  }

  return async (prompt, signal) => {
    const { picture, camera, maxTokens } = prompt;
    const { system, text } = promptParts(prompt);
    const opening = [...(camera ? vlm.pose.wordsFor(camera) : []), ...system.map(({ content }) => content)];
    if (prompt.context.length + prompt.text.length > MAX_CHARACTERS) return TOO_LONG;
    const tokens = vlm.tokensOf([...opening, text], picture ? cellColumns ** 2 : 0);
    if (tokens.length + maxTokens > MAX_TOKENS) return TOO_LONG;

    const digest = picture ? createHash('sha256').update(picture).digest('hex') : '';
    const view = JSON.stringify([digest, vlm.pose.input !== 'none' && camera]);
    // A LoRA that takes the pose is for questions of space, which come with it.
    const withLora = Boolean(vlm.shape.hasLora && (vlm.pose.input === 'none' || camera));
    let { known, cache } = longestPrefix(tokens, view, withLora);
    const unread = await embeddingsOf(tokens.slice(known), () => featuresOf(prompt, digest));

    const said: number[] = [];
    const tops: Answer['tokens'] = [];
    while (said.length < maxTokens) {
      if (signal.aborted) return CANCELLED;
      const next = unread.splice(0, TOKENS_PER_CALL);
      const output = await vlm.read(next, known, cache, withLora);
      cache = output.cache;
      known += next.length;
      if (unread.length > 0) continue;
      if (said.length === 0) prompts.set(JSON.stringify([view, opening]), { tokens, view, withLora, cache });

      const best = likeliest(output.logits);
      if (best[0].id === vlm.endToken) break;
      const top = best.map(({ id, logprob }) => ({ token: vlm.textOf([id]), logprob }));
      said.push(best[0].id);
      tops.push({ token: top[0].token, top });
      unread.push(vlm.embed(best[0].id));
    }
    return { kind: 'answer', text: vlm.textOf(said), tokens: tops };
  };
}
