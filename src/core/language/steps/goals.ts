// Steps that go to a thing or a point, between two things, through a door, or after a person.
import { OPENINGS, WAYS_ALONG } from '../grammar/lexicon.ts';
import { isOneOf } from '../grammar/names.ts';
import type { Name, Slots } from '../grammar/slots.ts';
import { poseOfPlace } from '../named-places.ts';
import { placeIn } from '../place.ts';
import type { Command } from '../utterance.ts';
import { hasGoal, Unreadable } from './go-step.ts';
import { endMotionBeforeTurn, endRoughMotion } from './open-motion.ts';
import { OUT_OF_ORDER, Plan } from './plan.ts';

const isOpening = isOneOf(OPENINGS);
const isRoute = isOneOf(WAYS_ALONG);
/** "In circles" and "in a straight line" are no places. */
const isManner = isOneOf('line|circle|circles|time|angle|pace|speed|place|spot|position');
const SOME_ROOM = /^(?:(?:first|next|second|third) )?room(?: on the \w+| in front of you)?$/;

/** After half a turn, a thing is behind the robot no longer. After another turn, it is unclear which way is behind. */
function namedAfterTurning({ commands, step }: Plan, name: Name): Name {
  const text = name.text.replace(/ behind you$/, '');
  const last = commands.at(-1);
  if (text === name.text || last?.kind !== 'turn' || hasGoal(step)) return name;
  if (Math.abs(last.yawRad) !== Math.PI) throw new Unreadable('"behind you" may be meant before the turn or after it');
  return { ...name, text };
}

/** Once the robot has gone to "the second door on the left", or turned to it, those words would name another door. */
export function namedAfterMoving(plan: Plan, name: Name, likely?: string): string {
  const { mentions, commands, step } = plan;
  const text = mentions.resolve(namedAfterTurning(plan, name), likely);
  const place = name.isPronoun ? placeIn(text) : undefined;
  if (!place || 'relation' in place || ('extreme' in place && place.extreme.includes(' the '))) return text;
  const last = commands.at(-1);
  if (step.target === text || commands.some((one) => one.kind === 'go' && one.fields.target === text))
    return `nearest ${place.head}`;
  return last?.kind === 'face' && last.name === text ? `${place.head} in front of you` : text;
}

/** "Turn and go to the sink behind you" is half a turn. */
export function goalNamed(plan: Plan, name: Name): string {
  if (name.text.endsWith(' behind you') && plan.isTurnOpen) plan.push({ kind: 'turn', yawRad: Math.PI });
  return namedAfterMoving(plan, name, plan.step.target ?? plan.step.topic);
}

export function goTo(plan: Plan, name: Name): void {
  const text = name.isPronoun && plan.step.target ? plan.step.target : goalNamed(plan, name);
  plan.endMotion();
  plan.startGoal(text === plan.step.target && !plan.step.carries);
  plan.name('target', text);
}

/** In "two steps toward the door", the door gives the way. */
function stepToward(plan: Plan, name: Name): void {
  const { motion } = plan;
  if (motion!.ways.some((way) => way !== 'ahead' && way !== 'any')) plan.refuseOpenMotion();
  plan.push({ kind: 'face', name: goalNamed(plan, name) });
  motion!.ways = [];
  endRoughMotion(plan);
  plan.refuseOpenMotion();
}

export function addAbreast(plan: Plan, { abreast, keptSide }: Slots): void {
  endMotionBeforeTurn(plan, keptSide!);
  const { last } = plan;
  if (last?.kind !== 'abreast' || last.name) throw new Unreadable('only a move straight ahead can end beside a thing');
  last.name = plan.mentions.resolve(abreast!);
}

export function addTarget(plan: Plan, { target, relation }: Slots): void {
  const { offsetM, carries } = plan.step;
  const isJoined = !plan.gap.verb && !plan.gap.link;
  if (plan.isTurning) throw new Unreadable('it does not say how far to turn');
  if (carries && !plan.gap.verb) throw new Unreadable('it does not say where by that thing to put it');
  if (relation === 'toward' && plan.motion?.isVague) return stepToward(plan, target!);
  // In "2 m toward the door", the door gives the way.
  if (relation === 'toward' && isJoined && offsetM && offsetM[0] > 0 && !offsetM[1])
    plan.commands.push({ kind: 'face', name: plan.mentions.resolve(target!) });
  else goTo(plan, target!);
  plan.step.isToward = relation === 'toward' && !plan.step.offsetM;
}

