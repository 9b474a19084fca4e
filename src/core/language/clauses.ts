// The clauses that a sentence may have. A sentence with any other words is refused, so nothing in it is ignored.
import { UNIT } from './numbers.ts';
import { compile, Phrase } from './patterns.ts';
import { NAME, PASSED, SIDE } from './phrases.ts';

/**
 * What one clause says. Each field is the text of a named group.
 * `side` is the robot's side of the obstacle, and `keptSide` the side of the robot on which the obstacle stays.
 */
export type Clause = Partial<
  Record<
    | ('target' | 'carried' | 'obstacle' | 'shunned' | 'topic' | 'excluded' | 'bare' | 'crossed')
    | (
        | 'side'
        | 'keptSide'
        | 'notSide'
        | 'ownSide'
        | 'excludedSide'
        | 'bareSide'
        | 'hint'
        | 'camera'
        | 'standoff'
        | 'from'
      )
    | ('point' | 'frame' | 'frameAfter' | 'metres' | 'way' | 'barePoint' | 'bareMetres')
    | ('stop' | 'correction' | 'prohibited' | 'go' | 'avoiding' | 'placed' | 'afterCarried')
    | ('halt' | 'returns' | 'later' | 'keepsAway'),
    string
  >
>;

/** A clause, or a pause or linking word between two, with its words. */
export interface Spoken {
  says: Clause;
  words: string;
  isLink: boolean;
}

const MOVE =
  '(?:go|going|get|getting|move|moving|drive|driving|head|heading|come|coming|roll|rolling|walk|walking|navigate|navigating|proceed|travel|continue|continuing|carry on|return|steer|swing|scoot|slip|squeeze|sneak|cut|mano?eu?v(?:re|er|ring|ering)|swerve|weave|circle|loop|curve|edge|nip|sidestep|step|cruise|wander|advance|route|driving|steering|(?:plan|find|plot|take) a (?:path|route|way)|(?:make|making|work|working|find) your way|take (?:me|us|yourself)|(?:get|bring|move) yourself)';
const TOOL =
  '(?:(?:move|moving|bring|put|position|hold|take|get|extend|lower) (?:your|the) (?:gripper|hand|arm|tool|end effector)|(?:reach|reaching|stretch|extend)(?: out)?)';
const GO = `(?:${TOOL}|${MOVE})(?: (?:on|over|up|back|straight|across|down|right up|all the way|along|close))*`;
const STAND =
  '(?:stand|standing|wait|waiting|park|parking|stop|stopping|hover|hovering|end up|ending|finish|position|place|station|sit|stay|end|halt|pull up|line up|hide|tuck in|be)';
const KEEP = '(?:keep|keeping|stay|staying|bear|bearing|veer|stick)';
const AROUND = '(?:a?round|past|by)';
const PASS = `(?:(?:${GO} )?a?round|${GO} (?:past|by)|past|(?:pass|passing)(?: by)?|overtake|overtaking|bypass|bypassing|skirt(?:ing)?(?: a?round)?|circumvent|dodge(?: a?round)?|sidestep|detour a?round|reach(?:ing)? (?:a?round|past))`;
const TOUCH =
  '(?:hit|hitting|touch|touching|(?:bump|bumping|run|running|crash|crashing|drive|driving)(?: into| over)|bump|bumping|(?:knock|knocking)(?: over| down| into)?|(?:collide|colliding) with|disturb|disturbing|clip|clipping)';
