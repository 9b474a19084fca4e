// The servers of Nav2's stock launch that shape the motion, with its stock parameters and config/nav2-keepout.yaml.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { toPose } from '../../src/core/geometry/rigid.ts';
import type { Overrides } from '../../src/io/config/parameters.ts';
import type { Node, Rcl } from '../../src/ros/client/rcl.ts';
import { rigidOf, type FloorPose } from '../rooms/robot.ts';
import { ROOT } from '../shared.ts';
import { headerAt } from '../world.ts';
import { prefixOf } from './interfaces.ts';
import { inNamespace, lastWordsOf, startProgram, until } from './processes.ts';

export interface Nav2 {
  log(): string;
  hasFailed(): boolean;
  stop(signal?: NodeJS.Signals): Promise<unknown>;
}

/** As in the stock parameters. */
export const NAV2_ROBOT = { radiusM: 0.22, speed: 0.5, yawToleranceRad: 0.25 };

/** By package, in the order in which they are activated. */
const SERVERS = {
  nav2_controller: 'controller_server',
  nav2_planner: 'planner_server',
  nav2_behaviors: 'behavior_server',
  nav2_velocity_smoother: 'velocity_smoother',
  nav2_collision_monitor: 'collision_monitor',
  nav2_bt_navigator: 'bt_navigator',
};
const PROGRAMS = { ...SERVERS, nav2_lifecycle_manager: 'lifecycle_manager' };
const PACKAGES = [...Object.keys(PROGRAMS), 'nav2_navfn_planner', 'nav2_mppi_controller', 'nav2_bringup'];
/** With no bonds, a busy machine does not get the servers shut down. */
const MANAGER = { autostart: true, node_names: `[${Object.values(SERVERS).join()}]`, bond_timeout: '0.0' };
/** A costmap that starts to wait for TF before it has heard the clock counts all the simulated time so far. */
const START_UP = { initial_transform_timeout: '1000000.0' };
const START_S = 30;
const MAX_STARTS = 3;

export const missingNav2Packages = (): string[] => PACKAGES.filter((name) => !prefixOf(name));

/** A copy in `folder`, in which the nodes and their absolute topics are in the namespace. */
function movedTo(namespace: string, file: string, folder: string): string {
  const text = readFileSync(file, 'utf8').replace(/(?<=topic: "?)\//g, `${namespace}/`);
  const copy = join(folder, basename(file));
  writeFileSync(copy, `${namespace}:\n${text.replace(/^/gm, '  ')}`);
  return copy;
}

/** `parameters` are for each of its programs. */
export function startNav2(moved?: { namespace: string; scratch: string }, parameters: Overrides = {}): Nav2 {
  const files = [
    join(prefixOf('nav2_bringup')!, 'share/nav2_bringup/params/nav2_params.yaml'),
    join(ROOT, 'config/nav2-keepout.yaml'),
  ].flatMap((file) => ['--params-file', moved ? movedTo(moved.namespace, file, moved.scratch) : file]);
  const programs = Object.entries(PROGRAMS).map(([name, program]) => {
    // The velocities go through the smoother and then the collision monitor, which alone publishes on cmd_vel.
    const remaps = program === 'collision_monitor' ? [] : ['-r', 'cmd_vel:=cmd_vel_nav'];
    return startProgram(
      join(prefixOf(name)!, 'lib', name, program),
      ['--ros-args', ...inNamespace(moved?.namespace ?? ''), ...remaps, ...files],
      { ...START_UP, ...(program === 'lifecycle_manager' && MANAGER), ...parameters },
    );
  });
  return {
    log: () => programs.map(({ log }) => log).join(''),
    hasFailed: () => programs.some(({ hasEnded, log }) => hasEnded || log.includes('Aborting bringup')),
    stop: (signal) => Promise.all(programs.map((program) => program.stop(signal))),
  };
}

export async function untilActive(nav2: Nav2): Promise<void> {
  const isActive = (): boolean => nav2.log().includes('Managed nodes are active');
  await until(() => isActive() || nav2.hasFailed(), START_S);
  if (!isActive()) throw new Error(`Nav2 has not started: ${lastWordsOf(nav2.log())}`);
}

/** The lifecycle manager waits for ever for a reply that DDS has lost, so it may need a new start. */
export async function activeNav2(): Promise<Nav2> {
  for (let starts = 1; ; starts++) {
    const nav2 = startNav2();
    try {
      await untilActive(nav2);
      return nav2;
    } catch (error) {
      await nav2.stop('SIGKILL');
      if (starts === MAX_STARTS) throw error;
    }
  }
}

/** Sends a goal in the map, as the robot's own mission would. `status` is one of GOAL_STATUS once it has ended. */
export async function sendMission(rcl: Rcl, node: Node, goal: FloorPose): Promise<{ readonly status: number }> {
  const navigator = new rcl.ActionClient(node, 'nav2_msgs/action/NavigateToPose', 'navigate_to_pose');
  // A reply can be lost while the two ends are still being matched, so the first look does not count.
  let looks = 0;
  await until(() => navigator.isActionServerAvailable() && ++looks > 5, START_S);
  const pose = { header: headerAt(0, 'map'), pose: toPose(rigidOf(goal)) };
  const handle = await navigator.sendGoal({ pose, behavior_tree: '' }, () => {}, {
    uuid: crypto.getRandomValues(new Uint8Array(16)),
  });
  void handle.getResult();
  return handle;
}
