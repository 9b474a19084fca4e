// Splits text into the words that the grammar reads: in lower case, spelled in one way, with a comma for each pause.
import * as p from 'peberminta';
import { CONTRACTION, isNegation } from '../negation.ts';
import { plainLetters } from '../words.ts';
import { isGrammarWord, standsBeforeNoun } from './lexicon.ts';
import { after, ahead, ANY_WORD, becomes, END, not, opt, or, rewriter, seq, START, wordThat } from './notation.ts';
import { isNumber, isUnit, TIGHT_COMMA } from './numbers.ts';

/** A mark that may belong to a number is no pause. It stays, as "~" or "-", and the grammar refuses it. */
function withPauses(text: string): string {
  return (
    text
      .replace(/(?<=^|[ ,;])[−‒–](?=\.?\d)/g, '-')
      .replace(/(?<=[\d ])(?:\.+ |\.{2,}|[:…] ?)(?=-?\d)/g, ' ~ ')
      .replace(/[−‒–—―]+ ?/g, ' - ')
      // "!left" may be a negation.
      .replace(/(?<!\d),|,(?!-?\.?\d)|[;?…]|(?<=[^ ])!|!(?![a-z])|(?<!\bid):|\.(?!\d)| -(?= (?!-?\.?\d))/g, ' , ')
      .replace(/,(?! )/g, ` ${TIGHT_COMMA} `)
  );
}

function withPlainMarks(sentence: string): string {
  // A minus that is copied from a PDF may be a soft hyphen. That and "<" would vanish from before a number.
  return (
    plainLetters(sentence.replace(/[<>\u00AD](?= ?\d)/g, ' ~ '))
      .replace(/, *right\? *$/, '')
      // After a digit, a quotation mark that closes nothing means inches.
      .replace(/(?<!\d)"([^"]*)"/g, ' $1 ')
      .replace(/(?<!\d)"|[()=]|(?<!\bid|\d):(?= ?[-−–]?\d)/g, ' ')
      .replace(/ +/g, ' ')
      .replace(/\bid: (?=\d)/g, 'id:')
      .replace(CONTRACTION, (_, verb: string) => (/^(?:do|is|are|must|should)$/.test(verb) ? `${verb} not` : 'cannot'))
  );
}

/** "2m" and "forty-five" are two words each, but "3d" and "three-seater" are one. */
function partsOf(word: string): string[] {
  const [, count, unit] = /^(-?[\d.]+)-?([a-z°]+)$/.exec(word) ?? [];
  if (unit && isUnit(unit)) return [count, unit];
  const parts = word.split('-');
  return parts.length > 1 && parts.every((part) => isUnit(part) || (isNumber(part) && !/\d/.test(part)))
    ? parts
    : [word];
}

const SPELLINGS = {
  'there is': "there's|theres",
  'that is': "that's|thats",
  'it is': "it's",
  'what is': "what's|whats",
  'where is': "where's|wheres",
  'you are': "you're|youre",
  'we are': "we're",
  'i am': "i'm|im",
  'you will': "you'll",
  'i would': "i'd",
  'let us': "let's|lets",
  'going to': 'gonna',
  'want to': 'wanna',
  you: 'u|ya',
  left: 'left hand|left-hand|lefthand|leftward|leftwards',
  right: 'right hand|right-hand|righthand|rightward|rightwards',
  leftmost: 'left most|left-most',
  rightmost: 'right most|right-most',
  forward: 'forwards|foward|forth',
  backward: 'backwards',
  toward: 'towards',
  through: 'thru',
  until: "till|til|'til",
  'in front': 'infront',
  counterclockwise: 'counter clockwise|counter-clockwise|anticlockwise|anti clockwise|anti-clockwise',
  'u-turn': 'u turn|uturn',
  about: "bout|'bout",
  odom: 'odometry',
  okay: 'ok|alright',
};

const respelled = rewriter(
  p.longest(
    ...Object.entries(SPELLINGS).map(([usual, others]) => becomes(usual, others)),
    becomes('past', after('go|walk|move|drive|straight|forward'), 'passed|pass', ahead('the')),
    becomes('your', after('to|on'), 'you', ahead('left|right')),
    becomes('to the', after('go|walk|move|head|over'), 'the the'),
    becomes('then', after(','), 'the', ahead('hang a|take a|make a|turn left|turn right|turn to|turn around')),
    ...['left', 'right'].map((side) =>
      becomes(`in the corner on the ${side}`, 'in the', side, 'corner', or('of the room', not('of'))),
    ),
    becomes('wall in front of you', 'opposite wall'),
    becomes('back up', 'backup', ahead(or(END, wordThat(isNumber)))),
  ),
);

/** With all its words, polite or not. */
export const tokensOf = (sentence: string): string[] =>
  respelled(withPauses(withPlainMarks(sentence)).split(' ').filter(Boolean).flatMap(partsOf));

export const HESITATION = wordThat((word) => /^(?:um+|uh+m?|er+m?|hm+|ah+|mm+m)$/.test(word));

