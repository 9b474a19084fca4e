// Notices when a model server on this machine gets too little CPU time.
import { readdir, readFile } from 'node:fs/promises';
import { cpus } from 'node:os';

/** Since boot, over all cores. */
export interface CpuTimes {
  totalMs: number;
  idleMs: number;
  modelMs: number;
}

const SERVER_PROCESS = /^\d+ \((?:ollama|llama-server)[^)]*\) (.*)/;
/** Linux reports the CPU time of a process in ticks of this length. */
const TICK_MS = 10;
/** CPU use is not checked for a question that is answered sooner. */
const SAMPLE_MS = 5000;
/** Fractions of all CPU time. A server below `minUsed` is idle, so the question went to another server. */
const STARVED = { maxIdle: 0.1, minUsed: 0.005, maxUsed: 0.5 };

async function cpuMsOfServer(pid: string): Promise<number> {
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
  const fields = SERVER_PROCESS.exec(stat)?.[1].split(' ');
  return fields ? TICK_MS * (Number(fields[11]) + Number(fields[12])) : 0;
}

async function cpuTimes(): Promise<CpuTimes> {
  const sum = { totalMs: 0, idleMs: 0, modelMs: 0 };
  for (const { times } of cpus()) {
    sum.totalMs += times.user + times.nice + times.sys + times.irq + times.idle;
    sum.idleMs += times.idle;
  }
  for (const name of await readdir('/proc').catch(() => []))
    if (/^\d+$/.test(name)) sum.modelMs += await cpuMsOfServer(name);
  return sum;
}

export function starvationBetween(before: CpuTimes, after: CpuTimes): string | undefined {
  const shareOf = (kind: keyof CpuTimes): number => (after[kind] - before[kind]) / (after.totalMs - before.totalMs);
  const used = shareOf('modelMs');
  if (!(shareOf('idleMs') < STARVED.maxIdle && used > STARVED.minUsed && used < STARVED.maxUsed)) return undefined;
  return `The model is starved: the CPU is full, and the model server gets ${Math.round(100 * used)}% of it; stop other programs, or set model.url to another machine.`;
}

/** Watches during one question, and calls `report` after each sample. Returns a function that stops watching. */
export function watchForStarvation(report: (problem: string | undefined) => void): () => void {
  let before: CpuTimes | undefined;
  let isWatching = true;
  async function sample(): Promise<void> {
    const after = await cpuTimes();
    if (before && isWatching) report(starvationBetween(before, after));
    before = after;
  }
  const timer = setInterval(() => void sample(), SAMPLE_MS).unref();
  return () => {
    isWatching = false;
    clearInterval(timer);
  };
}
