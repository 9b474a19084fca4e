// Questions with two possible answers, read from the model's token probabilities.
import { fault, type Fault } from '../contracts/fault.ts';
import type { ImageMessage, Rgb } from '../contracts/images.ts';
import type { Answer, Inquiry, ModelQuestion } from '../contracts/question.ts';

export interface Choice {
  /** For the first word against the second. */
  logOdds: number;
  /** False if the server gave no probabilities, and `logOdds` only stands for the word. */
  measured: boolean;
}

/** Thrown out of an inquiry, whose every level would otherwise have to pass it on. */
export class InquiryFailed extends Error {
  readonly fault: Fault;
  constructor(cause: Fault) {
    super(cause.detail);
    this.fault = cause;
  }
}

const UNMEASURED_LOG_ODDS = 6;
const RETRY_TOKENS = 24;

const lettersOf = (token: string): string => token.toLowerCase().replace(/[^\p{L}]/gu, '');
/** A long word may come in pieces: "far", "ther". */
const begins = (word: string, token: string): boolean =>
  token === word || (token.length >= 3 && word.startsWith(token));

export function read({ text, tokens }: Answer, words: [string, string]): Choice | undefined {
  const said = text.split(/[^\p{L}]+/u).map(lettersOf);
  const found = words.filter((word) => said.some((token) => begins(word, token)));
  const negated = /\b(not|cannot|neither|unsure|unclear)\b|n['’]t\b/i.test(text) && found[0] !== 'no';
  if (found.length !== 1 || negated) return undefined;
  const top = tokens.find(({ token }) => begins(found[0], lettersOf(token)))?.top ?? [];
  if (top.length < 2)
    return { logOdds: found[0] === words[0] ? UNMEASURED_LOG_ODDS : -UNMEASURED_LOG_ODDS, measured: false };
  // A word that is not listed is at most as likely as the last one that is.
  const floor = Math.exp(Math.min(...top.map(({ logprob }) => logprob))) || Number.EPSILON;
  const [first, second] = words.map(
    (word) =>
      top.reduce((sum, { token, logprob }) => sum + (begins(word, lettersOf(token)) ? Math.exp(logprob) : 0), 0) ||
      floor,
  );
  return { logOdds: Math.log(first / second), measured: true };
}

/** One token is enough for most models; one that opens with other words gets a second, longer try. */
export function* choose(
  question: Pick<ModelQuestion, 'context' | 'text' | 'picture'>,
  words: [string, string],
): Inquiry<Choice> {
  let said = '';
  for (const maxTokens of [1, RETRY_TOKENS]) {
    const reply = yield { kind: 'model', ...question, maxTokens };
    if (reply.kind === 'fault') throw new InquiryFailed(reply);
    const choice = reply.kind === 'answer' && read(reply, words);
    if (choice) return choice;
    said = reply.kind === 'answer' ? reply.text.slice(0, 60) : '';
  }
  const detail = `The model said ${JSON.stringify(said)} instead of "${words[0]}" or "${words[1]}"; try another model.`;
  throw new InquiryFailed(fault('bad_answer', detail));
}

export function* pixelsOf({ color }: { color: ImageMessage }): Inquiry<Rgb> {
  const reply = yield { kind: 'decode', image: color };
  if (reply.kind === 'pixels') return reply.image;
  throw new InquiryFailed(reply.kind === 'fault' ? reply : fault('no_input', 'The picture was not decoded.'));
}
