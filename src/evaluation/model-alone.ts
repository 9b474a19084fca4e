// Asks the model directly, with the camera's unchanged picture, and parses its reply.
import type { Answer, Attention } from '../core/contracts/index.ts';
import { read, STYLES } from '../core/prompts/index.ts';
import type { Prompt } from '../model/client.ts';
import type { EvalQuestion } from './question.ts';

export interface Response {
  /** Absent if the reply cannot be parsed. */
  answer?: string | number;
  /** For the first of two allowed words. */
  logOdds?: number;
  prompt?: string;
  said?: string;
  /** Whether the model's reasoning leads to the opposite answer. */
  contradictsSteps?: boolean;
  attention?: Attention;
}

const TOKENS = { word: [1, 16], number: [12], steps: [96] };
const METRES_IN: Record<string, number> = {
  cm: 0.01,
  cen: 0.01,
  mm: 0.001,
  mil: 0.001,
  ft: 0.3048,
  fee: 0.3048,
  foo: 0.3048,
  inc: 0.0254,
};

function metresIn(text: string): number | undefined {
  const [, number, unit] = /(\d*[.,]?\d+)\s*([a-z]{0,3})/i.exec(text) ?? [];
  return number ? Number(number.replace(',', '.')) * (METRES_IN[unit.toLowerCase()] ?? 1) : undefined;
}

const wordsIn = (text: string, words: string[]): string[] =>
  text
    .toLowerCase()
    .split(/\P{L}+/u)
    .filter((word) => words.includes(word));

/** The answer that follows from the last reasoning step that names both things. */
function conclusionOf(steps: string, { subject, words }: EvalQuestion): string | undefined {
  if (!('b' in subject)) return undefined;
  const verdicts = steps
    .toLowerCase()
    .split(/[.\n]/)
    .flatMap((sentence) => {
      const [a, b] = [subject.a, subject.b].map((name) => sentence.indexOf(name));
      const [word, ...more] = a >= 0 && b >= 0 ? wordsIn(sentence.slice(Math.min(a, b), Math.max(a, b)), words!) : [];
      // A step about the picture may rightly differ from an answer in another frame.
      if (!word || more.length > 0 || (subject.kind === 'side' && /picture|image|camera/.test(sentence))) return [];
      return a < b ? word : words!.find((other) => other !== word)!;
    });
  return verdicts.at(-1);
}

function readSteps({ text }: Answer, question: EvalQuestion): Response {
  const at = [...text.matchAll(/answer\W*(:|is\b)/gi)].at(-1)?.index ?? -1;
  const concluded = conclusionOf(text.slice(0, at < 0 ? undefined : at), question);
  const all = new Set(wordsIn(text, question.words!));
  const answer =
    at >= 0
      ? wordsIn(text.slice(at), question.words!).at(0)
      : (concluded ?? (all.size === 1 ? [...all][0] : undefined));
  return { answer, contradictsSteps: answer !== undefined && concluded !== undefined && answer !== concluded };
}

function readReply(reply: Answer, question: EvalQuestion): Response {
  const { words } = question;
  if (!words) return { answer: metresIn(reply.text) };
  if (question.variant?.style === 'steps') return readSteps(reply, question);
  if (words.length === 2) {
    const { logOdds } = read(reply, words as [string, string]) ?? {};
    return logOdds ? { answer: words[logOdds > 0 ? 0 : 1], logOdds } : {};
  }
  const found = new Set(wordsIn(reply.text, words));
  return { answer: found.size === 1 ? [...found][0] : undefined };
}

export const promptOf = ({ text, words, variant }: EvalQuestion): string =>
  STYLES[variant?.style ?? 'bare'](text, words ? 'one word' : 'a number');

export async function askAlone(
  question: EvalQuestion,
  given: Omit<Prompt, 'text' | 'maxTokens'>,
  ask: (prompt: Prompt) => Promise<Answer | undefined>,
): Promise<Response> {
  const style = question.variant?.style ?? 'bare';
  const text = promptOf(question);
  let response: Response = {};
  for (const maxTokens of TOKENS[style === 'steps' ? 'steps' : question.words ? 'word' : 'number']) {
    const reply = await ask({ ...given, text, maxTokens });
    if (reply) response = { ...readReply(reply, question), said: reply.text.trim(), attention: reply.attention };
    if (response.answer !== undefined) break;
  }
  return { ...response, prompt: [given.context, text].filter(Boolean).join('\n') };
}
