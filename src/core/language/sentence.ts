// Reads a sentence: as an aside, a question or the steps of a task. It refuses what it cannot read in full.
import { fault, type Fault } from '../contracts/index.ts';
import { withTurnRound } from './ahead-and-behind.ts';
import { isChinese, readChinese } from './chinese/index.ts';
import { ASIDE, CHAT } from './grammar/asides.ts';
import { parse } from './grammar/notation.ts';
import { phrasesOf, startsAsCommand } from './grammar/phrases/index.ts';
import { QUESTION } from './grammar/questions.ts';
import { plainWords, plainWordsOf, quoted, tokensOf } from './grammar/tokens.ts';
import { strayWordIn } from './names.ts';
import { isInAnotherLanguage } from './other-languages.ts';
import { Unreadable } from './steps/go-step.ts';
import { addPhrase, commandsOf } from './steps/index.ts';
import { Plan } from './steps/plan.ts';
import { LANGUAGE } from './thresholds.ts';
import type { LanguageOptions, SceneQuestion, Utterance } from './utterance.ts';

const { sentenceChars: MAX_CHARS, pauses: MAX_PAUSES } = LANGUAGE.max;
const EXAMPLES = { mobile: 'go to the sofa, passing left of the chair', arm: 'put the cup to the left of the bowl' };

function checked(question: SceneQuestion, sentence: string): SceneQuestion {
  const stray = [question.name, 'anchor' in question ? question.anchor! : ''].map(strayWordIn).find(Boolean);
  if (stray) throw new Unreadable(`the word "${stray}" is not understood`);
  if (question.kind !== 'side' || ['robot', 'camera'].includes(question.viewpoint)) return question;
  // The name of a TF frame keeps its capitals.
  const written = sentence.split(/[\s,?!"]+|\.$/).find((word) => word.toLowerCase() === question.viewpoint);
  return { ...question, viewpoint: written ?? question.viewpoint };
}

function readEnglish(sentence: string, plan: Plan): Utterance {
  const tokens = tokensOf(sentence);
  const aside = parse(ASIDE, tokens);
  if (aside) return { kind: aside };
  const words = plainWords(tokens);
  if (words.filter((word) => word === ',').length > MAX_PAUSES)
    throw new Unreadable(`it has over ${MAX_PAUSES} commas and stops`);
  const question = parse(QUESTION, words);
  if (question) return { kind: 'question', question: checked(question, sentence) };

  const { phrases, rest } = phrasesOf(words, plan.options.robot.kind);
  for (const { says } of phrases) addPhrase(plan, says);
  if (rest.length > 0) throw new Unreadable(`the words ${quoted(rest)} are not understood`);
  const said = commandsOf(plan, phrases);
  const commands = plan.options.robot.kind === 'mobile' ? said.map(withTurnRound) : said;
  return commands.length > 0 ? { kind: 'commands', commands } : { kind: 'stop' };
}

export function readUtterance(sentence: string, options: LanguageOptions): Utterance | Fault {
  if (isChinese(sentence)) return readChinese(sentence, options);
  const plan = new Plan(options);
  const refused = (reason: string): Fault =>
    fault(
      'bad_task',
      `The instruction is refused, since ${reason}. Understood: ${plan.understood}. Use plain English, as in "${EXAMPLES[options.robot.kind]}".`,
    );
  if (sentence.length > MAX_CHARS) return refused(`it is over ${MAX_CHARS} characters`);
  if (sentence.trim() === '') return { kind: 'stop' };
  try {
    return readEnglish(sentence, plan);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    if (parse(CHAT, tokensOf(sentence))) return { kind: 'remark' };
    return refused(isInAnotherLanguage(sentence) ? 'it is not in English or Chinese' : error.message);
  }
}

/** Whether a description that was given as a name is a whole command. */
export const isCommand = (text: string): boolean => text.length <= MAX_CHARS && startsAsCommand(plainWordsOf(text));

// V8 compiles a function when it first runs, and the first stop must not wait for that.
phrasesOf(plainWordsOf('please go 1 m to the left of the box'), 'mobile');
