// Turns one command of a sentence into a step: the fields that a Decision shows for it, and what carries it out.
import { fault, isFault, type Fault, type Task } from '../contracts/index.ts';
import { IDENTITY, toPose, yawPose, type Rigid } from '../geometry/index.ts';
import { describeCommand, nameOf, partIn, shownNameOf, type Command, type TaskFields } from '../language/index.ts';
import type { EngineOptions } from '../options.ts';
import { Abreast } from './abreast.ts';
import { Put, Shift } from './arm-moves.ts';
import { Between } from './between.ts';
import type { EngineContext } from './context.ts';
import type { Executor } from './executor.ts';
import { Follow } from './follow.ts';
import { namesOfPair } from './pair-search.ts';
import { withPlaceAsDestination } from './places.ts';
import { EitherReading } from './readings.ts';
import { TaskExecutor } from './task-executor.ts';
import { EMPTY_TASK, referenceOf, taskSpecOf, type TaskSpec } from './task-spec.ts';
import { TASKS } from './thresholds.ts';
import { Through } from './through.ts';
import { faceTarget, TurnExecutor } from './turn.ts';

export interface TaskStep {
  command: Command;
  task: Task;
  /** The step in plain words; empty if the task has no sentence. */
  text: string;
  /** If the words have two readings, the fields of each. */
  readings?: Task[];
  start(this: void, context: EngineContext): Executor;
}

export type RefusedStep = Fault & { task: Task };

type Action = Omit<TaskStep, 'command' | 'text'> | RefusedStep;
type CommandOf<Kind> = Command & { kind: Kind };

/** What all the steps of a task have in common, and how this one is to be carried out. */
interface Setting {
  common: Task;
  options: EngineOptions;
  mayLookAround: boolean;
  isLast: boolean;
}

const KINDS_OF_ROBOT: Record<Exclude<Command['kind'], 'go'>, EngineOptions['robot']['kind']> = {
  turn: 'mobile',
  face: 'mobile',
  abreast: 'mobile',
  between: 'mobile',
  through: 'mobile',
  follow: 'mobile',
  put: 'arm',
  shift: 'arm',
};

const inBase = (pose: Rigid, { common, options }: Setting): Task['destination'] => ({
  header: { ...common.destination.header, frame_id: options.frames.base },
  pose: toPose(pose),
});

function actionOf(task: Task, spec: TaskSpec | Fault, { mayLookAround }: Setting): Action {
  if (isFault(spec)) return { ...spec, task };
  return { task, start: (context) => new TaskExecutor({ mayLookAround, ...spec }, context) };
}

/** A command that is one of the `KINDS` of task, with more to it than the fields can say. */
function varied(fields: TaskFields, more: Partial<TaskSpec>, setting: Setting): Action {
  const task = { ...setting.common, ...fields };
  const spec = taskSpecOf(task, setting.options.robot.kind, setting.options.model);
  return actionOf(task, isFault(spec) ? spec : { ...spec, ...more }, setting);
}

function go({ fields, otherwise, rules }: CommandOf<'go'>, setting: Setting): Action {
  const { common, options } = setting;
  const given = otherwise ? [fields, otherwise] : [fields];
  const actions = given.map((one) => {
    const { header, pose } = one.destination ?? EMPTY_TASK.destination;
    // An arm's tool does not start at the base.
    const isMove = options.robot.kind === 'mobile' && header.frame_id === options.frames.base;
    const distanceM = isMove ? Math.hypot(pose.position.x, pose.position.y) : undefined;
    const task = withPlaceAsDestination({ ...common, ...one }, options);
    const named = options.robot.kind === 'mobile' ? partIn(nameOf(task.target)) : undefined;
    const more = { distanceM, part: named?.part, ...(rules && { rules }) };
    return { ...varied({ ...task, target: named?.whole ?? task.target }, more, setting), task };
  });
  // "Round the box on the right" would be read as the side again.
  const worded = [fields, { ...otherwise, obstacle: `${fields.side}most ${fields.obstacle}` }];
  const readings = actions.flatMap((action, i) =>
    isFault(action) ? [] : { ...action, text: describeCommand({ kind: 'go', fields: worded[i] }, options) },
  );
  if (readings.length < 2) return readings.at(0) ?? actions[0];
  return {
    task: readings[0].task,
    readings: readings.map(({ task }) => task),
    start: (context) => new EitherReading(readings.map((one) => ({ ...one, executor: one.start(context) }))),
  };
}

function turn({ yawRad }: CommandOf<'turn'>, setting: Setting): Action {
  const task = { ...setting.common, destination: inBase(yawPose([0, 0, 0], yawRad), setting) };
  return { task, start: () => new TurnExecutor(yawRad) };
}

