// Answers the engine's questions: with the model and the encoder, or from recorded replies.
import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { fault, InputError, isFault, reasonOf } from '../core/contracts/index.ts';
import type { Answer, Fault, PictureSpec, Progress, Reply, SearchQuestion } from '../core/contracts/index.ts';
import type { SceneAnswer, SearchReply } from '../core/contracts/index.ts';
import type { Engine, Step } from '../core/engine.ts';
import { cameraOf } from '../core/geometry/index.ts';
import { LOCATORS, usesDetector } from '../core/grounding/index.ts';
import type { Asked } from '../core/prompts/index.ts';
import type { Settings } from '../io/config/settings.ts';
import { renderPicture } from '../io/drawing/model-picture.ts';
import { decodeColor } from '../io/sensors/color.ts';
import type { Listing, Model, ModelOptions, Prompt } from '../model/client.ts';
import { openEncoder } from '../model/encoder/client.ts';
import { mayBeFineTuned, openModel } from '../model/model.ts';
import { DEFAULT_MODEL } from '../model/pins.ts';
import { plainTextWarning } from '../model/server.ts';
import type { Exchange } from './exchange.ts';
import { ensureRecording, readReplies, record, recordSearch, sentWith, type Replies } from './recording.ts';

export type Answerer = (question: Asked, signal?: AbortSignal) => Promise<Reply>;

/** The model, or its recorded replies. */
export interface Oracle extends Pick<Model, 'prepare' | 'close'> {
  answer: Answerer;
  /** Loads the encoder ahead of the first search, if the locator uses one. */
  prepareEncoder(): void;
  /** Why the encoder or the embedded model has failed, until it works again. */
  workerFaults(): Fault[];
  replies?: Promise<Replies | Fault>;
  /** Once prepared: the side question that the model was fine-tuned on, if its server or its recording says so. */
  fineTunedQuestion(): Listing['sideQuestion'];
}

export function answererOf(
  ask: (prompt: Prompt, signal: AbortSignal, stampNs: bigint) => Promise<Answer | Fault>,
  search: (question: Asked & SearchQuestion, signal: AbortSignal) => Promise<SearchReply | Fault>,
): Answerer {
  const pictures = new WeakMap<PictureSpec, Uint8Array>();
  return async (question, signal = new AbortController().signal) => {
    if (question.kind === 'decode') {
      const image = await decodeColor(question.image);
      return isFault(image) ? image : { kind: 'pixels', image };
    }
    if (question.kind === 'search') return search(question, signal);
    const { context, contextVaries, text, maxTokens, schema, needsPose } = question;
    const picture = pictures.get(question.picture) ?? (await renderPicture(question.picture));
    pictures.set(question.picture, picture);
    const camera = needsPose ? cameraOf(question.picture, question.camera, question.baseFromOptical) : undefined;
    return ask({ context, contextVaries, text, picture, camera, maxTokens, schema }, signal, question.frameStampNs);
  };
}

/** The ways to get one reply. */
interface Request<Result> {
  /** For a message. */
  title: string;
  find(replies: Replies): Promise<Result | undefined>;
  ask(): Promise<Result | Fault>;
  save(result: Result): Promise<Exchange>;
}

const realPathOf = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

const notRecorded = (title: string): Fault =>
  fault(
    'model_unavailable',
    `No reply to ${title} was recorded; use the task and parameters of the recorded run, or give the folder as both --replies and --record, to ask the model for what is missing.`,
  );

export const usesEncoder = ({ profile }: Settings['model']): boolean =>
  LOCATORS[profile.locator].lane === 'encoder' && !usesDetector(profile);

