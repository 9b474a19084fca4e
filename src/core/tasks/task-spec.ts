// Checks a Task message and says which row of the task table it is.
import { fault, isFault, type Fault } from '../contracts/fault.ts';
import type { PassingSide, Role, Side, Task } from '../contracts/messages.ts';
import { fromPose, IDENTITY, normalised, toPose, type Rigid } from '../geometry/rigid.ts';
import { frameName } from '../geometry/tf-buffer.ts';
import { asPromptText, nameOf } from '../prompts/words.ts';

/** A name for the model to find, or a track id. */
export type Reference = string | number;

export interface TaskSpec {
  /**
   * `find-side`: target and obstacle. `approach`: target alone. `visit`: a side of the obstacle.
   * `by-side`: reach the target by a given side. `place`: where to put the target. `pass`: obstacle alone.
   */
  kind: 'find-side' | 'approach' | 'visit' | 'by-side' | 'place' | 'pass';
  things: Map<Role, Reference>;
  side?: Exclude<Side, 'none'>;
  /** For `pass`: the side that the model has already given. */
  keepTo?: PassingSide;
  viewpoint: string;
  hint: string;
  standoffM: number;
  destination?: { frame: string; pose: Rigid };
}

const LONGEST = { description: 200, hint: 1000, standoffM: 100 };
const SIDES = ['left', 'right', 'front', 'behind', 'above'] as const;
const ROLES = ['target', 'obstacle', 'avoid'] as const;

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
};

const bad = (detail: string): Fault => fault('bad_task', detail);

function referenceOf(role: Role, description: string): Reference | Fault {
  if (description.length > LONGEST.description)
    return bad(`The ${role} is over ${LONGEST.description} characters; name it in a few words.`);
  const name = nameOf(description);
  if (!/[\p{L}\p{N}\p{S}]/u.test(name)) return bad(`The ${role} has no words in it; describe it, as in "the red cup".`);
  if (!/^id ?:/.test(name)) return name;
  return /^id ?: ?\d+$/.test(name)
    ? Number(name.split(':')[1])
    : bad(`The ${role} "${name}" is no track id; write it as id:7.`);
}

function destinationOf({ destination: { header, pose } }: Task): TaskSpec['destination'] | Fault {
  if (!header.frame_id) return undefined;
  const { translation, rotation } = fromPose(pose);
  if (![...translation, ...rotation].every(Number.isFinite))
    return bad('The destination holds NaN or infinity; give a finite pose.');
  return {
    frame: frameName(header.frame_id),
    pose: { translation, rotation: Math.hypot(...rotation) > 1e-6 ? normalised(rotation) : IDENTITY.rotation },
  };
}

function kindOf(things: TaskSpec['things'], side: TaskSpec['side'], isArm: boolean): TaskSpec['kind'] {
  if (!things.has('obstacle')) return 'approach';
  if (!things.has('target')) return side ? 'visit' : 'pass';
  return !side ? 'find-side' : isArm ? 'place' : 'by-side';
}

export function taskSpecOf(task: Task, robotKind: 'mobile' | 'arm'): TaskSpec | Fault {
  const things: TaskSpec['things'] = new Map();
  for (const role of ROLES.filter((field) => task[field].trim())) {
    const reference = referenceOf(role, task[role]);
    if (isFault(reference)) return reference;
    if ([...things.values()].includes(reference))
      return bad(`The ${role} has the same name as another object of the task; tell them apart.`);
    things.set(role, reference);
  }
  if (task.hint.length > LONGEST.hint) return bad(`The hint is over ${LONGEST.hint} characters; shorten it.`);
  const hint = asPromptText(task.hint);
  const sideWord = task.side
    .trim()
    .toLowerCase()
    .replace(/^none$/, '');
  const side = SIDES.find((known) => known === sideWord);
  const destination = destinationOf(task);
  const isArm = robotKind === 'arm';

  if (isFault(destination)) return destination;
  if (sideWord && !side) return bad(`"${sideWord.slice(0, 20)}" is no side; use ${SIDES.join(', ')}.`);
  if (!(task.standoff >= 0 && task.standoff <= LONGEST.standoffM))
    return bad(`The standoff must be from 0 to ${LONGEST.standoffM} metres.`);
  if (!things.has('obstacle') && (side || hint || destination || things.has('avoid'))) {
    return bad('side, avoid, hint and destination are about an obstacle; name one.');
  }
  if (things.size === 0) return fault('idle', 'There is no task; send one that names a target or an obstacle.');
  const kind = kindOf(things, side, isArm);
  if (kind !== 'pass' && (hint || destination || things.has('avoid'))) {
    return bad('avoid, hint and destination go with an obstacle alone; leave them out, or leave out target and side.');
  }
  if (side === 'above' && !isArm)
    return bad('Only an arm can go above an obstacle; choose another side, or set robot.kind.');
  if (kind === 'by-side' && side !== 'left' && side !== 'right')
    return bad('A mobile robot passes an obstacle on the left or the right; choose one.');

  const viewpoint =
    frameName(task.viewpoint.trim()).replace(/^(robot|camera)$/i, (word) => word.toLowerCase()) || 'robot';
  return { kind, things, side, viewpoint, hint, standoffM: task.standoff || (isArm ? 0.05 : 0.2), destination };
}
