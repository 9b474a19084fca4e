// One driving robot in a furnished room, with a 640x480 camera at 30 Hz and /tf at 200 Hz, and the real model.
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../../src/core/geometry/arrays.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { quantile } from '../../src/evaluation/report/statistics.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { openEncoder } from '../../src/model/encoder/client.ts';
import type { Model } from '../../src/model/client.ts';
import type { Rgb } from '../../src/core/contracts/images.ts';
import { emptyGrid } from '../../src/core/perception/frame.ts';
import { until } from '../../sim/ros/processes.ts';
import { cpuSecondsOf, startRobots, type Robot, type Robots } from './robots.ts';
import { FURNISHED_ROOM, TASK } from '../../sim/scenes/timed-room.ts';
import { newPicture, secondsToAnswer, times, type Line, type Workbench } from '../workbench.ts';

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
  const none = new Uint8Array(grid.depthM.length);
  async function search(): Promise<void> {
    const frame = {
      image,
      turnRad: 0,
      focalPx: image.width,
      heightsM: grid.depthM,
      walls: none,
      ground: none,
      segments: [],
    };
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

/** Keeps the VLM at work on new pictures, in a worker like the node's own. */
function keepAsking(model: Model, image: Rgb): () => Promise<void> {
  let isStopped = false;
  async function ask(): Promise<void> {
    while (!isStopped) await secondsToAnswer(model, await newPicture(image));
  }
  const asking = ask();
  return () => {
    isStopped = true;
    return asking;
  };
}

async function tracking(running: Robots, counterPid: number, busy: string): Promise<Line> {
  const [robot] = running.robots;
  const pids = [robot.pid, counterPid];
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
    what: `Tracking, against an rclpy subscriber that only counts, ${busy} busy`,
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
  await workbench.fetchModels();
  const model = await workbench.embedded();
  const running = await startRobots({
    scratch: workbench.scratch,
    camera: pinhole(640, 480),
    hz: HZ,
    driveM: 0.2,
    furniture: FURNISHED_ROOM,
    robots: 1,
  });
  const [robot] = running.robots;
  const known: number[] = [];
  let newSceneS, goalHz;
  try {
    newSceneS = await secondsToGoal(robot);
    const counterPid = running.startCounter();
    const loads = { VLM: () => keepAsking(model, running.picture), encoder: () => keepSearching(running) };
    const loadedMs = Date.now();
    for (const [busy, startLoad] of Object.entries(loads)) {
      const stopLoad = startLoad();
      const startMs = Date.now();
      const lines = [await tracking(running, counterPid, busy), latency(robot, startMs, busy)];
      await stopLoad();
      yield* lines;
    }
    goalHz = robot.happened('goal', loadedMs).length / ((Date.now() - loadedMs) / 1000);

    for (let i = 0; i < 5; i++) known.push(await secondsToGoal(robot));
  } finally {
    await running.stop();
  }

  const bare: number[] = [];
  for (let i = 0; i < 3; i++) bare.push(await workbench.bareQuestion(running.picture));
  const bareS = median(bare);
  const firstGoal = (what: string, seconds: number, maxRatio: number): Line => ({
    what: `Task to first goal, ${what}`,
    measured: `${times(seconds / bareS)} a bare question (${seconds.toFixed(2)} s against ${bareS.toFixed(2)})`,
    target: `at most ${maxRatio} times`,
    held: seconds <= maxRatio * bareS,
  });
  yield {
    what: 'Goals a second while driving, against asking Ollama about every frame',
    measured: `${times(goalHz * bareS)} (${goalHz.toFixed(1)} against ${(1 / bareS).toFixed(2)})`,
    target: 'at least 50 times',
    held: goalHz * bareS >= 50,
  };
  yield firstGoal('a new scene of three things', newSceneS, 1);
  yield firstGoal('things already known', median(known), 0.1);
}
