// What a longer bag costs `sidewise replay`.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { yawPose } from '../../src/core/geometry/rigid.ts';
import { recordsOf, writeMcap } from '../../sim/bags.ts';
import { ROOT } from '../../sim/shared.ts';
import { ball, box, World } from '../../sim/world.ts';
import { times, type Line, type Workbench } from '../workbench.ts';

const MAX_RATIO = { time: 10, memory: 1.5 };

// Not maxRSS, which a child inherits from this process.
const REPORT_MEMORY = `import { readFileSync } from "node:fs";
  process.on("exit", () => console.error(/VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]))`;

async function replayCost(durationS: number, scratch: string): Promise<{ seconds: number; peakMb: number }> {
  const solids = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];
  const shots = new World().film(durationS, (t) => ({
    solids,
    pose: yawPose([Math.sin(t / 3) / 2, 0, 0], Math.sin(t) / 4),
  }));
  const bag = await writeMcap(join(scratch, `${durationS}.mcap`), recordsOf(shots), 'zstd');
  const startMs = performance.now();
  const { status, stderr } = spawnSync(join(ROOT, 'bin/sidewise'), ['replay', bag, '--objects'], {
    env: { ...process.env, NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(REPORT_MEMORY)}` },
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`\`sidewise replay\` failed: ${stderr}`);
  return { seconds: (performance.now() - startMs) / 1000, peakMb: Number(stderr.trim().split('\n').at(-1)) / 1024 };
}

export async function* longBag({ scratch }: Workbench): AsyncGenerator<Line> {
  const short = await replayCost(30, scratch);
  const long = await replayCost(300, scratch);
  yield {
    what: 'A bag of 300 s against one of 30 s, start-up included',
    measured: `${times(long.seconds / short.seconds)} the time; peak resident memory is ${long.peakMb.toFixed(0)} MB against ${short.peakMb.toFixed(0)}`,
    target: `at most ${MAX_RATIO.time} times the time, and ${MAX_RATIO.memory} times the memory`,
    held: long.seconds <= MAX_RATIO.time * short.seconds && long.peakMb <= MAX_RATIO.memory * short.peakMb,
  };
}
