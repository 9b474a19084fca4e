// The time to read a text, on the thread that also sends goals and takes a stop.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { hardTexts, READERS } from '../../sim/hard-texts.ts';
import { ROOT } from '../../sim/shared.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { times, type Line } from '../workbench.ts';

const PERIOD_MS = 1000 / settingsFrom().goal.rate;
const REPEATED_TEXTS = 50;
const RUNS = 10;
const FIRST_SENTENCES = ['stop', 'go to the 椅子, but don’t pass left of the box'];

function msOf(work: () => unknown): number {
  const startMs = performance.now();
  work();
  return performance.now() - startMs;
}

/** A user's process has no compiled code to start from. */
function firstMsOf(sentence: string): number {
  const script = `
    import { readUtterance } from ${JSON.stringify(join(ROOT, 'src/core/language/sentence.ts'))};
    const startMs = performance.now();
    readUtterance(${JSON.stringify(sentence)}, { frames: {}, map: { places: '' }, robot: { kind: 'mobile' } });
    console.log(performance.now() - startMs);`;
  const env = { ...process.env, NODE_DISABLE_COMPILE_CACHE: '1' };
  return Number(execFileSync(process.execPath, ['--input-type=module', '--eval', script], { env }));
}

/** A busy machine only ever adds time, so the slowest texts are read again, and count with their quickest run. */
function slowestLine(what: string, texts: string[], measure: (text: string) => number, maxPeriods: number): Line {
  const quickestMs = (text: string): number => Math.min(...Array.from({ length: RUNS }, () => measure(text)));
  const slowestFirst = texts.map((text) => ({ text, ms: measure(text) })).sort((a, b) => b.ms - a.ms);
  const slowestMs = Math.max(...slowestFirst.slice(0, REPEATED_TEXTS).map(({ text }) => quickestMs(text)));
  return {
    what,
    measured: `${times(slowestMs / PERIOD_MS)} a goal period (${slowestMs.toFixed(1)} ms)`,
    target: `at most ${maxPeriods} times`,
    held: slowestMs <= maxPeriods * PERIOD_MS,
  };
}

export async function* reading(): AsyncGenerator<Line> {
  for (const { kind, maxChars, read } of READERS) {
    const what = `The slowest ${kind} of ${maxChars} characters`;
    yield slowestLine(what, await hardTexts(maxChars), (text) => msOf(() => read(text)), 0.2);
  }
  yield slowestLine('The first sentence of a process', FIRST_SENTENCES, firstMsOf, 0.5);
}
