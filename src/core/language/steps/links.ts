// What comes between the phrases that fill a step: verbs, links, corrections and stops.
import type { Slots } from '../grammar/slots.ts';
import { hasGoal, isEmpty, Unreadable } from './go-step.ts';
import { endRoughMotion } from './open-motion.ts';
import { OUT_OF_ORDER, Plan, UNCLEAR_CORRECTION } from './plan.ts';

export function addVerb(plan: Plan, { verb, isAside, isStep, isPurpose = false }: Slots): void {
  // "Would you mind going" has no other verb.
  if (isAside && (plan.verb || isPurpose)) plan.isAside = true;
  const isNewMove = !isPurpose && !isAside;
  // In "back up and go to the door", the route would not back up.
  if (isNewMove && plan.motion?.ways.includes('back')) endRoughMotion(plan);
  if (plan.motion?.ways.length && isNewMove) {
    plan.motion.isApart = true;
    // In "go back and go to the door", it may be no return.
    plan.motion.isReversing ||= plan.motion.ways.includes('back');
  }
  if (verb === 'go') {
    const motion = (plan.motion ??= { ways: [], verbs: 0 });
    // "Go take a step" is one move.
    motion.verbs = motion.ways.length > 0 || motion.isVague ? motion.verbs + 1 : 1;
    motion.isStep = isStep;
  }
  plan.verb = verb;
  plan.isPurpose = isPurpose;
  plan.gap.verb = true;
}

export function addLink(plan: Plan, { link, isAside = false }: Slots): void {
  if (link === 'then') endRoughMotion(plan);
  const { step, gap, isBlank, motion } = plan;
  if (motion) motion.isLinked ||= motion.ways.length > 0 || motion.isVague;
  if (link === 'first' && plan.commands.length + Number(!isEmpty(step)) > 1) throw new Unreadable(OUT_OF_ORDER);
  // "Wait, go to the ball" only calls for attention.
  if (link === 'then' && plan.saysWait && isBlank) gap.waits = true;
  if (link === 'then' && gap.corrects && !isBlank) throw new Unreadable(UNCLEAR_CORRECTION);
  // What comes after a late "first" may add to the step before it, but cannot follow it.
  if (link !== 'other' && link !== 'instead') plan.isAside = link === 'first' && !isBlank;
  plan.isAside ||= isAside;
  gap.link = true;
  gap.saysAnd ||= link === 'and';
  gap.saysThen ||= link === 'then';
  step.isAfterGoal ||= link === 'then' && hasGoal(step) && !step.carries;
}

export function addCorrection(plan: Plan, { correction, excluded, prohibited }: Slots): void {
  const name = excluded ?? prohibited;
  if (name) plan.mentions.excluded.push(name);
  plan.stops ||= correction === 'wait';
  plan.saysWait ||= correction === 'wait';
  plan.gap.corrects ||= !prohibited || prohibited.text === plan.step.target;
  plan.gap.takesBack ||= correction !== undefined && !['wait', 'sorry', 'actually'].includes(correction);
}

/** After a step, "and stop" is how it ends. "No, stop" calls it off. */
export function addStop(plan: Plan, { stop }: Slots): void {
  plan.stops = true;
  plan.saysWait ||= stop === 'wait';
  plan.gap.waits = stop === 'wait' && !plan.isBlank;
  if (stop !== 'cancel' && !plan.gap.corrects) return;
  plan.commands = [];
  plan.step = { shunned: [] };
  plan.motion = undefined;
  plan.gap = {};
}

/** A way with no end, which a later goal must give it. */
export function addHeading(plan: Plan, { heading, isVague, roughM, isReversing }: Slots): void {
  const motion = (plan.motion ??= { ways: [], verbs: 0 });
  // Two amounts are for two ways, or two moves.
  if (isVague) motion.roughM = motion.isVague ? undefined : roughM;
  motion.isVague ||= isVague;
  motion.isReversing ||= isReversing;
  if (heading) motion.ways.push(heading);
  // In "turn left across the room to the desk", the robot goes there.
  if (heading && plan.verb === 'turn') plan.verb = 'go';
}
