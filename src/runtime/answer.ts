// Answers the engine's questions: with the model and the encoder, or from recorded replies.
import type { Settings } from '../io/config/settings.ts';
import { fault, isFault, reasonOf, type Fault } from '../core/contracts/fault.ts';
import type { Progress } from '../core/contracts/progress.ts';
import type { Answer, PictureSpec, Reply, SearchQuestion, SearchReply } from '../core/contracts/question.ts';
import type { Engine, Step } from '../core/engine.ts';
import type { Asked } from '../core/prompts/query-scheduler.ts';
import { renderPicture } from '../io/drawing/model-picture.ts';
import { cameraOf } from '../core/geometry/picture-layout.ts';
import type { Listing, Prompt } from '../model/client.ts';
import { openEncoder } from '../model/encoder/client.ts';
import { openModel, type Model, type ModelOptions } from '../model/model.ts';
import { plainTextWarning } from '../model/server.ts';
import { decodeColor } from '../io/sensors/color.ts';
import { recordSearch, searchFrom } from './recorded-searches.ts';
import { ensureRecording, readReplies, record, replyFrom, sentWith, type Replies } from './recording.ts';

export type Answerer = (question: Asked, signal?: AbortSignal) => Promise<Reply>;

/** The model, or its recorded replies. */
export interface Oracle extends Pick<Model, 'prepare' | 'close'> {
  answer: Answerer;
  /** Loads the encoder ahead of the first search, if the locator uses one. */
  prepareEncoder(): void;
  /** Why the encoder has failed, until it works again. */
  encoderFault(): Fault | undefined;
  replies?: Promise<Replies | Fault>;
  /** Once prepared: the side question that the model was taught, if its server or its recording says so. */
  taught(): Listing['sideQuestion'];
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
    const { context, contextVaries, text, maxTokens, schema } = question;
    const picture = pictures.get(question.picture) ?? (await renderPicture(question.picture));
    pictures.set(question.picture, picture);
    const camera = cameraOf(question.picture, question.camera, question.baseFromOptical);
    return ask({ context, contextVaries, text, picture, camera, maxTokens, schema }, signal, question.frameStampNs);
  };
}

export function openOracle(
  options: Settings['model'] & ModelOptions,
  progress: Progress,
  warn: (text: string) => void,
): Oracle {
  if (options.replies) {
    if (options.record)
      warn(`Nothing is recorded in ${options.record}, because saved replies are used instead of the model.`);
    const replies = readReplies(options.replies, warn).catch((error: unknown) =>
      fault('model_unavailable', reasonOf(error)),
    );
    let taught: Listing['sideQuestion'];
    void replies.then((read) => (taught = isFault(read) ? undefined : read.sideQuestion));
    return {
      replies,
      taught: () => taught,
      answer: answererOf(
        async (prompt, _, stampNs) => replyFrom(await replies, prompt, stampNs),
        async (question) => searchFrom(await replies, question, question.frameStampNs),
      ),
      prepareEncoder: () => {},
      encoderFault: () => undefined,
      prepare: () => replies.then((read) => (isFault(read) ? read : undefined)),
      close: () => Promise.resolve(),
    };
  }
  const exposure = plainTextWarning(options.urlAtStart ?? options.url);
  if (exposure) warn(exposure);
  const model = openModel(options, progress);
  const encoder = openEncoder(options, progress, warn);
  const warnNotSaved = (error: unknown): void =>
    warn(
      `Replies could not be saved in ${options.record} (${reasonOf(error)}); the task continues without saving them.`,
    );
  const answer = answererOf(
    async (prompt, signal, stampNs) => {
      const reply = await model.ask(prompt, signal);
      if (options.record && !isFault(reply))
        await record(
          options.record,
          options.name,
          prompt,
          stampNs,
          reply,
          sentWith(prompt, options, model.listing()),
        ).catch(warnNotSaved);
      return reply;
    },
    async (question, signal) => {
      const reply = await encoder.search(question, signal);
      if (options.record && reply.kind === 'regions')
        await recordSearch(options.record, options.encoder, question, question.frameStampNs, reply.regions).catch(
          warnNotSaved,
        );
      return reply;
    },
  );
  function prepareEncoder(): void {
    if (options.profile.locator === 'embedding') void encoder.prepare();
  }
  async function close(): Promise<void> {
    encoder.close();
    await Promise.all([model.close(), options.record && ensureRecording(options.record).catch(warnNotSaved)]);
  }
  return {
    answer,
    prepare: () => model.prepare(),
    prepareEncoder,
    encoderFault: encoder.fault,
    close,
    taught: () => model.listing().sideQuestion,
  };
}

/** A taught model is asked the question that it was taught, unless the user has chosen one. */
export function asTaught(settings: Settings, oracle: Pick<Oracle, 'taught'>): Settings {
  const { model } = settings;
  const sideQuestion = oracle.taught();
  if (!sideQuestion || model.side_question !== 'auto') return settings;
  return { ...settings, model: { ...model, profile: { ...model.profile, sideQuestion } } };
}

/** For a command. Ollama lists no teaching, and is not started for a task that may need no model. */
export async function prepareAsTaught(settings: Settings, oracle: Oracle): Promise<Settings> {
  if (oracle.replies || settings.model.api === 'chat-completions') await oracle.prepare();
  return asTaught(settings, oracle);
}

/** Answers until the engine has no more questions. The engine's time stays at `atNs`. */
export async function settle(
  engine: Engine<true>,
  step: Step<true>,
  answer: Answerer,
  atNs: bigint,
): Promise<Step<true>> {
  while (step.ask) step = engine.step({ kind: 'replied', atNs, id: step.ask.id, reply: await answer(step.ask) });
  return step;
}
