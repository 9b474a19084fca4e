// Chooses the side, by the task's rule, from what depth and the model say.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { PassingSide } from '../contracts/messages.ts';
import { atHeight, dot, leftOf, length, level, rotate, scaled, type Vec3 } from '../geometry/rigid.ts';
import type { HintReading } from '../language/hint.ts';
import type { StandingRule } from '../language/rules.ts';
import { endsBesideObstacle, type Situation } from '../planning/goals.ts';
import { openSides, roomierSide } from '../planning/side-room.ts';
import { directionOf, keepTo, measureSide, opposite } from '../planning/sides.ts';
import type { MeasuredSide, PassingAxis, Placed, SideConstraint } from '../planning/sides.ts';
import { isMoving, type Track } from '../tracking/track.ts';
import { uprightOf } from '../prompts/upright.ts';
import type { ModelSide } from './side-asker.ts';
import type { TaskSpec } from './task-spec.ts';
import { TASKS } from './thresholds.ts';

interface Evidence {
  now: Situation;
  axis: PassingAxis;
  model: ModelSide;
  /** Why a thing of the task has no range, if one has none. */
  noRange?: Fault;
  /** The side that the robot is already taking. It stays unless there is strong evidence for the other. */
  held?: SideConstraint;
  /** The standing rule for the obstacle; a fault while that is being found. */
  rule?: StandingRule | Fault;
  /** Whether a track is of the named kind; a fault while that is being found. */
  isOfKind(track: Track, name: string): boolean | Fault;
}

const ambiguous = (cause: string, fix = 'give the task a side, or move the robot'): Fault =>
  fault('ambiguous', `${cause}; ${fix}.`);

const fixedTo = (side: PassingSide, axis: PassingAxis): SideConstraint => ({ ...keepTo(side, axis), isFixed: true });

/** The direction in which the task's viewpoint faces. Its left follows from that. */
function forwardOf(viewpoint: string, { now, axis }: Evidence): Vec3 | Fault {
  if (viewpoint === 'robot') return axis;
  if (viewpoint === 'camera') return uprightOf(now.world.frame.fixedFromOptical, axis).ahead;
  const pose = now.fixedFrom.get(viewpoint);
  const unknown = `The viewpoint "${viewpoint}" is not robot, camera or a frame in TF; correct it, or publish that frame.`;
  if (!pose) return fault('no_transform', unknown);
  const left = atHeight(rotate(pose, [0, 1, 0]), 0);
  const noLeft = `The y axis of "${viewpoint}" is nearly vertical, so it has no left; choose another viewpoint.`;
  return length(left) < TASKS.minAcrossCosine ? fault('bad_task', noLeft) : scaled(leftOf(level(left)), -1);
}

function sideFromTask(spec: TaskSpec, evidence: Evidence): SideConstraint | Fault {
  const { axis } = evidence;
  const forward = forwardOf(spec.viewpoint, evidence);
  if (isFault(forward)) return forward;
  const direction = directionOf(spec.side!, forward);
  if (endsBesideObstacle(spec)) return { axis, direction };
  const leftward = dot(direction, leftOf(axis));
  if (Math.abs(leftward) > TASKS.minAcrossCosine) return fixedTo(leftward > 0 ? 'left' : 'right', axis);
  const problem = `From ${spec.viewpoint}, ${spec.side} is along the line from the robot to the obstacle`;
  return fault('bad_task', `${problem}; give the side as the robot sees it.`);
}

/** The side of the target according to the model; a fault if its answer is missing or cannot be trusted. */
function trustedModelSide({ now, axis, model }: Evidence, depth: MeasuredSide): PassingSide | Fault {
  const cannotAsk = 'The model needs both objects named and in view to say which side';
  if (!model) return ambiguous(cannotAsk, 'turn to them, or set side.source to checked');
  if (isFault(model)) return model;
  if (!model.modelSide) return ambiguous("The model's answers contradict each other");
  // To a camera that is off the axis, an offset along the axis also looks like left or right.
  const apparentOffsetM = Math.abs(dot(depth.offset, axis) * dot(axis, model.normal));
  if (now.options.side.source === 'checked' && apparentOffsetM > depth.errorM)
    return ambiguous('The target is in line with the obstacle, and the camera is too far from that line to tell');
  return model.modelSide;
}

