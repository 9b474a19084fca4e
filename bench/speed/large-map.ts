// A depth camera and a scan, in a furnished room of a building whose map has 4,000 by 4,000 cells.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../../src/core/geometry/arrays.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { pick, seededRandom } from '../../src/core/geometry/random.ts';
import { compose, IDENTITY, yawPose } from '../../src/core/geometry/rigid.ts';
import { toNs } from '../../src/core/geometry/time.ts';
import type { WorldModel } from '../../src/core/mapping/index.ts';
import { planPath } from '../../src/core/planning/plan.ts';
import { quantile } from '../../src/evaluation/report/statistics.ts';
import { render } from '../../src/evaluation/synthetic/render.ts';
import { encode, TYPES } from '../../src/io/bag/cdr.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { parseDestination } from '../../src/io/config/tasks.ts';
import { Intake } from '../../src/io/sensors/intake.ts';
import { decodeInputs, feed, type Input } from '../../src/runtime/inputs.ts';
import { replayInputs } from '../../src/runtime/replay.ts';
import { asMessages, infoOf } from '../../sim/camera-messages.ts';
import { scanMessage, scanOf } from '../../sim/lidars.ts';
import { mapInput, officesAt } from '../../sim/maps.ts';
import { BASE_FROM_OPTICAL, FURNISHED_ROOM, threeThings } from '../../sim/scenes/timed-room.ts';
import { noModel } from '../../sim/scripted.ts';
import { headerAt, START_S, taskWith, tfInput, topicsFor, wall } from '../../sim/world.ts';
import { times, type Line, type Workbench } from '../workbench.ts';
import { until } from '../../sim/ros/processes.ts';
import { startRobots } from './robots.ts';

const SETTINGS = settingsFrom({ 'lidar.source': 'scan' });
const TOPICS = { ...topicsFor(SETTINGS), map: '/map' };
const CAMERA = pinhole(640, 480);
const HZ = { images: 30, tf: 200, lidar: 10 };
const FRAME_MS = 1000 / HZ.images;
const GOAL_MS = 1000 / SETTINGS.goal.rate;
const LASER_M = 0.25;
/** With a back wall, whose door is where the map has it. */
const SOLIDS = [...threeThings(), ...FURNISHED_ROOM, wall(-0.95, 1, 0.12, 3), wall(-0.95, -1.95, 0.12, 1.1)];
/** Two rooms away. */
const DESTINATION = parseDestination('-4, 5, map');
const OTHER_ROOMS = [-2, -1, 0, 1, 2]
  .flatMap((column, _, all) => all.map((row) => [column, row]))
  .filter((room) => room.some(Boolean));
const FRAMES = { warmUp: 90, timed: 210, betweenMaps: 30 };
const NODE = { windowS: 15, mapPeriodS: 2 };

const bytesOf = (sideM: number): Buffer => encode(TYPES.grid, mapInput(officesAt, { sideM, yawRad: 0.3 }).grid);

/** The inputs of each frame. The map comes with the first, and now and then again. */
function* inputsWith(map: Buffer): Generator<{ input: Input; atNs: bigint }> {
  const rendering = render(SOLIDS, CAMERA, compose(IDENTITY, BASE_FROM_OPTICAL), seededRandom(1));
  const images = asMessages(rendering, headerAt(0, 'optical'));
  const ranges = scanOf(SOLIDS, [0, 0, LASER_M], 0);
  for (let frame = 0; ; frame++) {
    const seconds = START_S + frame / HZ.images;
    const header = headerAt(seconds, 'optical');
    const inputs: Input[] = [
      tfInput('base_link', 'optical', BASE_FROM_OPTICAL),
      tfInput('base_link', 'laser', yawPose([0, 0, LASER_M], 0)),
      tfInput('map', 'odom', IDENTITY, seconds),
      tfInput('odom', 'base_link', IDENTITY, seconds),
      { kind: 'info', stream: 'color', info: infoOf(CAMERA, header) },
    ];
    if (frame % FRAMES.betweenMaps === 0) inputs.push(...decodeInputs(TOPICS, TOPICS.map, TYPES.grid, map));
    if (frame % (HZ.images / HZ.lidar) === 0) inputs.push({ kind: 'lidar', message: scanMessage(seconds, ranges) });
    for (const stream of ['color', 'depth'] as const)
      inputs.push({ kind: 'image', stream, image: { ...images[stream], header } });
    for (const input of inputs) yield { input, atNs: toNs(seconds) };
  }
}

/** Of this thread, so that a busy machine changes it little. */
async function cpuMsOf(work: () => unknown): Promise<number> {
  const before = process.threadCpuUsage();
  await work();
  const { user, system } = process.threadCpuUsage(before);
  return (user + system) / 1000;
}

/** The maps take turns, frame by frame. */
async function frameTimesMs(maps: Buffer[]): Promise<{ timesMs: number[]; world: WorldModel }[]> {
  const job = { topics: TOPICS, settings: SETTINGS, task: taskWith({ destination: DESTINATION }), answer: noModel };
  const replays = maps.map((map) => replayInputs(inputsWith(map), { ...job, warn() {} }));
  const results = maps.map(() => ({ timesMs: [] as number[], world: undefined! as WorldModel }));
  for (let frame = 0; frame < FRAMES.warmUp + FRAMES.timed; frame++) {
    for (const [i, replay] of replays.entries()) {
      const ms = await cpuMsOf(async () => {
        const { decision, engine } = (await replay.next()).value!;
        if (decision.status !== 'ok') throw new Error(decision.detail);
        results[i].world = engine.world!;
      });
      if (frame >= FRAMES.warmUp) results[i].timesMs.push(ms);
    }
  }
  return results;
}

