// Reads what a hint is about. Where its things are is left to the model, or to the memory.
import * as p from 'peberminta';
import { fault, opposite, type Fault, type PassingSide } from '../contracts/index.ts';
import { PLAIN_NAME } from './grammar/names.ts';
import { NAME, PASSED } from './grammar/placed-names.ts';
import {
  after,
  ahead,
  allButLast,
  as,
  becomes,
  END,
  firstOf,
  not,
  opt,
  or,
  parse,
  seq,
  upTo,
  type Rule,
} from './grammar/notation.ts';
import { SIDE } from './grammar/relations.ts';
import type { Name, Side } from './grammar/slots.ts';
import { plainWordsOf } from './grammar/tokens.ts';
import { problemWithName } from './names.ts';
import { negationIn } from './negation.ts';
import { placeIn } from './place.ts';
import { wordsOf } from './words.ts';

export type HintReading =
  | { kind: 'side'; side: PassingSide }
  /** Pass on the side that a thing is on, or on the other. */
  | { kind: 'thing'; name: string; isWanted: boolean }
  /** Pass behind a thing that moves, or in front of it. */
  | { kind: 'mover'; name: string; isBehind: boolean };

const VERB = `go|going|pass|passing|keep|keeping|stay|staying|bear|bearing|veer|veering|overtake|overtaking|steer|steering
  swing|swinging|head|heading|walk|walking|turn|turning|take|use|drive|driving|move|cross|get|choose|pick|stick|prefer|hug`;
const GO = opt(VERB, opt('it'), opt('around|round|past'), opt('it'));
const NOT = seq(opt('but'), opt('do not|not|never|without|avoid|avoiding', { isNegated: true }));
const AGAINST = { isAgainst: true };
const HOW_FAR = upTo(2, 'well|far|wide|over|slightly|a bit|a little');
const OBSTACLE = as('obstacle', PASSED);
/** "Keep it far left" may be about the robot or the obstacle. */
const THE_SIDE = seq(
  opt(or(seq(HOW_FAR, 'on|to|by|toward|along'), seq(not(after('it')), HOW_FAR))),
  opt('the|its'),
  as('lean', SIDE),
  opt('side'),
  opt('of', OBSTACLE),
);
const A_SIDE = seq(opt('on|to|by|toward|via|from'), 'the|whichever|whatever', opt('same'), 'side');
const THING = seq(as('name', NAME));
const IS = seq('is|are|stand|stands|lie|lies|hang|hangs|sit|sits', opt('standing|sitting|lying|hanging|parked'));
const PERSON: Name = { text: 'person', noun: 'person', isBare: true };
const WAKE = firstOf(becomes('behind', 'behind|after'), becomes('front', 'in front of|ahead of')) as Rule<Side>;

