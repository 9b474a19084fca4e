// The notation of the grammar, on the parser combinators of peberminta. A token is a word. A rule gives the slots that
// its words fill. Choices are ordered and repeats are greedy, as in any parsing expression grammar.
import * as p from 'peberminta';
import type { Slots } from './slots.ts';

/** What each `memoised` rule gave at each position of the text. */
export type Memo = Map<unknown, p.Result<unknown>[]>;

export type Rule<Value = Slots> = p.Parser<string, Memo, Value>;
/** A string is a choice of `words`. Slots alone read nothing, and say what the words around them mean. */
export type Part = Rule<Slots | string> | string | Slots;

export const listOf = (choices: string): string[] => choices.trim().split(/\s*[|\n]\s*/);

const NO_MATCH = { matched: false } as const;
const NO_PHRASES: never[] = [];
const NOTHING: Slots = {};

/** The longest of the choices, which are words or phrases with "|" or a new line between them. */
export function words(choices: string): Rule<string> {
  const phrases = listOf(choices).map((text) => ({ text, tokens: text.split(' ') }));
  const longestFirst = phrases.toSorted((a, b) => b.tokens.length - a.tokens.length);
  const byFirstWord = Map.groupBy(longestFirst, ({ tokens }) => tokens[0]);
  return ({ tokens }, at) => {
    for (const phrase of byFirstWord.get(tokens[at]) ?? NO_PHRASES)
      if (isAt(phrase.tokens, tokens, at))
        return { matched: true, position: at + phrase.tokens.length, value: phrase.text };
    return NO_MATCH;
  };
}

const isAt = (phrase: string[], tokens: string[], at: number): boolean =>
  phrase.every((word, i) => word === tokens[at + i]);

const ruleOf = (part: Part): Rule<Slots | string> =>
  typeof part === 'string' ? words(part) : typeof part === 'object' ? p.emit(part) : part;

/** Undefined if a slot is filled in two ways, as in "turn left to the right". */
function merged(values: (Slots | string)[]): Slots | undefined {
  let slots = NOTHING;
  for (const value of values) {
    if (typeof value === 'string' || value === NOTHING) continue;
    for (const key in slots)
      if (key in value && slots[key as keyof Slots] !== value[key as keyof Slots]) return undefined;
    slots = slots === NOTHING ? value : { ...slots, ...value };
  }
  return slots;
}

/** The rule fails where `convert` gives nothing. */
export const meaning = <Value, Meaning>(
  rule: Rule<Value>,
  convert: (value: Value) => Meaning | undefined,
): Rule<Meaning> =>
  p.mapR(rule, ({ position, value }): p.Result<Meaning> => {
    const meant = convert(value);
    return meant === undefined ? NO_MATCH : { matched: true, position, value: meant };
  });

/** Most rules fail at their first part, so nothing is made for the others until that fits. */
export function seq(...parts: Part[]): Rule {
  const [first, ...more] = parts.map(ruleOf);
  const rest = p.all(...more);
  return p.mapR(first, ({ position, value }, data): p.Result<Slots> => {
    const read = rest(data, position);
    const slots = read.matched ? merged([value, ...read.value]) : undefined;
    return read.matched && slots ? { matched: true, position: read.position, value: slots } : NO_MATCH;
  });
}

const inTurn = (parts: Part[]): Rule<Slots | string> => (parts.length === 1 ? ruleOf(parts[0]) : seq(...parts));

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

/** Reads all the remaining words but the last, which a greedy rule would take too. */
export function allButLast<Value>(rule: Rule<Value>): Rule<Value> {
  return ({ tokens }, at) => {
    const value = parse(rule, tokens.slice(at, -1));
    return value === undefined ? NO_MATCH : { matched: true, position: tokens.length - 1, value };
  };
}

/** Each run of words that `rule` reads is replaced by the words that it gives. */
export function rewriter(rule: Rule<string>): (tokens: string[]) => string[] {
  const pieces = p.many(p.first(rule, ANY_WORD));
  return (tokens) => parse(pieces, tokens)!.flatMap((piece) => (piece ? piece.split(' ') : []));
}

export const becomes = (text: string, ...parts: Part[]): Rule<string> => p.map(inTurn(parts), () => text);

export const means = <const Value>(value: Value, ...parts: Part[]): Rule<Value> => p.map(seq(...parts), () => value);

/** As `or`, for rules that give another kind of value. */
export const firstOf = <Value>(...rules: Rule<Value>[]): Rule<Value> => p.first(...rules);

/** Reads the words, and fills no slot. */
export const unread = (rule: Rule<unknown>): Rule<string> => p.map(rule, () => '');
