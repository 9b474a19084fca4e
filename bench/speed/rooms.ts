// The planner in rooms: the time of a replan, and the closed loop over many seeds.
import { directionFromBase } from '../../src/core/geometry/planar.ts';
import type { Decision } from '../../src/core/contracts/messages.ts';
import type { Engine } from '../../src/core/engine.ts';
import { planPath } from '../../src/core/planning/plan.ts';
import { keepTo, type Placed } from '../../src/core/planning/sides.ts';
import { placed } from '../../src/core/tasks/situation.ts';
import { quantile } from '../../src/evaluation/report/statistics.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { runRoom } from '../../test/support/rooms/run.js';
import { times, type Line } from './workbench.ts';

interface Result {
  family: string;
  verdict: string;
  wentWell: boolean;
  detour?: number;
}

/** Furniture and clutter. */
const FURNISHED_SEEDS = [2, 15, 28, 6, 19, 32];
/** No threshold may be chosen on seeds from here on. */
const FIRST_HELD_OUT_SEED = 20_000;

export async function* replan(): AsyncGenerator<Line> {
  const options = settingsFrom();
  const timesMs: number[] = [];
  function onStep({ engine, decision }: { engine: Engine; decision: Decision }): void {
    const world = engine.scene!;
    const [target, obstacle] = ['target', 'obstacle'].map((role): Placed | undefined => {
      const track = world.tracks.find(({ id }) => decision.objects.some((one) => one.id === id && one.role === role));
      return track && placed(track, world.frame);
    });
    if (!target || !obstacle || (decision.side !== 'left' && decision.side !== 'right')) return;
    const situation = { ...world.frame, fixedFrom: new Map(), options, world, target, obstacle };
    const constraint = keepTo(decision.side, directionFromBase(obstacle.box.centre, world.frame.fixedFromBase));
    const startMs = performance.now();
    planPath({ ...situation, spec: { end: 'target', standoffM: 0.2 } }, constraint);
    timesMs.push(performance.now() - startMs);
  }
  await runRoom(FURNISHED_SEEDS[0], { onStep });
  timesMs.length = 0;
  for (const seed of FURNISHED_SEEDS) await runRoom(seed, { onStep });
  const [slowMs, periodMs] = [quantile(timesMs, 0.99), 1000 / options.goal.rate];
  yield {
    what: 'A replan in a furnished room, 99th percentile',
    measured: `${times(slowMs / periodMs)} a goal period (${slowMs.toFixed(1)} ms; median ${quantile(timesMs, 0.5).toFixed(1)} ms of ${timesMs.length})`,
    target: 'at most 0.2 times',
    held: slowMs <= periodMs / 5,
  };
}

async function runRooms(count: number, kind?: string): Promise<Result[]> {
  const results: Result[] = [];
  for (let i = 0; i < count; i++) results.push((await runRoom(FIRST_HELD_OUT_SEED + i, { kind })) as Result);
  return results;
}

const shareOf = (results: Result[]): number => results.filter(({ wentWell }) => wentWell).length / results.length;
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

export async function* rooms(): AsyncGenerator<Line> {
  const results = await runRooms(1000);
  const [[family, worst]] = [...Map.groupBy(results, (result) => result.family)].sort(
    ([, a], [, b]) => shareOf(a) - shareOf(b),
  );
  const unsafe = results.filter(({ verdict }) => verdict !== 'reached' && !verdict.startsWith('gave up'));
  const counts = [...Map.groupBy(unsafe, ({ verdict }) => verdict)].map(
    ([verdict, some]) => `${some.length} ${verdict}`,
  );
  const detour = quantile(
    results.flatMap((result) => result.detour ?? []),
    0.5,
  );
  yield {
    what: '1,000 solvable rooms, with a scripted model; failures are drawn in out/rooms',
    measured: `${percent(shareOf(results))} reached, and ${percent(shareOf(worst))} of the worst family, ${family}; ${counts.join(', ') || 'nothing unsafe'}; ${times(detour)} the shortest way`,
    target: '97%, 90% of each family, no collision, fall, wrong side or false reached, at most 1.2 times',
    held: shareOf(results) >= 0.97 && shareOf(worst) >= 0.9 && unsafe.length === 0 && detour <= 1.2,
  };
  const closed = shareOf(await runRooms(200, 'closed side'));
  yield {
    what: '200 rooms whose asked side is closed',
    measured: `${percent(closed)} end blocked at the true blocker`,
    target: 'all',
    held: closed === 1,
  };
}
