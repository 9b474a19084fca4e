// A colour camera beside a scan or a cloud, on real topics, in a furnished room.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pinhole, rayOf } from '../../src/core/geometry/camera.ts';
import { apply, scaled } from '../../src/core/geometry/rigid.ts';
import { mountPose, render } from '../../src/evaluation/synthetic/render.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { scanOf } from '../../sim/lidars.ts';
import { until } from '../../sim/ros/processes.ts';
import { startRobots } from './robots.ts';
import { FURNISHED_ROOM, standing, TASK, threeThings } from '../../sim/scenes/timed-room.ts';
import { times, type Line, type Workbench } from '../workbench.ts';

const HZ = { images: 30, tf: 200, lidar: 10 };
const HEIGHT_M = 0.25;
const WINDOW_S = 20;
const SOLIDS = [...threeThings(), ...FURNISHED_ROOM, standing('box', -5, 0, 6, [238, 234, 224])];

/** 64 rings of 2,032 points, rendered a quarter turn at a time. */
function cloud(): number[] {
  const quarter = pinhole(508, 64, 90);
  const camera = { ...quarter, fy: quarter.fx / 3 };
  return [0, 90, 180, 270].flatMap((yaw) => {
    const baseFromOptical = mountPose({ position: [0, 0, HEIGHT_M], yaw });
    return [...render(SOLIDS, camera, baseFromOptical).depthM].flatMap((metres, i) => {
      const ray = rayOf(camera, i % camera.width, Math.floor(i / camera.width));
      const [x, y, z] = apply(baseFromOptical, scaled(ray, metres || NaN));
      return [x, y, z - HEIGHT_M, 1];
    });
  });
}

export async function* lidar(workbench: Workbench): AsyncGenerator<Line> {
  await workbench.fetchModels();
  const { scratch } = workbench;
  for (const [source, what, values] of [
    ['scan', 'A scan of 360 beams', scanOf(SOLIDS, [0, 0, HEIGHT_M], 0)],
    ['points', 'A cloud of 130,000 points', cloud()],
  ] as const) {
    const path = join(scratch, source);
    writeFileSync(path, Float32Array.from(values));
    const running = await startRobots({
      scratch,
      camera: pinhole(640, 480),
      hz: HZ,
      driveM: 0,
      robots: 1,
      furniture: FURNISHED_ROOM,
      lidar: { source, path, heightM: HEIGHT_M },
    });
    try {
      const [robot] = running.robots;
      const sentMs = robot.send(TASK);
      await until(() => robot.happened('goal', sentMs).at(0), 120);
      const startMs = Date.now();
      await sleep(1000 * WINDOW_S);
      const sweeps = robot.happened('sweeps', startMs);
      const first = sweeps[0];
      const last = sweeps.at(-1)!;
      const seconds = (last[1] - first[1]) / 1000;
      const used = Math.min(1, (last[2] - first[2]) / (seconds * HZ.lidar));
      const rate = robot.happened('goal', startMs).length / seconds / settingsFrom().goal.rate;
      yield {
        what: `${what} at 10 Hz`,
        measured: `${(100 * used).toFixed(1)}% used; goals at ${times(rate)} goal.rate`,
        target: 'at least 99%, and 0.95 times',
        held: used >= 0.99 && rate >= 0.95,
      };
    } finally {
      await running.stop();
    }
  }
}
