// The sets of sentences, and how each one is read.
import { isDeepStrictEqual } from 'node:util';
import { isFault } from '../src/core/contracts/fault.ts';
import type { Task } from '../src/core/contracts/messages.ts';
import { readSentence } from '../src/core/language/index.ts';
import { settingsFrom } from '../src/io/config/settings.ts';
import { labelledSet, readJsonLines } from './shared.ts';

interface Sentence {
  say: string;
  robot?: string;
  /** A sentence without one must be refused. */
  task?: { avoid?: string };
}

export interface Reading {
  say: string;
  /** The task, or why there is none. */
  read: Partial<Task> | string;
  /** `misread` gives a task that the sentence does not ask for. */
  verdict: 'right' | 'refused' | 'misread';
}

/** In the form of the sets, which do not give a hint's words. */
function asLabelled({ hint, destination, ...fields }: Partial<Task>, task: Sentence['task']): object {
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
  return sentencesOf(set).map(({ say, robot = 'mobile', task }) => {
    const read = readSentence(say, settingsFrom({ 'robot.kind': robot, 'frames.fixed': 'odom' }));
    if (isFault(read)) return { say, read: read.detail, verdict: task ? 'refused' : 'right' };
    return { say, read, verdict: isDeepStrictEqual(asLabelled(read, task), task) ? 'right' : 'misread' };
  });
}
