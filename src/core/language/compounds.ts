// Finds where a word of place, order or number only says what a thing is called, or what it looks like.
import { isPlural } from './phrases.ts';
import { WORN } from './place.ts';
import { COLOR, wordsOf } from './words.ts';

/** No grammar tells a "back cushion" from the "back chair", so the kinds that are named after a place are listed. */
const KINDS = [
  '(?:front|back|rear|side) (?:door|gate|entrance)|front (?:desk|load\\w*)',
  '(?:side|end|corner) (?:table|board|sofa|desk|cabinet|shelf|unit|chair)',
  'back (?:pack|rest|cushion|pillow|support|brace|brush|scratcher|massager|plate)|(?:high|low|ladder|wing) back',
  'end (?:effector|mill|cap|stop)|(?:book|bell|rod) ends?|edge (?:router|trimmer|sander|guard)|straight edge',
  'top (?:hat|load\\w*|soil|coat)|inner (?:tube|sole)|side (?:lamp|plate|mirror|cutter|car|rail|panel)|corner (?:flag|bath|guard|brace)',
  '(?:recycling|machining|activity|media|entertainment) cent(?:re|er)|mid century|north face|west elm',
  '(?:up|down) (?:arrow|light\\w*)|down (?:jacket|coat|vest|pillow|duvet|quilt|pipe)',
  'upside down|(?:back|close) up|(?:set|flat|roof|screw|pop) top|bottom bracket|after (?:shave|sun)',
  '(?:in|out) tray|(?:in|on|over) ear|on off|to (?:do|go)|all in one|jack in the box|(?:7|seven) up|wd 40',
  'first (?:aid|responder)|second hand|(?:door|dog|bird) closer|(?:6|12|six|twelve) pack|(?:no|do not) \\w+ sign',
];

/** None of these is the name of a thing, whose place the next word could give. */
const VERB = '(?:pick|push|pull|pop|fold|make|sit|wind|walk|check|drive|carry|slip|ride|drop|blow|lean|see|flip|built)';
const NUMBER = '(?:\\d+|two|three|four|five|six|seven|eight|nine|ten|twelve)';
const NO_OBJECT =
  '(?! (?:the|an?|my|your|that|this|high|low|stairs|hall(?:way)?|corridor|aisle|ramp|hill|road|street)\\b)';

const FORMS = [
  // A verb with its particle: "pull up bar", "man sitting down". With an object, as in "man walking up the ramp", it is a place.
  `${VERB} (?:up|down|in|on|over|through|to)${NO_OBJECT}|plug in|clip on`,
  `(?<= )(?:up|down)(?= )${NO_OBJECT}|\\w{2,}(?:ing|ed) (?:up|down)$`,
  // A noun, and no adjective, at the end: "spinning top". A pronoun, before a noun: "US flag".
  '(?<!\\b(?:at|on|the) )tops?$|(?:table|counter|desk|work|lap|stove|tank|bottle|roll|glass) top|(?:us|you|me)(?= )',
  `(?:\\d+ )?${NUMBER} (?:lit(?:re|er)|l|ml|oz|gallon|kg|lb|inch|seat(?:er)?|drawer|tier|pack|wheel(?:ed)?|legged|way|pin)(?= )`,
  `with ${NUMBER}|on (?:wheels|legs)|(?:on|in) (?:it|them)$|on top$`,
  `in (?:${WORN}|${COLOR})`,
];

const COMPOUND = new RegExp(`(?<![^ ])(?:${[...KINDS, ...FORMS].join('|')})(?![^ ])`, 'g');
/** Before nouns in the singular, as in "two door cabinet", a number counts parts and not things. */
const COUNT_OF_PARTS = new RegExp(
  `(?<=^(?:${COLOR} )?)(?:${NUMBER}|all)(?= (?!(?:o|st|nd|rd|th|the|of|${COLOR}) )[a-z]+ [a-z])`,
);

/** The words of the name, with "a" in place of each such phrase. */
export function withoutCompounds(name: string): string {
  const words = wordsOf(name);
  const rest = words.join(' ').replace(COMPOUND, 'a');
  return words.some(isPlural) ? rest : rest.replace(COUNT_OF_PARTS, 'a');
}