const REQUEST = or(
  seq('could|can|would|will|may', 'you', opt('mind|be so kind as to|possibly|be able to')),
  seq(or(seq(opt('i|we'), opt('would'), 'like|want|need|love'), 'would it be possible'), opt('for'), 'you to'),
  seq('i|we', opt('would'), 'like|want|need', 'to'),
  seq('let us see|let me see', ahead(or(',', 'go|move|turn|can you'))),
  seq('you|we', opt('will'), 'have to|need to|ought to|want to|are going to'),
  seq('be|make|making', 'sure', 'to|you|that you'),
  seq(not(after('never')), 'mind', ahead(wordThat((word) => word.endsWith('ing')))),
  `can i have you|can i get you to|could i have you|i am going to have you|i will have you|do you mind|do you think you could|would it be possible to|is it possible to|is it possible for you to|how about
  how about you|any chance you could|any chance of|why do not you|do me a favor|do me a favour|it is time to|time to
  your job is to|your task is to|it would be great if you could|it would be nice if you could|it would be good if you could
  it would be great if you|i was wondering if you could|i would appreciate it if you|i would appreciate it if you could
  you should|you must|you may|let us|try to|try and|remember to|do not forget to|can we|could we|be a dear and`,
  seq(not(after('as|until|that')), 'you can'),
  seq('go ahead and', not('left|right|to|then')),
);

export const THANKS = seq(
  'thanks|thank you|many thanks|cheers|thx',
  opt('a lot|a bunch|a million|so much|very much|again'),
  opt('for the help|for your help|for that|for helping'),
);

/** In "go right now" and "go right away", "right" may be a side, so the words stay and are refused. */
const AT_ONCE = or(
  seq(
    not(after('the|your|its|on|to|not|never|it|go|going|keep|keeping|stay|staying|pass|passing|bear|veer|move|drive')),
    not(after('head|around|round|turn|rotate|degrees|m|meters|metres|feet')),
    'right now|right away',
  ),
  seq(not(after('right')), 'now'),
  seq(after('turn|rotate|degrees|the|your', 2), 'now'),
  'at once|immediately|asap|as soon as you can|as soon as possible',
);

/** Words that ask for nothing that a task would not do anyway. No word of speed, doubt or delay is one. */
const FILLER = or(
  REQUEST,
  THANKS,
  HESITATION,
  AT_ONCE,
  seq('if you', 'can|could|would|please|do not mind', not('see')),
  seq('on|along', 'the way|your way', opt('there'), not('to')),
  seq('from', or('here|where you are', seq('your|this', opt('current|present'), 'position|location|spot'))),
  seq(opt('very'), 'safely|carefully'),
  `if possible|for me|please|pls|plz|kindly|off you go|hey|hi|hello|okay|whoa|woah|oh|excuse me|though|at all times
  the whole time|the entire time|the whole way|the entire way|yourself|whatever you do|somehow|this time|for now
  and you are done|just|simply|directly|again|once again|once more`,
);

/** A word of the grammar that is said twice, or begun and then said: "to the the door", "m moving". */
const STUMBLE = wordThat((word, tokens, at) => {
  const next = tokens.at(at + 1);
  const isBegun =
    word.length < 4 &&
    (word === 'for' || !isGrammarWord(word)) &&
    !isNumber(tokens[at - 1] ?? '') &&
    /^[a-z]+$/.test(word);
  const isSaidAgain = word === next || (isBegun && next?.startsWith(word) && !standsBeforeNoun(tokens[at - 1]));
  const isKnown = Boolean(isSaidAgain) && (isGrammarWord(next!) || isNumber(next!));
  return isKnown && !isNumber(word) && !isNegation(word);
});

/** Two words that are said again, or a number whose unit is broken off: "to the to the door", "five deg five feet". */
const RESTART = seq(
  wordThat((word, tokens, at) => {
    const [second, again, next] = tokens.slice(at + 1, at + 4);
    const isSaidAgain = second === next && isGrammarWord(word);
    return (
      word === again &&
      (isNumber(word) ? /^(?:d|de|deg|f|fe|fee)$/.test(second) : isSaidAgain && standsBeforeNoun(second))
    );
  }),
  ANY_WORD,
);

const withoutFillers = rewriter(becomes('', FILLER));

const OPENING = seq(
  or(START, after(',')),
  or(
    seq(opt('good morning|good afternoon|good evening'), 'robot|sidewise|buddy', not('arm|vacuum')),
    seq(
      'yes|yeah|well|all right|great|good|perfect|cool',
      ahead(or(',', wordThat(isGrammarWord))),
      not('left|right|away'),
    ),
  ),
);

const withoutOpenings = rewriter(
  becomes('', or(OPENING, STUMBLE, RESTART, seq(after('stop|left|right|around|feet|degrees|forward'), 'robot', END))),
);
const withoutSparePauses = rewriter(becomes('', or(seq(START, ','), seq(',', ahead(or(',', END))))));

/** Without politeness, hesitations and spare pauses. */
export const plainWords = (tokens: string[]): string[] =>
  withoutSparePauses(withoutSparePauses(withoutOpenings(withoutFillers(tokens))));

export const plainWordsOf = (text: string): string[] => plainWords(tokensOf(text));

/** For a message. */
export const quoted = (tokens: string[]): string =>
  `"${tokens.join(' ').replaceAll(` ${TIGHT_COMMA} `, ',').replaceAll(' ,', ',').slice(0, 60)}"`;
