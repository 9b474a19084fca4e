// How many sentences are read rightly: the model-written sets in sim/sets/sentences, and people's commands.
import { existsSync } from 'node:fs';
import { PEOPLES_SENTENCES, readPeoplesCommands, readSet, type Reading } from '../../sim/sentences.ts';
import { note, type Line } from '../workbench.ts';

const SETS = [
  { set: 'tuned', maxRefused: 0 },
  { set: 'held-out', maxRefused: 3 },
];

function counted(readings: Reading[]): { measured: string; right: number; refused: number; misread: number } {
  const { right = [], refused = [], misread = [] } = Object.groupBy(readings, ({ verdict }) => verdict);
  for (const { verdict, say, read } of [...refused, ...misread]) note(`${verdict}: ${say} ${JSON.stringify(read)}`);
  const measured = `${right.length} of ${readings.length} right, ${refused.length} refused, ${misread.length} misread`;
  return { measured, right: right.length, refused: refused.length, misread: misread.length };
}

function peoples(readings: Reading[]): Line {
  const { measured, right, misread } = counted(readings);
  return {
    what: "People's commands that one task can hold, tuned on",
    measured,
    target: 'at least 90% right, and at most 1% misread',
    held: right >= 0.9 * readings.length && misread <= 0.01 * readings.length,
  };
}

export function* sentences(): Generator<Line> {
  for (const { set, maxRefused } of SETS) {
    const { measured, refused, misread } = counted(readSet(set));
    yield {
      what: `The ${set} sentences`,
      measured,
      target: `at most ${maxRefused} refused, and none misread`,
      held: refused <= maxRefused && misread === 0,
    };
  }
  if (!existsSync(PEOPLES_SENTENCES)) return note(`People's commands are left out: ${PEOPLES_SENTENCES} is missing.`);
  yield peoples(readPeoplesCommands());
}
