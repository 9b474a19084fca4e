// Checks a Task message, and reads it once into what the rest of the core needs: things, a side rule and an end.
import { fault, isFault, type Fault, type Role, type Task } from '../contracts/index.ts';
import { frameName, fromPose, IDENTITY, normalised, toPose } from '../geometry/index.ts';
import { asPromptText, englishNameOf, isCommand, nameOf, problemWithName, readHint } from '../language/index.ts';
import { plainNamesIn, singularOf, type HintReading, type StandingRule } from '../language/index.ts';
import type { EngineOptions } from '../options.ts';
import { endsBesideObstacle, SIDES, type GoalSpec, type NamedSide } from '../planning/index.ts';
import type { EngineContext } from './context.ts';
import type { Manoeuvre } from './executor.ts';
import { TASKS } from './thresholds.ts';

/** A name to find, or a track id. */
export type Reference = string | number;

export interface TaskSpec extends GoalSpec {
  things: Map<Role, Reference>;
  /**
   * Where the side comes from. `task`: its `side` field. `target`: the side that the target is on. `hint`: the model
   * reads the hint. `depth`: towards the target, away from `avoid`, or else where there is more room.
   */
  sideFrom: 'task' | 'target' | 'hint' | 'depth';
  side?: NamedSide;
  viewpoint: string;
  hint: string;
  hintReading?: HintReading;
  /** For this task alone. They come before the standing rules. */
  rules: StandingRule[];
  /** The robot may turn on the spot to find a thing, even without `search.enabled`. */
  mayLookAround?: boolean;
  /** The length of a move that was given as a distance. */
  distanceM?: number;
  manoeuvre?(this: void, context: EngineContext): Manoeuvre;
  /** The names as they were given, if the robot goes between the target and the obstacle. */
  between?: [string, string];
}

export const ROLES = ['target', 'obstacle', 'avoid'] as const;
type Field = Role | 'side' | 'hint' | 'destination';

interface Kind extends Pick<TaskSpec, 'sideFrom' | 'end'> {
  needs: Field[];
  allows?: Field[];
  isArmOnly?: boolean;
}

/** Every kind of task. The first row that fits the task's fields is used. */
const KINDS: Kind[] = [
  { needs: ['target'], sideFrom: 'depth', end: 'target' },
  { needs: ['destination'], sideFrom: 'depth', end: 'destination' },
  { needs: ['target', 'obstacle'], sideFrom: 'target', end: 'target' },
  { needs: ['target', 'obstacle', 'side'], isArmOnly: true, sideFrom: 'task', end: 'placement' },
  { needs: ['target', 'obstacle', 'side'], sideFrom: 'task', end: 'target' },
  { needs: ['target', 'obstacle', 'hint'], sideFrom: 'hint', end: 'target' },
  { needs: ['obstacle', 'side'], sideFrom: 'task', end: 'side' },
  { needs: ['obstacle', 'side', 'destination'], sideFrom: 'task', end: 'destination' },
  { needs: ['obstacle', 'hint'], allows: ['avoid'], sideFrom: 'hint', end: 'past-obstacle' },
  { needs: ['obstacle', 'hint', 'destination'], allows: ['avoid'], sideFrom: 'hint', end: 'destination' },
  { needs: ['obstacle'], allows: ['avoid'], sideFrom: 'depth', end: 'past-obstacle' },
  { needs: ['obstacle', 'destination'], allows: ['avoid'], sideFrom: 'depth', end: 'destination' },
];

export const EMPTY_TASK: Task = {
  id: '',
  target: '',
  obstacle: '',
  side: '',
  viewpoint: '',
  avoid: '',
  hint: '',
  standoff: 0,
  destination: { header: { stamp: { sec: 0, nanosec: 0 }, frame_id: '' }, pose: toPose(IDENTITY) },
  instruction: '',
};

export const NO_TASK = fault('idle', 'There is no task; send one that names a target, an obstacle or a destination.');

const bad = (detail: string): Fault => fault('bad_task', detail);

type Model = EngineOptions['model'];

/** The first SigLIP was trained on English. Any other encoder, or a VLM that draws boxes, may know a word that the lexicon lacks. */
const readsOnlyEnglish = (model?: Model): boolean =>
  !model || (model.profile.locator === 'embedding' && /siglip-(?!.*multilingual)/.test(model.encoder));

export function referenceOf(role: Role | 'name', description: string, model?: Model): Reference | Fault {
  if (isCommand(description)) return bad(`The ${role} is a sentence; give it as the instruction, or name a thing.`);
  const { nameChars } = TASKS.max;
  if (description.length > nameChars)
    return bad(`The ${role} is over ${nameChars} characters; name it in a few words.`);
  const given = nameOf(description);
  const english = englishNameOf(given);
  if (isFault(english) && readsOnlyEnglish(model))
    return bad(
      `The ${role} "${given}" is refused, since ${english.detail}. Use another word, English, or a model.encoder for many languages.`,
    );
  const name = isFault(english) ? given : english;
  if (!/[\p{L}\p{N}\p{S}]/u.test(name)) return bad(`The ${role} has no words in it; describe it, as in "the red cup".`);
  if (/^id ?: ?\d+$/.test(name)) return Number(name.split(':')[1]);
  if (/^id ?:/.test(name)) return bad(`The ${role} "${name}" is not a track id; write it as id:7.`);
  const problem = problemWithName(name);
  const advice = 'Name it by its looks, add a place such as "nearest" or "next to the sofa", or give its id.';
  return problem ? bad(`The ${role} "${name}" is refused, since ${problem}. ${advice}`) : name;
}

