// Puts tasks whose side is known to `sidewise ask`, and counts the sides that come back.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Decision, Task } from '../../src/core/contracts/messages.ts';
import { parseJsonLines, ROOT } from '../../sim/shared.ts';
import { note, type Line, type Workbench } from '../workbench.ts';
import { scaledMax, scaledMin } from './cases.ts';

export interface SideTarget {
  minRight: number;
  maxWrong: number;
}

export const robotIn = (frame: string): string => (frame.includes('franka') ? 'arm' : 'mobile');

/** `settings` are each NAME=VALUE, and give way to those of --set. */
export function ask(workbench: Workbench, folder: string, tasks: Partial<Task>[], settings: string[]): Decision[] {
  const file = join(workbench.scratch, 'tasks.json');
  writeFileSync(file, JSON.stringify(tasks));
  const sets = [...settings, ...(workbench.flags.set ?? [])].flatMap((assignment) => ['--set', assignment]);
  const { status, stdout } = spawnSync(
    join(ROOT, 'bin/sidewise'),
    ['ask', folder, '--json', '--tasks', file, ...sets],
    {
      stdio: ['ignore', 'pipe', 'inherit'],
      encoding: 'utf8',
      maxBuffer: Infinity,
    },
  );
  // It exits with 1 if a task has no goal.
  if (status !== 0 && status !== 1) throw new Error(`\`sidewise ask\` could not answer about ${folder}.`);
  return parseJsonLines(stdout);
}

/** Each task's id is its true side. `total` is the size of the whole set. */
export function sideLine(
  set: string,
  field: 'side' | 'model_side',
  decisions: Decision[],
  total: number,
  target: SideTarget,
): Line {
  function outcomeOf(decision: Decision): 'right' | 'wrong' | 'none' {
    if (decision[field] === decision.task.id) return 'right';
    return ['left', 'right'].includes(decision[field]) ? 'wrong' : 'none';
  }
  const { right = [], wrong = [], none = [] } = Object.groupBy(decisions, outcomeOf);
  for (const decision of [...wrong, ...none]) {
    const { task, status } = decision;
    note(`${field} ${outcomeOf(decision)}: ${task.target || task.hint} | ${task.obstacle} (${status})`);
  }
  const minRight = scaledMin(target.minRight, decisions.length, total);
  const maxWrong = scaledMax(target.maxWrong, decisions.length, total);
  return {
    what: `\`${field}\`, ${set}`,
    measured: `${right.length} right, ${wrong.length} wrong, ${none.length} none`,
    target: `at least ${minRight} right, and at most ${maxWrong} wrong`,
    held: right.length >= minRight && wrong.length <= maxWrong,
  };
}
