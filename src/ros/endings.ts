// Every way in which the node's process can be told to end, or be left behind, so that all of them stop the robot.
import { once } from 'node:events';
import { fstatSync } from 'node:fs';

/** Each would end the process by default. SIGHUP comes from a closed terminal or a dropped SSH connection. */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGABRT', 'SIGALRM', 'SIGUSR2', 'SIGXCPU', 'SIGPWR'];

export interface Endings {
  /** Resolves at the first ending, with the error if that was one. */
  first: Promise<{ error?: unknown }>;
  fail(this: void, error: unknown): void;
}

/** `ros2 launch` leaves its nodes running when it is terminated or killed, but the pipe to their input closes. */
function onLaunchGone(end: () => void): void {
  const input = fstatSync(0);
  if (!process.env.SIDEWISE_END_WITH_STDIN || !(input.isFIFO() || input.isSocket())) return;
  process.stdin.on('close', end).resume().unref();
}

function onOutputClosed(end: () => void): void {
  const outputs = [process.stdout, process.stderr];
  // ROS's logger ignores a failed write. SIGPIPE may also come from a socket, so a write of our own finds out.
  let isClosed = false;
  process.on('SIGPIPE', () => {
    if (!isClosed) for (const output of outputs) output.write('\n');
  });
  function onError(): void {
    isClosed = true;
    end();
  }
  for (const output of outputs) output.removeAllListeners('error').on('error', onError);
}

/** The listeners stay: `ros2 launch` and a terminal may each send a signal, and the second must not kill the node. */
export function watchForEndings(): Endings {
  const { promise: first, resolve } = Promise.withResolvers<{ error?: unknown }>();
  const end = (): void => resolve({});
  const fail = (error: unknown): void => resolve({ error });
  for (const signal of SIGNALS) process.on(signal, end);
  process.on('uncaughtException', fail);
  onOutputClosed(end);
  onLaunchGone(end);
  return { first, fail };
}

/** Ctrl-Z would freeze the node with the robot still driving. `pause` stops it, and resolves with what undoes that. */
export function pauseBeforeSuspending(pause: () => Promise<() => void>): void {
  let isSuspending = false;
  async function suspend(): Promise<void> {
    isSuspending = true;
    const continued = once(process, 'SIGCONT');
    const paused = pause();
    const isContinued = await Promise.race([continued.then(() => true), paused.then(() => false)]);
    if (!isContinued) process.kill(process.pid, 'SIGSTOP');
    await continued;
    const resume = await paused;
    isSuspending = false;
    resume();
  }
  process.on('SIGTSTP', () => {
    if (!isSuspending) void suspend();
  });
}
