// Asks for a side as seen in the picture, and converts the answer to the robot's left or right.
import {
  asksFromBase,
  type Inquiry,
  type PassingSide,
  type PixelBox,
  type Profile,
  type Rgb,
} from '../contracts/index.ts';
import { cornersOf, cross, distance, dot, getOrCreate, leftOf, level, middleOf, minus } from '../geometry/index.ts';
import { rayThrough, scaled, spanOf, unit, uprightOf } from '../geometry/index.ts';
import type { Upright, Vec3 } from '../geometry/index.ts';
import { placeIn } from '../language/index.ts';
import type { Frame } from '../perception/index.ts';
import { baseQuestionOf } from './base-question.ts';
import { choose, type Choice } from './choice.ts';
import { forYesOrNo, memoryBlock, type Remembered } from './memory-block.ts';
import { askParts, type PartsChoice } from './parts-question.ts';
import { decode, type Claim } from './relations.ts';
import { PROMPTS } from './thresholds.ts';
import { sideInPicture, STYLES } from './wording.ts';

export interface SideQuery {
  frame: Frame;
  image: Rgb;
  profile: Profile;
  /** From the base to the obstacle, in the fixed frame. */
  axis: Vec3;
  obstacle: Remembered;
  obstacleAt: Vec3;
  obstacleCells?: Int32Array;
  /** The target, or a hint about how to pass. */
  about: Remembered | { hint: string; thing?: { name: string; isWanted: boolean } };
  /** The task's things first. */
  memory: Remembered[];
}

export interface SideAnswer {
  /** left, right, closer, farther, or unsure. */
  imageSide: string;
  modelSide?: PassingSide;
  /** The normal of the plane that separates the two possible answers. */
  normal: Vec3;
  confidence: number;
  askedAtNs: bigint;
  /** The side is that of one second later. */
  isForecast?: boolean;
}

/** Earlier answers, by frame and direction, which a new answer must not contradict. */
export type SideClaims = WeakMap<Frame, Map<string, (Claim & PartsChoice)[]>>;

interface SideView extends SideQuery {
  upright: Upright;
  /** The camera looks across the axis, so the sides appear as farther and closer. */
  isAcross: boolean;
  normal: Vec3;
  words: [string, string];
}

const { decisiveLogOdds, unsureLogOdds } = PROMPTS.side;
const NO_CHOICE: Choice = { logOdds: 0, isMeasured: false };
/** A hint whose answer is known. It tests the model first, since small ones often say the opposite side. */
const CONTROL_HINT = 'pass on the left';

const swapSides = (text: string): string =>
  text.replace(/\b(left|right)/gi, (word) => (word.toLowerCase() === 'left' ? 'right' : 'left'));

function viewOf(query: SideQuery): SideView {
  const upright = uprightOf(query.frame.fixedFromOptical, query.axis);
  const ray = upright.overhead ? upright.ahead : level(minus(query.obstacleAt, upright.eye));
  return Math.abs(dot(ray, query.axis)) < Math.SQRT1_2
    ? { ...query, upright, isAcross: true, normal: ray, words: ['farther', 'closer'] }
    : { ...query, upright, isAcross: false, normal: leftOf(ray), words: ['left', 'right'] };
}

/** A positive `sign` means the first word; 0 means unsure. */
function answerOf({ frame, axis, normal, words }: SideView, sign: number, confidence: number): SideAnswer {
  const answer = { normal, confidence, askedAtNs: frame.stampNs };
  if (sign === 0) return { ...answer, imageSide: 'unsure' };
  const modelSide = sign * dot(normal, leftOf(axis)) > 0 ? 'left' : 'right';
  return { ...answer, imageSide: words[sign > 0 ? 0 : 1], modelSide };
}

const opposite = (choice: Choice): Choice => ({ ...choice, logOdds: -choice.logOdds });

const meanOf = (votes: Choice[]): Choice => ({
  logOdds: votes.reduce((sum, { logOdds }) => sum + logOdds, 0) / votes.length,
  isMeasured: votes.every(({ isMeasured }) => isMeasured),
});