/** With `side.source: checked`, for a target that is nearly in line with the obstacle. Both sides then lead to it. */
function sideOfTargetInLine(evidence: Evidence, depth: MeasuredSide): PassingSide | Fault {
  const { now, axis, model } = evidence;
  if (!model) return depth.side;
  if (!isFault(model) && (!model.modelSide || model.confidence < TASKS.minConfidence))
    return depth.isInLine ? roomierSide(now, axis, depth.side) : depth.side;
  const side = trustedModelSide(evidence, depth);
  if (!isFault(side) || side.status !== 'ambiguous') return side;
  // The choice is ambiguous only if both sides have room.
  const open = openSides(now, axis);
  return open.length < 2 ? (open[0] ?? depth.side) : side;
}

function sideOfTarget(evidence: Evidence): PassingSide | Fault {
  const { now, axis, held } = evidence;
  const { source } = now.options.side;
  const depth = measureSide(now.target!, now.obstacle!, axis);
  if (source === 'model') {
    const side = trustedModelSide(evidence, depth);
    return isFault(side) ? (held?.side ?? side) : side;
  }
  if (depth.isDecisive) return depth.side;
  return held?.side ?? (source === 'geometry' ? depth.side : sideOfTargetInLine(evidence, depth));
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
  if (!mover) return ambiguous(`No "${name}" is seen to move, so it has no behind yet`, 'wait, or give a side');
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

function sideFromHint(spec: TaskSpec, evidence: Evidence): PassingSide | Fault {
  const { hintReading } = spec;
  const { model, noRange } = evidence;
  if (hintReading?.kind === 'side') {
    const given = sideFromTask({ ...spec, side: hintReading.side }, evidence);
    return isFault(given) ? given : given.side!;
  }
  if (hintReading?.kind === 'mover') return noRange ?? sideOfMover(hintReading, evidence);
  const fix = 'give a side, name what to avoid, or leave the hint out';
  if (hasOtherLeft(spec, evidence)) return ambiguous(`The picture's left is not the ${spec.viewpoint}'s`, fix);
  if (!model) return noRange ?? ambiguous('The obstacle must be in view for the model to read the hint', fix);
  return isFault(model) ? model : (model.modelSide ?? ambiguous('The model gives no reliable side for the hint', fix));
}

/** Undefined if the thing is in line with the obstacle, or either has no place. */
function sideOf(thing: Placed | undefined, { now, axis }: Evidence): PassingSide | undefined {
  const measured = thing && now.obstacle && measureSide(thing, now.obstacle, axis);
  return measured?.isDecisive ? measured.side : undefined;
}

function constraintFromHint(spec: TaskSpec, evidence: Evidence): SideConstraint | Fault {
  const side = evidence.held?.side ?? sideFromHint(spec, evidence);
  if (isFault(side)) return side;
  if (side === sideOf(evidence.now.avoid, evidence) && !evidence.held?.isPassed)
    return ambiguous(`The hint asks for the ${side} side, where the thing to avoid is`, 'leave out one of the two');
  return fixedTo(side, evidence.axis);
}

function constraintFromDepth(evidence: Evidence): SideConstraint | Fault {
  const { now, axis, held, rule } = evidence;
  const kept = held?.side && held;
  const avoided = sideOf(now.avoid, evidence);
  if (avoided) return fixedTo(opposite(avoided), axis);
  if (isFault(rule)) return kept ?? rule;
  if (rule) return { ...keepTo(rule.side, axis), isFixed: rule.isStrict };
  const towardsTarget = sideOf(now.target, evidence);
  return towardsTarget ? keepTo(towardsTarget, axis) : (kept ?? keepTo(roomierSide(now, axis), axis));
}

function constraintFromTarget(evidence: Evidence): SideConstraint | Fault {
  const { now, axis, model, noRange, held, rule } = evidence;
  if (rule || (!noRange && !now.target)) return constraintFromDepth(evidence);
  const side = noRange
    ? (held?.side ?? (isFault(model) ? model : (model?.modelSide ?? noRange)))
    : sideOfTarget(evidence);
  return isFault(side) ? side : keepTo(side, axis);
}

const RULES: Record<TaskSpec['sideFrom'], (spec: TaskSpec, evidence: Evidence) => SideConstraint | Fault> = {
  task: (spec, evidence) => evidence.held ?? sideFromTask(spec, evidence),
  hint: constraintFromHint,
  target: (_, evidence) => constraintFromTarget(evidence),
  depth: (_, evidence) => constraintFromDepth(evidence),
};

export function chooseSide(spec: TaskSpec, evidence: Evidence): SideConstraint | Fault {
  const { now, axis, noRange } = evidence;
  if (!now.obstacle && !noRange) return { axis, direction: axis };
  return RULES[spec.sideFrom](spec, evidence);
}
