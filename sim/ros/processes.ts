// Real ROS programs as child processes, in a domain of their own on this machine.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Overrides } from '../../src/io/config/parameters.ts';
import { startRos, type Rcl } from '../../src/ros/client/rcl.ts';
import { loopbackOnly } from '../loopback.ts';
import { ROOT } from '../shared.ts';

export interface Program {
  pid: number;
  log: string;
  hasEnded: boolean;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

const ENV = { ...loopbackOnly(), FASTRTPS_DEFAULT_PROFILES_FILE: join(ROOT, 'config/fastdds.xml') };
/** Robots seldom use these, so /cmd_vel reaches no real one. Their ports are above Linux's ephemeral range. */
const DOMAINS = { first: 215, last: 232 };
const KILL_AFTER_MS = 10_000;

/** For this process, until `work` is done. */
export async function* inOwnDomain<Each>(work: (rcl: Rcl) => AsyncIterable<Each>): AsyncGenerator<Each> {
  const rcl = await joinOwnDomain();
  try {
    yield* work(rcl);
  } finally {
    rcl.shutdown();
  }
}

/** Two runs in one domain would mix their clocks. The kernel frees an abstract socket's name when its process ends. */
async function claimDomain(): Promise<number> {
  for (let domain = DOMAINS.first; domain <= DOMAINS.last; domain++) {
    const claim = createServer().listen(`\0sidewise-domain-${domain}`).unref();
    if (await once(claim, 'listening').catch(() => false)) return domain;
  }
  throw new Error(`Other runs have all the ROS domains from ${DOMAINS.first} to ${DOMAINS.last}.`);
}

/** The programs that are started afterwards are in it too. */
export async function joinOwnDomain(): Promise<Rcl> {
  Object.assign(process.env, ENV, { ROS_DOMAIN_ID: `${await claimDomain()}` });
  return startRos([]);
}

/**
 * As Nav2's bringup does it, TF moves into the namespace. So does each simulated robot's clock, by its full name, since
 * a costmap has a namespace of its own.
 */
export const inNamespace = (namespace: string): string[] =>
  namespace
    ? [`__ns:=${namespace}`, '/tf:=tf', '/tf_static:=tf_static', `/clock:=${namespace}/clock`].flatMap((rule) => [
        '-r',
        rule,
      ])
    : [];

/** It runs on simulated time. */
export function startProgram(command: string, words: string[], parameters: Overrides = {}): Program {
  const assignments = Object.entries({ use_sim_time: true, ...parameters }).map(([name, value]) => `${name}:=${value}`);
  const child = spawn(command, [...words, ...assignments.flatMap((assignment) => ['-p', assignment])], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const closed = once(child, 'close').then(() => (program.hasEnded = true));
  const program: Program = {
    pid: child.pid!,
    log: '',
    hasEnded: false,
    async stop(signal = 'SIGINT') {
      child.kill(signal);
      const timer = setTimeout(() => child.kill('SIGKILL'), KILL_AFTER_MS);
      await closed;
      clearTimeout(timer);
    },
  };
  child.stderr.on('data', (chunk) => (program.log += chunk));
  return program;
}

export const startSidewise = (parameters: Overrides, namespace = ''): Program =>
  startProgram(join(ROOT, 'bin/sidewise'), ['node', '--ros-args', ...inNamespace(namespace)], parameters);

/** The last error in a log, or else its last line. */
export function lastWordsOf(log: string): string {
  const lines = log.trim().split('\n');
  return lines.findLast((line) => /error|fatal/i.test(line)) ?? lines.at(-1)!;
}

export async function until<Value>(look: () => Value | undefined, seconds: number): Promise<Value | undefined> {
  for (const endMs = Date.now() + 1000 * seconds; Date.now() < endMs; await sleep(100)) {
    const value = look();
    if (value) return value;
  }
  return undefined;
}

/** The process first, and then all that it has started. */
export function familyOf(pid: number): { pid: number; residentMb: number }[] {
  const lines = execFileSync('ps', ['-eo', 'pid=,ppid=,rss='], { encoding: 'utf8' }).trim().split('\n');
  const all = lines.map((line) => line.trim().split(/\s+/).map(Number));
  const from = ([id, , kilobytes]: number[]): ReturnType<typeof familyOf> => [
    { pid: id, residentMb: (kilobytes * 1024) / 1e6 },
    ...all.filter(([, parent]) => parent === id).flatMap(from),
  ];
  return all.filter(([id]) => id === pid).flatMap(from);
}

export const residentMbOf = (pid: number): number => familyOf(pid).reduce((sum, one) => sum + one.residentMb, 0);
