// The real Nav2 drives through a furnished world, with or without the real node, until the judge ends the run.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Decision, Task } from '../../src/core/contracts/messages.ts';
import { fromXyz, plus, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { decodeGrid, TYPES } from '../../src/io/bag/cdr.ts';
import type { Overrides } from '../../src/io/config/parameters.ts';
import { GOAL_STATUS, qosOf, type Node, type Rcl } from '../../src/ros/client/rcl.ts';
import { activeNav2, NAV2_ROBOT, sendMission, type Nav2 } from '../ros/nav2.ts';
import { lastWordsOf, until } from '../ros/processes.ts';
import { SimulatedRobot } from '../ros/robot.ts';
import { Station } from '../ros/station.ts';
import type { Body } from '../../src/evaluation/worlds/body.ts';
import type { Episode } from './episode.ts';
import { ErrandJudge } from './errand-judge.ts';
import type { Errand } from './errand.ts';
import { collides, Judge, type Verdict } from './judge.ts';
import type { Mission } from './missions.ts';
import type { Trace } from './picture.ts';
import { surroundingsOf } from './surroundings.ts';

export interface Navigation extends Trace {
  timeS: number;
  wallS: number;
  /** Of the node and of Nav2. */
  log: string;
}

interface Rig {
  node: Node;
  robot: SimulatedRobot;
  station?: Station;
}

/** Starts the run, and returns what judges each step of it. */
type Begin = (rig: Rig) => Promise<(timeS: number) => Verdict | undefined>;

/** Nav2 drives on after `reached`, so a run lasts until the robot stands. */
const LIMITS_S = { stillAtEnd: 1, mission: 180 };
/** Nav2 aborts a goal that comes before its navigator has heard TF. */
const TF_SETTLE_S = 4;

/** Gives the cells of the last mask that had any. */
function watchKeepout(rcl: Rcl, node: Node): () => Vec3[] {
  let points: Vec3[] = [];
  const options = { ...qosOf(rcl, 'latched', 1), isRaw: true };
  node.createSubscription<Uint8Array>(TYPES.grid, 'sidewise/keepout', options, (bytes) => {
    const { info, data } = decodeGrid(bytes)!;
    const pointOf = (cell: number): Vec3 =>
      plus(fromXyz(info.origin.position), [cell % info.width, Math.floor(cell / info.width), 0], info.resolution);
    if (data.includes(100))
      points = Array.from(
        data.keys().filter((cell) => data[cell] === 100),
        pointOf,
      );
  });
  return () => points;
}

/** Everything is started afresh, as for a robot that has been carried to another building. */
async function navigate(
  rcl: Rcl,
  episode: Episode | Mission,
  world: Body[],
  begin: Begin,
  parameters?: Overrides,
): Promise<Navigation> {
  const node = new rcl.Node('robot');
  const robot = new SimulatedRobot(
    rcl,
    node,
    surroundingsOf(episode, world, 'glass' in episode ? episode.glass : []),
  ).start();
  let nav2: Nav2 | undefined;
  const body = {
    'robot.radius': NAV2_ROBOT.radiusM,
    'robot.height': episode.robotHeightM,
    'robot.speed': NAV2_ROBOT.speed,
  };
  const station = parameters && new Station(rcl, node, { ...body, ...parameters });
  const keepout = watchKeepout(rcl, node);
  node.spin();
  try {
    nav2 = await activeNav2();
    await (station?.untilReady() ?? sleep(1000 * TF_SETTLE_S));
    const verdictAt = await begin({ node, robot, station });
    const [startS, startMs] = [robot.nowS, performance.now()];
    const trail = [robot.pose];
    const verdict = await new Promise<Verdict>((resolve, reject) => {
      robot.onStep = () => {
        if (station?.program.hasEnded) reject(new Error(`The node has ended: ${lastWordsOf(station.program.log)}`));
        if (robot.pose !== trail.at(-1)) trail.push(robot.pose);
        const found = verdictAt(robot.nowS - startS);
        if (found) resolve(found);
      };
    });
    const log = `${station?.program.log ?? ''}${nav2.log()}`;
    const times = { timeS: robot.nowS - startS, wallS: (performance.now() - startMs) / 1000 };
    return { episode, verdict, decision: station?.decision, trail, keepout: keepout(), log, ...times };
  } finally {
    robot.onStep = () => {};
    await Promise.all([station?.program.stop(), nav2?.stop()]);
    robot.stop();
    node.destroy();
  }
}

/** With nav2.mode drive. */
export function driveWithNav2(
  rcl: Rcl,
  given: Episode | Errand,
  world: Body[],
  parameters: Overrides,
): Promise<Navigation> {
  const episode = { ...given, robotRadiusM: NAV2_ROBOT.radiusM };
  const judge =
    'duties' in episode
      ? new ErrandJudge(episode, NAV2_ROBOT.yawToleranceRad)
      : new Judge(episode, parameters['search.enabled'] === true);
  const begin: Begin = ({ robot, station }) => {
    station!.send({ instruction: episode.sentence });
    let verdict: Verdict | undefined;
    let busyS = robot.nowS;
    return Promise.resolve((timeS) => {
      const { pose, nowS, drivenS, stillS } = robot;
      const decision = station!.decision!;
      if (decision.status === 'thinking') busyS = nowS;
      verdict ??= judge.verdictAt({ pose, decision, timeS, restS: nowS - Math.max(drivenS, busyS), walkers: [] });
      if (verdict !== 'reached') return verdict;
      if (collides(episode, pose)) return 'collision';
      return stillS > LIMITS_S.stillAtEnd || timeS > LIMITS_S.mission ? verdict : undefined;
    });
  };
  return navigate(rcl, episode, world, begin, { 'nav2.mode': 'drive', ...parameters });
}

/** With `advice`, the node runs with nav2.mode advise; without, Nav2 is alone. */
export function runMission(
  rcl: Rcl,
  given: Mission,
  world: Body[],
  advice?: { parameters: Overrides; task?: Partial<Task> },
): Promise<Navigation> {
  const mission = { ...given, robotRadiusM: NAV2_ROBOT.radiusM };
  const begin: Begin = async ({ node, robot, station }) => {
    if (advice?.task) {
      // A short mission would be over before the obstacle is found, and would show nothing.
      station!.send({ ...advice.task, id: 'advice' });
      const hasAnswer = ({ task, status }: Decision): boolean => task.id === 'advice' && status !== 'thinking';
      await until(() => hasAnswer(station!.decision!), LIMITS_S.mission);
    }
    const goal = await sendMission(rcl, node, mission.goal);
    return (timeS) => {
      if (collides(mission, robot.pose)) return 'collision';
      if (goal.status === GOAL_STATUS.succeeded) return 'reached';
      if (goal.status === GOAL_STATUS.aborted) return 'gave up: blocked';
      return timeS > LIMITS_S.mission ? 'gave up: timeout' : undefined;
    };
  };
  return navigate(rcl, mission, world, begin, advice && { 'nav2.mode': 'advise', ...advice.parameters });
}
