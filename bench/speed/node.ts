// One driving robot in a furnished room, with a 640x480 camera at 30 Hz and /tf at 200 Hz, and the real model.
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../../src/core/geometry/arrays.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { quantile } from '../../src/evaluation/report/statistics.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { openEncoder } from '../../src/model/encoder/client.ts';
import { emptyGrid } from '../../src/core/perception/frame.ts';
import { cpuSecondsOf, startRobots, until, type Robot, type Robots } from './robots.ts';
import { FURNISHED_ROOM, TASK } from '../../sim/scenes/timed-room.ts';
import { times, type Line, type Workbench } from '../workbench.ts';

const HZ = { images: 30, tf: 200 };
const WINDOW_S = 30;
/** A fifth of what the subscription's queue holds. */
const MAX_TF_LAG_MS = 100;

async function secondsToGoal(robot: Robot): Promise<number> {
  robot.send({});
  await sleep(500 + 50 * Math.random());
  const sentMs = robot.send(TASK);
  const goal = await until(() => robot.happened('goal', sentMs).at(0), 120);
  return ((goal?.[1] ?? Infinity) - sentMs) / 1000;
}

/** Keeps the encoder at work. The task stays, since a new one would end the goals that are being timed. */
function keepSearching(running: Robots): () => Promise<void> {
  const encoder = openEncoder(settingsFrom().model, () => {}, console.error);
  const { signal } = new AbortController();
  const { picture: image } = running;
  const grid = emptyGrid(image);
  async function search(): Promise<void> {
    const frame = { image, turnRad: 0, focalPx: image.width, ground: new Uint8Array(grid.depthM.length), segments: [] };
    // A new grid stands for a new frame.
    while (
      (await encoder.search({ kind: 'search', name: 'dog', frame: { ...frame, depth: { ...grid } } }, signal)).kind ===
      'regions'
    );
  }
  const searching = search();
  return () => {
    encoder.close();
    return searching;
  };
}

async function tracking(running: Robots): Promise<Line> {
  const [robot] = running.robots;
  const pids = [robot.pid, running.startCounter()];
  await sleep(5000);
  const startMs = Date.now();
  const before = pids.map(cpuSecondsOf);
  await sleep(1000 * WINDOW_S);
  const [own, peer] = pids.map((pid, i) => (cpuSecondsOf(pid) - before[i]) / WINDOW_S);
  const ticks = robot.happened('tick', startMs);
  const first = ticks[0];
  const last = ticks.at(-1)!;
  const used = Math.min(1, (last[2] - first[2]) / (((last[1] - first[1]) / 1000) * HZ.images));
  const lagMs = Math.max(...robot.happened('tf', startMs).map(([, atMs, stampMs]) => atMs - stampMs));
  return {
    what: 'Tracking, against an rclpy subscriber that only counts, encoder busy',
    measured: `${(100 * used).toFixed(1)}% of frames used, ${times(own / peer)} its CPU (${(100 * own).toFixed(0)}% of a core against ${(100 * peer).toFixed(0)}%), /tf at most ${lagMs} ms behind`,
    target: `at least 95%, at most 3 times, /tf within ${MAX_TF_LAG_MS} ms`,
    held: used >= 0.95 && own / peer <= 3 && lagMs <= MAX_TF_LAG_MS,
  };
}

function latency(robot: Robot, startMs: number, busy: string): Line {
  const goals = robot.happened('goal', startMs);
  const waitsMs = robot
    .happened('image', startMs)
    .filter(([, atMs]) => atMs < Date.now() - 1000)
    .map(([, atMs, stampMs]) => (goals.find(([, , frameMs]) => frameMs >= stampMs)?.[1] ?? Infinity) - atMs);
  const slowMs = quantile(waitsMs, 0.99);
  const allowedMs = 1000 / HZ.images + 1000 / settingsFrom().goal.rate;
  return {
    what: `Image received to the goal that reflects it, 99th percentile, ${busy} busy`,
    measured: `${times(slowMs / allowedMs)} a frame period and a goal period (${slowMs.toFixed(0)} ms against ${allowedMs.toFixed(0)}; ${waitsMs.length} frames)`,
    target: 'at most 1 times',
    held: slowMs <= allowedMs,
  };
}

export async function* liveNode(workbench: Workbench): AsyncGenerator<Line> {
  const modelUrl = await workbench.modelUrl();
  const running = await startRobots({
    scratch: workbench.scratch,
    modelUrl,
    camera: pinhole(640, 480),
    hz: HZ,
    driveM: 0.2,
    furniture: FURNISHED_ROOM,
    robots: 1,
  });
  const [robot] = running.robots;
  try {
    const newSceneS = await secondsToGoal(robot);
    // The node goes on to ask about the side, and these questions keep the server busy after that.
    const busyMs = robot.happened('goal', 0).at(0)?.[1] ?? 0;
    const bare: number[] = [];
    for (let i = 0; i < 3; i++) await workbench.bareQuestion(running.picture);
    for (let i = 0; i < 5; i++) bare.push(await workbench.bareQuestion(running.picture));
    const bareS = median(bare);
    const goalHz = robot.happened('goal', busyMs).length / ((Date.now() - busyMs) / 1000);
    const against = (seconds: number): string =>
      `${times(seconds / bareS)} a bare question (${seconds.toFixed(2)} s against ${bareS.toFixed(2)})`;
    yield latency(robot, busyMs, 'VLM');
    yield {
      what: 'Goals a second while driving, against asking the model about every frame',
      measured: `${times(goalHz * bareS)} (${goalHz.toFixed(1)} against ${(1 / bareS).toFixed(2)})`,
      target: 'at least 50 times',
      held: goalHz * bareS >= 50,
    };
    yield {
      what: 'Task to first goal, a new scene of three things',
      measured: against(newSceneS),
      target: 'at most 1 times',
      held: newSceneS <= bareS,
    };
    const stopSearching = keepSearching(running);
    const searchingMs = Date.now();
    const lines = [await tracking(running), latency(robot, searchingMs, 'encoder')];
    await stopSearching();
    yield* lines;

    const known: number[] = [];
    for (let i = 0; i < 5; i++) known.push(await secondsToGoal(robot));
    yield {
      what: 'Task to first goal, things already known',
      measured: against(median(known)),
      target: 'at most 0.1 times',
      held: median(known) <= 0.1 * bareS,
    };
  } finally {
    await running.stop();
  }
}
