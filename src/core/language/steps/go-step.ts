// One step that goes to a thing or a place, or takes a thing there, as its phrases fill it in.
import { opposite, type PassingSide } from '../../contracts/index.ts';
import { IDENTITY, toPose, type Vec3 } from '../../geometry/index.ts';
import type { Side } from '../grammar/slots.ts';
import { poseOfPlace } from '../named-places.ts';
import { placeIn } from '../place.ts';
import { readRules } from '../rules.ts';
import type { Command, LanguageOptions, TaskFields } from '../utterance.ts';
import { isPlural } from '../words.ts';

/** Thrown with the reason why a sentence is refused. */
export class Unreadable extends Error {}

export type Placement = Pick<Extract<Command, { kind: 'put' }>, 'relation' | 'anchors'>;

/** What the phrases so far say. */
export interface GoStep {
  target?: string;
  obstacle?: string;
  side?: Side;
  notSide?: PassingSide;
  hint?: string;
  standoff?: number;
  viewpoint?: string;
  point?: Vec3;
  frame?: string;
  /** In the base frame. */
  offsetM?: Vec3;
  shunned: string[];
  /** An arm's target is a thing that it takes. It may be told where to put it, or to put it on a side of the obstacle. */
  carries?: boolean;
  isPutDown?: boolean;
  placement?: Placement;
  /** Its words ask for motion, as "the box is in the way" does not. */
  moves?: boolean;
  /** The obstacle has no article, as in "keeping right of people". */
  isAboutAKind?: boolean;
  /** The side may also be where the obstacle stands. */
  mayPlaceObstacle?: boolean;
  /** A thing that has only been pointed out, and must get a role. */
  topic?: string;
  /** The goal was given as in "on the way to the door", so it is not where the words put it among the steps. */
  isGoalAside?: boolean;
  /** The target was given with "toward", so it may only be the way. */
  isToward?: boolean;
  /** The goal has been given, and then "then". */
  isAfterGoal?: boolean;
  /** The step ends at a side of its obstacle, and does not only pass there. */
  endsAtSide?: boolean;
  /** The robot is told to go past the obstacle, and not only how to treat it, as in "keep it on your left". */
  isPassed?: boolean;
  /** The last side was given as "keep it on your left". */
  isSideKept?: boolean;
}

export const hasGoal = ({ target, point, offsetM }: GoStep): boolean => Boolean(target ?? point ?? offsetM);

export const isEmpty = (step: GoStep): boolean =>
  !hasGoal(step) && !step.shunned.length && !(step.obstacle ?? step.side ?? step.notSide ?? step.hint ?? step.standoff);

const given = <Fields extends object>(fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;

/** For a message. */
export function understoodIn({ target, obstacle, side, shunned, hint, standoff, point, offsetM }: GoStep): string[] {
  const fields = {
    target,
    obstacle,
    side,
    avoid: shunned[0],
    hint,
    standoff,
    destination: (point ?? offsetM)?.join(', '),
  };
  return Object.entries(given(fields)).map(([field, value]) => `${field} "${value}"`);
}

function sideOf({ side, notSide }: GoStep): Side | undefined {
  if (notSide && notSide === side) throw new Unreadable(`it both asks for the ${side} and rules it out`);
  return side ?? (notSide && opposite(notSide));
}

/** The first thing to stay away from is the obstacle, unless one is named. */
function obstaclesOf({ target, hint, shunned, ...step }: GoStep, side?: Side): TaskFields {
  const [obstacle, avoid, ...more] = new Set([...(step.obstacle ? [step.obstacle] : []), ...shunned]);
  if (obstacle !== undefined && obstacle === target)
    throw new Unreadable(`the ${obstacle} is both the goal and in the way`);
  // The side of a thing that moves does not depend on where the target is.
  const isHintSpare = hint && (side ?? (target && !/^(?:behind|in front of) /.test(hint)));
  if (more.length > 0 || (avoid && (side ?? target ?? hint)) || isHintSpare)
    throw new Unreadable('it asks for more than one step can hold: one thing to pass, and one way to choose its side');
  // Several things cannot be bound to one role, but the model can say where they are.
  return avoid && isPlural(avoid) && !placeIn(avoid)
    ? { obstacle, hint: `away from the ${avoid}` }
    : { obstacle, avoid, hint };
}

function destinationOf(
  { point, offsetM, frame = 'map' }: GoStep,
  { frames }: LanguageOptions,
): TaskFields['destination'] {
  const translation = point ?? offsetM;
  const frameId = offsetM || frame.startsWith('base') ? frames.base : frame === 'odom' ? frames.fixed : frames.map;
  const header = { stamp: { sec: 0, nanosec: 0 }, frame_id: frameId };
  return translation && { header, pose: toPose({ ...IDENTITY, translation }) };
}

/** Undefined if an arm's step is one that the fields of a task can hold. */
function armCommandOf(step: GoStep): Command | undefined {
  const { target, offsetM, placement, carries } = step;
  if (carries && !(step.isPutDown && (placement ?? offsetM ?? step.side)))
    throw new Unreadable('it does not say where to put the thing');
  if (!placement && !offsetM) return undefined;
  const isPlain = isEmpty({ ...step, target: undefined, offsetM: undefined }) && !step.viewpoint;
  if (!isPlain || (placement && offsetM) || (target && !carries))
    throw new Unreadable('it says in more than one way where the arm is to go');
  return placement
    ? { kind: 'put', name: target!, ...placement }
    : given({ kind: 'shift', name: target, offsetM: offsetM! });
}

export function commandOf(step: GoStep, options: LanguageOptions): Command {
  const { target, viewpoint, standoff, carries } = step;
  const isArm = options.robot.kind === 'arm';
  if (!step.moves) throw new Unreadable('it does not say where to go');
  const armCommand = isArm && armCommandOf(step);
  if (armCommand) return armCommand;

  const side = sideOf(step);
  const { obstacle, avoid, hint } = obstaclesOf(step, side);
  const destination = destinationOf(step, options);
  if (!target && !obstacle && !destination) throw new Unreadable('it names no thing and no place');
  if ([target, step.point, step.offsetM].filter(Boolean).length > 1) throw new Unreadable('it has two goals');
  if (standoff === 0) throw new Unreadable('the robot cannot stop at a distance of 0');
  if (standoff && destination) throw new Unreadable('a distance can be kept from a thing, but not from a place');
  if (!obstacle && (side || hint)) throw new Unreadable('it does not say which thing the side is of');
  if (isArm && target && side && !carries) throw new Unreadable('an arm cannot be told a side on the way to a thing');

  const fields = given({ target, obstacle, side, avoid, hint, viewpoint, standoff, destination });
  const without = { obstacle: undefined, side: undefined };
  const isToAPlace = destination ?? (target && !isArm && poseOfPlace(target, options));
  const rules = isToAPlace && step.isAboutAKind && !viewpoint && readRules(`always keep ${side} of ${obstacle}`);
  if (Array.isArray(rules)) return { kind: 'go', fields: given({ ...fields, ...without }), rules };
  if (!step.mayPlaceObstacle) return { kind: 'go', fields };
  return { kind: 'go', fields, otherwise: given({ ...fields, ...without, obstacle: `${obstacle} on the ${side}` }) };
}
