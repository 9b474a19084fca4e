// Reads standing rules, such as "pass people on the right; keep left of trolleys".
import { fault, type Fault } from '../contracts/fault.ts';
import type { PassingSide } from '../contracts/messages.ts';
import { asPromptText } from './words.ts';
import { normalise } from './normalise.ts';
import { lazyPatterns, PASSED, SIDE, singularOf, withoutDeterminer } from './phrases.ts';

export interface StandingRule {
  /** As the user wrote it. */
  text: string;
  /** In the singular. Absent for a rule about everything. */
  name?: string;
  side: PassingSide;
}

const [MAX_RULES, MAX_CHARS] = [16, 2000];
const EVERYTHING = '(?:everything(?: else)?|anything(?: else)?|(?:all )?(?:other )?(?:things|obstacles|objects))';
const THINGS = `(?:${EVERYTHING}|(?:all )?(?<names>${PASSED}(?:(?: , | and | or )${PASSED})*))`;
const PASS = '(?:pass|overtake|go (?:a?round|past)|drive (?:a?round|past))';
const KEEP = '(?:keep|stay|go|pass|drive|bear|stick|overtake)';
const TO_SIDE = `(?:(?:on|to) (?:the |their |its )?)?(?<side>${SIDE})(?: side)?`;

const patterns = lazyPatterns(
  [
    `(?:keep|leave) ${THINGS} (?:on|to) (?:your|the) (?<side>${SIDE})(?: side)?(?<kept>)`,
    `${PASS} ${THINGS} (?:on|to) (?:the|their|its) (?<side>${SIDE})(?: side)?`,
    `${KEEP} ${TO_SIDE} (?:of|a?round|past|when passing) ${THINGS}`,
    `${KEEP} ${TO_SIDE}`,
  ].map(
    (pattern) =>
      `^(?:(?:always|otherwise|else|and|but|,) )*(?<not>(?:never|do not) )?(?:${pattern})(?: otherwise| by default)?$`,
  ),
);

function rulesIn(text: string): StandingRule[] | undefined {
  const plain = normalise(text).replace(/\b(?:every|any)(?:one|body)\b/, 'people');
  const groups = patterns()
    .map((pattern) => pattern.exec(plain)?.groups)
    .find(Boolean);
  if (!groups) return undefined;
  const isReversed = (groups.not !== undefined) !== (groups.kept !== undefined);
  const side = (groups.side === 'left') === isReversed ? 'right' : 'left';
  const names = groups.names?.split(/ , | and | or /).map((name) => singularOf(withoutDeterminer(name)));
  return names?.map((name) => ({ text, name, side })) ?? [{ text, side }];
}

/** The rules about named things come first, in the order in which they were written. */
export function readRules(given: string): StandingRule[] | Fault {
  const texts = given
    .slice(0, MAX_CHARS)
    // "Pass people on the right, trolleys on the left" has two rules.
    .replace(
      /(?<=\bpass [^;.\n]* on the (?:left|right))(?:,| and)+ (?=\w+(?: \w+)? on the (?:left|right))(?!pass|overtake|keep|otherwise)/gi,
      '; pass ',
    )
    .split(/[;.\n]|(?:,| and| but)(?= (?:always |never |otherwise,? )?(?:pass|keep|stay|go|overtake|leave)\b)/i)
    .map(asPromptText)
    .filter(Boolean);
  const unread = texts.find((text) => !rulesIn(text));
  if (unread)
    return fault(
      'bad_task',
      `"${unread.slice(0, 60)}" is not a rule; write rules such as "pass people on the right; keep left"`,
    );
  const rules = texts.flatMap((text) => rulesIn(text)!);
  if (given.length > MAX_CHARS || rules.length > MAX_RULES)
    return fault('bad_task', `there are over ${MAX_RULES} rules or ${MAX_CHARS} characters; give fewer`);
  const clash = rules.find((rule) => rules.some(({ name, side }) => name === rule.name && side !== rule.side));
  if (clash) return fault('bad_task', `another rule contradicts "${clash.text}"; leave one of them out`);
  return rules.toSorted((a, b) => Number(!a.name) - Number(!b.name));
}
