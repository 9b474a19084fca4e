// Reads a Task message, with its sentence or its fields, into steps. If one step is refused, none is started.
import { fault, isFault, type Fault, type Task } from '../contracts/index.ts';
import { fromPose } from '../geometry/index.ts';
import { readUtterance, type Command, type Utterance } from '../language/index.ts';
import type { EngineOptions } from '../options.ts';
import { stepOf, type RefusedStep, type TaskStep } from './steps.ts';
import { EMPTY_TASK, NO_TASK } from './task-spec.ts';

/** What may be said while a task runs, and does not end it. */
type Aside = Exclude<Utterance['kind'], 'commands' | 'stop'>;

export interface Request {
  /** As it was sent. */
  given: Task;
  /** With the fields of the first step, if the sentence was understood. */
  task: Task;
  /** For an aside, the fault is what to report if no task is running. */
  steps: TaskStep[] | Fault;
  aside?: Aside;
  /** It is the running task with another destination, so its names stay on their things. */
  isRenewal?: boolean;
}

const WITH_NO_TASK: Record<Aside | 'stop', Fault> = {
  stop: NO_TASK,
  wait: NO_TASK,
  continue: fault('idle', 'There is no task to continue; send one.'),
  remark: fault('idle', 'The sentence asks for nothing, and there is no task; send one.'),
  question: fault('bad_task', 'The instruction is a question; ask it on ~/ask, or with --question.'),
};

const TWO_TASKS = fault('bad_task', 'The task has both an instruction and other fields; give one or the other.');

const STEPS_NEED_TOOL = fault(
  'bad_task',
  "Only the tool's place shows that an arm has finished a step; set frames.tool, or send the steps one by one.",
);

/** The fields that choose the kind of task, as text that can be compared. */
const subjectOf = ({ target, obstacle, side, avoid, hint, destination: { header, pose } }: Task): string =>
  JSON.stringify([target, obstacle, side, avoid, hint, header.frame_id && [header.frame_id, fromPose(pose)]]);

type Meaning = Omit<Request, 'given'>;

function meaningOfSteps(steps: (TaskStep | RefusedStep)[]): Meaning {
  const [{ task }] = steps;
  const refused = steps.find((step) => isFault(step));
  if (!refused) return { task, steps: steps as TaskStep[] };
  const which = steps.length > 1 ? `Step ${steps.indexOf(refused) + 1} is refused, so none is started. ` : '';
  return { task, steps: fault(refused.status, which + refused.detail) };
}

const stepsOf = (commands: Command[], common: Task, options: EngineOptions): (TaskStep | RefusedStep)[] =>
  commands.map((command, index) =>
    stepOf(command, common, options, { isLater: index > 0, isLast: index === commands.length - 1 }),
  );

/** A sentence's fields may be filled in already, as in a Decision's task that is sent back. */
function meaningOf(task: Task, options: EngineOptions): Meaning {
  const { id, instruction, standoff, viewpoint } = task;
  if (!instruction) return meaningOfSteps([stepOf({ kind: 'go', fields: {} }, task, options)]);
  const utterance = readUtterance(instruction, options);
  if (isFault(utterance)) return { task, steps: utterance };

  const bare = { ...EMPTY_TASK, id, instruction };
  const commands = utterance.kind === 'commands' ? utterance.commands : [];
  const shown = stepsOf(commands, bare, options).flatMap((step) => (!isFault(step) && step.readings) || step.task);
  const sentBack = [bare, ...shown].find((one) => subjectOf(one) === subjectOf(task));
  if (!sentBack) return { task, steps: TWO_TASKS };
  if (utterance.kind !== 'commands')
    return { task, steps: WITH_NO_TASK[utterance.kind], aside: utterance.kind === 'stop' ? undefined : utterance.kind };
  if (commands.length > 1 && options.robot.kind === 'arm' && !options.frames.tool)
    return { task, steps: STEPS_NEED_TOOL };

  // What the sentence says of one step must not spread to the others.
  const common = {
    ...bare,
    standoff: standoff === sentBack.standoff ? 0 : standoff,
    viewpoint: viewpoint === sentBack.viewpoint ? '' : viewpoint,
  };
  return meaningOfSteps(stepsOf(commands, common, options));
}

export const readRequest = (given: Task, options: EngineOptions): Request => ({ given, ...meaningOf(given, options) });
