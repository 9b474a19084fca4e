// Nodes in namespaces of their own get a task at the same moment, and share one batching server.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../sim/ros/processes.ts';
import { BASE_FROM_OPTICAL, TASK, threeThings } from '../../sim/scenes/timed-room.ts';
import { progressBar } from '../../src/cli/output.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { render } from '../../src/evaluation/synthetic/render.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { openModel } from '../../src/model/model.ts';
import { newPicture, secondsToAnswer, times, type Line, type Workbench } from '../workbench.ts';
import { startLlamaServer } from './llama-server.ts';
import { startRobots, type Robot } from './robots.ts';

const ROBOTS = 10;
const PATIENCE_S = 900;
const MAX_WAIT_S = 45;
const MIN_GOALS_S = 15;
const PICTURES_PER_SIDE = 2;
/** Here the nodes take a share of the server's cores, so it gets this many times what the rule gives. */
const SHARED_CORES = 2;
const LONGEST_TIMEOUT_S = 290;
/** Small and slow: on real robots each node has a computer of its own. */
const CAMERA = pinhole(320, 240);

const servedAt = (url: string): Record<string, string> => ({ 'model.api': 'chat-completions', 'model.url': url });
const rangeOf = (values: number[], digits: number): string =>
  `${Math.min(...values).toFixed(digits)} to ${Math.max(...values).toFixed(digits)}`;
const firstMs = (robot: Robot, kind: 'goal' | 'side', sinceMs: number): number =>
  robot.happened(kind, sinceMs).at(0)?.[1] ?? Infinity;

/** Seconds for each new picture, of one that comes alone and of so many that come at once. */
async function timePictures(url: string, count: number): Promise<{ aloneS: number; batchedS: number }> {
  const { model: options } = settingsFrom({ ...servedAt(url), 'model.timeout': LONGEST_TIMEOUT_S });
  const { color } = render(threeThings(), CAMERA, BASE_FROM_OPTICAL);
  const clients = Array.from({ length: count }, () => openModel(options, progressBar(), console.error));
  try {
    await secondsToAnswer(clients[0], await newPicture(color));
    const aloneS = await secondsToAnswer(clients[0], await newPicture(color));
    const pictures = await Promise.all(clients.map(() => newPicture(color)));
    const waits = await Promise.all(clients.map((client, i) => secondsToAnswer(client, pictures[i])));
    return { aloneS, batchedS: Math.max(...waits) / count };
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}

function goalsLine(robots: Robot[], sentMs: number): Line {
  const endMs = Date.now() - 500;
  const waits = robots.map((robot) => (firstMs(robot, 'goal', sentMs) - sentMs) / 1000);
  const rates = robots.map((robot) => {
    const goals = robot.happened('goal', sentMs).filter(([, atMs]) => atMs < endMs);
    return (1000 * goals.length) / (endMs - firstMs(robot, 'goal', sentMs)) || 0;
  });
  const { rate } = settingsFrom().goal;
  return {
    what: `${robots.length} nodes on one llama-server, each with a 320x240 camera at 2 Hz`,
    measured: `first goals after ${rangeOf(waits, 0)} s; from then on ${rangeOf(rates, 1)} goals a second`,
    target: `every node gets a goal within ${MAX_WAIT_S} s, and keeps 95% of its ${rate} Hz`,
    held: Math.max(...waits) <= MAX_WAIT_S && Math.min(...rates) >= 0.95 * rate,
  };
}

/** A node asks for the side once it has found its things, which its first goal shows. */
function sidesLine(robots: Robot[], sentMs: number, aloneS: number, batchedS: number): Line {
  const waits = robots.map((robot) => (firstMs(robot, 'side', sentMs) - firstMs(robot, 'goal', sentMs)) / 1000);
  const [answers, failures] = (['answer', 'failure'] as const).map(
    (kind) => robots.flatMap((robot) => robot.happened(kind, sentMs)).length,
  );
  const ratio = Math.max(...waits) / (PICTURES_PER_SIDE * robots.length * batchedS);
  return {
    what: `the model's side, where a picture takes T = ${batchedS.toFixed(1)} s in a batch of N = ${robots.length}, and ${aloneS.toFixed(1)} s alone`,
    measured: `${rangeOf(waits, 0)} s after the first goal, at most ${times(ratio)} 2 N T; ${answers} questions answered, ${failures} failed`,
    target: `no question fails, and at most ${SHARED_CORES} times, since the nodes share the server's cores`,
    held: failures === 0 && ratio <= SHARED_CORES,
  };
}

async function* fleetOn(url: string, count: number, scratch: string): AsyncGenerator<Line> {
  const { aloneS, batchedS } = await timePictures(url, count);
  const timeoutS = Math.max(settingsFrom().model.timeout, SHARED_CORES * count * batchedS);
  const running = await startRobots({
    scratch,
    parameters: { ...servedAt(url), 'model.timeout': Math.min(timeoutS, LONGEST_TIMEOUT_S).toFixed(1) },
    camera: CAMERA,
    hz: { images: 2, tf: 10 },
    driveM: 0,
    robots: count,
  });
  try {
    const { robots } = running;
    const [sentMs] = robots.map((robot) => robot.send(TASK));
    const hasAll = (robot: Robot): boolean =>
      Number.isFinite(firstMs(robot, 'goal', sentMs) + firstMs(robot, 'side', sentMs));
    await until(() => robots.every(hasAll), PATIENCE_S);
    await sleep(1000 * MIN_GOALS_S);
    yield goalsLine(robots, sentMs);
    yield sidesLine(robots, sentMs, aloneS, batchedS);
  } finally {
    await running.stop();
  }
}

export async function* fleet(workbench: Workbench): AsyncGenerator<Line> {
  const count = workbench.flags.count ?? ROBOTS;
  await workbench.fetchModels();
  const server = await startLlamaServer(count);
  try {
    yield* fleetOn(server.url, count, workbench.scratch);
  } finally {
    await server.stop();
  }
}
