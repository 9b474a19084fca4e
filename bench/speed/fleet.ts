// Ten nodes in ten namespaces get a task at the same moment, and share one model server.
import { setTimeout as sleep } from 'node:timers/promises';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { startRobots, until } from './robots.ts';
import { TASK } from '../../sim/scenes/timed-room.ts';
import type { Line, Workbench } from '../workbench.ts';

const ROBOTS = 10;
const PATIENCE_S = 900;
const MAX_WAIT_S = 45;

export async function* fleet(workbench: Workbench): AsyncGenerator<Line> {
  await workbench.fetchModels();
  // Small, slow cameras: on real robots each node has a computer of its own.
  const running = await startRobots({
    scratch: workbench.scratch,
    parameters: { 'model.url': await workbench.ollamaUrl() },
    camera: pinhole(320, 240),
    hz: { images: 2, tf: 10 },
    driveM: 0,
    robots: ROBOTS,
  });
  try {
    const [sentMs] = running.robots.map((robot) => robot.send(TASK));
    const firstMs = (): number[] =>
      running.robots.map((robot) => robot.happened('goal', sentMs).at(0)?.[1] ?? Infinity);
    await until(() => firstMs().every(Number.isFinite), PATIENCE_S);
    await sleep(15_000);
    const endMs = Date.now() - 500;
    const rates = firstMs().map(
      (fromMs, i) =>
        running.robots[i].happened('goal', fromMs).filter(([, atMs]) => atMs < endMs).length /
          ((endMs - fromMs) / 1000) || 0,
    );
    const waits = firstMs().map((atMs) => (atMs - sentMs) / 1000);
    const { rate } = settingsFrom().goal;
    yield {
      what: `${ROBOTS} nodes on one model server, each with a 320x240 camera at 2 Hz`,
      measured: `first goals after ${Math.min(...waits).toFixed(0)} to ${Math.max(...waits).toFixed(0)} s; from then on ${Math.min(...rates).toFixed(1)} to ${Math.max(...rates).toFixed(1)} goals a second`,
      target: `every node gets a goal within ${MAX_WAIT_S} s, and keeps 95% of its ${rate} Hz`,
      held: Math.max(...waits) <= MAX_WAIT_S && Math.min(...rates) >= 0.95 * rate,
    };
  } finally {
    await running.stop();
  }
}