/** Asks once. An answer about a mirrored picture is converted back, so that all votes can be averaged. */
function* vote(view: SideView, text: string, things: Remembered[], mirror: boolean): Inquiry<Choice> {
  const { frame, image, profile, upright } = view;
  // The things come in the order of the question, so that its two orders cancel.
  const rankOf = ({ name }: Remembered): number =>
    things.findIndex((thing) => thing.name === name) + 1 || things.length + 1;
  const inOrder = view.memory.toSorted((a, b) => rankOf(a) - rankOf(b));
  const context = memoryBlock(inOrder, upright, frame.stampNs, mirror);
  const picture = { image, format: profile.picture, turnRad: upright.turnRad, mirror };
  // A model that is asked from the base has learnt nothing of hints, or of closer and farther.
  const needsPose = !('hint' in view.about) && !(view.isAcross && asksFromBase(profile));
  const choice = yield* choose({ context, contextVaries: true, text, picture, needsPose }, view.words);
  return mirror && !view.isAcross ? opposite(choice) : choice;
}

/** Also asks the mirrored question, which cancels a bias for one word. */
function* readHint(view: SideView, hint: string): Inquiry<Choice> {
  const text = (told: string): string =>
    `I am told: ${told}\nShould I pass the ${view.obstacle.name} on the left or on the right? Answer with one word.`;
  const plain = yield* vote(view, text(hint), [view.obstacle], false);
  const mirrored = yield* vote(view, text(swapSides(hint)), [view.obstacle], true);
  return meanOf([plain, mirrored]);
}

/** Depth cannot check a hint, so the model must first get `CONTROL_HINT` right. */
function* askHintSide(view: SideView, hint: string): Inquiry<Choice> {
  // A mirror does not swap near and far, so it cannot cancel a bias here.
  if (view.isAcross) return NO_CHOICE;
  if ((yield* readHint(view, CONTROL_HINT)).logOdds < decisiveLogOdds) return NO_CHOICE;
  const choice = yield* readHint(view, hint);
  return Math.abs(choice.logOdds) < decisiveLogOdds ? NO_CHOICE : choice;
}

/** Asks with the names in both orders: a small model tends to put the first one on the left. */
function* compareWithObstacle(view: SideView, target: Remembered): Inquiry<Choice> {
  const textOf = (a: string, b: string): string =>
    view.isAcross ? `Is the ${a} closer to me or farther from me than the ${b}?` : sideInPicture(a, b);
  const ask = (a: Remembered, b: Remembered, mirror: boolean): Inquiry<Choice> =>
    vote(view, STYLES.bare(textOf(a.name, b.name), 'one word'), [a, b], mirror);
  const votes: Choice[] = [];
  for (const mirror of [false, true]) {
    votes.push(yield* ask(target, view.obstacle, mirror));
    votes.push(opposite(yield* ask(view.obstacle, target, mirror)));
    if (Math.abs(meanOf(votes).logOdds) >= decisiveLogOdds) break;
  }
  return meanOf(votes);
}

/** The model answers for the robot, so its choice is turned into one between `view.words`. */
function* askFromBase(view: SideView, target: Remembered): Inquiry<SideAnswer> {
  const { frame, image, profile, upright, axis, normal } = view;
  const baseAt = frame.fixedFromBase.translation;
  // The axis may be from an earlier pose, and the model answers for this one.
  if (dot(level(minus(view.obstacleAt, baseAt)), axis) < Math.SQRT1_2) return answerFrom(view, NO_CHOICE);
  const { isForecast, ...words } = baseQuestionOf({ ...view, baseAt, stampNs: frame.stampNs, target });
  const picture = { image, format: profile.picture, turnRad: upright.turnRad, mirror: false };
  const choice = yield* choose({ ...words, contextVaries: true, picture, needsPose: true }, ['left', 'right']);
  return {
    ...answerFrom(view, dot(normal, leftOf(axis)) > 0 ? choice : opposite(choice), decisiveLogOdds),
    isForecast,
  };
}

function claimsAbout(frame: Frame, direction: string, known: SideClaims): (Claim & PartsChoice)[] {
  const byDirection = getOrCreate(known, frame, () => new Map());
  return getOrCreate(byDirection, direction, () => []);
}

function* askTargetSide(view: SideView, target: Remembered, known: SideClaims): Inquiry<Choice> {
  const claims = claimsAbout(view.frame, `${view.words[0]} ${view.upright.turnRad.toFixed(1)}`, known);
  const names = [target.name, view.obstacle.name];
  const isThisPair = ({ first, second }: Claim): boolean => names.includes(first) && names.includes(second);
  if (!claims.some(isThisPair))
    claims.push({ first: names[0], second: names[1], ...(yield* compareWithObstacle(view, target)) });
  const claim = decode(claims).find(isThisPair)!;
  return claim.first === target.name ? claim : opposite(claim);
}

