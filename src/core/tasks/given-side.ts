// The side that the user's words give: the task's `side` from its viewpoint, or its hint.
import { fault, isFault, type Fault, type PassingSide } from '../contracts/index.ts';
import { atHeight, dot, leftOf, length, level, rotate, scaled, uprightOf, type Vec3 } from '../geometry/index.ts';
import type { HintReading } from '../language/index.ts';
import { directionOf, type NamedSide } from '../planning/index.ts';
import { isMoving, type Track } from '../tracking/index.ts';
import { ambiguous, type Evidence } from './side-evidence.ts';
import type { TaskSpec } from './task-spec.ts';
import { TASKS } from './thresholds.ts';

type Outlook = { now: Pick<Evidence['now'], 'world' | 'fixedFrom'>; axis: Vec3 };

/** The direction in which a viewpoint faces. Its left follows from that. */
export function forwardOf(viewpoint: string, { now, axis }: Outlook): Vec3 | Fault {
  if (viewpoint === 'robot') return axis;
  if (viewpoint === 'camera') return uprightOf(now.world.frame.fixedFromOptical, axis).ahead;
  const pose = now.fixedFrom.get(viewpoint);
  const unknown = `The viewpoint "${viewpoint}" is not robot, camera or a frame in TF; correct it, or publish that frame.`;
  if (!pose) return fault('no_transform', unknown);
  const left = atHeight(rotate(pose, [0, 1, 0]), 0);
  const noLeft = `The y axis of "${viewpoint}" is nearly vertical, so it has no left; choose another viewpoint.`;
  return length(left) < TASKS.minAcrossCosine ? fault('bad_task', noLeft) : scaled(leftOf(level(left)), -1);
}

/** From the obstacle to a side, as the task's viewpoint means it. */
export function directionFor(side: NamedSide, evidence: Evidence): Vec3 | Fault {
  const forward = forwardOf(evidence.spec.viewpoint, evidence);
  return isFault(forward) ? forward : directionOf(side, forward);
}

export function passingSideFor(side: NamedSide, evidence: Evidence): PassingSide | Fault {
  const direction = directionFor(side, evidence);
  if (isFault(direction)) return direction;
  const leftward = dot(direction, leftOf(evidence.axis));
  if (Math.abs(leftward) > TASKS.minAcrossCosine) return leftward > 0 ? 'left' : 'right';
  const problem = `From ${evidence.spec.viewpoint}, ${side} is along the line from the robot to the obstacle`;
  return fault('bad_task', `${problem}; give the side as the robot sees it.`);
}

/** The obstacle, if it moves and fits the name, or else the only moving thing that does. */
function moverNamed(name: string, evidence: Evidence): Track | Fault {
  const { obstacle, world } = evidence.now;
  const isObstacle = ({ id }: Track): boolean => id === obstacle!.id;
  const fitting: Track[] = [];
  for (const track of world.tracks.filter(isMoving)) {
    const fits = /^(?:it|them)$/.test(name) ? isObstacle(track) : evidence.isOfKind(track, name);
    if (isFault(fits)) return fits;
    if (fits) fitting.push(track);
  }
  const mover = fitting.find(isObstacle) ?? fitting.at(0);
  if (!mover) return ambiguous(`No "${name}" is seen to move, so it has no front or back yet`, 'wait, or give a side');
  if (fitting.length > 1 && !isObstacle(mover))
    return ambiguous(`Several things that move fit "${name}"`, 'make one the obstacle, or give a side');
  return mover;
}

function sideOfMover({ name, isBehind }: HintReading & { kind: 'mover' }, evidence: Evidence): PassingSide | Fault {
  const mover = moverNamed(name, evidence);
  if (isFault(mover)) return mover;
  const leftward = dot(level(mover.velocity), leftOf(evidence.axis));
  if (Math.abs(leftward) < TASKS.minAcrossCosine)
    return ambiguous(`"${name}" does not cross the robot's way`, 'give a side');
  return leftward > 0 === isBehind ? 'right' : 'left';
}

/** The model takes "left" in a hint for the picture's, which need not be the viewpoint's. */
function hasOtherLeft({ hint, hintReading, viewpoint }: TaskSpec, evidence: Evidence): boolean {
  if (hintReading || !/left|right/i.test(hint)) return false;
  const meant = forwardOf(viewpoint, evidence);
  const shown = uprightOf(evidence.now.world.frame.fixedFromOptical, evidence.axis).ahead;
  return isFault(meant) || dot(meant, shown) < TASKS.minAcrossCosine;
}

export function sideFromHint(evidence: Evidence): PassingSide | Fault {
  const { spec, model, noRange } = evidence;
  const { hintReading } = spec;
  if (hintReading?.kind === 'side') return passingSideFor(hintReading.side, evidence);
  if (hintReading?.kind === 'mover') return noRange ?? sideOfMover(hintReading, evidence);
  const fix = 'give a side, name what to avoid, or leave the hint out';
  if (hasOtherLeft(spec, evidence)) return ambiguous(`The picture's left is not the ${spec.viewpoint}'s`, fix);
  if (!model) return noRange ?? ambiguous('The obstacle must be in view for the model to read the hint', fix);
  return isFault(model) ? model : (model.modelSide ?? ambiguous('The model gives no reliable side for the hint', fix));
}
