// The task table: which way round the obstacle each kind of task wants.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import { dot, leftOf, type Vec3 } from '../geometry/rigid.ts';
import type { SideAnswer } from '../prompts/side-question.ts';
import type { Frame } from '../perception/frame.ts';
import type { SideConstraint } from '../planning/path.ts';
import type { Situation } from '../planning/goals.ts';
import type { EngineOptions, RobotState } from '../options.ts';
import { openSides, roomierSide, wayBy } from '../planning/replanner.ts';
import { directionOf, facingOf, judgeSide, measureSide, opposite } from '../planning/sides.ts';
import type { TaskSpec } from './task-spec.ts';

const FIRM = 0.75;

export function needsModel({ kind, hint, things }: TaskSpec, { side }: EngineOptions): boolean {
  return (
    side.source !== 'geometry' && (kind === 'find-side' || (kind === 'pass' && hint !== '' && !things.has('avoid')))
  );
}

export function givenWay(
  order: TaskSpec,
  { fixedFromOptical }: Frame,
  where: RobotState,
  line: Vec3,
): SideConstraint | Fault {
  const facing = facingOf(order.viewpoint, line, fixedFromOptical, where.fixedFrom);
  if (isFault(facing)) return facing;
  const direction = directionOf(order.side!, facing);
  if (order.kind === 'visit' || order.kind === 'place') return { line, direction };
  const leftward = dot(direction, leftOf(line));
  if (Math.abs(leftward) > 0.3) return wayBy(leftward > 0 ? 'left' : 'right', line);
  return fault(
    'bad_task',
    `From ${order.viewpoint}, ${order.side} lies along the robot's line to the obstacle; give the side as the robot sees it.`,
  );
}

/** `held` is the way already taken. It stays unless there is firm evidence for the other. */
export function chooseWay(
  now: Situation,
  where: RobotState,
  line: Vec3,
  opinion: SideAnswer | Fault | 'unasked',
  held?: SideConstraint,
): SideConstraint | Fault {
  const { order, options, target, obstacle, avoid } = now;
  if (!obstacle) return { line, direction: line };
  if (order.side) return held ?? givenWay(order, now.scene.frame, where, line);
  if (order.keepTo) return wayBy(order.keepTo, line);

  if (order.kind === 'find-side') {
    const measured = measureSide(target!, obstacle, line);
    const side = judgeSide(options.side.source, measured, opinion, line);
    if (held && (isFault(side) || (options.side.source !== 'model' && !measured.decisive))) return held;
    // Either side leads to a target that is dead behind, so room and depth's leaning count for more than a model's faint one.
    const isFaint = opinion !== 'unasked' && !isFault(opinion) && (!opinion.modelSide || opinion.confidence < FIRM);
    if (options.side.source === 'checked' && !measured.decisive && isFaint)
      return wayBy(measured.inLine ? roomierSide(now, line, measured.lean) : measured.lean, line);
    if (!isFault(side)) return wayBy(side, line);
    // The veto leaves nothing to be unsure about unless both sides have room.
    const undecided = side.status === 'ambiguous' && options.side.source === 'checked';
    const open = undecided ? openSides(now, line) : undefined;
    return open && open.length < 2 ? wayBy(open[0] ?? measured.lean, line) : side;
  }
  if (needsModel(order, options)) {
    if (held || isFault(opinion)) return held ?? (opinion as Fault);
    if (opinion !== 'unasked' && opinion.modelSide) return wayBy(opinion.modelSide, line);
    const cause =
      opinion === 'unasked'
        ? 'The obstacle must be in view for the model to read the hint'
        : 'The model gives no reliable side for the hint';
    return fault('ambiguous', `${cause}; give a side, name what to avoid, or leave the hint out.`);
  }
  const other = target ?? avoid;
  const measured = other && measureSide(other, obstacle, line);
  if (measured?.decisive) return wayBy(target ? measured.lean : opposite(measured.lean), line);
  return held ?? wayBy(roomierSide(now, line), line);
}
