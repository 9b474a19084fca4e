// Where a word of place, order or number only says what a thing is called, or what it looks like.
import { isPlural, wordsOf } from '../words.ts';
import { COLORS } from './lexicon.ts';
import {
  after,
  ahead,
  ANY_WORD,
  becomes,
  END,
  not,
  opt,
  or,
  rewriter,
  seq,
  START,
  upTo,
  wordThat,
} from './notation.ts';
import { isNumber } from './numbers.ts';

export const COLOR = seq(opt('dark|light'), COLORS);

const GARMENTS = `shirt|jacket|coat|dress|suit|jumper|sweater|hoodie|vest|top|blouse|trousers|pants|jeans|shorts|skirt|uniform
  overalls|apron|hat|cap|helmet|glasses|mask|scarf|boots|shoes|clothes|scrubs|gown|robe|costume|heels|gloves|sunglasses
  vis|hi-vis|high-vis|wheelchair|pot|vase|frame`;
const GARMENT = or(
  GARMENTS,
  GARMENTS.replace(/\w+/g, '$&s'),
  wordThat((word) => /shirts?$/.test(word)),
);

/** After "in", these are a part of what a thing looks like: a person's clothes, or a plant's pot. */
export const WORN = seq(upTo(4, not(GARMENT), not('with|of|near|next|by'), ANY_WORD), GARMENT);

/** No grammar tells a "back cushion" from the "back chair", so the kinds that are named after a place are listed. */
export const NAMED_KIND = or(
  seq('front|back|rear|side', 'door|gate|entrance'),
  seq('side|end|corner', 'table|board|sofa|desk|cabinet|shelf|unit|chair'),
  seq('back', 'pack|rest|cushion|pillow|support|brace|brush|scratcher|massager|plate'),
  seq('high|low|ladder|wing', 'back'),
  seq('front|top', 'load|loader|loading'),
  seq('end', 'effector|mill|cap|stop'),
  seq('book|bell|rod', 'end|ends'),
  seq('edge', 'router|trimmer|sander|guard'),
  seq('side', 'lamp|plate|mirror|cutter|car|rail|panel'),
  seq('recycling|machining|activity|media|entertainment', 'centre|center'),
  seq('up|down', 'arrow|light|lights|lighter'),
  seq('down', 'jacket|coat|vest|pillow|duvet|quilt|pipe'),
  seq('set|flat|roof|screw|pop|table|counter|desk|work|lap|stove|tank|bottle|roll|glass', 'top'),
  `front desk|straight edge|top hat|top soil|top coat|inner tube|inner sole|corner flag|corner bath|corner guard
  corner brace|mid century|north face|west elm|upside down|bottom bracket|jack in the box|wd 40|first aid|first responder
  second hand|door closer|dog closer|bird closer|6 pack|12 pack|six pack|twelve pack|stop sign`,
);

/** In a sentence, these would more often be words of the sentence. */
const KIND_IN_A_FIELD = or(
  'back up|close up|after shave|after sun|in tray|out tray|in ear|on ear|over ear|on off|to do|to go|all in one|7 up|seven up',
  seq('no|do not', ANY_WORD, 'sign'),
);

const SEVERAL = wordThat((word) => isNumber(word) && word !== 'one');
const NO_OBJECT = not('the|a|an|my|your|that|this|high|low|stairs|hall|hallway|corridor|aisle|ramp|hill|road|street');
export const PARTICIPLE = wordThat((word) => /\w\w(?:ing|ed)$/.test(word));

/** A verb with its particle: "pull up bar", "man sitting down". With an object, as in "man walking up the ramp", it is a place. */
const PHRASAL = or(
  seq(
    'pick|push|pull|pop|fold|make|sit|wind|walk|check|drive|carry|slip|ride|drop|blow|lean|see|flip|built',
    'up|down|in|on|over|through|to',
    NO_OBJECT,
  ),
  'plug in|clip on',
  seq(not(START), 'up|down', not(END), NO_OBJECT),
  seq(PARTICIPLE, 'up|down', END),
);

const MEASURE = seq(
  SEVERAL,
  opt(SEVERAL),
  'litre|liter|l|ml|oz|gallon|kg|lb|inch|seat|seater|drawer|tier|pack|wheel|wheeled|legged|way|pin',
  not(END),
);

const LOOKS = or(
  // A noun, and no adjective, at the end: "spinning top". A pronoun, before a noun: "US flag".
  seq(not(after('at|on|the')), 'top|tops', END),
  seq('us|you|me', not(END)),
  seq('with', SEVERAL),
  'on wheels|on legs',
  seq('on it|on them|in it|in them|on top|on top of it', END),
  seq('in', or(WORN, COLOR)),
);

/** Before nouns in the singular, as in "two door cabinet", a number counts parts and not things. */
const COUNT_OF_PARTS = seq(
  START,
  opt(COLOR),
  or(SEVERAL, 'all'),
  not(or('o|st|nd|rd|th|the|of', COLOR)),
  ahead(
    wordThat((word) => /^[a-z]+$/.test(word)),
    wordThat((word) => /^[a-z]/.test(word)),
  ),
);

const withoutKinds = rewriter(becomes('a', or(NAMED_KIND, KIND_IN_A_FIELD, PHRASAL, MEASURE, LOOKS)));
const withoutCountOfParts = rewriter(becomes('a', COUNT_OF_PARTS));

/** The words of the name, with "a" in place of each such phrase. */
export function withoutCompounds(name: string): string[] {
  const tokens = wordsOf(name);
  return tokens.some(isPlural) ? withoutKinds(tokens) : withoutCountOfParts(withoutKinds(tokens));
}
