// Chooses the side. `RULES` lists every way to one, and the first rule that gives a side or a fault decides.
import { isFault, opposite, type Fault, type PassingSide, type SideReason } from '../contracts/index.ts';
import { dot, type Vec3 } from '../geometry/index.ts';
import { endsBesideObstacle, keepTo, measureSide, openSides, roomierSide } from '../planning/index.ts';
import type { SideConstraint } from '../planning/index.ts';
import { directionFor, passingSideFor, sideFromHint } from './given-side.ts';
import { sideOfMover } from './mover-side.ts';
import { ambiguous, type Evidence } from './side-evidence.ts';
import type { TaskSpec } from './task-spec.ts';
import { TASKS } from './thresholds.ts';

export interface SideChoice {
  constraint: SideConstraint;
  /** Absent if there is no obstacle, and so no side. */
  reason?: SideReason;
}

interface SideRule {
  reason: SideReason;
  /** The tasks that it is for, by where `KINDS` says that their side comes from. */
  tasks: TaskSpec['sideFrom'][];
  /** The planner may take the other side if this one has no room. */
  mayChange: boolean;
  /** It is asked again while the robot drives. Other rules only make the first choice. */
  revises: boolean;
  /** A side to pass on, or the direction from the obstacle in which to stop. Undefined leaves it to the next rule. */
  choose(evidence: Evidence): PassingSide | Vec3 | Fault | undefined;
}

/** The last always gives a side, so a new rule goes above it. */
const RULES: SideRule[] = [
  { reason: 'task', tasks: ['task'], mayChange: false, revises: false, choose: sideFromTask },
  { reason: 'hint', tasks: ['hint'], mayChange: false, revises: false, choose: sideFromHint },
  { reason: 'avoid', tasks: ['depth'], mayChange: false, revises: true, choose: sideAwayFromAvoid },
  { reason: 'rule', tasks: ['depth', 'target'], mayChange: false, revises: true, choose: sideOfStrictRule },
  { reason: 'rule', tasks: ['depth'], mayChange: true, revises: true, choose: sideOfAnyRule },
  { reason: 'model', tasks: ['target'], mayChange: true, revises: true, choose: sideByModelAlone },
  { reason: 'model', tasks: ['target'], mayChange: true, revises: true, choose: sideOfMover },
  { reason: 'depth', tasks: ['depth', 'target'], mayChange: true, revises: true, choose: decisiveSideByDepth },
  { reason: 'model', tasks: ['target'], mayChange: true, revises: false, choose: sideWithoutRange },
  { reason: 'model', tasks: ['target'], mayChange: true, revises: false, choose: sideOfTargetInLine },
  { reason: 'depth', tasks: ['target'], mayChange: true, revises: false, choose: likelySideByDepth },
  { reason: 'room', tasks: ['depth', 'target'], mayChange: true, revises: false, choose: sideWithMoreRoom },
];

function sideFromTask(evidence: Evidence): PassingSide | Vec3 | Fault {
  const { spec } = evidence;
  return (endsBesideObstacle(spec) ? directionFor : passingSideFor)(spec.side!, evidence);
}

function sideAwayFromAvoid({ now: { avoid, obstacle }, axis }: Evidence): PassingSide | undefined {
  const measured = avoid && obstacle && measureSide(avoid, obstacle, axis);
  return measured?.isDecisive ? opposite(measured.side) : undefined;
}

function sideOfAnyRule({ rule }: Evidence): PassingSide | Fault | undefined {
  return isFault(rule) ? rule : rule?.side;
}

function sideOfStrictRule({ rule }: Evidence): PassingSide | Fault | undefined {
  if (isFault(rule)) return rule;
  return rule?.isStrict ? rule.side : undefined;
}

function sideByModelAlone({ now, depth, model }: Evidence): PassingSide | Fault | undefined {
  if (now.options.side.source !== 'model' || !depth) return undefined;
  const cannotAsk = 'The model needs both objects named and in view to say which side';
  if (!model) return ambiguous(cannotAsk, 'turn to them, or set side.source to checked');
  return isFault(model) ? model : (model.modelSide ?? ambiguous("The model's answers contradict each other"));
}

function decisiveSideByDepth({ depth }: Evidence): PassingSide | undefined {
  return depth?.isDecisive ? depth.side : undefined;
}

function sideWithoutRange({ noRange, model }: Evidence): PassingSide | Fault | undefined {
  return noRange && (isFault(model) ? model : (model?.modelSide ?? noRange));
}

/** The target is nearly in line with the obstacle, so both sides lead to it. */
function sideOfTargetInLine({ now, axis, depth, model }: Evidence): PassingSide | Fault | undefined {
  if (now.options.side.source !== 'checked' || !depth || !model) return undefined;
  if (isFault(model)) return model;
  if (!model.modelSide || model.confidence < TASKS.minConfidence) return undefined;
  // To a camera that is off the axis, an offset along the axis also looks like left or right.
  const apparentOffsetM = Math.abs(dot(depth.offset, axis) * dot(axis, model.normal));
  if (apparentOffsetM <= depth.errorM) return model.modelSide;
  const cannotTell = 'The target is in line with the obstacle, and the camera is too far from that line to tell';
  return openSides(now, axis).length === 2 ? ambiguous(cannotTell) : undefined;
}

function likelySideByDepth({ depth }: Evidence): PassingSide | undefined {
  return depth?.isInLine ? undefined : depth?.side;
}

function sideWithMoreRoom({ now, axis, depth }: Evidence): PassingSide {
  return roomierSide(now, axis, depth?.side);
}

function firstChoice(rules: SideRule[], evidence: Evidence): SideChoice | Fault | undefined {
  const { spec, axis } = evidence;
  for (const rule of rules.filter(({ tasks }) => tasks.includes(spec.sideFrom))) {
    const { reason } = rule;
    const side = rule.choose(evidence);
    if (isFault(side)) return side;
    if (typeof side === 'string') return { reason, constraint: { ...keepTo(side, axis), isFixed: !rule.mayChange } };
    if (side) return { reason, constraint: { axis, direction: side } };
  }
  return undefined;
}

function unlessTowardsAvoid(choice: SideChoice, evidence: Evidence): SideChoice | Fault {
  const { side, isPassed } = choice.constraint;
  if (choice.reason !== 'hint' || isPassed || sideAwayFromAvoid(evidence) !== opposite(side!)) return choice;
  return ambiguous(`The hint asks for the ${side} side, where the thing to avoid is`, 'leave out one of the two');
}

/** `held` is the side that the robot is already taking. It stays unless a rule that revises gives another. */
export function chooseSide(evidence: Evidence, held?: SideChoice): SideChoice | Fault {
  const { spec, now, axis, noRange } = evidence;
  if (!now.obstacle && !noRange) return { constraint: { axis, direction: axis } };
  const kept = held?.constraint.side || endsBesideObstacle(spec) ? held : undefined;
  const chosen = firstChoice(kept ? RULES.filter(({ revises }) => revises) : RULES, evidence);
  const choice = !chosen || isFault(chosen) ? (kept ?? chosen!) : chosen;
  return isFault(choice) ? choice : unlessTowardsAvoid(choice, evidence);
}
