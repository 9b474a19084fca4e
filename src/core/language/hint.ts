// Reads what a hint is about. Where its things are is left to the model, or to the memory.
import type { PassingSide } from '../contracts/messages.ts';
import { problemWithName } from './names.ts';
import { negationIn } from './negation.ts';
import { normalise } from './normalise.ts';
import { compile, Phrase } from './patterns.ts';
import { NAME, SIDE, withoutDeterminer } from './phrases.ts';
import { wordsOf } from './words.ts';

export type HintReading =
  | { kind: 'side'; side: PassingSide }
  /** Pass on the side that a thing is on, or on the other. */
  | { kind: 'thing'; name: string; isWanted: boolean }
  /** Pass behind a thing that moves, or in front of it. */
  | { kind: 'mover'; name: string; isBehind: boolean };

const GO =
  '(?:(?:go|going|pass|passing|keep|keeping|stay|staying|take|use|bear|veer|drive|driving|move|cross|get|choose|pick|stick)(?: it)?(?: a?round| past)?(?: it)? )?';
const NOT = '(?:but )?(?<not>(?:do not|not|never|without|avoid|avoiding) )?';
const THE_SIDE = `(?:(?:on|to|by|toward|along) )?(?:the |its )?(?<side>${SIDE})(?: side)?(?: of it)?`;
const A_SIDE = '(?:(?:on|to|by|toward|via|from) )?(?:the|whichever|whatever) (?:same )?side';
const THING = `(?<name>${NAME})`;
const IS = '(?: (?:is|are|stands?|lies?|hangs?|sits?)(?: standing| sitting| lying| hanging| parked)?)';
const NOBODY = '(?<nobody>nobody|no one|no people)';

/** A `not` or an `away` group reverses the meaning, and both together restore it. */
const PATTERNS = [
  `(?:keep|leave|with) it (?:on|to) (?:the|your) (?<side>${SIDE})(?: side)?(?<away>)`,
  `${NOT}${GO}${THE_SIDE}`,
  `${THE_SIDE} (?:is|looks) (?<not>not )?(?:free|clear|open|wider|safer?|better|fine|(?<away>blocked|closed|(?:too )?narrow|busy|wet|dangerous|unsafe))`,
  `(?:there is )?(?:more|enough|(?<away>no|less|not enough)) (?:room|space) ${THE_SIDE}`,
  `(?:there (?:is|are) )?(?:an? )?(?:person|people|someone|somebody|child|obstacle|hole|spill)(?: is| are)? ${THE_SIDE}(?<away>)`,
  `${NOT}${GO}(?<wake>behind|after|in front of|ahead of) ${THING}`,
  `${NOT}${GO}${A_SIDE} (?:where|with) ${NOBODY}${IS}?(?<away>)`,
  `${NOT}${GO}${A_SIDE} (?:without|with no|that has no|where there (?:is|are) no|opposite(?: to)?|(?:that is )?(?:facing |farthest |furthest )?away from|(?:farthest|furthest) from)(?: any)? ${THING}(?: on it)?(?<away>)`,
  `${NOT}${GO}${A_SIDE} (?:with|of|as|(?:that |which )?has|(?:that is )?(?:near|nearest(?: to)?|nearer(?: to)?|close(?:st|r)? to|next to|by|facing|toward)|where there (?:is|are)) ${THING}(?: on it)?`,
  `${NOT}${GO}(?:${A_SIDE} )?(?:where )?${THING}${IS}(?: on)?`,
  `${NOT}${GO}(?:(?:on|toward|by) )?the (?<name>[^ ,']+(?: [^ ,']+)?)(?:'s)? side`,
  `${GO}(?:well |far )?(?:away from|clear of|off|mind|watch out for|beware of|steer clear of) ${THING}(?<away>)`,
  `${NOT}${GO}(?:toward|near|next to|close to|by|beside|past|over|across|through|under|along|on) ${THING}`,
  `(?:avoid|avoiding|do not (?:hit|touch|disturb|cross|run over)) ${THING}(?<away>)`,
].map((pattern) => compile(`(?:${pattern})$`));

/** Words that speak against a side or a thing, without being a negation: "the dog-free side". */
const AGAINST =
  /^(?:bad|worse|worst|wrong|danger\w*|unsafe|risky|blocked|off|away|opposite|other|hardly|impossible|free|(?!wire|cord|stain)\w+less|few(?:er|est)?|zero|lack\w*|non)$/;

/** Undefined if the hint has none of these forms. */
export function readHint(hint: string): HintReading | undefined {
  const phrase = new Phrase(normalise(hint));
  const groups = PATTERNS.map((pattern) => phrase.match(pattern)?.groups).find(Boolean);
  if (!groups) return undefined;
  const isReversed = (groups.not !== undefined) !== (groups.away !== undefined);
  if (groups.side) return { kind: 'side', side: (groups.side === 'left') === isReversed ? 'right' : 'left' };
  const name = groups.nobody ? 'person' : withoutDeterminer(groups.name);
  // A side or a pronoun in the name could mean anything.
  if (
    /\b(?:left|right|far|safe$|closed$)\b/.test(name) ||
    problemWithName(name) ||
    wordsOf(name).some((word) => AGAINST.test(word)) ||
    (!groups.wake && /^(?:it|them|there)$/.test(name))
  )
    return undefined;
  if (groups.wake) return { kind: 'mover', name, isBehind: /behind|after/.test(groups.wake) !== isReversed };
  return { kind: 'thing', name, isWanted: !isReversed };
}

/** In "lava on the left" or "the left is lava", the side is not what is asked for. */
const ASKS_FOR_A_SIDE =
  /\b(?:(?:keep|go|pass|stay|take|use|bear|prefer)(?: on| to)?(?: the)?|it) (?:left|right)(?: side)?$/;

/**
 * The word for which a hint that the grammar has not read is kept from the model, if there is one. Models tend to answer
 * with the side or the thing that a text names, even where the text rules it out.
 */
export function riskyWordIn(hint: string): string | undefined {
  const words = wordsOf(hint);
  const sides = words.filter((word) => /^(?:left|right)/.test(word));
  const isPlain = sides.length === 1 && ASKS_FOR_A_SIDE.test(words.join(' '));
  return negationIn(hint) ?? words.find((word) => AGAINST.test(word)) ?? (isPlain ? undefined : sides[0]);
}
