// Steps that turn on the spot.
import { radians } from '../../geometry/index.ts';
import type { Slots } from '../grammar/slots.ts';
import { LANGUAGE } from '../thresholds.ts';
import { Unreadable } from './go-step.ts';
import { goalNamed, goTo } from './goals.ts';
import { endMotionBeforeTurn, endRoughMotion } from './open-motion.ts';
import { Plan } from './plan.ts';

const MAX_TURN_DEG = LANGUAGE.max.turnDeg;

/** With no angle it is a quarter turn. A correction keeps the side or the angle that it does not give. */
export function addTurn(plan: Plan, { turnSide, degrees, isTwice, target }: Slots): void {
  if (target) {
    goTo(plan, target);
    plan.gap = {};
  }
  const { motion, gap, last } = plan;
  // "Go turn left" has no motion of its own.
  if (motion?.ways.length === 0 && !motion.isVague && !gap.link) plan.motion = undefined;
  if (motion) motion.isApart = true;
  endRoughMotion(plan);
  if (turnSide && (degrees ?? 90) === 90 && !isTwice) endMotionBeforeTurn(plan, turnSide);
  plan.refuseOpenMotion();
  plan.isTurnOpen = !turnSide && degrees === undefined;
  if (plan.isTurnOpen) return;

  const beforeRad = gap.corrects && last?.kind === 'turn' ? last.yawRad : undefined;
  const sign = turnSide ? (turnSide === 'left' ? 1 : -1) : beforeRad && Math.sign(beforeRad);
  if (!sign && degrees! % 180 !== 0) throw new Unreadable('it does not say which way to turn');
  if (degrees === 0 || degrees! > MAX_TURN_DEG)
    throw new Unreadable(`a turn must be over 0 and up to ${MAX_TURN_DEG} degrees`);
  const angleRad = degrees === undefined ? Math.abs(beforeRad ?? Math.PI / 2) : radians(degrees);
  plan.push({ kind: 'turn', yawRad: (sign ?? 1) * angleRad * (isTwice ? 2 : 1) });
}

/** One who walks to face a thing goes to it. One who takes a step and faces it may not. */
export function addFaced(plan: Plan, says: Slots): void {
  const name = (says.faced ?? says.target)!;
  const { motion, gap } = plan;
  const isWalked = motion && plan.verb !== 'turn' && (motion.ways.length > 0 || motion.isVague || gap.verb);
  if (isWalked && !(motion.isLinked && (motion.isVague || motion.ways.includes('back')))) return goTo(plan, name);
  endRoughMotion(plan);
  plan.refuseOpenMotion();
  const text = goalNamed(plan, name);
  plan.isTurnOpen = false;
  plan.push({ kind: 'face', name: text });
}