/**
 * The view for the parts question. It is cut along the line from the robot to the obstacle, so that a camera off that
 * line has no parallax. Undefined if the camera looks across the line from too low.
 */
function partsViewOf(view: SideView): SideView | undefined {
  const { axis, obstacleAt, upright } = view;
  const normal = unit(cross(minus(obstacleAt, upright.eye), axis));
  if (Math.abs(dot(normal, leftOf(axis))) < PROMPTS.parts.minAcrossCosine) return view.isAcross ? undefined : view;
  return { ...view, normal: scaled(normal, Math.sign(dot(normal, view.normal))) };
}

function* askWhatIsThere(view: SideView, name: string, known: SideClaims): Inquiry<PartsChoice> {
  const { upright, frame, profile, obstacle, normal, about } = view;
  const claims = claimsAbout(frame, `parts ${normal.map((value) => value.toFixed(2)).join()}`, known);
  const earlier = claims.find(({ first }) => first === name);
  if (earlier) return earlier;
  const context = memoryBlock(forYesOrNo(view.memory, [name], 'hint' in about ? 1 : 2), upright, frame.stampNs);
  const reachOf = ({ track }: Remembered): number =>
    track ? distance(track.box.centre, upright.eye) + spanOf(track.box) : Infinity;
  const reachM = 'hint' in about ? Infinity : Math.max(reachOf(about), reachOf(obstacle));
  const maxRangeM = PROMPTS.parts.rangeShare * reachM;
  const query = { ...view, format: profile.picture, turnRad: upright.turnRad, context, maxRangeM };
  const choice = yield* askParts(query, placeIn(name)?.head ?? name);
  claims.push({ first: name, second: obstacle.name, ...choice });
  return choice;
}

function answerFrom(view: SideView, { logOdds, isMeasured }: Choice, minLogOdds: number = unsureLogOdds): SideAnswer {
  const confidence = isMeasured ? 1 / (1 + Math.exp(-Math.abs(logOdds))) : NaN;
  return answerOf(view, Math.abs(logOdds) < minLogOdds ? 0 : logOdds, confidence);
}

export function* askSide(query: SideQuery, known: SideClaims): Inquiry<SideAnswer> {
  const { about, profile } = query;
  const view = viewOf(query);
  const parts = partsViewOf(view);
  if ('hint' in about) {
    const { hint, thing } = about;
    const choice = parts && thing && (yield* askWhatIsThere(parts, thing.name, known));
    if (!choice) return answerFrom(view, yield* askHintSide(view, hint));
    return answerFrom(parts, thing.isWanted ? choice : opposite(choice), PROMPTS.parts.minHintLogOdds);
  }
  if (asksFromBase(profile) && about.track && view.obstacle.track) return yield* askFromBase(view, about);
  // With no range the memory has no side, and a small model does best if it is asked what is in the picture.
  const needsParts = profile.sideQuestion === 'parts' || asksFromBase(profile);
  const choice = parts && needsParts ? yield* askWhatIsThere(parts, about.name, known) : undefined;
  if (choice && !choice.areAlike) return answerFrom(parts!, choice);
  // A model that needs the parts question is poor at this one, so it must be sure.
  const minLogOdds = needsParts ? decisiveLogOdds : undefined;
  return answerFrom(view, yield* askTargetSide(view, about, known), minLogOdds);
}

/** The side of the obstacle that a box is on; undefined if its central half spans the obstacle's middle. */
export function sideOfBox(query: SideQuery, box: PixelBox): SideAnswer | undefined {
  const view = viewOf(query);
  const [u, v] = middleOf(box);
  const toObstacle = unit(minus(query.obstacleAt, view.upright.eye));
  const rays = cornersOf(box).map(([x, y]) => rayThrough(query.frame, [(x + u) / 2, (y + v) / 2]));
  const offsets = rays.map((ray) => dot(minus(ray, toObstacle), view.normal));
  const isOnOneSide = offsets.every((offset) => offset * offsets[0] > 0);
  return isOnOneSide && !view.isAcross ? answerOf(view, offsets[0], NaN) : undefined;
}
