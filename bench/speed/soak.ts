// The real node and models in a furnished world for hours, while its workers are killed and its sensors are lost.
// A simple follower drives. The node's log and the memory of each second are left in out/soak.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandFor, ROBOT } from '../../sim/rooms/robot.ts';
import { familyOf, inOwnDomain, until } from '../../sim/ros/processes.ts';
import { SENSORS, SimulatedRobot, type Sensor } from '../../sim/ros/robot.ts';
import { Station } from '../../sim/ros/station.ts';
import { ROOT } from '../../sim/shared.ts';
import { choreAt } from '../../sim/worlds/chores.ts';
import { generateEpisode, withBodies } from '../../sim/worlds/generate.ts';
import { collides } from '../../sim/worlds/judge.ts';
import { surroundingsOf } from '../../sim/worlds/surroundings.ts';
import { pick, seededRandom, type Random } from '../../src/core/geometry/random.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { qosOf, type Node, type Rcl } from '../../src/ros/client/rcl.ts';
import { worldsOf } from '../accuracy/worlds.ts';
import { note, type Line, type Workbench } from '../workbench.ts';
import { flatMemoryLine } from './memory.ts';

interface Rig {
  robot: SimulatedRobot;
  station: Station;
  random: Random;
  /** When the last message came on ~/goal, or the last decision with a goal, in simulated time. */
  lastGoalS(this: void): number;
  isOver(this: void): boolean;
}

interface Outage {
  sensor: Sensor;
  hadGoal: boolean;
  /** From the loss to the last goal before the sensor was back. */
  goalsForS: number;
  hasRecovered: boolean;
}

const FOLDER = join(ROOT, 'out/soak');
const MINUTES = 120;
/** A worker that is killed takes its leaks with it, so kills must be rare enough for them to show. */
const KILLS = 12;
/** In simulated time. `delivery` is what a goal may take from the node to the robot. */
const SIMULATED_S = { task: 45, refused: 4, betweenOutages: 20, outage: 6, delivery: 0.3, recovery: 10 };
const RESTART_S = 120;
/** The follower closes the way that is left within this time. */
const FOLLOWER_S = 0.4;

async function within({ robot, isOver }: Rig, seconds: number, check = (): boolean => false): Promise<boolean> {
  const endS = robot.nowS + seconds;
  await until(() => check() || robot.nowS > endS || isOver(), Infinity);
  return check();
}

/** Returns the status with which each ended. */
async function giveTasks(rig: Rig, nextSentence: () => string): Promise<string[]> {
  const { station, robot } = rig;
  const statuses: string[] = [];
  while (!rig.isOver()) {
    const id = `${statuses.length}`;
    const instruction = nextSentence();
    station.send({ id, instruction });
    let busyS = robot.nowS;
    await within(rig, SIMULATED_S.task, () => {
      const { task, status } = station.decision!;
      if (task.id !== id || ['ok', 'thinking'].includes(status) || robot.lost.size > 0) busyS = robot.nowS;
      return (task.id === id && status === 'reached') || robot.nowS - busyS > SIMULATED_S.refused;
    });
    const { status, detail } = station.decision!;
    if (status !== 'reached') note(`Task ${id}, "${instruction}": ${status}. ${detail}`);
    statuses.push(status);
  }
  return statuses;
}

/** Each is lost in turn, if possible while the robot has a goal. */
async function loseSensors(rig: Rig): Promise<Outage[]> {
  const { robot, station } = rig;
  const outages: Outage[] = [];
  for (;;) {
    await within(rig, SIMULATED_S.betweenOutages);
    const hadGoal = await within(rig, SIMULATED_S.task, () => station.decision!.status === 'ok');
    const sensor = SENSORS[outages.length % SENSORS.length];
    const lostS = robot.nowS;
    robot.lost.add(sensor);
    await within(rig, SIMULATED_S.outage);
    const goalsForS = rig.lastGoalS() - lostS;
    robot.lost.delete(sensor);
    const hasRecovered = await within(rig, SIMULATED_S.recovery, () => station.hasInputs);
    if (rig.isOver()) return outages;
    outages.push({ sensor, hadGoal, goalsForS, hasRecovered });
  }
}

/** Returns for each kill whether the worker came back. */
async function killWorkers({ station, random, isOver }: Rig, everyS: number): Promise<boolean[]> {
  const workers = (): number[] =>
    familyOf(station.program.pid)
      .slice(1)
      .map(({ pid }) => pid);
  const kills: boolean[] = [];
  while (!(await until(isOver, everyS))) {
    const before = workers();
    const victim = pick(random, before);
    if (victim) process.kill(victim, 'SIGKILL');
    // The diagnostics come once a second.
    await sleep(2000);
    const isBack = (): boolean =>
      station.hasModels && workers().length === before.length && !workers().includes(victim);
    kills.push(victim !== undefined && (await until(isBack, RESTART_S)) === true);
  }
  return kills;
}

/** For each second in which no worker is down, the megabytes of the node, and then of each worker. */
async function sampleMemory({ station, isOver }: Rig): Promise<number[][]> {
  const samples: number[][] = [];
  while (!(await until(isOver, 1)))
    if (station.hasModels) samples.push(familyOf(station.program.pid).map(({ residentMb }) => residentMb));
  return samples;
}

