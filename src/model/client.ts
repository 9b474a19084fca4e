// What the embedded model and the two kinds of model server have in common.
import { z } from 'zod';
import { asksFromBase, fault, reasonOf, type Answer, type Fault, type Profile } from '../core/contracts/index.ts';
import type { PictureCamera } from '../core/geometry/index.ts';
import { HttpError } from './http.ts';
import { withoutSecrets } from './secrets.ts';

export interface Prompt {
  /** The memory block. */
  context: string;
  contextVaries?: boolean;
  text: string;
  /** A JPEG. Bytes, because the ollama package would upload the file that a string names. */
  picture?: Uint8Array;
  maxTokens: number;
  schema?: object;
  /** These two go only to a server that lists them for its model. */
  camera?: PictureCamera;
  attention?: boolean;
}

/** What a server says of its model. */
export interface Listing {
  /** Which of a prompt's `camera` and `attention` it takes. */
  extraFields: string[];
  /** Changes when the model does. */
  revision?: string;
  /** The side question that the model was fine-tuned on. */
  sideQuestion?: Profile['sideQuestion'];
}

export interface ModelOptions {
  url: string;
  /** If `url` has been changed since: the address that the API key is for. */
  urlAtStart?: string;
  api: 'embedded' | 'ollama' | 'chat-completions';
  name: string;
  profile: Pick<Profile, 'thinks' | 'sideQuestion' | 'locator'>;
  /** Seconds for one question. */
  timeout: number;
  /** For each worker; 0 is automatic. */
  threads: number;
}

export interface Model {
  /** Finds or starts the server or the worker, and checks the model. `ask` does this itself when needed. */
  prepare(): Promise<Fault | undefined>;
  ask(prompt: Prompt, signal: AbortSignal): Promise<Answer | Fault>;
  /** Once prepared. */
  listing(): Listing;
  /** Why its worker has failed, until a new one is ready. */
  workerFault(this: void): Fault | undefined;
  close(): Promise<void>;
}

export interface Client {
  /** A fault if the model cannot be used, `absent` if it could be imported, and `unlisted` if only a question can tell. */
  check(signal: AbortSignal): Promise<'present' | 'absent' | 'unlisted' | Fault>;
  ask(prompt: Prompt, signal: AbortSignal): Promise<Answer | Fault>;
  /** After `check`. */
  listing(): Listing;
}

/** A server may cache only an unchanged prefix, so a context that varies for one picture goes after it. */
export function promptParts({ context, contextVaries, text }: Pick<Prompt, 'context' | 'contextVaries' | 'text'>): {
  system: { role: string; content: string }[];
  text: string;
} {
  if (!context) return { system: [], text };
  return contextVaries
    ? { system: [], text: `${context}\n${text}` }
    : { system: [{ role: 'system', content: context }], text };
}

/** The server asks for a pause. */
export interface RateLimited extends Fault {
  retryAfterS: number;
}

export const TOP_LOGPROBS = 20;

// Minus infinity comes as null.
const Token = z.object({ token: z.string(), logprob: z.number().catch(-1e3) });
export const Logprobs = z.array(Token.extend({ top_logprobs: z.array(Token).nullish() })).nullish();

export const AttentionMap = z.object({
  columns: z.int().positive(),
  weights: z.array(z.number().min(0)).min(1).max(4096),
});

export function failureOf(url: string, error: unknown): Fault | RateLimited {
  if (error instanceof SyntaxError)
    return fault('bad_answer', `${url} did not reply in JSON; check model.url and model.api.`);
  if (error instanceof HttpError && [401, 403].includes(error.status))
    return fault(
      'model_unavailable',
      `The model server at ${url} refused access (${reasonOf(error)}); start sidewise with that address, and with its key in SIDEWISE_API_KEY.`,
    );
  if (error instanceof HttpError && error.retryAfterS !== undefined) {
    const cause = error.status === 429 ? 'has hit its rate limit' : 'is busy';
    const detail = `The model server at ${url} ${cause} (${error.message}); it is asked again after ${Math.ceil(error.retryAfterS)} s.`;
    return { ...fault('model_unavailable', detail), retryAfterS: error.retryAfterS };
  }
  const advice =
    error instanceof HttpError ? 'see its log, and check model.url and model.api' : 'start it, or correct model.url';
  return fault('model_unavailable', `The model server at ${url} failed (${reasonOf(error)}); ${advice}.`);
}

/** Without the pose it would answer for the picture, which is the wrong side if the camera faces the robot. */
export function lacksPose({ name, profile }: ModelOptions, { extraFields }: Listing): Fault | undefined {
  if (!asksFromBase(profile) || extraFields.includes('camera')) return undefined;
  return fault(
    'model_unavailable',
    `${name} takes no camera pose, so it cannot be asked from-base; set model.side_question to auto.`,
  );
}

export const cannotSee = (name: string): Fault =>
  fault('model_unavailable', `The model ${name} cannot see pictures; set model.name to a vision model.`);

export const malformed = (url: string, name: string): Fault =>
  fault('bad_answer', `The reply of ${name} was cut off or malformed; see the log of ${url}.`);

export function answerOf(
  name: string,
  text: string,
  thinking: unknown,
  logprobs: z.infer<typeof Logprobs>,
): Answer | Fault {
  const hasUnfinishedReasoning = text.includes('<think>') && !text.includes('</think>');
  const answerText = text.replace(/^.*<\/think>/s, '');
  if (hasUnfinishedReasoning || (!answerText.trim() && thinking))
    return fault('bad_answer', `${name} returns reasoning instead of an answer; use its instruct variant.`);
  // A server may repeat the key in any text, and an answer is shown and recorded.
  const safeText = withoutSecrets(answerText);
  // The tokens spell the whole text: also a secret, or reasoning that contains either answer word.
  const tokens = thinking || safeText !== text ? [] : (logprobs ?? []);
  return {
    kind: 'answer',
    text: safeText,
    tokens: tokens.map(({ token, top_logprobs }) => ({ token, top: top_logprobs ?? [] })),
  };
}
