// Sides are left and right of the line from the robot's base to the obstacle, seen from above.
import { fault, type Fault } from '../contracts/fault.ts';
import type { PassingSide, Side } from '../contracts/messages.ts';
import { planarDistance, type Box } from '../geometry/planar.ts';
import {
  dot,
  heading,
  leftOf,
  length,
  level,
  minus,
  rotate,
  scaled,
  UP,
  atHeight,
  type Rigid,
  type Vec3,
} from '../geometry/rigid.ts';
import type { SideAnswer } from '../prompts/side-question.ts';
import { uprightOf } from '../prompts/upright.ts';
import type { EngineOptions } from '../options.ts';

/** A thing where it is at one time. */
export interface Placed {
  id: number;
  box: Box;
  errorM: number;
  /** It is on or among other things, so the floor right beside it may not be free. */
  isEnclosed?: boolean;
  wallNormal?: Vec3;
  /** Its range is a guess, along its box's yaw, but its bearing is measured. */
  byFloor: boolean;
}

/** What depth says about the side of a thing. */
interface Measured {
  lean: PassingSide;
  /** The offset across the line exceeds its own error. */
  decisive: boolean;
  /** It is so small that the target is as much on one side as on the other. */
  inLine: boolean;
  offset: Vec3;
  errorM: number;
}

type NamedSide = Exclude<Side, 'none'>;

export const opposite = (side: PassingSide): PassingSide => (side === 'left' ? 'right' : 'left');

export function lineTo(obstacle: Box, fixedFromBase: Rigid): Vec3 {
  const onBase = planarDistance(obstacle.centre, fixedFromBase.translation) < 1e-6;
  return level(onBase ? rotate(fixedFromBase, [1, 0, 0]) : minus(obstacle.centre, fixedFromBase.translation));
}

export function directionOf(side: NamedSide, line: Vec3): Vec3 {
  return { left: leftOf(line), right: scaled(leftOf(line), -1), front: scaled(line, -1), behind: line, above: UP }[
    side
  ];
}

/** The robot's word for a direction. */
export function sideTowards(direction: Vec3, line: Vec3): NamedSide {
  const sides = ['left', 'right', 'front', 'behind', 'above'] as const;
  return sides.reduce((a, b) => (dot(directionOf(b, line), direction) > dot(directionOf(a, line), direction) ? b : a));
}

/** The way that a task's viewpoint faces, from which its left follows. */
export function facingOf(
  viewpoint: string,
  line: Vec3,
  fixedFromOptical: Rigid,
  fixedFrom: Map<string, Rigid>,
): Vec3 | Fault {
  if (viewpoint === 'robot') return line;
  if (viewpoint === 'camera') return uprightOf(fixedFromOptical, line).ahead;
  const pose = fixedFrom.get(viewpoint);
  if (!pose)
    return fault(
      'no_transform',
      `The viewpoint "${viewpoint}" is not robot, camera or a frame in TF; correct it, or publish that frame.`,
    );
  const left = atHeight(rotate(pose, [0, 1, 0]), 0);
  if (length(left) < 0.3)
    return fault(
      'bad_task',
      `The y axis of "${viewpoint}" is nearly vertical, so it has no left; choose another viewpoint.`,
    );
  return scaled(leftOf(level(left)), -1);
}

export function measureSide(thing: Placed, obstacle: Placed, line: Vec3): Measured {
  const offset = minus(thing.box.centre, obstacle.box.centre);
  const acrossM = dot(offset, leftOf(line));
  const errorAcross = ({ box, errorM, byFloor }: Placed): number =>
    byFloor ? errorM * Math.abs(dot(heading(box.yawRad), leftOf(line))) + 0.2 * box.size[1] : errorM;
  const errorM = Math.hypot(errorAcross(thing), errorAcross(obstacle));
  return {
    lean: acrossM > 0 ? 'left' : 'right',
    decisive: Math.abs(acrossM) > errorM,
    inLine: Math.abs(acrossM) < errorM / 2,
    offset,
    errorM,
  };
}

/** The side that `side.source` gives. `opinion` is `unasked` when the model has nothing to be asked with. */
export function judgeSide(
  source: EngineOptions['side']['source'],
  measured: Measured,
  opinion: SideAnswer | Fault | 'unasked',
  line: Vec3,
): PassingSide | Fault {
  if (source === 'geometry' || (source === 'checked' && (measured.decisive || opinion === 'unasked')))
    return measured.lean;
  if (opinion === 'unasked') {
    return fault(
      'ambiguous',
      'The model needs both objects named and in view to say which side; turn to them, or set side.source to checked.',
    );
  }
  if ('kind' in opinion) return opinion;
  if (!opinion.modelSide)
    return fault('ambiguous', "The model's answers cancel out; give the task a side, or move the robot.");
  // Seen from off the line, an offset along it also shows as left or right, and would explain the answer by itself.
  const alongShowsM = Math.abs(dot(measured.offset, line) * dot(line, opinion.normal));
  if (source === 'checked' && alongShowsM > measured.errorM) {
    return fault(
      'ambiguous',
      'Depth puts the target in line with the obstacle, and the camera is too far off that line to tell; give the task a side, or move the robot.',
    );
  }
  return opinion.modelSide;
}
