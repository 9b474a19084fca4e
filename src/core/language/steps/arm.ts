// What an arm takes, and where it puts it.
import { HOLDERS } from '../grammar/lexicon.ts';
import { isOneOf, isSurface } from '../grammar/names.ts';
import type { Name, Slots } from '../grammar/slots.ts';
import { hasGoal, Unreadable } from './go-step.ts';
import { Plan } from './plan.ts';

const isHolder = isOneOf(HOLDERS);

export function addCarried(plan: Plan, { carried, verb, from }: Slots): void {
  const { step, commands, mentions } = plan;
  // In "move slowly to the door", nothing is carried.
  if (plan.options.robot.kind !== 'arm')
    throw new Unreadable(
      carried!.isBare && /(?:ly|way)$/.test(carried!.text)
        ? `the word "${carried!.text}" is not understood`
        : 'only an arm can move a thing, and robot.kind is mobile',
    );
  const previous = commands.at(-1);
  const named = mentions.resolve(carried!, step.target ?? (previous && 'name' in previous ? previous.name : undefined));
  const name = from ? `${named} on the ${from.text}` : named;
  // "Go to the cup and put it on the plate" is one step.
  const isDone = step.carries ? (step.placement ?? step.offsetM ?? step.side) : hasGoal(step) && name !== step.target;
  if (isDone && !plan.gap.corrects) plan.startStep();
  plan.name('target', name);
  plan.step.carries = plan.step.moves = true;
  plan.step.isPutDown ||= verb === 'put';
  plan.motion = undefined;
}

/**
 * In "in the drawer to the left of the cup", either the drawer or the thing may be left of the cup. A plate has no room
 * for both, and no table stands on another.
 */
function mayPlaceTheThing(anchor: Name): boolean {
  const [, other] = anchor.text.split(/ (?:(?:left|right)(?: side)? of|in front of|behind) (?!you)/);
  const isBySurface = isSurface(anchor) && other && isSurface({ ...anchor, noun: other.split(' ').at(-1)! });
  return other !== undefined && !isHolder(anchor) && !isBySurface;
}

export function addPlacement(plan: Plan, { anchor, pair, relation: said }: Slots): void {
  const { step } = plan;
  const relation = pair ? 'between' : said;
  if (relation !== 'in' && relation !== 'on' && relation !== 'next to' && relation !== 'between')
    throw new Unreadable('it does not say where by that thing to put it');
  if ((relation === 'in' || relation === 'on') && mayPlaceTheThing(anchor!))
    throw new Unreadable(`the side in "${anchor!.text}" may be that of the ${anchor!.noun} or of the thing`);
  const anchors = (pair ?? [anchor!]).map((name) => plan.mentions.resolve(name));
  if (!pair && anchors[0] === step.target) throw new Unreadable(`the ${step.target} is both the thing and its place`);
  const placement = { relation, anchors } as const;
  plan.set('placement', placement, 'place');
  step.isPutDown = plan.verb === 'put';
  if (plan.gap.corrects) step.side = step.obstacle = undefined;
  plan.rename = (name) => anchors.splice(-1, 1, name);
}
