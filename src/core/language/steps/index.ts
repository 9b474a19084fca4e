// Makes the steps of a task from the phrases of a sentence, in the order in which they were said.
import type { Phrase } from '../grammar/phrases/index.ts';
import type { Slots } from '../grammar/slots.ts';
import { LANGUAGE } from '../thresholds.ts';
import type { Command } from '../utterance.ts';
import { addCarried, addPlacement } from './arm.ts';
import { Unreadable } from './go-step.ts';
import { addAbreast, addBare, addFollowed, addGap, addOpening, addPoint, addRelation, addTarget } from './goals.ts';
import { addBackedFrom, addLeg, addStandoff } from './lengths.ts';
import { addCorrection, addHeading, addLink, addStop, addVerb } from './links.ts';
import { endRoughMotion, nameWhatIsTurnedTo } from './open-motion.ts';
import { Plan } from './plan.ts';
import { doubtAbout } from './scope.ts';
import { addCrossed, addExcludedSide, addHint, addLean, addObstacle, addShunned } from './sides.ts';
import { addFaced, addTurn } from './turns.ts';

const MAX_STEPS = LANGUAGE.max.steps;

type Add = (plan: Plan, says: Slots) => void;

/** What a phrase adds to a step, by the slots that it fills. */
const CONTENTS: [keyof Slots, Add][] = [
  ['bare', addBare],
  ['carried', addCarried],
  ['faced', addFaced],
  ['abreast', addAbreast],
  ['opening', addOpening],
  ['pair', addGap],
  ['anchor', addRelation],
  ['obstacle', addObstacle],
  ['crossed', addCrossed],
  ['notSide', (plan, { notSide }) => plan.set('notSide', notSide, 'side')],
  ['excludedSide', addExcludedSide],
  ['lean', addLean],
  ['target', addTarget],
  ['shunned', addShunned],
  ['topic', (plan, { topic }) => plan.set('topic', plan.mentions.resolve(topic!), 'thing')],
  ['point', addPoint],
  ['metres', addLeg],
  ['standoffM', addStandoff],
  ['hint', addHint],
];

/** Left or right alone is a turn in "turn left, then right", a way in "go left to the door", and otherwise a side. */
function withLeanRead({ verb, gap, step, last, motion }: Plan, says: Slots): Slots {
  const { lean, leadsOn } = says;
  if (!lean) return says;
  if (verb === 'turn' && last?.kind === 'turn' && (gap.corrects || gap.saysThen || gap.saysAnd))
    return { verb, turnSide: lean };
  const hasObstacle = Boolean(step.obstacle ?? step.shunned[0]);
  const isNewMove =
    gap.saysThen ||
    step.isAfterGoal ||
    (gap.verb && (leadsOn || motion?.roughM || motion?.isStep)) ||
    motion?.ways.length;
  return verb === 'go' && (!hasObstacle || isNewMove) ? { heading: lean } : says;
}

function contentsOf(plan: Plan, says: Slots): Add[] {
  if (says.verb === 'turn') return [addTurn];
  if (says.followed) return [addFollowed];
  if (says.target && says.relation && plan.isTurning) return [addFaced];
  if ((says.anchor ?? says.pair) && plan.step.carries) return [addPlacement];
  return CONTENTS.filter(([slot]) => says[slot] !== undefined).map(([, add]) => add);
}

export function addPhrase(plan: Plan, phrase: Slots): void {
  if (phrase.link) return addLink(plan, phrase);
  if (phrase.stop) return addStop(plan, phrase);
  if (phrase.correction ?? phrase.excluded ?? phrase.prohibited) return addCorrection(plan, phrase);
  if (phrase.verb) addVerb(plan, phrase);
  if (phrase.viewpoint) plan.step.viewpoint = phrase.viewpoint;
  if (phrase.frame) plan.step.frame = phrase.frame;
  const says = withLeanRead(plan, phrase);
  if (says.backedFrom) addBackedFrom(plan, says);
  if (says.heading ?? says.isVague) return addHeading(plan, says);
  const contents = contentsOf(plan, says);
  if (contents.length === 0) return;
  if (plan.gap.waits) throw new Unreadable('a wait cannot be a step; say "wait" when it is time');
  for (const add of contents) add(plan, says);
  plan.gap = {};
}

/** None for a stop. `phrases` are those that have been added. */
export function commandsOf(plan: Plan, phrases: Phrase[]): Command[] {
  const doubt = doubtAbout(phrases);
  if (doubt) throw new Unreadable(doubt);
  if (plan.stops && plan.isBlank && !plan.motion && !plan.step.topic) return [];
  if (plan.gap.takesBack || (plan.gap.corrects && plan.last))
    throw new Unreadable('it ends with a correction that says nothing');
  if (plan.isTurnOpen && !plan.motion) throw new Unreadable('it does not say which way to turn');
  endRoughMotion(plan);
  plan.refuseOpenMotion();
  plan.closeStep();
  nameWhatIsTurnedTo(plan);

  const { commands } = plan;
  if (commands.length === 0) throw new Unreadable('it does not say where to go');
  if (commands.length > MAX_STEPS) throw new Unreadable(`it has over ${MAX_STEPS} steps`);
  if (commands.length > 1 && phrases.some(({ says }) => says.link === 'instead'))
    throw new Unreadable('it is unclear what "instead" replaces');
  return commands;
}
