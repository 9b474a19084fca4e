// How many of the sentences in sim/sets/sentences are read rightly.
import { readSet } from '../../sim/sentences.ts';
import { note, type Line } from '../workbench.ts';

const SETS = [
  { set: 'tuned', maxRefused: 0 },
  { set: 'held-out', maxRefused: 3 },
];

export function* sentences(): Generator<Line> {
  for (const { set, maxRefused } of SETS) {
    const readings = readSet(set);
    const { right = [], refused = [], misread = [] } = Object.groupBy(readings, ({ verdict }) => verdict);
    for (const { verdict, say, read } of [...refused, ...misread]) note(`${verdict}: ${say} ${JSON.stringify(read)}`);
    yield {
      what: `The ${set} sentences`,
      measured: `${right.length} of ${readings.length} right, ${refused.length} refused, ${misread.length} misread`,
      target: `at most ${maxRefused} refused, and none misread`,
      held: refused.length <= maxRefused && misread.length === 0,
    };
  }
}