const SHUN = `(?:avoid(?:ing)?(?: ${TOUCH})?|dodging|mind(?:ing)?|(?:watch|watching|look) out for|watch|beware of|(?:be )?careful (?:of|with)|(?:(?:${KEEP}|steer|steering) (?:well |far )?)?(?:away from|clear of|far from)|${KEEP} (?:(?:your|a safe) distance from|off|out of the way of)|(?:without(?: your \\w+)?|do not|(?:be |being )?careful not to|take care not to|not to|not|never) (?:${TOUCH}|${MOVE} (?:anywhere )?(?:near|(?:too )?close to))|(?:on|take|taking|using|via) the (?:far )?side (?:that is )?(?:(?:facing |farthest |furthest )?away from|opposite(?: to| from)?|(?:farthest|furthest) from))`;
const ON = '(?:on|to|by|via|from|along|toward|using)';
const LENGTH = `[\\d.]+${UNIT}`;
/** In "go left 2 m", left is no side. */
const NO_LENGTH = `(?! (?:by |for )?${LENGTH}(?: ,|$| and))`;
const coordinate = (axis: string): string => `(?:${axis} (?:equals |is )?)?-?[\\d.]+${UNIT}?`;
const THEN = '(?:,|(?: ,)?(?: and)? )';
const COORDINATES = `${coordinate('x')}${THEN}${coordinate('y')}(?:${THEN}${coordinate('z')})?`;
const FRAME = '(?:map|odom|base(?:_link)?)';
const POINT = `(?:(?:the )?(?<frame>${FRAME}) )?(?:(?:the )?(?:coordinates?|point|position|location|spot|waypoint|pose) )?(?<point>${COORDINATES})(?:(?: ,)? (?:in|on) (?:the )?(?<frameAfter>${FRAME})(?: frame| coordinates)?)?`;
const WAY = `(?:straight ahead|straight on|straight forward|straight|forwards?|ahead|backwards?|back|(?:to (?:the|your) )?${SIDE}(?! of))`;
/** Where to be, relative to a thing. */
const BESIDE = `(?:(?:(?:a?round |over )?(?:on|to|at|by) |a?round )?(?:the )?(?:${SIDE}|front|back|far|rear|other)(?: side)? of|in front of|in behind|(?:a?round )?behind|(?:right )?above|over(?= the| it))`;
const CARRIED = `(?!(?:your|the) (?:gripper|hand|arm|tool|end effector)\\b)${NAME}`;
const HINT_END = '(?= , | (?:and|then|when|as|to get|to reach)\\b|$)';

