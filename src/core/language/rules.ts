// Reads standing rules, such as "pass people on the right; keep left of trolleys".
import * as p from 'peberminta';
import { fault, opposite, type Fault, type PassingSide } from '../contracts/index.ts';
import { PASSED } from './grammar/placed-names.ts';
import {
  as,
  becomes,
  firstOf,
  not,
  opt,
  or,
  parse,
  seq,
  textOf,
  upTo,
  type Part,
  type Rule,
} from './grammar/notation.ts';
import { SIDE } from './grammar/relations.ts';
import type { Slots } from './grammar/slots.ts';
import { plainWordsOf } from './grammar/tokens.ts';
import { problemWithName } from './names.ts';
import { placeIn } from './place.ts';
import { asPromptText, singularOf } from './words.ts';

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

/** One rule as it is said. With no names, it is about everything. */
interface Said extends Slots {
  names: string[];
  text: string;
}

const KEEP = 'keep|stay|go|pass|drive|bear|stick|overtake';
const EVERYTHING = or(
  seq('everything|anything', opt('else')),
  seq(opt('all'), opt('other'), 'things|obstacles|objects'),
);
const KIND = firstOf(
  becomes('person', 'everyone|everybody|anyone|anybody'),
  p.map(p.right(opt('all'), PASSED), ({ text }) => singularOf(text.replace(/^other /, ''))),
);
const NEXT_KIND = p.right(seq(', and|, or|,|and|or', not(or(KEEP, 'always|otherwise|leave'))), KIND);
/** One more than the limit is enough to be refused for it. */
const THINGS: Rule<string[]> = firstOf(
  p.map(EVERYTHING, () => []),
  p.ab(KIND, p.takeMinMax(NEXT_KIND, 0, MAX_RULES), (first, more) => [first, ...more]),
);

const THE_SIDE = seq(as('lean', SIDE), opt('side'));
const TO_SIDE = seq(opt('on|to', opt('the|their|its')), THE_SIDE);
const ON_THEIR_SIDE = seq('on|to', 'the|their|its', THE_SIDE);
const OPENING = seq(
  upTo(3, or(seq('always', { isAlways: true }), 'otherwise|else|,')),
  opt('never|do not', { isNegated: true }),
);

const form = (before: Part, things: Rule<string[]>, behind: Part): Rule<Said> =>
  p.abc(seq(before), things, seq(behind, opt('otherwise|by default')), (first, names, last, { tokens }, from, to) => ({
    ...first,
    ...last,
    names,
    text: tokens.slice(from, to).join(' ').replaceAll(' ,', ','),
  }));

const RULE = firstOf(
  form(seq(OPENING, 'keep|leave'), THINGS, seq('on|to', 'your|the', THE_SIDE, { isAgainst: true })),
  form(seq(OPENING, or(seq('go|drive', 'around|round|past'), 'pass|overtake')), THINGS, ON_THEIR_SIDE),
  form(seq(OPENING, KEEP, TO_SIDE, 'of|around|round|past|when passing'), THINGS, {}),
  form(seq(OPENING, KEEP, TO_SIDE), p.emit([]), {}),
);
/** The second rule of "pass people on the right, trolleys on the left". */
const WITHOUT_VERB = form({}, THINGS, ON_THEIR_SIDE);

const LINK = textOf(opt(','), opt('and|but'));
const SHORT_LINK = seq(', and|,|and');

/** "Always" reaches over "and". A negation may or may not, so such a pair is not read. */
function nextAfter(before: Said[]): Rule<Said[]> {
  const last = before.at(-1)!;
  const whole = p.ab(LINK, RULE, (link, said) => {
    const isJoined = link.endsWith('and') && !/^(?:always|never|otherwise)/.test(said.text);
    if (!link || (link.endsWith('and') && last.isNegated && !/^(?:always|never)/.test(said.text))) return undefined;
    return isJoined && last.isAlways ? { ...said, isAlways: true, text: `always ${said.text}` } : said;
  });
  const short = p.ab(SHORT_LINK, WITHOUT_VERB, (_, said) => {
    const verb = /^(?:always )?pass /.exec(last.text)?.[0];
    return verb ? { ...said, isAlways: last.isAlways, text: verb + said.text } : undefined;
  });
  const next = p.filter(p.first(whole, short), (said) => said !== undefined);
  return p.map(next, (said) => [...before, said!]);
}

const SENTENCE: Rule<Said[]> = p.chain(p.right(opt('and|but'), RULE), (first) =>
  p.chainReduce([first], (before) => (before.length > MAX_RULES ? p.fail : nextAfter(before))),
);

/** A kind is only compared by its looks, so its name can hold no place. */
const isKind = (name: string): boolean => !placeIn(name) && !problemWithName(name);

function rulesIn(sentence: string): StandingRule[] | undefined {
  const all = parse(SENTENCE, plainWordsOf(sentence));
  if (!all?.every(({ names }) => names.every(isKind))) return undefined;
  return all.flatMap(({ names, lean, isNegated = false, isAgainst = false, isAlways = false, ...said }) => {
    const text = all.length === 1 ? sentence : said.text;
    const rule = { text, side: isNegated === isAgainst ? lean! : opposite(lean!), isStrict: isNegated || isAlways };
    return names.length > 0 ? names.map((name) => ({ ...rule, name })) : rule;
  });
}

/** The rules about named things come first, in the order in which they were written. */
export function readRules(given: string): StandingRule[] | Fault {
  const tooMany = fault('bad_task', `there are over ${MAX_RULES} rules or ${MAX_CHARS} characters; give fewer`);
  if (given.length > MAX_CHARS) return tooMany;
  const rules: StandingRule[] = [];
  for (const sentence of given
    .split(/[;.\n]/)
    .map(asPromptText)
    .filter(Boolean)) {
    const read = rulesIn(sentence);
    const advice = 'write rules such as "pass people on the right; keep left"';
    if (!read) return fault('bad_task', `"${sentence.slice(0, 60)}" is not a rule; ${advice}`);
    rules.push(...read);
    if (rules.length > MAX_RULES) return tooMany;
  }
  const clash = rules.find((rule) => rules.some(({ name, side }) => name === rule.name && side !== rule.side));
  if (clash) return fault('bad_task', `another rule contradicts "${clash.text}"; leave one of them out`);
  return rules.toSorted((a, b) => Number(!a.name) - Number(!b.name));
}
