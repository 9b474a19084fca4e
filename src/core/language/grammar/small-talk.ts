// A whole statement or question that cannot be a stop, a warning or a correction. Each of those must point at the scene,
// the robot's motion, what the speaker wants, or some harm. So a clause with no such word leaves the task alone.
import { isNegation } from '../negation.ts';
import { singularOf } from '../words.ts';
import { ADJECTIVES, HALLS, OPENINGS, ROOMS, VERBS } from './lexicon.ts';
import { after, ahead, END, listOf, not, opt, or, seq, upTo, wordThat } from './notation.ts';

export const GOOD = `good|great|nice|fine|perfect|excellent|awesome|amazing|wonderful|brilliant|fantastic|cool|lovely|super|neat
  smart|clever|cute|helpful|impressive|interesting|funny|beautiful|best|kind|sweet|correct`;

const MAY_MATTER = {
  pointing: 'this|that|these|those|there|here|one|other|another|same|both|either',
  place: `left|right|ahead|forward|back|backward|behind|front|side|near|nearer|next|close|closer|far|farther|further|away|around
    past|over|under|above|below|beside|between|across|through|into|onto|toward|off|out|down|way|path|route|direction|where
    which|floor|ground|stair|step|ramp|edge|wall|corner|cable|wire|cord|${OPENINGS}|${HALLS}|${ROOMS}|${ADJECTIVES}`,
  motion: `${Object.values(VERBS).join('|')}|follow|following|face|facing|approach|approaching|crossing|reach|pushing|pulling
    dragging|stopped|passed|missed|turned|moved|arrived|dropped|fast|faster|slow|slower|speed|wheel|goal|target|task|job`,
  wish: `want|wanted|need|needed|prefer|preferred|wish|rather|should|must|would|could|will|can|may|might|shall|supposed|mean|meant
    said|say|saying|told|asked|ordered|sent|changed|change|mind|forgot|guess|think|thought|sure|better|worse|actually|sorry|oops
    wrong|mistake|mistaken|error|misspoke|kidding|joking|lied|done|finished|enough|too|again|still|already|yet|why|if|until
    command|instruction|order|happening|matter|cancel|cancelled|abort|freeze|pause|quit|late`,
  harm: `help|careful|watch|look|danger|dangerous|unsafe|safe|risk|emergency|alarm|fire|smoke|smoking|burning|hot|wet|slippery
    water|flood|flooded|leak|leaking|spill|spilled|spilt|gas|smell|glass|sharp|fragile|broke|broken|breaking|damage|damaged|loose
    stuck|trapped|caught|pinched|pinned|crushed|crushing|blocked|blocking|closed|locked|fall|falling|fell|fallen|tipping|slipped|tripped|crash|crashed|hit|bumped
    hurt|hurting|pain|injured|bleeding|blood|sick|ill|dizzy|faint|fainted|unconscious|collapsed|unwell|choking|dying|dead|breathe|attack|scared|scaring|afraid|frightened|worried|nervous|uncomfortable|unhappy|angry|hate
    trouble|problem|bad|terrible|awful|low|empty|flat|failing|failed|ow|ouch|grief|god|lord|heavens|hell|noise|blind|deaf|asleep|sleeping|ambulance|police|doctor
    foot|feet|toe|leg|knee|ankle|hand|finger|arm|child|children|kid|baby|toddler|dog|cat|puppy|kitten|pet|someone|somebody|something|people`,
};

