// The time of a replan in furnished rooms.
import { directionFromBase } from '../../src/core/geometry/planar.ts';
import type { Decision } from '../../src/core/contracts/messages.ts';
import type { Engine } from '../../src/core/engine.ts';
import { planPath } from '../../src/core/planning/plan.ts';
import { keepTo, type Placed } from '../../src/core/planning/sides.ts';
import { placed } from '../../src/core/tasks/situation.ts';
import { quantile } from '../../src/evaluation/report/statistics.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { runRoom } from '../../sim/rooms/run.ts';
import { times, type Line } from '../workbench.ts';

/** Furniture and clutter. */
const FURNISHED_SEEDS = [2, 15, 28, 6, 19, 32];

export async function* replan(): AsyncGenerator<Line> {
  const options = settingsFrom();
  const timesMs: number[] = [];
  function onStep({ engine, decision }: { engine: Engine; decision: Decision }): void {
    const world = engine.world!;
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
  const slowMs = quantile(timesMs, 0.99);
  const periodMs = 1000 / options.goal.rate;
  yield {
    what: 'A replan in a furnished room, 99th percentile',
    measured: `${times(slowMs / periodMs)} a goal period (${slowMs.toFixed(1)} ms; median ${quantile(timesMs, 0.5).toFixed(1)} ms of ${timesMs.length})`,
    target: 'at most 0.2 times',
    held: slowMs <= periodMs / 5,
  };
}
