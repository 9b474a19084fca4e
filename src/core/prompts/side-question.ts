// Asks which side, in the picture's own terms, and turns the answer into the robot's. The model never changes frames.
import type { PixelBox, Rgb } from '../contracts/images.ts';
import type { PassingSide } from '../contracts/messages.ts';
import type { PictureFormat } from '../contracts/profile.ts';
import type { Inquiry } from '../contracts/question.ts';
import { dot, leftOf, level, minus, unit, type Vec3 } from '../geometry/rigid.ts';
import { middleOf, rayThrough } from '../perception/from-box.ts';
import type { Frame } from '../perception/frame.ts';
import { choose, type Choice } from './choice.ts';
import { sideOrderedBy, swapSides, TRIAL_HINT } from './hints.ts';
import { memoryBlock, type Remembered } from './memory-block.ts';
import { decode, type Claim } from './relations.ts';
import { uprightOf, type Upright } from './upright.ts';
import { inOwnWords } from './wording.ts';

export interface SideQuery {
  frame: Frame;
  image: Rgb;
  format: PictureFormat;
  /** From the base to the obstacle, in the fixed frame. */
  axis: Vec3;
  obstacle: Remembered;
  obstacleAt: Vec3;
  /** Where the target is, or else what a hint says about the way to pass. */
  about: Remembered | { hint: string };
  others: Remembered[];
}

export interface SideAnswer {
  /** left, right, closer, farther, or unsure. */
  imageSide: string;
  modelSide?: PassingSide;
  /** The normal of the plane, through the camera and the obstacle, that bounds the answer. */
  normal: Vec3;
  confidence: number;
  askedAtNs: bigint;
}

/** Mean log-odds. Above the first, the mirror is not worth another picture; below the second, the answers cancel. */
const DECISIVE = 0.5;
const UNSURE = 0.15;

/** What the model has said about each frame, by axis, so that answers about several pairs cannot contradict each other. */
export type SideClaims = WeakMap<Frame, Map<string, (Claim & Choice)[]>>;

type Aim = Pick<SideQuery, 'frame' | 'axis' | 'obstacleAt'>;

function aimOf({ frame, axis, obstacleAt }: Aim): { upright: Upright; across: boolean; normal: Vec3 } {
  const upright = uprightOf(frame.fixedFromOptical, axis);
  const ray = upright.overhead ? upright.ahead : level(minus(obstacleAt, upright.eye));
  // For a camera that looks across the axis, picture-left is along it and says nothing about the side.
  const across = Math.abs(dot(ray, axis)) < Math.SQRT1_2;
  return { upright, across, normal: across ? ray : leftOf(ray) };
}

const sideOf = (towardsNormal: number, normal: Vec3, axis: Vec3): PassingSide =>
  towardsNormal * dot(normal, leftOf(axis)) > 0 ? 'left' : 'right';

/** The side on which the model has put a box; undefined if the box spans the obstacle's middle. */
export function sideOfBox(aim: Aim, box: PixelBox): SideAnswer | undefined {
  const { frame, axis, obstacleAt } = aim;
  const { across, normal, upright } = aimOf(aim);
  const [u, v] = middleOf(box);
  const leftward = (ray: Vec3): number => dot(minus(ray, unit(minus(obstacleAt, upright.eye))), normal);
  const inner = [box[0], box[2]].flatMap((x) =>
    [box[1], box[3]].map((y) => leftward(rayThrough(frame, [(x + u) / 2, (y + v) / 2]))),
  );
  if (across || !inner.every((offset) => offset * inner[0] > 0)) return undefined;
  return {
    imageSide: inner[0] > 0 ? 'left' : 'right',
    modelSide: sideOf(inner[0], normal, axis),
    normal,
    confidence: NaN,
    askedAtNs: frame.stampNs,
  };
}

export function* askSide(query: SideQuery, said: SideClaims): Inquiry<SideAnswer> {
  const { frame, image, format, axis, obstacle, about, others } = query;
  const { upright, across, normal } = aimOf(query);
  const words: [string, string] = across ? ['farther', 'closer'] : ['left', 'right'];

  // Each question is asked both ways round, which cancels a liking for one word.
  const votes: Choice[] = [];
  const mean = (): number => votes.reduce((sum, { logOdds }) => sum + logOdds, 0) / votes.length;
  function* vote(text: string, mirror: boolean, reversed: boolean): Inquiry<void> {
    // A small model takes whatever is listed first to be on the left, so the lines swap with the names.
    const pair = 'hint' in about ? [obstacle] : reversed ? [obstacle, about] : [about, obstacle];
    const context = memoryBlock([...pair, ...others], upright, frame.stampNs, mirror);
    const choice = yield* choose(
      { context, text, picture: { image, format, turnRad: upright.turnRad, mirror } },
      words,
    );
    votes.push(reversed === (mirror && !across) ? choice : { ...choice, logOdds: -choice.logOdds });
  }

  /** Log-odds for left. */
  function* readHint(hint: string): Inquiry<number> {
    const text = (told: string): string =>
      `I am told: ${told}\nShould I pass the ${obstacle.name} on the left or on the right? Answer with one word.`;
    votes.length = 0;
    yield* vote(text(hint), false, false);
    yield* vote(text(swapSides(hint)), true, false);
    return mean();
  }

  const asked = { normal, askedAtNs: frame.stampNs };
  const unsure = { ...asked, confidence: NaN, imageSide: 'unsure' };
  if ('hint' in about) {
    // A mirror does not swap near and far, so nothing would cancel a bias in the answer.
    if (across) return unsure;
    // Depth cannot check a hint. So its own words must agree, or the model must first read one whose answer is known.
    const ordered = sideOrderedBy(about.hint);
    if (!ordered && (yield* readHint(TRIAL_HINT)) < DECISIVE) return unsure;
    const forLeft = yield* readHint(about.hint);
    if (ordered ? forLeft > 0 !== (ordered === 'left') : Math.abs(forLeft) < DECISIVE) return unsure;
  } else {
    const relation = across ? 'closer to me or farther from me than' : 'to the left or to the right of';
    const text = (a: Remembered, b: Remembered): string => inOwnWords(`Is the ${a.name} ${relation} the ${b.name}?`);
    const axes = said.get(frame) ?? new Map<string, (Claim & Choice)[]>();
    const axis = `${words[0]} ${upright.turnRad.toFixed(1)}`;
    const claims = axes.get(axis) ?? [];
    said.set(frame, axes.set(axis, claims));
    const isAbout = ({ first, second }: Claim): boolean =>
      [first, second].every((name) => name === about.name || name === obstacle.name);
    if (!claims.some(isAbout)) {
      for (const mirror of [false, true]) {
        yield* vote(text(about, obstacle), mirror, false);
        yield* vote(text(obstacle, about), mirror, true);
        if (Math.abs(mean()) >= DECISIVE) break;
      }
      claims.push({
        first: about.name,
        second: obstacle.name,
        logOdds: mean(),
        measured: votes.every(({ measured }) => measured),
      });
    }
    const { first, logOdds } = decode(claims).find(isAbout)!;
    votes.splice(0, Infinity, {
      logOdds: first === about.name ? logOdds : -logOdds,
      measured: claims.find(isAbout)!.measured,
    });
  }

  const confidence = votes.every(({ measured }) => measured) ? 1 / (1 + Math.exp(-Math.abs(mean()))) : NaN;
  if (Math.abs(mean()) < UNSURE) return { ...unsure, confidence };
  return { ...asked, confidence, imageSide: words[mean() > 0 ? 0 : 1], modelSide: sideOf(mean(), normal, axis) };
}
