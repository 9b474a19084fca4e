// Real nodes on real topics, fed by an rclpy camera, each robot in a namespace of its own.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { Rgb } from '../../src/core/contracts/images.ts';
import type { Task } from '../../src/core/contracts/messages.ts';
import type { Camera } from '../../src/core/geometry/camera.ts';
import { seededRandom } from '../../src/core/geometry/random.ts';
import { compose, yawPose } from '../../src/core/geometry/rigid.ts';

import { render } from '../../src/evaluation/synthetic/render.ts';
import type { Solid } from '../../src/evaluation/synthetic/shapes.ts';
import { loopbackOnly } from '../../sim/loopback.ts';
import { until } from '../../sim/ros/processes.ts';
import type { Happening } from './probe.ts';
import { BASE_FROM_OPTICAL, threeThings } from '../../sim/scenes/timed-room.ts';
import { ROOT } from '../../sim/shared.ts';

interface Setup {
  scratch: string;
  parameters?: Record<string, string>;
  camera: Camera;
  hz: { images: number; tf: number; lidar?: number };
  /** It drives this far forward and back again, every two seconds. */
  driveM: number;
  robots: number;
  furniture?: Solid[];
  /** Sent in place of depth, or beside it. The file holds float32s: a range for each beam, or x, y, z and intensity for each point. */
  lidar?: { source: 'scan' | 'points'; path: string; heightM: number; isBeside?: boolean };
}

export interface Robot {
  pid: number;
  /** Since a time. */
  happened(kind: Happening[0], sinceMs: number): Happening[];
  /** Returns when it was sent. */
  send(task: Partial<Task>): number;
}

export interface Robots {
  robots: Robot[];
  picture: Rgb;
  /** Starts the peer that only counts the first robot's messages, and returns its process id. */
  startCounter(): number;
  /** Publishes a serialised OccupancyGrid to the first robot, again after each period. */
  startMapServer(path: string, periodS: number): void;
  stop(): Promise<void>;
}

const PERIOD_S = 2;
const ENV = { ...process.env, ...loopbackOnly() };
/** For the camera alone, as docs/cameras.md has it: it costs each process that loads it 67 MB. */
const LARGE_IMAGES = { FASTRTPS_DEFAULT_PROFILES_FILE: join(ROOT, 'config/fastdds.xml') };

/** Linux counts in hundredths of a second. */
export function cpuSecondsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

function film(
  { scratch, camera, hz, driveM, furniture = [] }: Setup,
  variant: number,
): { frames: string[]; picture: Rgb } {
  const count = driveM > 0 ? PERIOD_S * hz.images : 1;
  const noise = seededRandom(1);
  let picture!: Rgb;
  const frames = Array.from({ length: count }, (_, i) => {
    const x = (driveM / 2) * (1 - Math.cos((2 * Math.PI * i) / count));
    const { color, depthM } = render(
      [...threeThings(variant), ...furniture],
      camera,
      compose(yawPose([x, 0, 0], 0), BASE_FROM_OPTICAL),
      noise,
    );
    const path = join(scratch, `frame-${variant}-${i}`);
    writeFileSync(`${path}.color`, (picture = color).data);
    writeFileSync(
      `${path}.depth`,
      Uint16Array.from(depthM, (metres) => 1000 * metres),
    );
    return path;
  });
  return { frames, picture };
}

export async function startRobots(setup: Setup): Promise<Robots> {
  const children: { child: ChildProcess; closed: Promise<unknown> }[] = [];
  function start(command: string, words: string[], env = {}): ChildProcess {
    const child = spawn(command, words, { env: { ...ENV, ...env }, stdio: ['pipe', 'ignore', 'inherit', 'pipe'] });
    children.push({ child, closed: once(child, 'close') });
    return child;
  }
  const namespaces = Array.from({ length: setup.robots }, (_, i) => `/bench_${process.pid}_${i}`);
  const films = namespaces.map((_, i) => film(setup, i));
  const { camera, hz, driveM, lidar } = setup;
  const frames = Object.fromEntries(namespaces.map((namespace, i) => [namespace, films[i].frames]));
  const driver = start(
    'python3',
    [
      join(import.meta.dirname, 'camera.py'),
      JSON.stringify({
        ...camera,
        k: [camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1],
        hz,
        driveM,
        periodS: PERIOD_S,
        mount: BASE_FROM_OPTICAL,
        frames,
        lidar,
      }),
    ],
    LARGE_IMAGES,
  );

  const robots = namespaces.map((namespace): Robot => {
    const remaps = [`__ns:=${namespace}`, '/tf:=tf', '/tf_static:=tf_static'].flatMap((rule) => ['-r', rule]);
    const node = start(
      join(ROOT, 'bin/sidewise'),
      [
        'node',
        '--ros-args',
        '--log-level',
        'error',
        ...remaps,
        ...Object.entries(setup.parameters ?? {}).flatMap(([name, value]) => ['-p', `${name}:=${value}`]),
        ...(lidar ? ['-p', `${lidar.isBeside ? 'lidar' : 'depth'}.source:=${lidar.source}`] : []),
      ],
      {
        NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --import=${new URL('probe.ts', import.meta.url).href}`,
      },
    );
    const all: Happening[] = [];
    createInterface(node.stdio[3] as Readable).on('line', (line) => all.push(...(JSON.parse(line) as Happening[])));
    return {
      pid: node.pid!,
      happened: (kind, sinceMs) => all.filter((one) => one[0] === kind && one[1] >= sinceMs),
      send(task) {
        driver.stdin!.write(`${JSON.stringify([namespace, task])}\n`);
        return Date.now();
      },
    };
  });
  async function stop(): Promise<void> {
    for (const { child } of children) child.kill('SIGTERM');
    await Promise.all(children.map(({ closed }) => closed));
  }
  const isRunning = (robot: Robot): boolean => robot.happened('tick', 0).some(([, , used]) => used > 3 * hz.images);
  if (!(await until(() => robots.every(isRunning), 120))) {
    await stop();
    throw new Error('A node used no frames.');
  }
  return {
    robots,
    picture: films[0].picture,
    startCounter: () => start('python3', [join(import.meta.dirname, 'counter.py'), namespaces[0]]).pid!,
    startMapServer: (path, periodS) =>
      void start('python3', [join(import.meta.dirname, 'map_server.py'), namespaces[0], path, `${periodS}`]),
    stop,
  };
}
