// Moves by a length, and how near to stop.
import { plus, type Vec3 } from '../../geometry/index.ts';
import type { Slots, Way } from '../grammar/slots.ts';
import { UNIT } from '../grammar/relations.ts';
import { Unreadable } from './go-step.ts';
import { goTo } from './goals.ts';
import { Plan } from './plan.ts';

const NO_PURPOSE = 'it does not say what the distance is for';

/** "Move two feet" is ahead, and so are "up" and "down" for a mobile robot, as along a corridor. */
function wayOf(plan: Plan, { way, isMore }: Slots): Way {
  const { motion, gap } = plan;
  const isArm = plan.options.robot.kind === 'arm';
  const ways = new Set([...(motion?.ways ?? []), ...(way ? [way] : [])].map((one) => (one === 'any' ? 'ahead' : one)));
  // "Move over to the left 2 m" has one way.
  if (way && way !== 'ahead') ways.delete('ahead');
  const isAsked = (way ?? isMore ?? (plan.verb === 'go' && gap.verb)) && (!plan.last || gap.verb || gap.link);
  if (!isAsked || (isArm && ways.size === 0)) throw new Unreadable(NO_PURPOSE);
  if (motion?.isVague || motion?.isApart || ways.size > 1) plan.refuseOpenMotion();
  const [said = 'ahead'] = ways;
  return !isArm && (said === 'up' || said === 'down') ? 'ahead' : said;
}

function correctLength({ step }: Plan, metres: number): void {
  const axes = step.offsetM?.filter(Boolean) ?? [];
  if (axes.length + Number(step.standoff !== undefined) !== 1) throw new Unreadable(NO_PURPOSE);
  if (step.standoff !== undefined) step.standoff = metres;
  else step.offsetM = step.offsetM!.map((part) => Math.sign(part) * metres) as Vec3;
}

export function addLeg(plan: Plan, says: Slots): void {
  const { step, gap } = plan;
  const metres = says.metres!;
  if (metres === 0) throw new Unreadable('the distance is 0');
  if (plan.isTurnOpen) throw new Unreadable('it does not say which way to turn');
  if (gap.corrects && !says.way && !gap.verb) return correctLength(plan, metres);
  // In "toward the door 2 m", the door gives the way.
  const isToward = step.isToward && !says.way && !gap.verb && !gap.link;
  if (isToward) {
    plan.commands.push({ kind: 'face', name: step.target! });
    step.target = step.isToward = undefined;
  }
  const offsetM = UNIT[isToward ? 'ahead' : wayOf(plan, says)].map((part) => part * metres) as Vec3;
  plan.motion = undefined;
  // "2 m ahead and 1 m to the left" is one place.
  const before = says.way && !gap.verb && !gap.saysThen && !gap.corrects ? step.offsetM : undefined;
  if (before?.every((part, axis) => !part || !offsetM[axis])) step.offsetM = plus(before, offsetM);
  else {
    if (!step.carries || step.offsetM || plan.verb === 'go') plan.startGoal();
    plan.set('offsetM', offsetM, 'goal');
  }
}

/** The robot faces the thing first, so that backing up leads away from it. */
export function addBackedFrom(plan: Plan, { backedFrom }: Slots): void {
  plan.push({ kind: 'face', name: plan.mentions.resolve(backedFrom!, plan.step.target) });
}

export function addStandoff(plan: Plan, { standoffM, from, keepsAway }: Slots): void {
  const name = from && !from.isPronoun && plan.mentions.resolve(from);
  if (name && name !== plan.step.target && name !== plan.step.obstacle) {
    if (keepsAway) throw new Unreadable(`a distance can only be kept from the goal, not from the ${name}`);
    goTo(plan, from);
  }
  plan.set('standoff', standoffM, 'distance');
  if (name && !keepsAway) plan.endMotion();
}
