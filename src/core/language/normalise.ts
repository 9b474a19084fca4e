// Brings a sentence into one plain form: lower case, digits for numbers, no politeness, and a comma for each pause.
import { asPromptText } from './words.ts';

const ONES =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const NUMBER_WORD = `(?:${TENS.join('|')})(?:[ -](?:${ONES.slice(1, 10).join('|')})\\b)?|${ONES.join('|')}`;

const METRES_PER_UNIT: [string, number][] = [
  ['mm|millimet(?:re|er)s?', 0.001],
  ['cm|centimet(?:re|er)s?', 0.01],
  ['m|met(?:re|er)s?', 1],
  ['inch(?:es)?', 0.0254],
  ['ft|foot|feet', 0.3048],
  ['yards?', 0.9144],
];
const UNIT = METRES_PER_UNIT.map(([words]) => words).join('|');

/** Words that add nothing to a task. */
const POLITENESS = new RegExp(
  `(?<!-)\\b(?:${[
    '(?:could|can|would|will) you(?: mind| be so kind as to| possibly| be able to)?(?: not(?= ,|$))?',
    'do you (?:mind|think you could)|would it be possible (?:for you )?to|is it possible to|how about(?: you)?|any chance (?:you could|of)|why do not you|mind(?= \\w+ing )|do me a favou?r(?: and)?|(?:it is )?time to|your (?:job|task) is to|it would be (?:great|nice|good) if you(?: could)?',
    "i(?: would|'d|d)? (?:like|want|need|love) (?:for )?you to|i was wondering if you could|i(?: would|'d) appreciate it if you(?: could)?",
    "you(?: will|'ll)? (?:have|need|ought) to|you (?:should|must|can|may)|let'?s|go ahead and|try (?:to|and)|(?:be|make|making) sure (?:to|you|that you)|(?:remember|do not forget) to|can we|we (?:need|have) to|(?:i )?(?:need|want) you to",
    'if you (?:can|could|would|please|do not mind)|when you (?:can|get a chance|are ready|have a moment)|if possible|for me|be a dear and',
    'thank(?:s| you)(?: a lot| so much| very much)?(?: for (?:the|your) help)?|cheers|please|pls|plz|kindly|off you go',
    'hey|hi|hello|ok|okay|alright|um+|uh+|er+m?|hmm+|whoa|woah|oh|excuse me|right (?:now|away)|now',
    'though|the (?:whole|entire) (?:time|way)|at all times|yourself|whatever you do|somehow|maybe|perhaps|i think|i guess|this time|for now|for a (?:moment|second|bit)|nice and (?:slow|easy)|and you are done',
    'just|simply|real quick|quickly|slowly|carefully|gently|safely|directly|immediately|asap|as (?:fast|quickly|soon) as (?:you can|possible)',
    '(?:on|along) (?:the|your) way(?: there)?(?! to)',
  ].join('|')})\\b(?!-)`,
  'g',
);

const valueOf = (words: string): number =>
  words
    .split(/[ -]/)
    .reduce((sum, word) => sum + (ONES.includes(word) ? ONES.indexOf(word) : 20 + 10 * TENS.indexOf(word)), 0);

function withDigits(text: string): string {
  return (
    text
      // "The red one" holds no number.
      .replace(new RegExp(`\\b(?:${NUMBER_WORD})\\b`, 'g'), (words, at: number) => {
        const isCounted = new RegExp(`^ (?:${UNIT}|and a half|point)\\b`).test(text.slice(at + words.length));
        const isCoordinate = /(?:\b(?:[xyz]|minus|negative|point|coordinates|to|odom|map)|[\d,]) $/.test(
          text.slice(0, at),
        );
        return words !== 'one' || isCounted || isCoordinate ? String(valueOf(words)) : words;
      })
      .replace(/(\d) point (\d)/g, '$1.$2')
      .replace(/\b(?:minus|negative) (?=\d)/g, '-')
      .replace(new RegExp(`\\b(?:an?|1) (${UNIT}) and a half`, 'g'), '1.5 $1')
      .replace(/(\d+) and a half/g, '$1.5')
      .replace(new RegExp(`\\b(?:a )?half(?: of)?(?: an?)? (?=(?:${UNIT})\\b)`, 'g'), '0.5 ')
      .replace(new RegExp(`\\b(?:a )?quarter(?: of)?(?: an?)? (?=(?:${UNIT})\\b)`, 'g'), '0.25 ')
      .replace(new RegExp(`\\ban? (?=(?:${UNIT})\\b(?! stick| rule| stool))`, 'g'), '1 ')
      .replace(
        new RegExp(`(?:(?:about|roughly|approximately|exactly|at least) )?(\\d*\\.?\\d+) ?(${UNIT})\\b`, 'g'),
        (_, count: string, unit: string) => {
          const [, metres] = METRES_PER_UNIT.find(([words]) => new RegExp(`^(?:${words})$`).test(unit))!;
          return `${Number((Number(count) * metres).toFixed(4))}m`;
        },
      )
  );
}

/** A length comes out as one word, such as `0.5m`. */
export function normalise(sentence: string): string {
  const text = asPromptText(sentence)
    .toLowerCase()
    .replace(/[’‘]/g, "'")
    .replace(/−/g, '-')
    .replace(/, *right\? *$/, '')
    .replace(/["“”()=]|(?<!\bid):(?= ?-?\d)/g, ' ')
    .replace(/[,;!?…—–]+|(?<!\bid):|\.+(?!\d)| - /g, ' , ')
    .replace(/\s+/g, ' ')
    .replace(/\bdon'?t\b/g, 'do not')
    .replace(/\b(there|that|it)'s\b|\b(there|that)s\b/g, '$1$2 is')
    .replace(/\b(left|right)[- ]?hand\b/g, '$1')
    .replace(/\b(left|right)[- ]most\b/g, '$1most')
    .replace(/\byou're\b/g, 'you are')
    .replace(/\b(?:u|ya)\b/g, 'you')
    .replace(/\bodometry\b/g, 'odom')
    .replace(/\bi(?:'d| would) like (?=the|my|that)/g, 'i want ')
    .replace(/\b(?:take|make|do) a detour\b/g, 'go')
    .replace(/\by (-?[\d.]+)( ,| and)* x (-?[\d.]+)/g, 'x $3 y $1')
    .replace(/\bthru\b/g, 'through')
    .replace(/\btowards\b/g, 'toward');
  return withDigits(text)
    .replace(POLITENESS, ' ')
    .replace(/\s+/g, ' ')
    .replace(/(?:^|(?<=, ))\s*(?:good (?:morning|afternoon|evening) )?(?:robot|sidewise|buddy)\b(?! arm| vacuum)/g, '')
    .replace(/(?: ?,)+/g, ' ,')
    .replace(/^[ ,]+|[ ,]+$/g, '')
    .replace(/\s+/g, ' ');
}