const FORMS = [
  seq(
    NOT,
    'keep|keeping|leave|leaving|with',
    not(HOW_FAR, 'on|to'),
    OBSTACLE,
    HOW_FAR,
    'on|to',
    'the|your',
    as('lean', SIDE),
    opt('side'),
    AGAINST,
  ),
  seq(NOT, GO, THE_SIDE),
  seq(
    NOT,
    or(seq(VERB, 'around|round|past'), 'pass|overtake'),
    OBSTACLE,
    'on|to',
    'the|its',
    as('lean', SIDE),
    opt('side'),
  ),
  seq(
    THE_SIDE,
    'is|looks',
    opt('not', { isNegated: true }),
    or(
      'free|clear|open|wider|safe|safer|better|fine',
      seq('blocked|closed|narrow|too narrow|busy|wet|dangerous|unsafe', AGAINST),
    ),
  ),
  seq(opt('there is'), or('more|enough', seq('no|less|not enough', AGAINST)), 'room|space', THE_SIDE),
  seq(
    opt('there is|there are'),
    opt('a|an'),
    'person|people|someone|somebody|child|obstacle|hole|spill',
    opt('is|are'),
    THE_SIDE,
    AGAINST,
  ),
  seq(NOT, GO, as('side', WAKE), THING),
  seq(NOT, GO, opt(A_SIDE), 'where|with', 'nobody|no one|no people', opt(IS), { name: PERSON }, AGAINST),
  seq(
    NOT,
    GO,
    A_SIDE,
    or(
      'without|with no|that has no|where there is no|where there are no|opposite|opposite to|farthest from|furthest from',
      seq(opt('that is'), opt('facing|farthest|furthest'), 'away from'),
    ),
    opt('any'),
    THING,
    opt('on it'),
    AGAINST,
  ),
  seq(
    NOT,
    GO,
    A_SIDE,
    or(
      'with|of|as|has|that has|which has|where there is|where there are',
      seq(
        opt('that is'),
        'near|nearest|nearest to|nearer|nearer to|close to|closer to|closest to|next to|by|facing|toward',
      ),
    ),
    THING,
    opt('on it'),
  ),
  seq(NOT, GO, opt(A_SIDE), opt('where'), THING, IS, opt('on')),
  // "Stand" may end a name, but after "where" the last word is the verb.
  seq(NOT, GO, opt(A_SIDE), 'where', allButLast(THING), IS),
  seq(
    NOT,
    GO,
    opt('on|toward|by'),
    ahead('the'),
    as(
      'name',
      p.map(PLAIN_NAME, (name) => ({ ...name, text: name.text.replace(/'s$/, '') })),
    ),
    'side',
  ),
  seq(GO, opt('well|far'), 'away from|clear of|off|mind|watch out for|beware of', THING, AGAINST),
  seq(
    NOT,
    opt(VERB, opt('it'), opt('around|round')),
    'toward|near|next to|close to|by|beside|past|over|across|through|under|along|on',
    THING,
  ),
  seq('avoid|avoiding|do not hit|do not touch|do not disturb|do not cross|do not run over', THING, AGAINST),
];
const HINT = firstOf(...FORMS.map((form) => seq(form, END)));

/** Words that speak against a side or a thing, without being a negation: "the dog-free side". */
const SPEAKS_AGAINST =
  /^(?:bad|worse|worst|wrong|danger\w*|unsafe|risky|blocked|off|away|opposite|other|hardly|impossible|free|(?!wire|cord|stain)\w+less|few(?:er|est)?|zero|lack\w*|non)$/;

/** "The box" is the obstacle "blue box by the door", but "the door" and "the red box" are not. */
function isObstacle(name: string, obstacle: string): boolean {
  if ([obstacle, 'it', 'obstacle'].includes(name)) return true;
  const [head] = (placeIn(obstacle)?.head ?? obstacle).split(/ (?:with|in|on|of) /);
  return ` ${head}`.endsWith(` ${name}`);
}

const refused = (reason: string): Fault => fault('bad_task', `The hint is refused, since ${reason}.`);

/** Undefined if the hint has none of these forms. */
function readingOf(hint: string, obstacle: string): HintReading | Fault | undefined {
  const said = parse(HINT, plainWordsOf(hint));
  if (!said) return undefined;
  const { lean, side: wake, obstacle: passed } = said;
  const isReversed = Boolean(said.isNegated) !== Boolean(said.isAgainst);
  if (passed && !isObstacle(passed.text, obstacle))
    return refused(`it gives a side of "${passed.text}", which is not the obstacle; write it as in "keep left"`);
  if (lean) return { kind: 'side', side: isReversed ? opposite(lean) : lean };
  let name = said.name!.text;
  const hasPlace = placeIn(name) !== undefined;
  if (hasPlace && wake && name === obstacle) name = 'it';
  else if (hasPlace) return refused(`nothing checks the place in "${name}"; leave it out, or give that thing as avoid`);
  // A side or a pronoun in the name could mean anything. An edge is a thing that the model can see.
  if (
    /\b(?:left|right|far|safe$|closed$)\b/.test(name) ||
    problemWithName(name.replace(/\b(?:edge|corner)s?(?= of |$)/, 'rim')) ||
    wordsOf(name).some((word) => SPEAKS_AGAINST.test(word)) ||
    (!wake && said.name!.isPronoun)
  )
    return undefined;
  if (wake) return { kind: 'mover', name, isBehind: (wake === 'behind') !== isReversed };
  return { kind: 'thing', name, isWanted: !isReversed };
}

/** In "lava on the left" or "the left is lava", the side is not what is asked for. */
const SIDE_AT_THE_END = seq(
  or(seq('keep|go|pass|stay|take|use|bear|prefer', opt('on|to'), opt('the')), 'it'),
  SIDE,
  opt('side'),
  END,
);
const ASKS_FOR_A_SIDE = p.right(p.takeUntilP(p.any, SIDE_AT_THE_END), SIDE_AT_THE_END);

/**
 * The word for which a hint that the grammar has not read is kept from the model, if there is one. Models tend to answer
 * with the side or the thing that a text names, even where the text rules it out.
 */
function riskyWordIn(hint: string): string | undefined {
  const words = wordsOf(hint.replace(/\b(?:the|is) free\b(?! of| from)/i, 'clear'));
  const sides = words.filter((word) => /^(?:left|right)/.test(word));
  const isPlain = sides.length === 1 && parse(ASKS_FOR_A_SIDE, words);
  return negationIn(hint) ?? words.find((word) => SPEAKS_AGAINST.test(word)) ?? (isPlain ? undefined : sides[0]);
}

/** Undefined if the hint is left to the model. `obstacle` is the name of the thing that is passed. */
export function readHint(hint: string, obstacle = ''): HintReading | Fault | undefined {
  const reading = readingOf(hint, obstacle);
  const risky = reading ? undefined : riskyWordIn(hint);
  const advice = 'write it as in "keep left", "do not go right" or "not over the cables"';
  return risky ? refused(`it is unclear what "${risky}" asks for; ${advice}`) : reading;
}