export function openOracle(
  options: Settings['model'] & ModelOptions,
  progress: Progress,
  warn: (text: string) => void,
): Oracle {
  const fillsGaps =
    Boolean(options.replies && options.record) && realPathOf(options.replies) === realPathOf(options.record);
  const mayAsk = fillsGaps || !options.replies;
  const folder = mayAsk ? options.record : '';
  if (options.record && !mayAsk)
    warn(
      `Nothing is recorded in ${options.record}, because the replies come from another folder; give one folder as both.`,
    );
  const exposure = mayAsk && options.api !== 'embedded' && plainTextWarning(options.urlAtStart ?? options.url);
  if (exposure) warn(exposure);
  if (options.api === 'embedded' && options.url) warn('model.url is not used, because model.api is embedded.');
  // Neither starts anything until it is needed.
  const model = openModel(options, progress, warn);
  const encoder = openEncoder(options, progress, warn);
  const counts = { found: 0, added: 0 };
  let recorded: Replies | undefined;
  const replies = options.replies
    ? read().catch((error: unknown) => fault('model_unavailable', reasonOf(error)))
    : undefined;

  async function read(): Promise<Replies> {
    if (fillsGaps) await ensureRecording(folder).catch(warnNotSaved);
    return (recorded = await readReplies(options.replies, warn));
  }

  function warnNotSaved(error: unknown): undefined {
    warn(`Replies could not be saved in ${folder} (${reasonOf(error)}); the task continues without saving them.`);
  }

  async function replyTo<Result>(request: Request<Result>): Promise<Result | Fault> {
    const saved = await replies;
    if (isFault(saved)) return saved;
    const found = saved && (await request.find(saved));
    if (found) {
      counts.found++;
      return found;
    }
    if (!mayAsk) return notRecorded(request.title);
    const result = await request.ask();
    if (!folder || isFault(result)) return result;
    const exchange = await request.save(result).catch(warnNotSaved);
    if (exchange) {
      saved?.add(exchange);
      counts.added++;
    }
    return result;
  }

  return {
    replies,
    answer: answererOf(
      (prompt, signal, stampNs) =>
        replyTo({
          title: `${JSON.stringify(prompt.text.slice(0, 80))} about this picture and this memory`,
          find: (saved) => saved.answer(prompt, stampNs),
          ask: () => model.ask(prompt, signal),
          save: (answer) =>
            record(folder, options.name, prompt, stampNs, answer, sentWith(prompt, options, model.listing())),
        }),
      (question, signal) =>
        replyTo({
          title: `a search for "${question.name}" in this picture`,
          find: (saved) => saved.search(question),
          ask: () => encoder.search(question, signal),
          save: (reply) => recordSearch(folder, options.encoder, question, reply),
        }),
    ),
    async prepare() {
      const saved = await replies;
      if (isFault(saved)) return saved;
      // A recording that has answers tells how its model is asked, and may have no gaps.
      return mayAsk && !saved?.listing ? model.prepare() : undefined;
    },
    prepareEncoder() {
      if (!replies && usesEncoder(options)) void encoder.prepare();
    },
    workerFaults: () => [encoder.fault(), model.workerFault()].filter((one) => one !== undefined),
    fineTunedQuestion: () => (recorded?.listing ?? model.listing()).sideQuestion,
    async close() {
      encoder.close();
      await Promise.all([model.close(), folder && ensureRecording(folder).catch(warnNotSaved)]);
      if (fillsGaps) warn(`Replies taken from ${folder}: ${counts.found}. Asked for and added to it: ${counts.added}.`);
    },
  };
}

/** A fine-tuned model is asked the question that it knows, unless the user has chosen one. */
export function withSideQuestion(settings: Settings, sideQuestion: Listing['sideQuestion']): Settings {
  const { model } = settings;
  if (!sideQuestion || model.side_question !== 'auto') return settings;
  return { ...settings, model: { ...model, profile: { ...model.profile, sideQuestion } } };
}

/** For a command. Any other model is not started for a task that may need none. */
export async function settingsFor(oracle: Oracle, settings: Settings): Promise<Settings> {
  const replies = await oracle.replies;
  if (isFault(replies)) throw new InputError(replies.detail);
  if (mayBeFineTuned(settings.model)) await oracle.prepare();
  // The default name must not be put on another model's recorded answers.
  const name = (settings.model.name === DEFAULT_MODEL && replies?.modelName) || settings.model.name;
  return withSideQuestion({ ...settings, model: { ...settings.model, name } }, oracle.fineTunedQuestion());
}

/** Answers until the engine has no more questions. The engine's time stays at `atNs`. */
export async function settle(engine: Engine, step: Step, answer: Answerer, atNs: bigint): Promise<Step> {
  while (step.ask) step = engine.step({ kind: 'replied', atNs, id: step.ask.id, reply: await answer(step.ask) });
  return step;
}

/** Puts a user's question to an engine that has no other open. The engine's time stays at `atNs`. */
export async function answerQuestion(
  engine: Engine,
  text: string,
  answer: Answerer,
  atNs: bigint,
): Promise<SceneAnswer> {
  let step = engine.step({ kind: 'question', atNs, id: 0, text });
  const answers = [...step.answers];
  while (step.ask) {
    step = engine.step({ kind: 'replied', atNs, id: step.ask.id, reply: await answer(step.ask) });
    answers.push(...step.answers);
  }
  return answers[0].answer;
}