/** Earlier patterns are tried first. */
const PATTERNS = [
  // Corrections and prohibitions.
  `(?<halt>(?:stop|quit|cease|cancel|abort) (?=\\w+ing\\b)(?:${MOVE}|approaching|passing|following|reaching)\\b[^,]*?)(?= , | (?:and|then) |$)`,
  '(?<halt>(?:, (?:stop|halt|freeze) ?)+)$',
  `(?<returns>${MOVE} back|return)(?= ,|$)`,
  '(?<later>then|afterwards|after that)',
  '(?<correction>(?:no(?: ,)? wait|no(?! \\w+ing\\b)|wait(?! (?:on|at|by|near|next|behind|in|to the)\\b)|sorry|actually|oops|rather|i mean|i meant|make (?:that|it)|scratch that|correction|on second thoughts?|change of plans?|or rather))',
  `(?:do not|not|never) (?:${GO} |${KEEP} |pass (?:it )?|take |use )?(?:${ON} )?(?:the |its )?(?<notSide>${SIDE})(?: side)?(?: of (?<obstacle>${PASSED}))?`,
  `(?:do not|not|never) ${PASS} (?<obstacle>${PASSED}) ${ON} (?:the|its) (?<notSide>${SIDE})(?: side)?`,
  `avoid(?:ing)? (?:the|its) (?<notSide>${SIDE})(?: side)?(?: of (?<obstacle>${PASSED}))?`,
  `(?:the )?(?<notSide>${SIDE})(?: side)? is (?:blocked|closed|too narrow)`,
  '(?<excludedSide>not (?:behind|in front of|above) it|not (?:behind|in front))',
  `(?<avoiding>avoid) (?<shunned>${NAME})`,
  `${SHUN} (?<shunned>${NAME})(?: over)?`,
  `(?:do not|never) ${GO} (?:to|toward) (?<prohibited>${NAME})`,
  `(?<hint>(?:not|without|do not|never)(?: ${MOVE})? (?:over|across|through|near|next to|by|under|past|in front of) ${NAME})`,
  `(?:not(?: to)?|instead of|rather than|forget(?: about)?|ignore) (?<excluded>${NAME})`,

  // Passing on a side.
  `(?:${PASS}|${GO}) (?:the )?(?<obstacle>${PASSED}) with it (?:on|to) your (?<keptSide>${SIDE})(?: side)?`,
  `give (?<shunned>${NAME}) (?:a wide berth|(?:some |plenty of )?(?:room|space))`,
  `(?:when|once) you (?:get to|reach|come to|see) (?<topic>${NAME})`,
  `(?:keep|keeping|leave|leaving|with|have|having) (?<obstacle>${PASSED}) (?:on|to|at) (?:your|the) (?<keptSide>${SIDE})(?: side)?`,
  `so (?:that )?(?<obstacle>${PASSED}) is (?:on|to) your (?<keptSide>${SIDE})(?: side)?`,
  `(?:so (?:that )?)?(?<obstacle>${PASSED}) (?:stays|remains|(?:should|must|needs to) (?:be|stay)|ends up) (?:on|to) your (?<keptSide>${SIDE})(?: side)?`,
  `(?:(?:${PASS}|${GO}|${KEEP}|take|taking|use|using) )?(?:${ON} )?(?:the )?(?<side>${SIDE})(?: side| way| route| path)? (?:of|${AROUND}) (?<obstacle>${PASSED})`,
  `(?:(?:${PASS}|${GO}|${KEEP}|take|taking|use|using|do (?:it|so))(?: ${ON})?|${ON})(?: the| its| their)? (?<side>${SIDE})(?: side)?${NO_LENGTH}`,
  `(?:the )?(?<bareSide>${SIDE})(?: side)?${NO_LENGTH}`,
  '(?:(?:on|take|pick|choose) )?(?:(?:whichever|whatever|either|any) (?:side|way)(?: you (?:like|want|prefer|choose)| is (?:fine|easier|best|wider|okay)| has more (?:room|space))?|the side with (?:more|the most) (?:room|space)|(?:i do not (?:care|mind)|it does not matter|you (?:choose|pick|decide))(?: which| the)?(?: side| way)?|your choice)',
  `(?:take|use|pass on|go a?round) the (?:roomier|wider|clearer|easier) side of (?<obstacle>${PASSED})`,
  `(?:on|to) your (?<ownSide>${SIDE})(?: side)?`,
  `do not (?:put|place|set) (?<carried>${CARRIED}) ${BESIDE} ${NAME}`,
  `(?:(?:${GO}|${KEEP}|pass|passing|take|taking|use|using|choose|pick) )?(?<hint>(?:${ON} )?(?:the|whichever|whatever) (?:same )?side (?:with|without|where|that|which|has|is|of|as|near|nearest|nearer|closest|closer|next to|by|facing|toward) .+?)${HINT_END}`,
  `(?<hint>${ON} the (?!${SIDE}|other|far|same|opposite|wrong|near)[^ ,]+(?: [^ ,]+)? side)(?! of)`,
  `(?:as (?:seen|shown|viewed|it appears|it looks|you see it) )?(?:from|in|by|according to|relative to|going by) (?:the |your )?(?<camera>camera|picture|image|photo)(?:'s)?(?: (?:point of view|view|viewpoint|perspective|image|frame|picture))?`,
  'as (?:the|your) (?<camera>camera|picture|image) (?:sees|shows) it',

  // Places in coordinates.
  `(?:in|on|using) (?:the )?(?<frame>${FRAME})(?: frame| coordinates)?`,
  `(?:(?:to )?${GO} |on |(?:on|along) (?:the|your) way )?(?:to |toward )${POINT}`,
  `(?:to )?(?:${STAND} at|reach|(?:your |the )?(?:new )?(?:goal|destination|target)(?: is)?(?: ,)?) ${POINT}`,
  `(?:${GO} |${KEEP} going )?(?:(?:by|for) )?(?<metres>${LENGTH}) (?<way>${WAY})`,
  `(?:(?:${MOVE}|step|shift|slide) )?(?<way>${WAY}|back up|reverse|advance) (?:(?:by|for) )?(?<metres>${LENGTH})`,
  `(?:back up|reverse) (?<metres>${LENGTH})(?<way>)`,

  // How near to stop.
  `(?:(?:${GO}|${KEEP}) )?(?:no|not(?: any)?|do not ${GO}(?: any)?) (?:closer|nearer) than (?<standoff>${LENGTH})(?: (?:to|from) (?<from>${NAME}))?(?<keepsAway>)`,
  `(?:(?=stay|keep|leav|with)(?<keepsAway>)|)(?:until you are|${STAND}|${KEEP}|halt|leave|leaving|${GO}(?: to|(?= within| ${LENGTH} (?:from|short|before|${BESIDE})))|to|with)(?: within| at| back)?(?: a)?(?: (?:distance|gap|standoff) of)? (?<standoff>${LENGTH})(?! past| a?round)(?: (?:gap|distance|clearance|standoff|of (?:space|clearance|distance|room)))?(?: away| back| short| clear)?(?: (?:from|of|before|to) (?<from>${NAME}))?`,
  `(?<standoff>${LENGTH}) (?:away|short|standoff)(?: (?:from|of) (?<from>${NAME}))?(?<keepsAway>)`,

  // An arm that puts a thing down.
  `(?:put|putting|place|placing|set|setting|lay|drop|move|moving|hold|position|bring|shift|slide|stand|leave)(?: down)? (?<carried>${CARRIED})(?: down| over)?(?: so (?:that )?it (?:is|sits|ends up))? (?<side>${BESIDE}) (?<obstacle>${NAME})(?<placed>)`,
  `(?:i (?:want|need|would like) )(?<carried>${CARRIED})(?: placed| put| moved| to be)? (?<side>${BESIDE}) (?<obstacle>${NAME})(?<placed>)`,
  `(?<bare>${PASSED}) (?<side>${BESIDE}) (?<obstacle>${NAME})(?<afterCarried>)`,
  `(?<carried>${CARRIED}) (?:goes|should go|belongs|needs to go) (?<side>${BESIDE}) (?<obstacle>${NAME})(?<placed>)`,
  `(?:put|place|set|move|lay|drop|hold)(?: down)? (?<carried>${CARRIED})(?: down)?(?<placed>)`,
  `(?:pick up|take|grab|lift) (?<carried>${CARRIED})`,
  `pick (?<carried>${CARRIED}) up`,

  `(?:pass|passing|cross|crossing) (?<side>behind|in front of) (?<crossed>${NAME})`,

  // Going to a thing, or to a side of it.
  `(?:(?:${GO}|${STAND}|${KEEP}|pass|passing)(?: and ${STAND}| so (?:that )?(?:it|you) (?:is|are)| until you are)? )?(?<side>${BESIDE}) (?<obstacle>${NAME})`,
  `(?:to )?(?:${GO} (?:to|toward|for|near|next to|beside|(?:closer|nearer) to)|approach(?:ing)?|reach(?:ing)?|find|locate|visit|aim for|make for|(?:${STAND}|meet me|i (?:need|want) you(?: over)?) (?:at|by|near|next to|beside)|(?:your |the )?(?:new )?(?:goal|target|destination)(?: is| ,)|(?:${STAND}|arrive|dock) at|(?:on |over )?(?:to|toward)|(?:on|along) (?:the|your) way to|until you (?:reach|get to)) (?<target>${NAME})`,
  `reach (?:a?round|past) (?<obstacle>${PASSED}) for (?<target>${NAME})`,
  `${GO} (?<target>there)`,
  `${GO} (?:to )?where (?<target>${NAME}) (?:is|are|stands)`,
  `(?<topic>${NAME}) (?:is|are) (?:very )?(?:fragile|delicate|hot|wet|sharp|asleep|sleeping|close|ahead)`,
  `(?<target>${NAME}) is (?:where (?:you )?(?:go|be|are going)|(?:your|the) (?:goal|target|destination))`,
  `(?:to )?${PASS} (?<obstacle>${PASSED})`,
  `there (?:is|are) (?<shunned>${NAME}) (?:(?:that is )?in (?:the|your) (?:way|path)|blocking (?:the|your) (?:way|path))`,
  `(?<shunned>${NAME}) (?:is|are) (?:in (?:the|your) (?:way|path)|blocking (?:you|(?:the|your) (?:way|path)))`,
  `(?:there (?:is|are)|(?:do you |you )?see|look at|notice) (?<topic>${NAME})(?: ahead| over there| there)?`,

  `(?<stop>(?:stop|halt|freeze|cancel|abort|pause|hold|stay|stand|wait|remain)(?: (?:it|that|this|moving|driving|everything|the task|the robot|on|still|put|here|there|position|down|right there|right here|where you are|in place|what you are doing|(?:for )?a (?:moment|second|minute|bit)|quickly|right now|right away))*|never ?mind(?: that)?|forget (?:it|that|about it)|do not move|emergency stop)`,
  `(?<go>${GO}(?: through| ahead| past| by| a?round)?|pass)(?! (?:well |far )?away)`,
  `(?<barePoint>)${POINT}`,
  `(?<bareMetres>${LENGTH})`,
  `(?<bare>${NAME})`,
];

