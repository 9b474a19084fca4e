// Questions with two possible answers, read from the model's token probabilities.
import { fault } from '../contracts/index.ts';
import type { Answer, Fault, ImageMessage, Inquiry, ModelQuestion, Rgb } from '../contracts/index.ts';
import { PROMPTS } from './thresholds.ts';
import { yesOrNo } from './wording.ts';

export interface Choice {
  /** For the first word against the second. */
  logOdds: number;
  /** False if the server gave no probabilities, and `logOdds` is a default. */
  isMeasured: boolean;
}

export type Shown = Pick<ModelQuestion, 'context' | 'contextVaries' | 'picture' | 'needsPose'>;

/** Thrown to end an inquiry, however deeply it is nested. The scheduler catches it. */
export class InquiryFailed extends Error {
  readonly fault: Fault;
  constructor(cause: Fault) {
    super(cause.detail);
    this.fault = cause;
  }
}

const lettersOf = (token: string): string => token.toLowerCase().replace(/[^\p{L}]/gu, '');
/** A long word may come in pieces: "far", "ther". */
const startsWithToken = (word: string, token: string): boolean =>
  token === word || (token.length >= 3 && word.startsWith(token));

export function read({ text, tokens }: Answer, words: [string, string]): Choice | undefined {
  const said = text.split(/[^\p{L}]+/u).map(lettersOf);
  const found = words.filter((word) => said.some((token) => startsWithToken(word, token)));
  const isNegated = /\b(not|cannot|neither|unsure|unclear)\b|n['’]t\b/i.test(text) && found[0] !== 'no';
  if (found.length !== 1 || isNegated) return undefined;
  const top = tokens.find(({ token }) => startsWithToken(found[0], lettersOf(token)))?.top ?? [];
  if (top.length < 2) return { logOdds: (found[0] === words[0] ? 1 : -1) * PROMPTS.defaultLogOdds, isMeasured: false };
  // A word that is not listed is at most as likely as the last one that is.
  const unlisted = Math.exp(Math.min(...top.map(({ logprob }) => logprob))) || Number.EPSILON;
  function probabilityOf(word: string): number {
    const starts = top.filter(({ token }) => startsWithToken(word, lettersOf(token)));
    return starts.reduce((sum, { logprob }) => sum + Math.exp(logprob), 0) || unlisted;
  }
  return { logOdds: Math.log(probabilityOf(words[0]) / probabilityOf(words[1])), isMeasured: true };
}

export function* answerTo(question: Omit<ModelQuestion, 'kind'>): Inquiry<Answer> {
  const reply = yield { kind: 'model', ...question };
  if (reply.kind === 'fault') throw new InquiryFailed(reply);
  return reply.kind === 'answer' ? reply : { kind: 'answer', text: '', tokens: [] };
}

/** Asks for one token, and for a longer reply if that is not an answer. */
export function* choose(question: Shown & { text: string }, words: [string, string]): Inquiry<Choice> {
  let said = '';
  for (const maxTokens of [1, PROMPTS.retryTokens]) {
    const answer = yield* answerTo({ ...question, maxTokens });
    const choice = read(answer, words);
    if (choice) return choice;
    said = answer.text.slice(0, 60);
  }
  const detail = `The model said ${JSON.stringify(said)} instead of "${words[0]}" or "${words[1]}"; try another model.`;
  throw new InquiryFailed(fault('bad_answer', detail));
}

/** Log-odds for yes. */
export function* askYesNo(shown: Shown, question: string): Inquiry<number> {
  return (yield* choose({ ...shown, text: yesOrNo(question) }, ['yes', 'no'])).logOdds;
}

export function* pixelsOf({ color }: { color: ImageMessage }): Inquiry<Rgb> {
  const reply = yield { kind: 'decode', image: color };
  if (reply.kind === 'pixels') return reply.image;
  throw new InquiryFailed(reply.kind === 'fault' ? reply : fault('no_input', 'The picture was not decoded.'));
}
