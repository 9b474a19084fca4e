// Reads standing rules, such as "pass people on the right; keep left of trolleys".
import { fault, type Fault, type PassingSide } from '../contracts/index.ts';
import { problemWithName } from './names.ts';
import { negationIn } from './negation.ts';
import { normalise } from './normalise.ts';
import { compile, Phrase } from './patterns.ts';
import { PASSED, SIDE, singularOf, withoutDeterminer } from './phrases.ts';
import { placeIn } from './place.ts';
import { asPromptText } from './words.ts';

export interface StandingRule {
  /** As the user wrote it. */
  text: string;
  /** In the singular. Absent for a rule about everything. */
  name?: string;
  side: PassingSide;
  /** It says "always" or "never", so the other side is not taken even if this one has no room. */
  isStrict: boolean;
}

const MAX_RULES = 16;
const MAX_CHARS = 2000;
const EVERYTHING = '(?:everything(?: else)?|anything(?: else)?|(?:all )?(?:other )?(?:things|obstacles|objects))';
const THINGS = `(?:${EVERYTHING}|(?:all )?(?<names>.+?))`;
const PASS = '(?:pass|overtake|go (?:a?round|past)|drive (?:a?round|past))';
const KEEP = '(?:keep|stay|go|pass|drive|bear|stick|overtake)';
const TO_SIDE = `(?:(?:on|to) (?:the |their |its )?)?(?<side>${SIDE})(?: side)?`;

const PATTERNS = [
  `(?:keep|leave) ${THINGS} (?:on|to) (?:your|the) (?<side>${SIDE})(?: side)?(?<kept>)`,
  `${PASS} ${THINGS} (?:on|to) (?:the|their|its) (?<side>${SIDE})(?: side)?`,
  `${KEEP} ${TO_SIDE} (?:of|a?round|past|when passing) ${THINGS}`,
  `${KEEP} ${TO_SIDE}`,
].map((pattern) =>
  compile(
    `(?:(?:always|otherwise|else|and|but|,) )*(?<not>(?:never|do not) )?(?:${pattern})(?: otherwise| by default)?$`,
  ),
);
const ALWAYS = /\balways\b/i;
const ONE_NAME = compile(`${PASSED}$`);
/** "Black and white cats" are one kind. */
const BETWEEN_NAMES = / (?:, and|, or|,|or|(?<!black )and|and(?! white)) /;

/** A kind is only compared by its looks, so its name can hold no place. */
const isKind = (name: string): boolean => !placeIn(name) && !problemWithName(name);

function rulesIn(text: string): StandingRule[] | undefined {
  const phrase = new Phrase(normalise(text).replace(/\b(?:every|any)(?:one|body)\b/, 'people'));
  const groups = PATTERNS.map((pattern) => phrase.match(pattern)?.groups).find(Boolean);
  if (!groups) return undefined;
  const isReversed = (groups.not !== undefined) !== (groups.kept !== undefined);
  const side = (groups.side === 'left') === isReversed ? 'right' : 'left';
  const isStrict = groups.not !== undefined || ALWAYS.test(text);
  if (!groups.names) return [{ text, side, isStrict }];
  // One more than the limit is enough to be refused for it.
  const listed = groups.names.split(BETWEEN_NAMES, MAX_RULES + 1);
  if (!listed.every((words) => new Phrase(words).match(ONE_NAME))) return undefined;
  const names = listed.map((words) => singularOf(withoutDeterminer(words).replace(/^other /, '')));
  return names.every(isKind) ? names.map((name) => ({ text, name, side, isStrict })) : undefined;
}

const NEXT_RULE = /(,| and| but)(?= (?:always |never |otherwise,? )?(?:pass|keep|stay|go|overtake|leave)\b)/i;
/** "Pass people on the right, trolleys on the left" has two rules. */
const NEXT_KIND = /(?<= on the (?:left|right))(?:, and|,| and) (?=\w+(?: \w+)? on the (?:left|right))/i;

/** A negation may reach over "and" into the next rule, so such a pair is left whole, and is then refused. */
function textsOf(sentence: string): string[] {
  const [first, ...others] = sentence.split(NEXT_RULE);
  const texts = [first];
  for (let i = 0; i < others.length && texts.length <= MAX_RULES; i += 2) {
    const [link, next] = others.slice(i, i + 2);
    const mayBeNegated = /and/i.test(link) && negationIn(texts.at(-1)!) && !/^ (?:always|never)/i.test(next);
    if (mayBeNegated) return [sentence];
    const isStillAlways =
      /and/i.test(link) && ALWAYS.test(texts.at(-1)!) && !/^ (?:always|never|otherwise)/i.test(next);
    texts.push(isStillAlways ? `always${next}` : next);
  }
  return texts.flatMap((text) => {
    if (!/\bpass /i.test(text) || negationIn(text)) return text;
    const verb = ALWAYS.test(text) ? 'always pass' : 'pass';
    return text.split(NEXT_KIND).map((one, i) => (i ? `${verb} ${one}` : one));
  });
}

/** The rules about named things come first, in the order in which they were written. */
export function readRules(given: string): StandingRule[] | Fault {
  const tooMany = fault('bad_task', `there are over ${MAX_RULES} rules or ${MAX_CHARS} characters; give fewer`);
  if (given.length > MAX_CHARS) return tooMany;
  const sentences = given
    .split(/[;.\n]/)
    .map(asPromptText)
    .filter(Boolean);
  const rules: StandingRule[] = [];
  for (const text of sentences.values().flatMap(textsOf).map(asPromptText).filter(Boolean)) {
    const read = rulesIn(text);
    const advice = 'write rules such as "pass people on the right; keep left"';
    if (!read) return fault('bad_task', `"${text.slice(0, 60)}" is not a rule; ${advice}`);
    rules.push(...read);
    if (rules.length > MAX_RULES) return tooMany;
  }
  const clash = rules.find((rule) => rules.some(({ name, side }) => name === rule.name && side !== rule.side));
  if (clash) return fault('bad_task', `another rule contradicts "${clash.text}"; leave one of them out`);
  return rules.toSorted((a, b) => Number(!a.name) - Number(!b.name));
}
