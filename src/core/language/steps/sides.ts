// The obstacle of a step, and the side to pass it on.
import { opposite } from '../../contracts/index.ts';
import { isOneOf } from '../grammar/names.ts';
import type { Name, Side, Slots } from '../grammar/slots.ts';
import { isPlural } from '../words.ts';
import { hasGoal, Unreadable } from './go-step.ts';
import { goTo, namedAfterMoving } from './goals.ts';
import { Plan } from './plan.ts';

const isPartOfBuilding = isOneOf('corner|room|hall|hallway|corridor');

function setSide(plan: Plan, side: Side, isKept = false): void {
  const { step } = plan;
  plan.continueStep();
  if (plan.gap.corrects) step.mayPlaceObstacle = step.placement = undefined;
  plan.set('side', side);
  step.moves = true;
  step.isSideKept = isKept;
}

/** Left or right alone, as the side of an obstacle. */
export function addLean(plan: Plan, { lean, isOwn }: Slots): void {
  const isKept = plan.step.isSideKept && plan.gap.corrects;
  // "Pass it on your left" can mean either side, so this only corrects a "keep it on your right".
  if (isOwn && !isKept) throw new Unreadable(`"on your ${lean}" could mean either side`);
  if (isKept && !isOwn && plan.gap.verb) throw new Unreadable('it is unclear whose side the correction means');
  setSide(plan, isKept ? opposite(lean!) : lean!, isKept);
  plan.motion = undefined;
}

/** In "go left, round the box", left is the side. In "go left and walk past the box", it may not be. */
function takeSideFromMotion(plan: Plan): void {
  const side = plan.motion?.ways.findLast((way) => way === 'left' || way === 'right');
  if (side && plan.motion!.isApart) plan.refuseOpenMotion();
  if (side) setSide(plan, side);
}

/** An obstacle starts a new step after a goal that is done with, or after another obstacle. */
function startsStep({ step, gap, verb, isAside }: Plan, name: string, { side, obstacle }: Slots): boolean {
  if (gap.corrects || step.carries || (obstacle!.isPronoun && name !== step.target)) return false;
  const isPlaceToBe =
    name === step.target || verb === 'stand' || (verb === 'go' && (side === 'front' || side === 'behind'));
  const isAnother = step.obstacle && (step.obstacle !== name || step.endsAtSide);
  const isApart = gap.saysThen || (gap.verb && !hasGoal(step));
  return Boolean(step.isAfterGoal || (isAnother && isApart) || (hasGoal(step) && gap.verb && isPlaceToBe && !isAside));
}

const obstacleNamed = ({ mentions, step }: Plan, name: Name): string =>
  mentions.resolve(name, step.obstacle ?? step.shunned.at(-1) ?? step.topic);

export function addObstacle(plan: Plan, says: Slots): void {
  const { side, keptSide, notSide, mayPlaceObstacle } = says;
  const said = says.obstacle!;
  if (isPartOfBuilding(said)) throw new Unreadable(`the ${said.noun} is no thing that has a side to pass on`);
  if (plan.isTurning || (plan.verb === 'turn' && side))
    throw new Unreadable(`it is unclear how to turn by the ${said.noun}`);
  // In "round the bed to the front of the desk", the desk is the goal.
  if (side === 'front' && plan.step.obstacle && !plan.step.carries && !plan.gap.link) return goTo(plan, said);
  const name = obstacleNamed(plan, said);
  plan.continueStep();
  const isNewStep = startsStep(plan, name, says);
  if (isNewStep) plan.startStep();

  const { step, verb } = plan;
  plan.name('obstacle', isNewStep || plan.last ? namedAfterMoving(plan, said, name) : name);
  if (notSide) plan.set('notSide', notSide, 'side');
  else if (side ?? keptSide) setSide(plan, side ?? opposite(keptSide!), keptSide !== undefined);
  else takeSideFromMotion(plan);
  step.moves ||= !notSide;
  step.isPassed ||= !notSide && !keptSide && verb !== 'keep';
  step.isAboutAKind = said.isBare && isPlural(name);
  step.mayPlaceObstacle ||= mayPlaceObstacle && !said.isPronoun;
  step.endsAtSide = side && (verb === 'stand' || (verb === 'go' && side !== 'left' && side !== 'right'));
  plan.endMotion();
}

/** "Pass behind the walker" is about the way that something moves. */
export function addCrossed(plan: Plan, { crossed, side }: Slots): void {
  const name = obstacleNamed(plan, crossed!);
  plan.continueStep();
  if (plan.gap.saysThen) plan.startStep();
  plan.set('hint', `${side === 'front' ? 'in front of' : side} the ${name}`);
  plan.step.obstacle ??= name;
  plan.step.moves = plan.step.isPassed = true;
  plan.endMotion();
}

export function addShunned(plan: Plan, { shunned, avoids }: Slots): void {
  const { step } = plan;
  const name = plan.mentions.resolve(shunned!, step.obstacle);
  if (plan.gap.corrects && !step.obstacle) step.shunned.pop();
  step.shunned.push(name);
  plan.rename = (other) => step.shunned.splice(-1, 1, other);
  if (!avoids) return;
  step.moves = true;
  takeSideFromMotion(plan);
  plan.endMotion();
}

export function addHint(plan: Plan, { hint }: Slots): void {
  plan.set('hint', hint);
  if (!plan.motion?.ways.length) plan.motion = undefined;
}

export function addExcludedSide({ step }: Plan, { excludedSide }: Slots): void {
  if (excludedSide === (step.side ?? excludedSide))
    throw new Unreadable(`"not ${excludedSide}" does not say which side to take`);
}
