// Ends a move that has no goal and no length: by what its rough words stand for, or by the step that comes after it.
import type { PassingSide } from '../../contracts/index.ts';
import { scaled } from '../../geometry/index.ts';
import type { Way } from '../grammar/slots.ts';
import { poseOfPlace } from '../named-places.ts';
import { partIn } from '../parts.ts';
import { LANGUAGE } from '../thresholds.ts';
import { UNIT } from '../grammar/relations.ts';
import { commandOf, Unreadable } from './go-step.ts';
import { HOW_FAR, type OpenMotion, type Plan } from './plan.ts';

/** "Move over a bit" has none, and "go forward and a bit to the right" has two. */
function onlyWayOf({ ways }: OpenMotion): Way | undefined {
  const [way = ways.length > 0 ? undefined : 'ahead', ...more] = new Set(ways.filter((one) => one !== 'any'));
  return more.length > 0 ? undefined : way;
}

function roughLengthOf({ ways, isVague, roughM, isStep, isReversing }: OpenMotion): number | undefined {
  if (isVague) return roughM;
  if (isStep && ways.length > 0) return LANGUAGE.rough.stepM;
  return isReversing ? LANGUAGE.rough.backUpM : undefined;
}

/** "Take two steps" and "back up" become a step. For an arm, a bit may be a centimetre or twenty. */
export function endRoughMotion(plan: Plan): void {
  const { motion, options } = plan;
  if (!motion || motion.verbs !== 1 || options.robot.kind !== 'mobile') return;
  const way = onlyWayOf(motion);
  const metres = roughLengthOf(motion);
  if (!way || !metres) return;
  plan.motion = undefined;
  plan.push(commandOf({ offsetM: scaled(UNIT[way], metres), moves: true, shunned: [] }, options));
}

/** In "go forward, then turn left to the sink", the robot goes until the sink is on its left. The name comes later. */
export function endMotionBeforeTurn(plan: Plan, side: PassingSide): void {
  const { motion, options } = plan;
  if (!motion?.verbs || motion.isVague || onlyWayOf(motion) !== 'ahead' || options.robot.kind !== 'mobile') return;
  plan.motion = undefined;
  plan.push({ kind: 'abreast', name: '', side });
}

/** Gives each such step the thing that the robot turns to. A place by the robot is meant from after the turn. */
export function nameWhatIsTurnedTo({ commands, options }: Plan): void {
  for (const [i, command] of commands.entries()) {
    if (command.kind !== 'abreast' || command.name) continue;
    const next = commands.at(i + 2);
    const said =
      next?.kind === 'face'
        ? next.name
        : next?.kind === 'go'
          ? (next.fields.target ?? next.fields.obstacle)
          : undefined;
    const name = said?.replace(
      / (?:on the left|on the right|in front of you|across the room|on the other side of the room)$/,
      '',
    );
    const isSeenFromThere = /\b(?:you|first|second|third|next(?! to)|nearest|closest|\w+most)\b/.test(name ?? '');
    if (!name || isSeenFromThere || poseOfPlace(name, options)) throw new Unreadable(HOW_FAR);
    command.name = partIn(name)?.whole ?? name;
  }
}
