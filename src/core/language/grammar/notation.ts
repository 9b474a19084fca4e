// The notation of the grammar, on the parser combinators of peberminta. A token is a word. A rule gives the slots that
// its words fill. Choices are ordered and repeats are greedy, as in any parsing expression grammar.
import * as p from 'peberminta';
import type { Slots } from './slots.ts';

/** What each `memoised` rule gave at each position of the text. */
type Memo = Map<unknown, p.Result<unknown>[]>;

export type Rule<Value = Slots> = p.Parser<string, Memo, Value>;
/** A string is a choice of `words`. Slots alone read nothing, and say what the words around them mean. */
export type Part = Rule<Slots | string> | string | Slots;

export const listOf = (choices: string): string[] => choices.trim().split(/\s*[|\n]\s*/);

/** The longest of the choices, which are words or phrases with "|" or a new line between them. */
export function words(choices: string): Rule<string> {
  const phrases = listOf(choices).map((text) => ({ text, tokens: text.split(' ') }));
  const longestFirst = phrases.toSorted((a, b) => b.tokens.length - a.tokens.length);
  const byFirstWord = Map.groupBy(longestFirst, ({ tokens }) => tokens[0]);
  return ({ tokens }, at) => {
    const found = byFirstWord.get(tokens[at])?.find((one) => one.tokens.every((word, i) => word === tokens[at + i]));
    return found ? { matched: true, position: at + found.tokens.length, value: found.text } : { matched: false };
  };
}

const ruleOf = (part: Part): Rule<Slots | string> =>
  typeof part === 'string' ? words(part) : typeof part === 'object' ? p.emit(part) : part;

/** Undefined if a slot is filled in two ways, as in "turn left to the right". */
function merged(values: (Slots | string)[]): Slots | undefined {
  const slots: Record<string, unknown> = {};
  for (const value of values) {
    if (typeof value === 'string') continue;
    for (const [key, filler] of Object.entries(value)) {
      if (key in slots && slots[key] !== filler) return undefined;
      slots[key] = filler;
    }
  }
  return slots;
}

/** The rule fails where `convert` gives nothing. */
export const meaning = <Value, Meaning>(
  rule: Rule<Value>,
  convert: (value: Value) => Meaning | undefined,
): Rule<Meaning> => p.filter(p.map(rule, convert), (value) => value !== undefined) as Rule<Meaning>;

export const seq = (...parts: Part[]): Rule => meaning(p.all(...parts.map(ruleOf)), merged);
const inTurn = (parts: Part[]): Rule<Slots | string> => (parts.length === 1 ? ruleOf(parts[0]) : seq(...parts));
const NOTHING: Slots = {};

/** The first that fits. */
export const or = (...choices: Part[]): Rule<Slots | string> => p.first(...choices.map(ruleOf));
export const opt = (...parts: Part[]): Rule<Slots | string> => p.option(inTurn(parts), NOTHING);
/** Up to `most` times, or not at all. The bound keeps the work at each position of the text constant. */
export const upTo = (most: number, ...parts: Part[]): Rule => meaning(p.takeMinMax(inTurn(parts), 0, most), merged);

/** These three look at the words around, and read none. */
export const ahead = (...parts: Part[]): Rule => p.map(p.ahead(inTurn(parts)), () => NOTHING);
export const not = (...parts: Part[]): Rule => p.map(p.not(inTurn(parts)), () => NOTHING);
export function after(choices: string, wordsBack = 1): Rule {
  const known = new Set(listOf(choices));
  return p.condition(({ tokens }, at) => known.has(tokens[at - wordsBack]), p.emit(NOTHING), p.fail);
}

export const START: Rule = p.map(p.start, () => NOTHING);
export const END: Rule = p.map(p.end, () => NOTHING);
export const ANY_WORD: Rule<string> = p.any;
export const wordThat = (test: (word: string, tokens: string[], at: number) => boolean): Rule<string> =>
  p.satisfy((word, { tokens }, at) => test(word, tokens, at));

/** The words that the parts read. */
export const textOf = (...parts: Part[]): Rule<string> =>
  p.map(inTurn(parts), (_, { tokens }, from, to) => tokens.slice(from, to).join(' '));

/** Fills a slot with what a rule gives. */
export const as = <Key extends keyof Slots>(key: Key, rule: Rule<Slots[Key]> | string): Rule =>
  p.map((typeof rule === 'string' ? words(rule) : rule) as Rule<unknown>, (value) => ({ [key]: value }));

/** The rule runs at most once at each position of a text. */
export function memoised<Value>(rule: Rule<Value>): Rule<Value> {
  return (data, at) => {
    const results = (data.options.get(rule) ?? []) as p.Result<Value>[];
    data.options.set(rule, results);
    return (results[at] ??= rule(data, at));
  };
}

/** Undefined unless the rule reads all the words. */
export const parse = <Value>(rule: Rule<Value>, tokens: string[]): Value | undefined =>
  p.tryParse(p.left(rule, p.end), tokens, new Map());

/** Each run of words that `rule` reads is replaced by the words that it gives. */
export function rewriter(rule: Rule<string>): (tokens: string[]) => string[] {
  const pieces = p.many(p.first(rule, ANY_WORD));
  return (tokens) => parse(pieces, tokens)!.flatMap((piece) => (piece ? piece.split(' ') : []));
}

export const becomes = (text: string, ...parts: Part[]): Rule<string> => p.map(inTurn(parts), () => text);

/** As `or`, for rules that give another kind of value. */
export const firstOf = <Value>(...rules: Rule<Value>[]): Rule<Value> => p.first(...rules);