/** A Decision shows the relation as the side, though no Task may have it. */
function put({ name, relation, anchors }: CommandOf<'put'>, setting: Setting): Action {
  const { model } = setting.options;
  const [anchor, second] = relation === 'between' ? namesOfPair([anchors[0], anchors[1]]) : anchors;
  const fields = { target: name, obstacle: anchor, side: 'above' };
  const task = { ...setting.common, ...fields, side: relation };
  const spec = taskSpecOf({ ...task, ...fields }, 'arm', model);
  const other = second && referenceOf('obstacle', second, model);
  if (isFault(spec)) return { ...spec, task };
  if (isFault(other)) return { ...other, task };
  const things = other ? new Map(spec.things).set('avoid', other) : spec.things;
  return actionOf(
    task,
    { ...spec, things, sideFrom: 'depth', manoeuvre: (context) => new Put(relation, context) },
    setting,
  );
}

function shift({ name, offsetM }: CommandOf<'shift'>, setting: Setting): Action {
  const manoeuvre = (context: EngineContext): Shift => new Shift(offsetM, context);
  if (name) return varied({ target: name }, { end: 'placement', manoeuvre }, setting);
  const destination = inBase(yawPose(offsetM, 0), setting);
  return { ...varied({ destination }, { destination: undefined, manoeuvre }, setting), task: setting.common };
}

function abreast({ name, side }: CommandOf<'abreast'>, setting: Setting): Action {
  const manoeuvre = ({ labels }: EngineContext): Abreast => new Abreast(name, side, labels);
  const destination = { frame: setting.options.frames.base, pose: IDENTITY };
  return varied({ target: name }, { destination, manoeuvre, mayLookAround: true }, setting);
}

function between({ names, passes }: CommandOf<'between'>, setting: Setting): Action {
  const [target, obstacle] = namesOfPair(names);
  const manoeuvre = ({ labels }: EngineContext): Between => new Between(names, passes, labels);
  return varied({ target, obstacle }, { sideFrom: 'depth', between: names, manoeuvre }, setting);
}

/** An opening has no track, so the task has no things. */
function through({ name }: CommandOf<'through'>, setting: Setting): Action {
  const manoeuvre = (context: EngineContext): Through => new Through(name, setting.mayLookAround, context);
  return varied({ target: name }, { things: new Map(), end: 'destination', manoeuvre }, setting);
}

function follow({ name, standoffM }: CommandOf<'follow'>, setting: Setting): Action {
  const standoff = standoffM || setting.common.standoff || TASKS.follow.standoffM;
  const manoeuvre = (context: EngineContext): Follow => new Follow(name, !setting.isLast, context);
  return varied({ target: name, standoff }, { manoeuvre }, setting);
}

function actionFor(command: Command, setting: Setting): Action {
  if (command.kind === 'go') return go(command, setting);
  const { common, options } = setting;
  const refused = (detail: string): Action => ({ ...fault('bad_task', detail), task: common });
  if (KINDS_OF_ROBOT[command.kind] !== options.robot.kind)
    return refused(`A robot whose robot.kind is ${options.robot.kind} cannot "${describeCommand(command, options)}".`);
  switch (command.kind) {
    case 'turn':
      return turn(command, setting);
    case 'face':
      return varied({ target: command.name }, { manoeuvre: faceTarget, mayLookAround: true }, setting);
    case 'abreast':
      return abreast(command, setting);
    case 'put':
      return put(command, setting);
    case 'shift':
      return shift(command, setting);
    case 'between':
      return between(command, setting);
    case 'through':
      return through(command, setting);
    case 'follow':
      return follow(command, setting);
  }
}

function actionForSentence(command: Command, setting: Setting): Action {
  const asSaid = actionFor(command, setting);
  const { afterTurningRound } = command;
  const action = afterTurningRound ? actionFor(afterTurningRound, { ...setting, mayLookAround: false }) : asSaid;
  const { target, obstacle } = asSaid.task;
  return { ...action, task: { ...asSaid.task, target: shownNameOf(target), obstacle: shownNameOf(obstacle) } };
}

/** Nobody has pointed the robot at the things of a later step, so it may turn on the spot to find them. */
export function stepOf(
  command: Command,
  common: Task,
  options: EngineOptions,
  { isLater, isLast } = { isLater: false, isLast: true },
): TaskStep | RefusedStep {
  const text = common.instruction && describeCommand(command, options);
  const setting = { common, options, mayLookAround: isLater, isLast };
  return { ...(common.instruction ? actionForSentence : actionFor)(command, setting), command, text };
}
