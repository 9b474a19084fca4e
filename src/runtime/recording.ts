// Saved questions, pictures and replies: a folder with replies.jsonl, one exchange a line, and the pictures beside it.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { appendFile, mkdir, open, rename, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import sharp from 'sharp';
import { InputError, reasonOf, SIDE_QUESTIONS } from '../core/contracts/index.ts';
import type { Answer, SearchQuestion, SearchReply } from '../core/contracts/index.ts';
import { getOrCreate, toSeconds } from '../core/geometry/index.ts';
import type { Asked } from '../core/prompts/index.ts';
import { renderPicture } from '../io/drawing/model-picture.ts';
import { requireOwnFile } from '../io/own-file.ts';
import type { Listing, ModelOptions, Prompt } from '../model/client.ts';
import { decodeFound, encodeFound, exchangeOf } from './exchange.ts';
import type { Exchange, ModelExchange, SearchExchange } from './exchange.ts';
import { isSameMemory, isSamePose } from './same-question.ts';

type Sent = Exchange['sent'];

const FILE = 'replies.jsonl';
const NEAR = { seconds: 1, levels: 40 };
/** Only the probabilities of the first tokens are used. */
const MAX_TOKENS = 24;

const fileOf = (picture?: Uint8Array): string =>
  picture ? `${createHash('sha256').update(picture).digest('hex').slice(0, 24)}.jpg` : '';

const searchPicture = ({ frame: { image, turnRad } }: SearchQuestion): Promise<Uint8Array> =>
  renderPicture({ image, turnRad, mirror: false, format: { sizePx: 384, gridPx: 16 } });

/** The regions are cells of this grid, and the recorded picture is the same for any size of it. */
const gridOf = ({ frame: { depth } }: SearchQuestion): Sent => ({ grid: [depth.columns, depth.rows, depth.stride] });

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
    ...(sideQuestion && { side_question: sideQuestion }),
  };
}