/** "The other cup" has a meaning beside a target that is a cup. */
function kindOfOther({ target, obstacle }: Task): string | undefined {
  const [, kind] = /^other (.+)/.exec(nameOf(obstacle)) ?? [];
  const nounOf = (name: string): string => singularOf(plainNamesIn(name)[0].split(' with ')[0]).split(' ').at(-1)!;
  const isShort = Math.max(target.length, obstacle.length) <= TASKS.max.nameChars;
  return kind && isShort && nounOf(kind) === nounOf(nameOf(target)) ? kind : undefined;
}

function thingsOf(task: Task, model?: Model): TaskSpec['things'] | Fault {
  const things: TaskSpec['things'] = new Map();
  for (const role of ROLES.filter((field) => task[field].trim())) {
    const ofKind = role === 'obstacle' && kindOfOther(task);
    const named = referenceOf(role, ofKind || task[role], model);
    if (isFault(named)) return named;
    const reference = ofKind ? `other ${named}` : named;
    if ([...things.values()].includes(reference))
      return bad(`The ${role} has the same name as another object of the task; describe them so that they differ.`);
    things.set(role, reference);
  }
  return things;
}

function destinationOf({ destination: { header, pose } }: Task): TaskSpec['destination'] | Fault {
  if (!header.frame_id) return undefined;
  const { translation, rotation } = fromPose(pose);
  if (![...translation, ...rotation].every(Number.isFinite))
    return bad('The destination contains NaN or infinity; give a finite pose.');
  const unitRotation = Math.hypot(...rotation) > 1e-6 ? normalised(rotation) : IDENTITY.rotation;
  return { frame: frameName(header.frame_id), pose: { translation, rotation: unitRotation } };
}

function kindOf(given: Field[], isArm: boolean): Kind | Fault {
  if (given.length === 0) return NO_TASK;
  const fits = ({ needs, allows = [], isArmOnly }: Kind): boolean =>
    (isArm || !isArmOnly) &&
    needs.every((field) => given.includes(field)) &&
    given.every((field) => needs.includes(field) || allows.includes(field));
  const advice = given.includes('obstacle')
    ? 'avoid and destination go with no target, and hint with no side; leave out the field that does not fit.'
    : 'side, avoid and hint are about an obstacle, so name one; a destination goes with no target.';
  return KINDS.find(fits) ?? bad(advice);
}

export function taskSpecOf(task: Task, robotKind: 'mobile' | 'arm', model?: Model): TaskSpec | Fault {
  const { max } = TASKS;
  const things = thingsOf(task, model);
  const destination = destinationOf(task);
  if (isFault(things)) return things;
  if (isFault(destination)) return destination;
  if (task.hint.length > max.hintChars) return bad(`The hint is over ${max.hintChars} characters; shorten it.`);
  if (!(task.standoff >= 0 && task.standoff <= max.standoffM))
    return bad(`The standoff must be from 0 to ${max.standoffM} metres.`);
  const sideWord = task.side.trim().toLowerCase();
  const side = SIDES.find((known) => known === sideWord);
  if (!side && sideWord !== '' && sideWord !== 'none')
    return bad(`"${sideWord.slice(0, 20)}" is not a side; use ${SIDES.join(', ')}.`);

  const others = { side, hint: asPromptText(task.hint), destination };
  const given = (['side', 'hint', 'destination'] as const).filter((field) => others[field]);
  const kind = kindOf([...things.keys(), ...given], robotKind === 'arm');
  if (isFault(kind)) return kind;
  if (side === 'above' && robotKind !== 'arm')
    return bad('Only an arm can go above an obstacle; choose another side, or set robot.kind.');
  if (side && side !== 'left' && side !== 'right' && !endsBesideObstacle(kind))
    return bad('A robot passes an obstacle on the left or the right; choose one.');

  const viewpoint = frameName(task.viewpoint.trim()).replace(/^(robot|camera)$/i, (word) => word.toLowerCase());
  const standoffM = task.standoff || TASKS.defaultStandoffM[robotKind];
  const hintReading = kind.sideFrom === 'hint' ? readHint(others.hint, nameOf(task.obstacle)) : undefined;
  if (isFault(hintReading)) return hintReading;
  const { sideFrom, end } = kind;
  return { ...others, hintReading, rules: [], things, sideFrom, end, viewpoint: viewpoint || 'robot', standoffM };
}
