// Detects that two nodes publish the transform of one frame. It uses the values, because TF does not name the sender.
import { angleBetween, degrees, distance, interpolate, radians, type Rigid } from './rigid.ts';
import { toSeconds } from './time.ts';

export interface Sample {
  stampNs: bigint;
  parent: string;
  parentFromChild: Rigid;
}

/** A transform that replaced a different one with the same stamp. */
export interface Overwrite {
  earlier: Sample & { isStatic: boolean };
  later: Sample & { isStatic: boolean };
  /** It restores the value that the last overwrite replaced, or comes soon after it. */
  isRepeated: boolean;
}

export interface Conflict {
  text: string;
  /** False if one node may have corrected its transform. */
  isCertain: boolean;
}

/** Above the noise of odometry and of joint encoders. */
const NOISE = { metres: 0.03, rad: radians(2) };
/** Per second squared. More than a robot, an arm or a hand reaches when it moves back and forth. */
const MAX_ACCELERATION = { metres: 15, rad: 60 };
const MIN_SPIKES = 3;
const RECENT_S = 2;
const FIX = 'two nodes seem to publish it, so stop one of them';

const isApart = (a: Rigid, b: Rigid, metres: number, rad: number): boolean =>
  distance(a.translation, b.translation) > metres || angleBetween(a, b) > rad;

const gapOf = (a: Rigid, b: Rigid): string =>
  `${distance(a.translation, b.translation).toFixed(2)} m and ${degrees(angleBetween(a, b)).toFixed(0)}°`;

export const differ = (a: Sample, b: Sample): boolean =>
  a.parent !== b.parent || isApart(a.parentFromChild, b.parentFromChild, NOISE.metres, NOISE.rad);

/** The interpolated pose, if a sample is far from both neighbours. One jump, as in localisation, is not a spike. */
function expectedAtSpike(before: Sample, sample: Sample, after: Sample): Rigid | undefined {
  if (before.parent !== sample.parent || after.parent !== sample.parent) return undefined;
  const sinceS = toSeconds(sample.stampNs - before.stampNs);
  const untilS = toSeconds(after.stampNs - sample.stampNs);
  const metres = NOISE.metres + (MAX_ACCELERATION.metres * sinceS * untilS) / 2;
  const rad = NOISE.rad + (MAX_ACCELERATION.rad * sinceS * untilS) / 2;
  const a = before.parentFromChild;
  const pose = sample.parentFromChild;
  const b = after.parentFromChild;
  if (!isApart(pose, a, metres, rad) || !isApart(pose, b, metres, rad)) return undefined;
  const expected = interpolate(a, b, sinceS / (sinceS + untilS));
  // Steady motion with uneven stamps also differs from the expected pose, but by less than the motion itself.
  const movedM = distance(a.translation, b.translation);
  const turnedRad = angleBetween(a, b);
  return isApart(pose, expected, Math.max(metres, movedM), Math.max(rad, turnedRad)) ? expected : undefined;
}

/** Whether the newest samples have a spike or a change of parent. A conflict that has ended stays in the history. */
function isStillOdd(samples: readonly Sample[]): boolean {
  for (let i = samples.length - 2; i > 0 && toSeconds(samples.at(-1)!.stampNs - samples[i].stampNs) < RECENT_S; i--) {
    if (samples[i].parent !== samples[i + 1].parent) return true;
    if (expectedAtSpike(samples[i - 1], samples[i], samples[i + 1])) return true;
  }
  return false;
}

/** `samples` are oldest first. */
export function conflictIn(child: string, samples: readonly Sample[]): string | undefined {
  if (!isStillOdd(samples)) return undefined;
  const parents = samples.map(({ parent }) => parent).filter((parent, i, all) => parent !== all[i - 1]);
  // It is normal for a frame to change to another parent and back once.
  if (parents.length > MIN_SPIKES)
    return `TF gives ${child} two parents that alternate, ${parents.slice(0, 2).toSorted().join(' and ')}; ${FIX}.`;
  for (let i = samples.length - 2, spikes = 0; i > 0; i--) {
    const expected = expectedAtSpike(samples[i - 1], samples[i], samples[i + 1]);
    if (expected && ++spikes === MIN_SPIKES)
      return `TF ${samples[i].parent} > ${child} jumps back and forth by ${gapOf(expected, samples[i].parentFromChild)}; ${FIX}.`;
  }
  return undefined;
}

export function overwriteOf(earlier: Overwrite['earlier'], later: Overwrite['later'], last?: Overwrite): Overwrite {
  if (!last) return { earlier, later, isRepeated: false };
  const goesBack = !differ(last.earlier, later);
  const isSoon = later.stampNs > 0n && Math.abs(toSeconds(later.stampNs - last.later.stampNs)) < RECENT_S;
  return { earlier, later, isRepeated: goesBack || isSoon };
}

export function describeOverwrite(child: string, { earlier, later }: Overwrite): string {
  const edge = `TF ${later.parent} > ${child}`;
  const gap = gapOf(earlier.parentFromChild, later.parentFromChild);
  if (earlier.parent !== later.parent)
    return `TF gives ${child} two parents, ${[earlier.parent, later.parent].toSorted().join(' and ')}; ${FIX}.`;
  if (earlier.isStatic !== later.isStatic) return `${edge} is both static and moving, ${gap} apart; ${FIX}.`;
  return later.isStatic
    ? `The static ${edge} was published twice, ${gap} apart, and the later one is used; if two nodes publish it, stop one of them.`
    : `${edge} jumps back and forth by ${gap} at one stamp; ${FIX}.`;
}