/** A run that asks nothing must still leave a folder that can be replayed. */
export async function ensureRecording(folder: string): Promise<void> {
  const path = join(folder, FILE);
  await mkdir(dirname(path), { recursive: true });
  requireOwnFile(path, /^\s*\{\s*"format": ?\d,\s*"(kind|model)":/, 'use another folder');
  await appendFile(path, '');
}

async function save(folder: string, exchange: Exchange, picture?: Uint8Array): Promise<Exchange> {
  await ensureRecording(folder);
  const path = join(folder, exchange.picture);
  // A picture is named by its hash, so one that is there is kept, and a new one appears only when it is whole.
  if (picture && !existsSync(path)) {
    const unfinished = `${path}.${randomUUID()}.part`;
    await writeFile(unfinished, picture);
    await rename(unfinished, path);
  }
  // The newline comes first, so that a truncated line does not damage the next one.
  await appendFile(join(folder, FILE), `\n${JSON.stringify(exchange)}`);
  return exchange;
}

export function record(
  folder: string,
  model: string,
  { context, text, picture, maxTokens }: Prompt,
  stampNs: bigint,
  answer: Answer,
  sent: Sent,
): Promise<Exchange> {
  const exchange: ModelExchange = {
    format: 2,
    kind: 'model',
    model,
    stamp_ns: String(stampNs),
    context,
    text,
    picture: fileOf(picture),
    max_tokens: maxTokens,
    reply: answer.text,
    tokens: answer.tokens.slice(0, MAX_TOKENS),
    attention: answer.attention,
    sent,
  };
  return save(folder, exchange, picture);
}

export async function recordSearch(
  folder: string,
  encoder: string,
  question: Asked & SearchQuestion,
  reply: SearchReply,
): Promise<Exchange> {
  const picture = await searchPicture(question);
  const exchange: SearchExchange = {
    format: 2,
    kind: 'search',
    model: encoder,
    stamp_ns: String(question.frameStampNs),
    name: question.name,
    wants_all: question.wantsAll ?? false,
    picture: fileOf(picture),
    ...encodeFound(reply),
    sent: gridOf(question),
  };
  return save(folder, exchange, picture);
}

const isSameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** A field that was not recorded agrees with any value. */
const agree = ({ sent: recorded }: Exchange, sent: Sent, isSameCamera = isSameJson): boolean =>
  Object.keys(sent).every(
    (name) => !(name in recorded) || (name === 'camera' ? isSameCamera : isSameJson)(recorded[name], sent[name]),
  );

const isNear = ({ stamp_ns }: Exchange, stampNs: bigint): boolean =>
  Math.abs(toSeconds(BigInt(stamp_ns) - stampNs)) <= NEAR.seconds;

/** The largest difference of any pixel. The mean would hardly change when two things swap places. */
async function differenceOf(a: Uint8Array, path: string): Promise<number> {
  const small = (picture: Uint8Array | string): Promise<Buffer> =>
    sharp(picture).resize(16, 16, { fit: 'fill' }).raw().toBuffer();
  const first = await small(a);
  const second = await small(path).catch(() => undefined);
  return second ? Math.max(...first.map((level, i) => Math.abs(level - second[i]))) : Infinity;
}

const answerIn = ({ reply, tokens, attention }: ModelExchange): Answer => ({
  kind: 'answer',
  text: reply,
  tokens,
  attention,
});

/** The exchanges of a folder, oldest first. Of several that fit a question, the newest answers it. */
export class Replies {
  readonly exchanges: Exchange[] = [];
  readonly #folder: string;
  readonly #answersByText = new Map<string, ModelExchange[]>();
  readonly #searches: SearchExchange[] = [];

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** When the first question was asked. */
  get firstStampNs(): bigint {
    return BigInt(this.exchanges[0]?.stamp_ns ?? 0);
  }

  /** Of the model that gave the last answer. */
  get modelName(): string | undefined {
    return this.exchanges.findLast(({ kind }) => kind === 'model')?.model;
  }

  /** What the server said of the model that gave the last answer; undefined if there is no answer. */
  get listing(): Omit<Listing, 'extraFields'> | undefined {
    const sent = this.exchanges.findLast(({ kind }) => kind === 'model')?.sent;
    const sideQuestion = SIDE_QUESTIONS.find((one) => one === sent?.side_question);
    return sent && { revision: sent.revision as string | undefined, sideQuestion };
  }

  add(exchange: Exchange): void {
    this.exchanges.push(exchange);
    if (exchange.kind === 'search') this.#searches.push(exchange);
    else getOrCreate(this.#answersByText, exchange.text, () => []).push(exchange);
  }

  /** The answer to this very request. With a `revision` in `sent`, only that model's answers count. */
  exactAnswer(prompt: Prompt, sent: Sent): Answer | undefined {
    const file = fileOf(prompt.picture);
    const found = this.#withTextOf(prompt)
      .filter((one) => sent.revision === undefined || one.sent.revision === sent.revision)
      .findLast((one) => one.context === prompt.context && one.picture === file && agree(one, sent));
    return found && answerIn(found);
  }

  /** A question of about the same stamp also fits, if its picture, memory block and pose are all but the same. */
  async answer(prompt: Prompt, stampNs: bigint): Promise<Answer | undefined> {
    const sent = { ...(prompt.camera && { camera: prompt.camera }), schema: prompt.schema ?? null };
    const exact = this.exactAnswer(prompt, sent);
    if (exact) return exact;
    const alike = this.#withTextOf(prompt)
      .filter((one) => isNear(one, stampNs) && agree(one, sent, isSamePose))
      .filter((one) => one.has_older_block || isSameMemory(one.context, prompt.context));
    const found = await this.#withPicture(alike, prompt.picture, stampNs);
    return found && answerIn(found);
  }

  async search(question: Asked & SearchQuestion): Promise<SearchReply | undefined> {
    const { name, wantsAll = false } = question;
    const alike = this.#searches.filter(
      (one) => one.name === name && one.wants_all === wantsAll && agree(one, gridOf(question)),
    );
    const found = await this.#withPicture(alike, await searchPicture(question), question.frameStampNs);
    return found && decodeFound(found);
  }

  #withTextOf({ text, maxTokens }: Prompt): ModelExchange[] {
    return this.#answersByText.get(text)?.filter((one) => one.max_tokens === maxTokens) ?? [];
  }

  /** The one with this picture, or else with the most similar picture of about the same stamp. */
  async #withPicture<One extends Exchange>(
    exchanges: One[],
    picture: Uint8Array | undefined,
    stampNs: bigint,
  ): Promise<One | undefined> {
    const file = fileOf(picture);
    const identical = exchanges.findLast((one) => one.picture === file);
    // Frames with no stamp have nothing to do with each other.
    if (identical || !picture || stampNs === 0n) return identical;
    let best: { exchange?: One; levels: number } = { levels: NEAR.levels };
    for (const exchange of exchanges.filter((one) => isNear(one, stampNs))) {
      const levels = await differenceOf(picture, join(this.#folder, basename(exchange.picture)));
      if (levels < best.levels) best = { exchange, levels };
    }
    return best.exchange;
  }
}

export async function readReplies(folder: string, warn: (text: string) => void): Promise<Replies> {
  const path = join(folder, FILE);
  const replies = new Replies(folder);
  let damaged = 0;
  try {
    for await (const line of (await open(path)).readLines()) {
      try {
        if (line.trim()) replies.add(exchangeOf(line.trim()));
      } catch {
        damaged++;
      }
    }
  } catch (error) {
    throw new InputError(`Cannot read ${path} (${reasonOf(error)}); give a folder that --record has written.`);
  }
  if (damaged > 0) warn(`${damaged} of the lines in ${path} are damaged, and were left out.`);
  return replies;
}
