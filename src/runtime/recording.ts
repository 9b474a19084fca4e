// Saved questions, pictures and replies: a folder with replies.jsonl, one exchange a line, and the pictures beside it.
import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { appendFile, mkdir, rename, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import sharp from 'sharp';
import { z } from 'zod';
import { fault, InputError, isFault, reasonOf, type Fault } from '../core/contracts/fault.ts';
import { SIDE_QUESTIONS } from '../core/contracts/profile.ts';
import type { Answer } from '../core/contracts/question.ts';
import { toSeconds } from '../core/geometry/time.ts';
import { AttentionMap, type Listing, type Prompt } from '../model/client.ts';
import type { ModelOptions } from '../model/model.ts';
import { requireOwnFile } from '../io/own-file.ts';
import { isSameMemory, isSamePose } from './same-question.ts';

const Exchange = z.object({
  format: z.literal(1),
  model: z.string(),
  /** The stamp of the frame that was asked about. */
  stamp_ns: z.string().regex(/^\d+$/),
  context: z.string(),
  text: z.string(),
  picture: z.string(),
  max_tokens: z.number(),
  reply: z.string(),
  tokens: z.array(z.object({ token: z.string(), top: z.array(z.object({ token: z.string(), logprob: z.number() })) })),
  attention: AttentionMap.optional(),
  /** The rest of the request. Older recordings lack it. */
  sent: z.record(z.string(), z.unknown()).optional(),
});
type Exchange = z.infer<typeof Exchange>;

/** The fields of a request other than the text and the picture. */
type Sent = NonNullable<Exchange['sent']>;

export interface Replies {
  /** When the first question was asked. */
  firstStampNs: bigint;
  /** Whether the recorded run used an encoder. Its searches are the exchanges that ask for no tokens. */
  hasSearches: boolean;
  /** The model's revision in the last exchange. */
  revision?: string;
  /** The side question that the recorded model was taught. */
  sideQuestion: Listing['sideQuestion'];
  /**
   * With `near`, a question of about the same stamp also matches, if its picture, memory block and pose are all but the same.
   * A reply is skipped if a field of `sent` was recorded with another value. By default, the camera and the schema are compared.
   */
  find(prompt: Prompt, stampNs: bigint, near: boolean, sent?: Sent): Promise<Answer | undefined>;
}

const FILE = 'replies.jsonl';
const NEAR = { seconds: 1, levels: 40 };

const fileOf = (picture?: Uint8Array): string =>
  picture ? `${createHash('sha256').update(picture).digest('hex').slice(0, 24)}.jpg` : '';
const keyOf = (...parts: (string | number)[]): string => JSON.stringify(parts);

const isSameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export const keyOfPrompt = ({ context, text, picture, maxTokens }: Prompt): string =>
  keyOf(context, text, fileOf(picture), maxTokens);

export function sentWith(
  { camera, attention, schema, context, contextVaries }: Prompt,
  { api, profile }: ModelOptions,
  { extraFields, revision, sideQuestion }: Listing,
): Sent {
  return {
    api,
    thinks: profile.thinks,
    schema: schema ?? null,
    context_varies: Boolean(context && contextVaries),
    ...(extraFields.includes('camera') && { camera: camera ?? null }),
    ...(extraFields.includes('attention') && { attention: attention ?? false }),
    ...(revision && { revision }),
    ...(sideQuestion && { taught_side_question: sideQuestion }),
  };
}

/** A field that was not recorded agrees with any value, except where the memory block stood, and the model's revision. */
function agree(recorded: Sent = {}, sent: Sent, isSameCamera = isSameJson): boolean {
  const known: Sent = { context_varies: false, revision: undefined, ...recorded };
  return Object.keys(sent).every(
    (name) => !(name in known) || (name === 'camera' ? isSameCamera : isSameJson)(known[name], sent[name]),
  );
}

async function openRecording(folder: string): Promise<string> {
  const path = join(folder, FILE);
  await mkdir(dirname(path), { recursive: true });
  requireOwnFile(path, /^\s*\{\s*"format": ?1,\s*"model":/, 'use another folder');
  return path;
}

/** A picture is named by its hash, so one that is there is kept, and a new one appears only when it is whole. */
async function savePicture(path: string, picture: Uint8Array): Promise<void> {
  if (existsSync(path)) return;
  const unfinished = `${path}.${randomUUID()}.part`;
  await writeFile(unfinished, picture);
  await rename(unfinished, path);
}

/** A run that asks nothing must still leave a folder that can be replayed. */
export async function ensureRecording(folder: string): Promise<void> {
  await appendFile(await openRecording(folder), '');
}

export async function record(
  folder: string,
  model: string,
  prompt: Prompt,
  stampNs: bigint,
  { text, tokens, attention }: Answer,
  sent?: Sent,
): Promise<void> {
  const { context, picture, maxTokens } = prompt;
  const exchange: Exchange = {
    format: 1,
    model,
    stamp_ns: String(stampNs),
    context,
    text: prompt.text,
    picture: fileOf(picture),
    max_tokens: maxTokens,
    reply: text,
    // Only the probabilities of the first tokens are used.
    tokens: tokens.slice(0, 24),
    attention,
    sent,
  };
  const path = await openRecording(folder);
  if (picture) await savePicture(join(folder, exchange.picture), picture);
  // The newline comes first, so that a truncated line does not damage the next one.
  await appendFile(path, `\n${JSON.stringify(exchange)}`);
}

async function readExchanges(folder: string, warn: (text: string) => void): Promise<Exchange[]> {
  const path = join(folder, FILE);
  const exchanges: Exchange[] = [];
  let damaged = 0;
  try {
    for await (const line of createInterface(createReadStream(path))) {
      try {
        if (line.trim()) exchanges.push(Exchange.parse(JSON.parse(line.trim())));
      } catch {
        damaged++;
      }
    }
  } catch (error) {
    throw new InputError(`Cannot read ${path} (${reasonOf(error)}); give a folder that --record has written.`);
  }
  if (damaged > 0) warn(`${damaged} of the lines in ${path} are damaged, and were left out.`);
  return exchanges;
}

/** The largest difference of any pixel. The mean would hardly change when two things swap places. */
async function differenceOf(a: Uint8Array, path: string): Promise<number> {
  const small = (picture: Uint8Array | string): Promise<Buffer> =>
    sharp(picture).resize(16, 16, { fit: 'fill' }).raw().toBuffer();
  const [first, second] = await Promise.all([small(a), small(path).catch(() => undefined)]);
  return second ? Math.max(...first.map((level, i) => Math.abs(level - second[i]))) : Infinity;
}

/** If the model `takesCamera`, exchanges that do not record the pose are left out. */
export async function readReplies(folder: string, warn: (text: string) => void, takesCamera = false): Promise<Replies> {
  let exchanges = await readExchanges(folder, warn);
  if (exchanges.some(({ sent }) => !sent) && takesCamera) {
    warn(`Some replies in ${folder} do not say which camera pose they are for, so they are not used.`);
    exchanges = exchanges.filter(({ sent }) => sent);
  }
  const byPrompt = Map.groupBy(exchanges, (one) => keyOf(one.context, one.text, one.picture, one.max_tokens));
  const byText = Map.groupBy(exchanges, (one) => keyOf(one.text, one.max_tokens));

  async function nearest(prompt: Prompt, stampNs: bigint, sent: Sent): Promise<Exchange | undefined> {
    const { context, text, maxTokens, picture } = prompt;
    const file = fileOf(picture);
    const candidates = (byText.get(keyOf(text, maxTokens)) ?? [])
      .filter((one) => Math.abs(toSeconds(BigInt(one.stamp_ns) - stampNs)) <= NEAR.seconds)
      .filter((one) => agree(one.sent, sent, isSamePose) && isSameMemory(one.context, context));
    const identical = candidates.findLast((one) => one.picture === file);
    // Frames with no stamp have nothing to do with each other.
    if (identical || !picture || stampNs === 0n) return identical;
    let best: { exchange?: Exchange; levels: number } = { levels: NEAR.levels };
    for (const exchange of candidates) {
      const levels = await differenceOf(picture, join(folder, basename(exchange.picture)));
      if (levels < best.levels) best = { exchange, levels };
    }
    return best.exchange;
  }

  return {
    firstStampNs: BigInt(exchanges[0]?.stamp_ns ?? 0),
    hasSearches: exchanges.some(({ max_tokens }) => max_tokens === 0),
    revision: exchanges.at(-1)?.sent?.revision as string | undefined,
    sideQuestion: SIDE_QUESTIONS.find((one) => exchanges.some(({ sent }) => sent?.taught_side_question === one)),
    async find(prompt, stampNs, near, sent = { camera: prompt.camera ?? null, schema: prompt.schema ?? null }) {
      const exact = byPrompt.get(keyOfPrompt(prompt))?.findLast((one) => agree(one.sent, sent));
      const found = exact ?? (near ? await nearest(prompt, stampNs, sent) : undefined);
      return found && { kind: 'answer', text: found.reply, tokens: found.tokens, attention: found.attention };
    },
  };
}

export async function replyFrom(
  replies: Replies | Fault,
  prompt: Prompt,
  stampNs: bigint,
  sent?: Sent,
): Promise<Answer | Fault> {
  if (isFault(replies)) return replies;
  const cause = `No reply to ${JSON.stringify(prompt.text.slice(0, 80))} about this picture and this memory was recorded`;
  const fix = 'use the task and parameters of the recorded run, or record it again if another release made it';
  return (
    (await replies.find(prompt, stampNs, true, sent)) ?? {
      ...fault('model_unavailable', `${cause}; ${fix}.`),
      isNotRecorded: true,
    }
  );
}
