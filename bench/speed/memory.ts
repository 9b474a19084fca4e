// Twenty minutes of 1280x720 at 30 Hz, with a model server that never answers, and a new name to look for every ten seconds.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { mean } from '../../src/evaluation/report/statistics.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { residentMbOf, startRobots } from './robots.ts';
import { TASK } from '../../sim/scenes/timed-room.ts';
import { times, type Line, type Workbench } from '../workbench.ts';

const MINUTES = 20;

export async function* memory({ scratch }: Workbench): AsyncGenerator<Line> {
  const stalled = createServer((request, response) => {
    if (request.url!.includes('chat')) request.resume();
    else response.end('{}');
  });
  await once(stalled.listen(0, '127.0.0.1'), 'listening');
  const modelUrl = `http://127.0.0.1:${(stalled.address() as AddressInfo).port}`;
  const running = await startRobots({
    scratch,
    modelUrl,
    camera: pinhole(1280, 720),
    hz: { images: 30, tf: 200 },
    driveM: 0.2,
    robots: 1,
  });
  const [robot] = running.robots;
  try {
    const startMs = robot.send(TASK);
    const samples: number[] = [];
    while (samples.length < 60 * MINUTES) {
      if (samples.length % 10 === 9) robot.send({ ...TASK, target: `${TASK.target} ${samples.length}` });
      samples.push(await sleep(1000).then(() => residentMbOf(robot.pid)));
    }
    // Each is the mean of a minute, since images pile up between garbage collections.
    const early = mean(samples.slice(90, 150));
    const late = mean(samples.slice(-60));
    const peak = Math.max(...samples);
    const receivedHz = robot.happened('image', startMs).length / ((Date.now() - startMs) / 1000);
    yield {
      what: `Resident memory after ${MINUTES} minutes at 1280x720, VLM stalled, encoder at work`,
      measured: `${times(late / early)} that at minute 2 (${late.toFixed(0)} MB against ${early.toFixed(0)}), at most ${peak.toFixed(0)} MB; ${receivedHz.toFixed(1)} frames a second`,
      target: 'within 10%, and under 900 MB',
      held: late <= 1.1 * early && peak < 900,
    };
  } finally {
    await running.stop();
    stalled.close().closeAllConnections();
  }
}
