// Chooses the side, by the task's rule, from what depth and the model say.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { PassingSide } from '../contracts/messages.ts';
import { atHeight, dot, leftOf, length, level, rotate, scaled, type Vec3 } from '../geometry/rigid.ts';
import type { HintReading } from '../language/hint.ts';
import type { StandingRule } from '../language/rules.ts';
import { endsBesideObstacle, type Situation } from '../planning/goals.ts';
import { openSides, roomierSide } from '../planning/side-room.ts';
import { directionOf, keepTo, measureSide, opposite } from '../planning/sides.ts';
import type { MeasuredSide, PassingAxis, SideConstraint } from '../planning/sides.ts';
import { isMoving } from '../tracking/track.ts';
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
}

const ambiguous = (cause: string, fix = 'give the task a side, or move the robot'): Fault =>
  fault('ambiguous', `${cause}; ${fix}.`);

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
  if (Math.abs(leftward) > TASKS.minAcrossCosine) return keepTo(leftward > 0 ? 'left' : 'right', axis);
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

/** The memory says which way a thing moves. That is the obstacle, if it moves, or else the only thing that does. */
function sideOfMover(
  { name, isBehind }: HintReading & { kind: 'mover' },
  { now, axis }: Evidence,
): PassingSide | Fault {
  const movers = now.world.tracks.filter(isMoving);
  const own = movers.filter(({ id }) => id === now.obstacle!.id);
  const [mover, second] = own.length > 0 ? own : movers;
  if (!mover) return ambiguous(`Nothing is known to move, so "${name}" has no behind yet`, 'wait, or give a side');
  if (second)
    return ambiguous(`Several things move, and any could be "${name}"`, 'make it the obstacle, or give a side');
  const leftward = dot(level(mover.velocity), leftOf(axis));
  if (Math.abs(leftward) < TASKS.minAcrossCosine)
    return ambiguous(`"${name}" does not cross the robot's way`, 'give a side');
  return leftward > 0 === isBehind ? 'right' : 'left';
}

function sideFromHint({ hintReading }: TaskSpec, evidence: Evidence): PassingSide | Fault {
  const { now, axis, model } = evidence;
  const fix = 'give a side, name what to avoid, or leave the hint out';
  if (hintReading?.kind === 'mover') return sideOfMover(hintReading, evidence);
  if (hintReading?.kind === 'side') {
    const facing = dot(uprightOf(now.world.frame.fixedFromOptical, axis).ahead, axis);
    if (Math.abs(facing) < TASKS.minAcrossCosine)
      return ambiguous("The picture's left and right lie along the way to the obstacle", fix);
    return facing > 0 ? hintReading.side : opposite(hintReading.side);
  }
  if (!model) return ambiguous('The obstacle must be in view for the model to read the hint', fix);
  return isFault(model) ? model : (model.modelSide ?? ambiguous('The model gives no reliable side for the hint', fix));
}

function sideFromDepth({ now, axis, held, rule }: Evidence): PassingSide | Fault {
  if (rule) return isFault(rule) ? (held?.side ?? rule) : rule.side;
  const other = now.target ?? now.avoid;
  const depth = other && measureSide(other, now.obstacle!, axis);
  if (depth?.isDecisive) return now.target ? depth.side : opposite(depth.side);
  return held?.side ?? roomierSide(now, axis);
}

function passingSideOf(spec: TaskSpec, evidence: Evidence): PassingSide | Fault {
  const { sideFrom } = spec;
  const { now, model, noRange, held } = evidence;
  if (sideFrom === 'hint' && spec.hintReading?.kind === 'side') return held?.side ?? sideFromHint(spec, evidence);
  if (noRange) return held?.side ?? (isFault(model) ? model : (model?.modelSide ?? noRange));
  if (sideFrom === 'target' && now.target) return sideOfTarget(evidence);
  if (sideFrom === 'hint' && now.options.side.source !== 'geometry') return held?.side ?? sideFromHint(spec, evidence);
  return sideFromDepth(evidence);
}

export function chooseSide(spec: TaskSpec, evidence: Evidence): SideConstraint | Fault {
  const { now, axis, noRange, held } = evidence;
  if (!now.obstacle && !noRange) return { axis, direction: axis };
  if (spec.sideFrom === 'task') return held ?? sideFromTask(spec, evidence);
  const side = passingSideOf(spec, evidence);
  return isFault(side) ? side : keepTo(side, axis);
}