/** Drives by the decisions, and gives the time of the last goal. */
function follow(rcl: Rcl, node: Node, robot: SimulatedRobot, station: Station): () => number {
  let goalS = 0;
  node.createSubscription(
    'geometry_msgs/msg/PoseStamped',
    'sidewise/goal',
    qosOf(rcl, 'reliable', 1),
    () => (goalS = robot.nowS),
  );
  robot.onStep = () => {
    const { decision } = station;
    if (!decision) return;
    if (decision.route.poses.length > 0) goalS = robot.nowS;
    const { forwardM, turnRad } = commandFor(decision, FOLLOWER_S, ROBOT.speed);
    robot.drive(forwardM / FOLLOWER_S, turnRad / FOLLOWER_S);
  };
  return () => goalS;
}

function* outageLines(outages: Outage[], timeoutS: number): Generator<Line> {
  const stale = outages.filter(({ goalsForS }) => goalsForS > timeoutS + SIMULATED_S.delivery);
  for (const { sensor, goalsForS } of stale) note(`Goals came for ${goalsForS.toFixed(1)} s without ${sensor}.`);
  const withGoal = outages.filter(({ hadGoal }) => hadGoal);
  const longestS = Math.max(0, ...outages.map(({ goalsForS }) => goalsForS));
  yield {
    what: 'Lost sensors that left a goal from stale input',
    measured: `${stale.length} of ${outages.length}, of which ${withGoal.length} came during a goal; the goal ended within ${longestS.toFixed(2)} s`,
    target: `none after input.timeout, ${timeoutS} s, and ${SIMULATED_S.delivery} s for delivery`,
    held: stale.length === 0 && withGoal.length > 0,
  };
  yield allLine(
    'Lost sensors that were used again',
    outages.map(({ hasRecovered }) => hasRecovered),
  );
}

const allLine = (what: string, cases: boolean[]): Line => ({
  what,
  measured: `${cases.filter(Boolean).length} of ${cases.length}`,
  target: 'all',
  held: cases.length > 0 && cases.every(Boolean),
});

function* memoryLines(samples: number[][]): Generator<Line> {
  const eighth = Math.floor(samples.length / 8);
  const whole = samples.map((family) => family.reduce((sum, megabytes) => sum + megabytes, 0));
  for (const [what, samplesMb] of [
    ['the node and its workers', whole],
    ['the node alone', samples.map(([own]) => own)],
  ] as const)
    yield flatMemoryLine(`Resident memory of ${what}, in the last eighth of the run`, samplesMb.slice(-eighth), {
      when: 'in the second',
      samplesMb: samplesMb.slice(eighth, 2 * eighth),
    });
}

export async function* soak(workbench: Workbench): AsyncGenerator<Line> {
  const { minutes = MINUTES, first: seed = 0 } = workbench.flags;
  const [{ bodies: world }] = await worldsOf(workbench);
  const episode = generateEpisode(world, seed, 'target');
  const setting = withBodies(episode, episode.bodies);
  const parameters = { 'lidar.source': 'scan', 'robot.height': episode.robotHeightM, ...workbench.parameters };
  await workbench.fetchModels();
  yield* inOwnDomain(async function* (rcl) {
    const node = new rcl.Node('robot');
    const robot = new SimulatedRobot(rcl, node, surroundingsOf(episode, world)).start();
    robot.isStuckAt = (pose) => collides(episode, pose);
    const station = new Station(rcl, node, parameters);
    const { program } = station;
    const lastGoalS = follow(rcl, node, robot, station);
    node.spin();
    try {
      await station.untilReady();
      const [startS, startMs] = [robot.nowS, Date.now()];
      const isOver = (): boolean => program.hasEnded || Date.now() - startMs > 60_000 * minutes;
      const rig = { robot, station, random: seededRandom(seed), lastGoalS, isOver };
      const [statuses, outages, kills, samples] = await Promise.all([
        giveTasks(rig, () => choreAt(setting, robot.pose, rig.random)),
        loseSensors(rig),
        killWorkers(rig, Math.max(30, (60 * minutes) / (KILLS + 1))),
        sampleMemory(rig),
      ]);
      mkdirSync(FOLDER, { recursive: true });
      writeFileSync(join(FOLDER, 'node.log'), program.log);
      writeFileSync(join(FOLDER, 'memory.csv'), samples.map((family) => family.map(Math.round).join()).join('\n'));
      const errors = program.log.match(/unexpected error/gi)?.length ?? 0;
      const reachedIn = (some: string[]): number => some.filter((status) => status === 'reached').length;
      const reachedLate = reachedIn(statuses.slice(Math.floor(0.75 * statuses.length)));
      yield {
        what: `The node after ${((Date.now() - startMs) / 60_000).toFixed(0)} minutes (${((robot.nowS - startS) / 60).toFixed(0)} simulated)`,
        measured: `${program.hasEnded ? 'ended' : 'running'}, with ${errors} unexpected errors; ${reachedIn(statuses)} of ${statuses.length} tasks reached, ${reachedLate} in the last quarter`,
        target: 'running, with no error, and still reaching targets',
        held: !program.hasEnded && errors === 0 && reachedLate > 0,
      };
      yield allLine('Killed workers that came back', kills);
      yield* outageLines(outages, settingsFrom(parameters).input.timeout);
      yield* memoryLines(samples);
    } finally {
      await program.stop();
      robot.stop();
    }
  });
}