export function addPoint(plan: Plan, { point, relation, verb }: Slots): void {
  const { frame } = plan.step;
  if (!relation && !verb && !(plan.step.point && plan.gap.corrects))
    throw new Unreadable('it does not say what to do with the numbers');
  if (plan.isTurning) throw new Unreadable('it does not say how far to turn');
  plan.endMotion();
  plan.startGoal();
  plan.set('point', point, 'goal');
  // A frame that was named for one step holds for the next.
  plan.step.frame ??= frame;
}

/** A name alone is the next goal after "then", corrects the last name, or is a thing that later words refer to. */
export function addBare(plan: Plan, { bare }: Slots): void {
  const { step, gap, mentions } = plan;
  if (gap.saysThen && step.target && !step.carries && !bare!.isBare) return goTo(plan, bare!);
  const before = mentions.last?.text;
  const name = mentions.resolve(bare!);
  if (name === before) return;
  if (gap.corrects ? plan.isBlank : !before) step.topic = name;
  else if (gap.corrects && plan.rename) plan.rename(name);
  else throw new Unreadable(`it does not say what to do about "${name}"`);
}

/** In "go to the kitchen through the door", the door comes first. */
function pushOnTheWay(plan: Plan, command: Command): void {
  const { step, gap } = plan;
  plan.endMotion();
  const isBeforeGoal = hasGoal(step) && !gap.saysThen && (plan.isAside || step.isGoalAside || !gap.verb);
  if (!isBeforeGoal) return plan.push(command);
  const staysThere = command.kind === 'between' && !command.passes;
  if (!step.target || staysThere || gap.corrects) throw new Unreadable(OUT_OF_ORDER);
  plan.commands.push(command);
}

export function addOpening(plan: Plan, { opening }: Slots): void {
  const name = namedAfterMoving(plan, opening!);
  if (!isOpening(plan.mentions.last!)) throw new Unreadable(`the robot cannot go through the ${name}`);
  pushOnTheWay(plan, { kind: 'through', name });
}

export function addGap(plan: Plan, { pair, passes = plan.verb !== 'stand' }: Slots): void {
  const names = pair!.map((name) => plan.mentions.resolve(name)) as [string, string];
  pushOnTheWay(plan, { kind: 'between', names, passes });
}

export function addFollowed(plan: Plan, { followed, standoffM }: Slots): void {
  if (isRoute(followed!))
    throw new Unreadable(`the robot can follow a thing that moves, but not the ${followed!.noun}`);
  if (plan.motion?.ways.length) plan.refuseOpenMotion();
  plan.endMotion();
  const isSomeone = !plan.mentions.last && ['him', 'her'].includes(followed!.text);
  plan.push({
    kind: 'follow',
    name: isSomeone ? 'person' : namedAfterMoving(plan, followed!),
    ...(standoffM && { standoffM }),
  });
}

/** "In", "on", "at", "next to" or "out of" a thing. */
export function addRelation(plan: Plan, { relation, ...says }: Slots): void {
  const anchor = says.anchor!;
  const isEntered = relation === 'out of' || (relation === 'in' && plan.verb !== 'stand');
  if (isEntered && isOpening(anchor)) return addOpening(plan, { opening: anchor });
  // A room is no thing that can be seen, but its doorway is.
  if (isEntered && SOME_ROOM.test(anchor.text))
    return pushOnTheWay(plan, { kind: 'through', name: anchor.text.replace('room', 'doorway') });
  const isDefinite = !anchor.isBare || anchor.isPronoun || poseOfPlace(anchor.text, plan.options);
  const isPlace = relation === 'next to' || (relation !== 'out of' && isDefinite && !isManner(anchor));
  const isGoneTo = plan.verb === 'stand' || (plan.verb === 'go' && plan.motion && relation !== 'on');
  if (!isPlace || !isGoneTo || plan.isAside)
    throw new Unreadable(`the words "${relation} ${anchor.isBare ? '' : 'the '}${anchor.text}" are not understood`);
  goTo(plan, anchor);
}
