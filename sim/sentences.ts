// The sets of sentences, and how each one is read.
import { isDeepStrictEqual } from 'node:util';
import { isFault, type Task } from '../src/core/contracts/index.ts';
import type { TaskFields } from '../src/core/language/index.ts';
import { readRequest } from '../src/core/tasks/request.ts';
import { EMPTY_TASK, NO_TASK } from '../src/core/tasks/task-spec.ts';
import { settingsFrom } from '../src/io/config/settings.ts';
import { labelledSet, readJsonLines, shared } from './shared.ts';

type Label = Record<string, unknown>;

interface Sentence {
  say: string;
  robot?: string;
  /** The fields of one task, which are none for a stop. */
  task?: Label;
  /** As `describeCommand` words them. A sentence with no `task` and no `steps` must move nothing. */
  steps?: string[];
}

export interface Reading {
  say: string;
  /** The steps, or why there are none. */
  read: string[] | string;
  /** `misread` gives a task that the sentence does not ask for. */
  verdict: 'right' | 'refused' | 'misread';
}

const OPTIONS = Object.fromEntries(
  ['mobile', 'arm'].map((kind) => [
    kind,
    settingsFrom({ 'robot.kind': kind, 'frames.fixed': 'odom', 'frames.tool': 'tool0' }),
  ]),
);

/** As a Decision shows it, so a name that the task refuses is a refusal. `fields` are there if one task holds all that was said. */
function heard(say: string, robot = 'mobile'): { read: Reading['read']; fields?: TaskFields } {
  const { task, steps, aside } = readRequest({ ...EMPTY_TASK, instruction: say }, OPTIONS[robot]);
  if (steps === NO_TASK) return { read: [aside ?? 'stop'], fields: {} };
  if (isFault(steps)) return { read: steps.detail };
  const isOneTask = steps.length === 1 && steps[0].command.kind === 'go';
  const isSet = (value: unknown, field: string): boolean =>
    field !== 'instruction' && !isDeepStrictEqual(value, EMPTY_TASK[field as keyof Task]);
  const fields = Object.fromEntries(Object.entries(task).filter(([field, value]) => isSet(value, field)));
  return { read: steps.map(({ text }) => text), fields: isOneTask ? fields : undefined };
}

/** In the form of the sets, which do not give a hint's words. */
function asLabelled({ hint, destination, ...fields }: TaskFields, task?: Label): Label {
  const away = task?.avoid && /^away from the (.*)/.exec(hint ?? '')?.[1];
  const { x, y } = destination?.pose.position ?? {};
  return {
    ...fields,
    ...(away ? { avoid: away } : hint && { hint: true }),
    ...(destination && { destination: { frame: destination.header.frame_id.replace('_link', ''), x, y } }),
  };
}

export const sentencesOf = (set: string): Sentence[] => readJsonLines(labelledSet('sentences', `${set}.jsonl`));

export function readSet(set: string): Reading[] {
  return sentencesOf(set).map(({ say, robot, task, steps }) => {
    const { read, fields } = heard(say, robot);
    if (typeof read === 'string') return { say, read, verdict: (task ?? steps) ? 'refused' : 'right' };
    const isRight = steps
      ? isDeepStrictEqual(read, steps)
      : fields && isDeepStrictEqual(asLabelled(fields, task), task);
    return { say, read, verdict: isRight ? 'right' : 'misread' };
  });
}

interface Said {
  sentence: string;
  robot: string;
  expected: Label | 'none';
  also?: Label[];
}

export const PEOPLES_SENTENCES = shared('benchmarks/sentences/sentences.jsonl');

/** The labels have one wording for each place. */
function inOneWording(label: Label): Label {
  const plain = (name: string): string =>
    name.replace(/\b(?:the|an?) /g, '').replace(/\b(?:(?:on|to|at) )?(left|right)(?: side)? of /g, '$1 of ');
  return Object.fromEntries(
    Object.entries(label).map(([key, value]) => [key, typeof value === 'string' ? plain(value) : value]),
  );
}

/** Of the commands that people wrote or spoke, those that one task can hold. */
export function readPeoplesCommands(): Reading[] {
  return readJsonLines<Said>(PEOPLES_SENTENCES).flatMap(({ sentence: say, robot, expected, also = [] }) => {
    if (expected === 'none') return [];
    const { read, fields } = heard(say, robot);
    if (typeof read === 'string') return { say, read, verdict: 'refused' };
    const fits = (label: Label): boolean =>
      fields !== undefined && isDeepStrictEqual(inOneWording(asLabelled(fields, label)), inOneWording(label));
    return { say, read, verdict: [expected, ...also].some(fits) ? 'right' : 'misread' };
  });
}