async function replanLine(world: WorldModel): Promise<Line> {
  const random = seededRandom(1);
  const timesMs: number[] = [];
  let found = 0;
  for (let i = 0; i < 120; i++) {
    const [column, row] = pick(random, OTHER_ROOMS);
    const destination = yawPose([1.5 + 5.8 * column + random(), 4.9 * row + random(), 0], 0);
    const spec = { end: 'destination', standoffM: 0.2 } as const;
    const situation = { ...world.frame, fixedFrom: new Map(), options: SETTINGS, world, spec, destination };
    const plan = (): number =>
      (found += Number(Boolean(planPath(situation, { axis: [1, 0, 0], direction: [1, 0, 0] }))));
    timesMs.push(await cpuMsOf(plan));
  }
  const warmMs = timesMs.slice(20);
  const slowMs = quantile(warmMs, 0.99);
  return {
    what: 'A replan to a place up to two rooms away, 99th percentile',
    measured: `${times(slowMs / GOAL_MS)} a goal period (${slowMs.toFixed(1)} ms; median ${median(warmMs).toFixed(1)} ms; ${found} of ${timesMs.length} have a way)`,
    target: 'at most 0.2 times, and all have a way',
    held: slowMs <= GOAL_MS / 5 && found === timesMs.length,
  };
}

async function refusalLine(): Promise<Line> {
  const { grid } = mapInput(() => 0, { sideM: 1 });
  const side = 10_001;
  const bytes = encode(TYPES.grid, {
    ...grid,
    info: { ...grid.info, width: side, height: side },
    data: new Int8Array(side ** 2),
  });
  let warning: string | undefined;
  const ms = await cpuMsOf(() => {
    const [input] = decodeInputs(TOPICS, TOPICS.map, TYPES.grid, bytes);
    ({ warning } = feed(new Intake(TOPICS, SETTINGS), input, 0n));
  });
  return {
    what: 'Refusing a map of 10,001 by 10,001 cells, once it has arrived',
    measured: `${times(ms / FRAME_MS)} a period at 30 Hz (${ms.toFixed(1)} ms): ${warning}`,
    target: 'at most 1 times',
    held: warning !== undefined && ms <= FRAME_MS,
  };
}

async function nodeLine(map: Buffer, workbench: Workbench): Promise<Line> {
  await workbench.fetchModels();
  const { scratch } = workbench;
  const [path, mapPath] = ['scan', 'map'].map((name) => join(scratch, name));
  writeFileSync(path, scanOf(SOLIDS, [0, 0, LASER_M], 0));
  writeFileSync(mapPath, map);
  const lidar = { source: 'scan', path, heightM: LASER_M, isBeside: true } as const;
  const running = await startRobots({
    scratch,
    camera: CAMERA,
    hz: HZ,
    driveM: 0,
    robots: 1,
    furniture: FURNISHED_ROOM,
    lidar,
  });
  try {
    const [robot] = running.robots;
    const sentMs = robot.send({ instruction: 'go to -4, 5 in odom' });
    if (!(await until(() => robot.happened('goal', sentMs).at(0), 60))) throw new Error('The node gave no goal.');
    await sleep(3000);
    const startMs = Date.now();
    running.startMapServer(mapPath, NODE.mapPeriodS);
    await sleep(1000 * NODE.windowS);
    const [goals, maps, ticks] = (['goal', 'map', 'tick'] as const).map((kind) => robot.happened(kind, startMs));
    const gapMs = Math.max(...goals.slice(1).map(([, atMs], i) => atMs - goals[i][1]));
    const [first, last] = [ticks[0], ticks.at(-1)!];
    const seconds = (last[1] - first[1]) / 1000;
    const used = Math.min(1, (last[2] - first[2]) / (seconds * HZ.images));
    const rate = goals.length / seconds / SETTINGS.goal.rate;
    return {
      what: `The node on real topics, while the map arrives every ${NODE.mapPeriodS} s`,
      measured: `${maps.length} maps, each taken in ${median(maps.map(([, , ms]) => ms)).toFixed(0)} ms of CPU; ${(100 * used).toFixed(1)}% of frames used; goals at ${times(rate)} goal.rate, at most ${gapMs} ms apart`,
      target: `at least 95%, 0.95 times, and at most ${2 * GOAL_MS} ms`,
      held: maps.length > 1 && used >= 0.95 && rate >= 0.95 && gapMs <= 2 * GOAL_MS,
    };
  } finally {
    await running.stop();
  }
}

export async function* largeMap(workbench: Workbench): AsyncGenerator<Line> {
  const map = bytesOf(200);
  const [small, large] = await frameTimesMs([bytesOf(30), map]);
  const [smallMs, largeMs] = [small, large].map(({ timesMs }) => timesMs.reduce((a, b) => a + b) / timesMs.length);
  yield {
    what: 'A frame and its route, against a map of 600 by 600 cells, on average',
    measured: `${times(largeMs / smallMs)} (${largeMs.toFixed(1)} ms against ${smallMs.toFixed(1)})`,
    target: 'at most 1.1 times',
    held: largeMs <= 1.1 * smallMs,
  };
  const withMapMs = median(large.timesMs.filter((_, frame) => frame % FRAMES.betweenMaps === 0));
  yield {
    what: 'The same frame, against its period',
    measured: `${times(largeMs / FRAME_MS)} a period at 30 Hz; ${times(withMapMs / FRAME_MS)} with a new map (${withMapMs.toFixed(1)} ms)`,
    target: 'at most a third, and 1 times',
    held: largeMs <= FRAME_MS / 3 && withMapMs <= FRAME_MS,
  };
  yield await replanLine(large.world);
  yield await refusalLine();
  yield await nodeLine(map, workbench);
}
