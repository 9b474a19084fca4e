// Tasks as users write them: as parameters, as flags, or one per line in a file.
import { z } from 'zod';
import { InputError, reasonOf, type PoseStamped, type Task } from '../../core/contracts/index.ts';
import { IDENTITY, toPose } from '../../core/geometry/index.ts';
import { mayBeTwoNumbers, parseJson } from '../../core/language/index.ts';
import { EMPTY_TASK } from '../../core/tasks/index.ts';
import { jsonNumber, parseHandwrittenJson } from './json.ts';
import { groupOf, type Parameters } from './schema.ts';
import { decimalOf, readText, suggestion } from './text-file.ts';

const MAX_TASKS = 10_000;
/** Not a number in any spelling, with a unit or without. */
const FRAME = /^(?!\P{L}+(?:e[+-]?\d+|[mc]?m|ft)?$)[^\s;]+$/u;

export function parseDestination(text: string): PoseStamped {
  if (!text.trim()) return EMPTY_TASK.destination;
  const parts = text.split(',');
  const numbers = parts.slice(0, -1).map((part) => part.trim());
  const [x, y, z = 0] = numbers.map(decimalOf);
  const frame = parts.at(-1)!.trim();
  const advice = 'write X,Y,FRAME, as in 4,0.5,map';
  if (parts.length > 4 || ![x, y, z].every(Number.isFinite) || !FRAME.test(frame))
    throw new InputError(`"${text}" is not a valid destination; ${advice}.`);
  const separators = parts.slice(1, 3).map((part, i) => (/\s$/.test(parts[i]) || /^\s/.test(part) ? ', ' : ','));
  if (numbers.length === 3 && mayBeTwoNumbers(numbers, separators))
    throw new InputError(
      `In the destination "${text}", a comma may be part of a number; ${advice}, or put a space after each comma.`,
    );
  return {
    header: { ...EMPTY_TASK.destination.header, frame_id: frame },
    pose: toPose({ ...IDENTITY, translation: [x, y, z] }),
  };
}

/** Returns the EMPTY_TASK object if the parameters set no task. */
export function taskOf(parameters: Parameters): Task {
  const task = {
    ...EMPTY_TASK,
    ...groupOf(parameters, 'task'),
    destination: parseDestination(parameters['task.destination']),
    instruction: parameters['task.instruction'].trim(),
  };
  const { instruction, target, obstacle, side, avoid, hint, destination } = task;
  return instruction || target || obstacle || side || avoid || hint || destination.header.frame_id ? task : EMPTY_TASK;
}

const textField = z
  .union([z.string(), z.number()], 'it must be one text in quotes')
  .nullish()
  .transform((value) => String(value ?? ''));
/** A spreadsheet's empty cell comes as null or as empty text. */
const numberOrZero = z.preprocess((value) => (value === '' ? 0 : (value ?? 0)), jsonNumber).default(0);
const xyz = { x: numberOrZero, y: numberOrZero, z: numberOrZero };
const Destination = z.strictObject({
  header: z.strictObject({
    stamp: z.object({ sec: numberOrZero, nanosec: numberOrZero }).prefault({}),
    frame_id: z.string(),
  }),
  pose: z
    .strictObject({
      position: z.strictObject(xyz).prefault({}),
      orientation: z.strictObject({ ...xyz, w: jsonNumber.default(1) }).prefault({}),
    })
    .prefault({}),
});
const TaskLine = z.strictObject({
  id: textField,
  instruction: textField.transform((text) => text.trim()),
  target: textField,
  obstacle: textField,
  side: textField,
  viewpoint: textField,
  avoid: textField,
  hint: textField,
  standoff: numberOrZero,
  destination: z.preprocess(
    (value) =>
      typeof value === 'object' && value && !Array.isArray(value)
        ? value
        : parseDestination(Array.isArray(value) ? value.join(', ') : String((value as string) ?? '')),
    Destination,
  ),
});

function parseTask(value: unknown, place: string): Task {
  let result: z.ZodSafeParseResult<Task>;
  try {
    result = TaskLine.safeParse(value);
  } catch (error) {
    throw new InputError(`${place}: ${reasonOf(error)}`);
  }
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (issue.code !== 'unrecognized_keys' || issue.path.length > 0) {
    const fix = issue.path[0] === 'destination' ? 'correct it, or write the destination as "X,Y,FRAME"' : 'correct it';
    throw new InputError(`${place}: ${issue.path.join('.') || 'the task'} is wrong (${issue.message}); ${fix}.`);
  }
  const fields = Object.keys(TaskLine.shape);
  const meant = suggestion(issue.keys[0], fields);
  throw new InputError(
    `${place}: a task has no field "${issue.keys[0]}"; ${meant ? `did you mean "${meant}"?` : `use ${fields.join(', ')}.`}`,
  );
}

/** One JSON task per line. A whole file that is one JSON task, or a list of them, is read too. */
export function readTasks(path: string): Task[] {
  const example = '{"target": "red cup", "obstacle": "blue box"}';
  const text = readText(path, `give a file with one task per line, as in ${example}`);
  const lines = text.split('\n').map((line) => (/^\s*(#|\/\/)/.test(line) ? '' : line.trim()));
  const fix = `write one task per line, with straight double quotes, as in ${example}`;
  // A mistake in a list must be reported where it is, not as an invalid task on the first line.
  const isWhole = /^\s*(\[|\{\n)/.test(lines.join('\n')) || parseJson(text) !== undefined;
  const entries = isWhole
    ? [parseHandwrittenJson(lines.join('\n'), path, fix)]
        .flat()
        .map((value, i) => ({ value, place: `${path}, task ${i + 1}` }))
    : lines.flatMap((line, i) => {
        const place = `${path}, line ${i + 1}`;
        return line ? { value: parseHandwrittenJson(line.replace(/,$/, ''), place, fix), place } : [];
      });
  if (entries.length === 0 || entries.length > MAX_TASKS)
    throw new InputError(`${path} has ${entries.length} tasks; give 1 to ${MAX_TASKS}.`);
  return entries.map(({ value, place }) => parseTask(value, place));
}
