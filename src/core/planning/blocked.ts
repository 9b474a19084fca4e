// Says why there is no path, and what to do about it.
import { fault, opposite, type Fault, type PassingSide } from '../contracts/index.ts';
import { planarDistance, type Vec3 } from '../geometry/index.ts';
import { placeInWords } from '../language/index.ts';
import type { LabelStore } from '../tracking/index.ts';
import type { Blockage, Blocker } from './blockers.ts';
import type { Situation } from './goals.ts';
import { type SideConstraint } from './sides.ts';

export interface Blocked extends Fault {
  blockers?: Blocker[];
}

const UNSUPPORTED =
  'No surface has been seen where the target would be put down; bring that place into view and near the robot, or choose another side.';
const BEHIND_WALL =
  'The goal beside the obstacle would be behind a wall or another high thing; choose another side or another goal.';

export const ENDS_IN_FRONT = fault(
  'blocked',
  'The goal is in front of the obstacle, so no way to it passes on the side that is asked for; leave out the obstacle, or choose another goal.',
);

export const notKept = (side: PassingSide): Fault =>
  fault(
    'blocked',
    `The robot has come to the ${opposite(side)} of the obstacle, and not to the ${side}; send the task again, or another.`,
  );

function nameOfBlocker({ what, isPredicted }: Blocker, labels: LabelStore): string {
  if (typeof what !== 'number') return what === 'drop' ? 'a drop' : 'a wall or another fixed thing';
  const label = labels.labelOf(what);
  const name = label ? `the ${label} (id:${what})` : `id:${what}`;
  return isPredicted ? `the predicted path of ${name}` : name;
}

/** Without an id, it is something that has only just come there. */
export function waitingFor(
  at: Vec3,
  id: number | undefined,
  { fixedFromBase }: Situation,
  labels: LabelStore,
): Blocked {
  const blocker: Blocker = { at, what: id ?? 'fixed' };
  const name = id === undefined ? 'someone' : nameOfBlocker(blocker, labels);
  return {
    ...fault('blocked', `The robot waits for ${name} to pass, ${placeInWords(at, fixedFromBase)}.`),
    blockers: [blocker],
  };
}

/** `wayProblem` opens the sentence, unless the problem is at the goal. */
export function explainBlockage(
  blockage: Blockage,
  wayProblem: string,
  { obstacle, fixedFromBase, world }: Situation,
  { side }: SideConstraint,
  labels: LabelStore,
): Blocked {
  const { blockers, isAtGoal, cutAt } = blockage;
  // Someone who is out of view may have left.
  const mayHaveLeft = ({ at }: Blocker): boolean =>
    world.amongPeople.includes(at) &&
    world.observation.fan() !== undefined &&
    !world.observation.ranges.probe().shows(at);
  const outOfView = cutAt ?? blockers.find(mayHaveLeft)?.at;
  if (blockage.isUnsupported) return fault('blocked', UNSUPPORTED);
  if (blockage.isBehindWall) return { ...fault('blocked', BEHIND_WALL), blockers };
  const problem = isAtGoal ? 'There is no room at the goal' : wayProblem;
  if (blockers.length === 0)
    return { ...fault('blocked', `${problem}; move the robot to where it sees more, or change the task.`), outOfView };

  const names = [...new Set(blockers.map((blocker) => nameOfBlocker(blocker, labels)))];
  const place = placeInWords(blockers[0].at, fixedFromBase);
  const isGap = names.length === 2;
  const cause = isGap
    ? `the gap between ${names.join(' and ')}, ${place}, is ${planarDistance(blockers[0].at, blockers[1].at).toFixed(2)} m wide`
    : `${names[0]} is in the way, ${place}`;
  const isMovable = blockers.some(({ what }) => typeof what === 'number' && what !== obstacle?.id);
  const fixes = [
    isMovable && 'clear the way',
    outOfView && 'turn the robot to see if there is a way round',
    isAtGoal && 'lower the standoff',
    side && !isAtGoal ? 'choose another side' : 'choose another goal',
    isGap && 'check robot.radius',
  ];
  return { ...fault('blocked', `${problem}: ${cause}; ${fixes.filter(Boolean).join(', or ')}.`), blockers, outOfView };
}
