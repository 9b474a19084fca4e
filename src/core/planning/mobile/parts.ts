// The directions from a thing's centre in which a robot stands at a part of it.
import { isOblong, longAxisOf, spanOf, widthOf, yawOf, type Box } from '../../geometry/index.ts';
import type { Part } from '../../language/index.ts';
import type { Spoke } from '../goals.ts';
import { PLANNING } from '../thresholds.ts';

const { nearEndShare, besidePenaltyM } = PLANNING.goals.part;

/** `gapM` is from the robot's centre to the thing. An end that stands against something is reached from beside it. */
export function spokesTo(part: Exclude<Part, 'edge'>, box: Box, gapM: number): Omit<Spoke, 'extraM'>[] {
  const halfM = spanOf(box) / 2;
  const besideM = widthOf(box) / 2 + gapM;
  const allRound = (alongM: number, acrossM: number, penaltyM = 0): Omit<Spoke, 'extraM'>[] =>
    (alongM ? [alongM, -alongM] : [0]).flatMap((x) =>
      (acrossM ? [acrossM, -acrossM] : [0]).map((y) => ({
        yawRad: yawOf(longAxisOf(box)) + Math.atan2(y, x),
        penaltyM,
      })),
    );
  const ends = allRound(1, 0);
  const sides = allRound(0, 1);
  const besideEnds = allRound(nearEndShare * halfM, besideM, besidePenaltyM);
  if (part === 'corner') return [...allRound(halfM + gapM, besideM), ...besideEnds];
  if (!isOblong(box)) return [...ends, ...sides];
  return { middle: sides, foot: ends, end: [...ends, ...besideEnds] }[part];
}
