// The closed classes of words. Any other word may be a part of a name.
import { listOf } from './notation.ts';

/** With the form in -ing of each verb's first word. */
function withParticiples(verbs: string): string {
  const stemOf = (verb: string): string => verb.replace(/^[^aeiou]+[aeiou]([bgmnpt])$/, '$&$1').replace(/e$/, '');
  return listOf(verbs)
    .flatMap((verb) => [verb, verb.replace(/^\w+/, (word) => `${stemOf(word)}ing`)])
    .join('|');
}

export const VERBS = {
  go: withParticiples(`go|get|move|drive|head|come|roll|walk|navigate|proceed|travel|continue|carry on|return|scoot|step
    cruise|wander|advance|route|run|shift|slide|move your way|make your way|work your way|find your way|take me|take us|take a detour
    make a detour|do a detour`),
  steer: withParticiples(`steer|swing|slip|squeeze|sneak|cut|maneuver|manoeuvre|manoeuver|manouver|manuever|swerve|weave
    circle|loop|curve|edge|nip|sidestep|veer|bear`),
  keep: withParticiples('keep|stay|stick'),
  stand: withParticiples(`stand|wait|park|stop|hover|end up|end|finish|position|place|station|sit|halt|pull up|line up
    hide|tuck in|arrive|dock|meet me`),
  pass: withParticiples('pass|overtake|bypass|skirt|circumvent|dodge|sidestep|detour'),
  turn: withParticiples('turn|rotate|pivot|spin|swivel|pan'),
  touch: withParticiples(`hit|touch|bump|bump into|run into|run over|crash into|drive into|drive over|knock|knock over
    knock down|knock into|collide with|disturb|clip`),
  put: withParticiples(
    'put|place|set|lay|drop|move|hold|position|bring|shift|slide|nudge|stand|leave|stack|insert|throw|toss',
  ),
};

export const COLORS = 'black|white|red|blue|green|yellow|grey|gray|brown|pink|purple|orange|beige|silver|gold';
/** No name ends with one of these, so a comma or an "and" after it is inside the name. */
export const ADJECTIVES = `${COLORS.replace('|orange', '')}|dark|big|large|small|little|tall|short|long|round|square|wooden`;
export const DETERMINERS = 'the|a|an|my|your|our|that|this|those|these|any|some';

/** A robot can go through these. */
export const OPENINGS = `door|doors|doorway|doorways|gap|opening|entrance|entranceway|entry|entryway|exit|gate|gateway|arch
  archway|passage|passageway|threshold|doorframe`;
/** Other things stand on these. */
export const SURFACES = `table|tabletop|counter|countertop|top|worktop|desk|shelf|bench|workbench|island|dresser|stand
  nightstand|sofa|couch|bed|chair|armchair|ottoman|floor|ground|cabinet|vanity|cart|shelves|unit|rack|tank|stool|seat|console|bookshelf|bookcase|surface`;
/** These are too small for a thing in them to have a side of its own. */
export const HOLDERS =
  'plate|dish|saucer|bowl|cup|mug|glass|pot|pan|jar|tray|basket|box|bin|can|coaster|block|cube|book';
export const ROOMS = 'room|kitchen|living room|dining room|bedroom|bathroom|office';
export const PEOPLE = 'person|people|man|woman|guy|lady|boy|girl|child|kid|worker|one';
export const HALLS = 'hall|hallway|corridor|aisle';
/** A robot cannot follow these, since they do not move. */
export const WAYS_ALONG =
  'wall|walls|hall|hallway|corridor|aisle|path|line|road|track|route|fence|signs|arrows|edge|lead|suit|orders|instructions';

/** No name holds one of these. */
const FUNCTION_WORDS = `${DETERMINERS}|its|his|her|their|it|them|him|he|she|they|me|you|i|we|there|here
  to|toward|into|onto|on|at|in|inside|outside|by|of|from|for|with|within|via|past|around|through|over|under|underneath
  above|atop|below|beneath|behind|beside|near|next|between|across|along|against|opposite|beyond|away|apart|up|down|off|out
  and|or|then|so|if|when|while|whilst|until|after|before|once|as|because|than|like|about
  do|does|did|is|are|was|be|am|will|would|could|should|must|shall|may|might|has|have
  what|where|which|who|why|how|whichever|either
  go|going|get|getting|move|moving|drive|driving|heading|come|coming|pass|passing|keep|keeping|stay|staying|stop|stopping
  leave|leaving|take|taking|put|make|continue|proceed|wait|bring|fetch|grab|grasp|follow|tell|ask|say|find|see|steer
  steering|dodging|skirting|using|hitting|touching|mind|rotate|turning|facing|wearing|holding|carrying|containing|looking|located|situated
  placed|moved|goes|stays|remains|sits|lies|sleep|careful|watching|beware|relative|compared
  sorry|actually|rather|twice|first|afterwards|ahead|forward|backward|clockwise|counterclockwise|yonder|still|too|also|only
  provided|whenever|now|later|tomorrow|maybe|perhaps|slightly|something|anything|somewhere|anywhere|everything
  standoff|distance|direction|seconds|minutes|hours|degrees|°|feet|meters|metres`;

/** These are in a name, as in "fire exit" and "turn table", unless a verb's usual words come after them. */
export const VERBS_OR_NOUNS = `turn|face|look|walk|head|step|cross|enter|exit|return|approach|watch|open|close|shut|pick
  place|set|drop|carry|reach|travel|spin|pivot|hang|veer|back|reverse`;

/** These are verbs if an object follows, as in "go to the sink wash hands". */
export const TRANSITIVE_VERBS =
  'send|give|show|wash|rinse|carry|search|explore|retrieve|remove|enter|approach|identify|eat';

/** With no article before them, these are verbs. */
export const MOSTLY_VERBS = 'stand|walk|face|turn|look|reach|approach|enter|return|travel|carry|pick|veer|retrieve|use';

/** No name ends with one of these, which give a way. */
export const ADVERBS = `north|south|east|west|northeast|northwest|southeast|southwest|o'clock|more|further|farther|hard|sharp
  sideways`;

/** Alone, these name no thing. */
export const NO_NAMES = `left|right|side|way|round|back|front|straight|reverse|closer|nearer|close|little
  middle|center|centre|steps|step|far|other|same|lot`;

const NEVER_IN_A_NAME = new Set(listOf(FUNCTION_WORDS));
const GRAMMAR_WORDS = new Set([...NEVER_IN_A_NAME, ...listOf('left|right|turn|face|walk|back|straight')]);
const BEFORE_A_NOUN = new Set(
  listOf(`${DETERMINERS}|${ADJECTIVES}|to|toward|orange|metal|plastic|nearest|closest|farthest|leftmost|rightmost`),
);

/** No name ends with it, so the word after it is a part of the name. */
export const standsBeforeNoun = (word: string): boolean => BEFORE_A_NOUN.has(word);
export const isFunctionWord = (word: string): boolean => NEVER_IN_A_NAME.has(word);
export const isGrammarWord = (word: string): boolean => GRAMMAR_WORDS.has(word);
