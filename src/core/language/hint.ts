// Reads what a hint is about. Where its things are is left to the model, or to the memory.
import { fault, type Fault, type PassingSide } from '../contracts/index.ts';
import { problemWithName } from './names.ts';
import { negationIn } from './negation.ts';
import { normalise } from './normalise.ts';
import { compile, Phrase } from './patterns.ts';
import { NAME, PASSED, SIDE, withoutDeterminer } from './phrases.ts';
import { placeIn } from './place.ts';
import { wordsOf } from './words.ts';

export type HintReading =
  | { kind: 'side'; side: PassingSide }
  /** Pass on the side that a thing is on, or on the other. */
  | { kind: 'thing'; name: string; isWanted: boolean }
  /** Pass behind a thing that moves, or in front of it. */
  | { kind: 'mover'; name: string; isBehind: boolean };

const VERB =
  '(?:(?:go|pass|keep|stay|bear|veer|overtak|steer|swing|head|walk|turn)(?:ing)?|overtake|take|use|drive|driving|move|cross|get|choose|pick|stick|prefer|hug)';
const GO = `(?:${VERB}(?: it)?(?: a?round| past)?(?: it)? )?`;
const NOT = '(?:but )?(?<not>(?:do not|not|never|without|avoid|avoiding) )?';
const HOW_FAR = '(?:(?:well|far|wide|over|slightly|a (?:bit|little)) ){0,2}';
/** "Keep it far left" may be about the robot or the obstacle. */
const TO_SIDE = `(?:${HOW_FAR}(?:on|to|by|toward|along) |(?<! it )${HOW_FAR})?(?:the |its )?(?<side>${SIDE})(?: side)?`;
const OBSTACLE = `(?<passed>${PASSED})`;
const THE_SIDE = `${TO_SIDE}(?: of ${OBSTACLE})?`;
const A_SIDE = '(?:(?:on|to|by|toward|via|from) )?(?:the|whichever|whatever) (?:same )?side';
const THING = `(?<name>${NAME})`;
const IS = '(?: (?:is|are|stands?|lies?|hangs?|sits?)(?: standing| sitting| lying| hanging| parked)?)';
const NOBODY = '(?<nobody>nobody|no one|no people)';

/** A `not` or an `away` group reverses the meaning, and both together restore it. */
const PATTERNS = [
  `${NOT}(?:keep|keeping|leave|leaving|with) (?!${HOW_FAR}(?:on|to) )${OBSTACLE} ${HOW_FAR}(?:on|to) (?:the|your) (?<side>${SIDE})(?: side)?(?<away>)`,
  `${NOT}${GO}${THE_SIDE}`,
  `${NOT}(?:pass|overtake|${VERB} (?:a?round|past)) ${OBSTACLE} (?:on|to) (?:the|its) (?<side>${SIDE})(?: side)?`,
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

/** "The box" is the obstacle "blue box by the door", but "the door" and "the red box" are not. */
function isObstacle(words: string, obstacle: string): boolean {
  const name = withoutDeterminer(words);
  if (name === obstacle || /^(?:it|obstacle)$/.test(name)) return true;
  const [head] = (placeIn(obstacle)?.head ?? obstacle).split(/ (?:with|in|on|of) /);
  return ` ${head}`.endsWith(` ${name}`);
}

const refused = (reason: string): Fault => fault('bad_task', `The hint is refused, since ${reason}.`);

/** Undefined if the hint has none of these forms. */
function readingOf(hint: string, obstacle: string): HintReading | Fault | undefined {
  const phrase = new Phrase(normalise(hint));
  const groups = PATTERNS.map((pattern) => phrase.match(pattern)?.groups).find(Boolean);
  if (!groups) return undefined;
  const isReversed = (groups.not !== undefined) !== (groups.away !== undefined);
  if (groups.passed && !isObstacle(groups.passed, obstacle))
    return refused(`it gives a side of "${groups.passed}", which is not the obstacle; write it as in "keep left"`);
  if (groups.side) return { kind: 'side', side: (groups.side === 'left') === isReversed ? 'right' : 'left' };
  let name = groups.nobody ? 'person' : withoutDeterminer(groups.name);
  const hasPlace = placeIn(name) !== undefined;
  if (hasPlace && groups.wake && name === obstacle) name = 'it';
  else if (hasPlace) return refused(`nothing checks the place in "${name}"; leave it out, or give that thing as avoid`);
  // A side or a pronoun in the name could mean anything. An edge is a thing that the model can see.
  if (
    /\b(?:left|right|far|safe$|closed$)\b/.test(name) ||
    problemWithName(name.replace(/\b(?:edge|corner)s?(?= of |$)/, 'part')) ||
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
function riskyWordIn(hint: string): string | undefined {
  const words = wordsOf(hint.replace(/\b(?:the|is) free\b(?! of| from)/i, 'clear'));
  const sides = words.filter((word) => /^(?:left|right)/.test(word));
  const isPlain = sides.length === 1 && ASKS_FOR_A_SIDE.test(words.join(' '));
  return negationIn(hint) ?? words.find((word) => AGAINST.test(word)) ?? (isPlain ? undefined : sides[0]);
}

/** Undefined if the hint is left to the model. `obstacle` is the name of the thing that is passed. */
export function readHint(hint: string, obstacle = ''): HintReading | Fault | undefined {
  const reading = readingOf(hint, obstacle);
  const risky = reading ? undefined : riskyWordIn(hint);
  const advice = 'write it as in "keep left", "do not go right" or "not over the cables"';
  return risky ? refused(`it is unclear what "${risky}" asks for; ${advice}`) : reading;
}
