// Brings a sentence into one plain form: lower case, digits for numbers, no politeness, and a comma for each pause.
import { CONTRACTION } from './negation.ts';
import { withDigits } from './numbers.ts';
import { plainLetters } from './words.ts';

/** After one of these, "right" may be a side, so "right now" and "right away" are kept. */
const BEFORE_A_SIDE =
  'the|your|its|on|to|not|never|it|go|going|keep|keeping|stay|staying|pass|passing|bear|veer|move|drive|head|a?round|\\d\\w*';

/** Words that ask for nothing that a task would not do anyway. No word of speed, doubt or delay is one. */
const POLITENESS = new RegExp(
  `(?<![^ ])(?:${[
    '(?:could|can|would|will) you(?: mind| be so kind as to| possibly| be able to)?',
    'do you (?:mind|think you could)|would it be possible (?:for you )?to|is it possible to|how about(?: you)?|any chance (?:you could|of)|why do not you|(?<!never )mind(?= \\w+ing )|do me a favou?r(?: and)?|(?:it is )?time to|your (?:job|task) is to|it would be (?:great|nice|good) if you(?: could)?',
    "i(?: would|'d|d)? (?:like|want|need|love) (?:for )?you to|i was wondering if you could|i(?: would|'d) appreciate it if you(?: could)?",
    "you(?: will|'ll)? (?:have|need|ought) to|you (?:should|must|can|may)|let'?s|go ahead and|try (?:to|and)|(?:be|make|making) sure (?:to|you|that you)|(?:remember|do not forget) to|can we|we (?:need|have) to|(?:i )?(?:need|want) you to",
    'if you (?:can|could|would|please|do not mind)|if possible|for me|be a dear and',
    'thank(?:s| you)(?: a lot| so much| very much)?(?: for (?:the|your) help)?|cheers|please|pls|plz|kindly|off you go',
    'hey|hi|hello|ok|okay|alright|um+|uh+|er+m?|hmm+|whoa|woah|oh|excuse me',
    `(?<!\\b(?:${BEFORE_A_SIDE}) )right (?:now|away)|(?<!right )now|immediately|asap|as soon as (?:you can|possible)`,
    'though|the (?:whole|entire) (?:time|way)|at all times|yourself|whatever you do|somehow|this time|for now|and you are done',
    'just|simply|directly|(?:very )?(?:safely|carefully)',
    '(?:on|along) (?:the|your) way(?: there)?(?! to)',
  ].join('|')})(?![^ ])`,
  'g',
);

function withPlainWords(text: string): string {
  return text
    .replace(CONTRACTION, (_, verb: string) => (/^(?:do|is|are|must|should)$/.test(verb) ? `${verb} not` : 'cannot'))
    .replace(/\b(there|that|it)'s\b|\b(there|that)s\b/g, '$1$2 is')
    .replace(/\b(left|right)[- ]?hand\b/g, '$1')
    .replace(/\b(left|right)[- ]most\b/g, '$1most')
    .replace(/\byou're\b/g, 'you are')
    .replace(/(?<![^ ])(?:u|ya)\b(?!-)/g, 'you')
    .replace(/\bodometry\b/g, 'odom')
    .replace(/\bi(?:'d| would) like (?=the|my|that)/g, 'i want ')
    .replace(/\b(?:take|make|do) a detour\b/g, 'go')
    .replace(/\bthru\b/g, 'through')
    .replace(/\btowards\b/g, 'toward');
}

/** A mark that may belong to a number is no pause. It stays, and the grammar reads it or refuses it. */
function withPauses(text: string): string {
  return (
    text
      .replace(/(?<=^|[ ,;])[−‒–](?=\.?\d)/g, '-')
      .replace(/(?<=[\d ])(?:\.+ |\.{2,}|[:…] ?)(?=-?\d)/g, ' ~ ')
      .replace(/[−‒–—―]+ ?/g, ' - ')
      // A comma with a number close on each side may be a decimal comma, and "!left" may be a negation.
      .replace(/(?<!\d),|,(?!-?\.?\d)|[;?…]|(?<=[^ ])!|!(?![a-z])|(?<!\bid):|\.(?!\d)| -(?= (?!-?\.?\d))/g, ' , ')
  );
}

export function normalise(sentence: string): string {
  // A minus that is copied from a PDF may be a soft hyphen. That and "<" would vanish from before a number.
  const text = plainLetters(sentence.replace(/[<>\u00AD](?= ?\d)/g, ' ~ '))
    .replace(/, *right\? *$/, '')
    // After a digit, a quotation mark that closes nothing means inches.
    .replace(/(?<!\d)"([^"]*)"/g, ' $1 ')
    .replace(/(?<!\d)"|[()=]|(?<!\bid|\d):(?= ?[-−–]?\d)/g, ' ')
    .replace(/ +/g, ' ')
    .replace(/\bid: (?=\d)/g, 'id:');
  return withPauses(withDigits(withPlainWords(text)))
    .replace(/ +/g, ' ')
    .replace(/\by (-?[\d.]+[a-z]*)(?: ,)?(?: and)? x (-?[\d.]+[a-z]*)(?![^ ])/g, 'x $2 y $1')
    .replace(POLITENESS, '')
    .replace(/ +/g, ' ')
    .replace(/(?<=^ ?|, )(?:good (?:morning|afternoon|evening) )?(?:robot|sidewise|buddy)(?![^ ]| arm| vacuum)/g, '')
    .replace(/(?:(?:^| +),(?![^ ]))+/g, ' ,')
    .replace(/ +/g, ' ')
    .replace(/^ ?,? ?| ?,? ?$/g, '');
}