const BEFORE_A_BARE_NAME = [',', 'mean', 'meant', 'sorry', 'wait', 'no', 'rather', 'that', 'actually', 'but'];

const LINK = compile(
  '(?:(?:when|as|while|whilst) you(?: are)?|,|and|but|so|while|whilst|by|also|instead|first|next(?= ,)|finally|from there|after(?= \\w+ing\\b)|in order)(?: |$)',
);

// Each ends at the end of a word.
const CLAUSES = PATTERNS.map((pattern) => compile(`(?:${pattern})(?: |$)`));

/** `rest` is what could not be read, after the most clauses that could. Each place in the text is tried once. */
export function clausesOf(text: string): { clauses: Spoken[]; rest: string } {
  const phrase = new Phrase(text);
  const isPlacing = /^(?:put|place|set|move|lay|drop|hold) /.test(text);
  const read = new Map<number, { clauses: Spoken[]; end: number }>();

  function fits({ bare, afterCarried }: Clause, start: number): boolean {
    // A name alone must stand between pauses, or it could be any unknown words.
    if (bare && start > 0 && !BEFORE_A_BARE_NAME.some((word) => text.endsWith(word, start - 1))) return false;
    return afterCarried === undefined || isPlacing;
  }

  function from(start: number): { clauses: Spoken[]; end: number } {
    if (read.has(start)) return read.get(start)!;
    let best = { clauses: [] as Spoken[], end: start };
    for (const pattern of [...CLAUSES, LINK]) {
      if (best.end === text.length) break;
      const match = phrase.match(pattern, start);
      if (!match || !fits(match.groups, start)) continue;
      const after = from(match.end);
      if (after.end <= best.end) continue;
      const clause = { says: match.groups, words: text.slice(start, match.end).trim(), isLink: pattern === LINK };
      best = { clauses: [clause, ...after.clauses], end: after.end };
    }
    read.set(start, best);
    return best;
  }

  const { clauses, end } = from(0);
  return { clauses, rest: text.slice(end) };
}