function isNoneOf(...lists: string[]): (word: string) => boolean {
  const known = new Set(lists.flatMap(listOf));
  return (word) =>
    /^[a-z'-]+$|^\d+$/.test(word) && !isNegation(word) && !known.has(word) && !known.has(singularOf(word));
}

const isHarmless = isNoneOf(...Object.values(MAY_MATTER));

const TIME = seq('this|last|next', 'morning|afternoon|evening|night|week|weekend|month|year|summer|winter');
const WORD = or(TIME, seq(not('you|your|robot'), wordThat(isHarmless)));
const ENDS = ahead(or(',', END));
const ANY_WORDS = upTo(16, WORD);
/** With "the" or "a", the words may point at a thing here, as in "I like the chair" and "it is a sofa". */
const NO_THING = seq(not('the|a|an'), WORD);

const AUXILIARY = 'am|is|are|was|were|have|has|had|do|does|did';
const VERB = or(
  AUXILIARY,
  `like|likes|love|loves|enjoy|enjoys|live|lives|work|works|know|knows|feel|feels|hope|play|plays|teach|teaches|study|studies
  went|saw|ate|met|made|bought|slept|read|won|spent|wrote|took`,
  wordThat((word) => /^[a-z]{3,}ed$/.test(word) && isHarmless(word)),
);
const RELATIVE = `sister|brother|mother|father|mum|mom|dad|parents|wife|husband|partner|son|daughter|aunt|uncle|cousin|grandma
  grandpa|grandmother|grandfather|friend|friends|family|boss|colleague|neighbour|neighbor|team|name|birthday|favourite|favorite`;
const SOMEONE = or('i|we|he|she|they', seq('my|our|his|her', RELATIVE, upTo(2, not(VERB), WORD)));

/** These are in no room. */
const TOPIC = or(
  TIME,
  `yesterday|tomorrow|today|tonight|ago|weather|rain|raining|rainy|snow|snowing|sun|sunny|cloudy|windy|day|holiday|vacation
  weekend|birthday|news|game|match|film|movie|music|song|traffic|lunch|dinner|breakfast|o'clock|monday|tuesday|wednesday|thursday
  friday|saturday|sunday`,
);

/** Of another day, a story may speak of places and of going: "my mum is coming tomorrow". */
const OTHER_DAY = or(seq('last|next', 'night|week|weekend|month|year|summer|winter'), 'yesterday|tomorrow');
const STORY_WORD = seq(
  not('you|your|robot|stop|wait|halt'),
  wordThat(isNoneOf(MAY_MATTER.pointing, MAY_MATTER.wish, MAY_MATTER.harm)),
);
const STORY = seq(
  SOMEONE,
  not(after('we'), 'are'),
  VERB,
  upTo(12, not(OTHER_DAY), STORY_WORD),
  OTHER_DAY,
  ANY_WORDS,
  ENDS,
);

/** "Good" and "fine" are not among these, since "the chair is fine" may choose the chair. */
const PRETTY = seq(opt('very|so|really'), 'nice|lovely|beautiful|pretty|cute|delicious|funny|interesting');
const COMPLIMENT = or(
  seq('the|your|my', upTo(2, not(VERB), WORD), 'is|are|was|looks|look', PRETTY),
  seq('that is a|this is a|it is a', PRETTY, WORD),
  seq('you look', GOOD),
  seq(opt('what'), opt('a|an'), GOOD, NO_THING),
);

const STATEMENT = or(
  STORY,
  // With no topic, "he" or "she" is someone here.
  seq(
    not('he|she|they'),
    SOMEONE,
    opt('really|just|also|always'),
    VERB,
    upTo(16, or(NO_THING, seq(after('am|have|has|had|bought|at|as|for'), 'a|an'))),
    ENDS,
  ),
  seq(
    ahead(upTo(12, not(TOPIC), WORD), TOPIC),
    or(SOMEONE, 'it', TOPIC, seq('the|my|our', WORD)),
    upTo(2, not(VERB), WORD),
    VERB,
    ANY_WORDS,
    ENDS,
  ),
  seq(COMPLIMENT, upTo(3, TOPIC), ENDS),
);

/** What the robot is like, and not what it does. */
const ABOUT_THE_ROBOT = or(
  'do you like|do you love|do you know|do you have|do you speak|do you dream|do you sleep|have you ever|have you had|did you have|did you enjoy',
  'how old are you|who made you|who built you|how much do you weigh|are you a robot|are you alive|are you happy|are you tired|are you hungry',
  seq('what is|how is|is', 'your', 'name|favourite|favorite|battery|day|age'),
);
const QUESTION = seq(
  or(
    ABOUT_THE_ROBOT,
    seq('who|when|what|how', not('about'), upTo(2, not(VERB), WORD), VERB, WORD),
    seq('is|are|was|were|has|does|did', ahead('the|it|my|our|i|we|he|she|they'), not('it the|it a|it an'), WORD, WORD),
  ),
  ANY_WORDS,
  ENDS,
);

export const SMALL_TALK = or(STATEMENT, QUESTION);
