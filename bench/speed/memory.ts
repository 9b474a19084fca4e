// Twenty minutes of 1280x720 at 30 Hz. A new task every two seconds keeps the encoder and the VLM at work.
import { setTimeout as sleep } from 'node:timers/promises';
import { TASK } from '../../sim/scenes/timed-room.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { mean } from '../../src/evaluation/report/statistics.ts';
import { times, type Line, type Workbench } from '../workbench.ts';
import { residentMbOf } from '../../sim/ros/processes.ts';
import { startRobots } from './robots.ts';

const MINUTES = 20;
/** Each figure is the mean of a minute, since images pile up between garbage collections. */
const EARLY_S = [90, 150];
const SWAPPED = { target: TASK.obstacle, obstacle: TASK.target };

interface Run {
  /** One for each second. */
  samplesMb: number[];
  answers: number;
  receivedHz: number;
}

/** With `ollama`, the node starts a server of its own, which is counted with it. */
async function run(scratch: string, api: string, seconds: number, taskEveryS: number): Promise<Run> {
  const running = await startRobots({
    scratch,
    parameters: { 'model.api': api, 'side.source': 'model' },
    camera: pinhole(1280, 720),
    hz: { images: 30, tf: 200 },
    driveM: 0.2,
    robots: 1,
  });
  const [robot] = running.robots;
  try {
    const startMs = Date.now();
    const samplesMb: number[] = [];
    for (let second = 0; second < seconds; second++) {
      const round = second / taskEveryS;
      // Known names go straight to the VLM, and every fifth task has a new one for the encoder.
      const task = round % 5 === 4 ? { ...TASK, target: `${TASK.target} ${round}` } : round % 2 ? SWAPPED : TASK;
      if (Number.isInteger(round)) robot.send(task);
      await sleep(1000);
      samplesMb.push(residentMbOf(robot.pid));
    }
    const receivedHz = robot.happened('image', startMs).length / ((Date.now() - startMs) / 1000);
    return { samplesMb, answers: robot.happened('answer', startMs).length, receivedHz };
  } finally {
    await running.stop();
  }
}

export function flatMemoryLine(what: string, samplesMb: number[], early: { when: string; samplesMb: number[] }): Line {
  const [lateMb, earlyMb] = [samplesMb, early.samplesMb].map(mean);
  return {
    what,
    measured: `${times(lateMb / earlyMb)} that ${early.when} (${lateMb.toFixed(0)} MB against ${earlyMb.toFixed(0)})`,
    target: 'within 10%',
    held: lateMb <= 1.1 * earlyMb,
  };
}

export async function* memory(workbench: Workbench): AsyncGenerator<Line> {
  await workbench.fetchModels();
  const withOllama = await run(workbench.scratch, 'ollama', EARLY_S[1], 30);
  const { samplesMb, answers, receivedHz } = await run(workbench.scratch, 'embedded', 60 * MINUTES, 2);
  const peerMb = mean(withOllama.samplesMb.slice(...EARLY_S));
  const lateMb = mean(samplesMb.slice(-60));
  const flat = flatMemoryLine(
    `Resident memory of the node and its workers after ${MINUTES} minutes at 1280x720`,
    samplesMb.slice(-60),
    {
      when: 'at minute 2',
      samplesMb: samplesMb.slice(...EARLY_S),
    },
  );
  const load = `at most ${Math.max(...samplesMb).toFixed(0)} MB; ${answers} answers, ${receivedHz.toFixed(1)} frames a second`;
  yield { ...flat, measured: `${flat.measured}, ${load}`, held: flat.held && answers > 0 };
  yield {
    what: 'The same, against a node with its Ollama at minute 2',
    measured: `${times(lateMb / peerMb)} (${lateMb.toFixed(0)} MB against ${peerMb.toFixed(0)})`,
    target: 'under 1 times',
    held: lateMb < peerMb,
  };
}
