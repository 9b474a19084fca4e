// Keeps a model's worker process running. One that fails, dies or falls silent is started again, at growing intervals.
import { fork, type ChildProcess } from 'node:child_process';
import { fault, reasonOf, type Fault } from '../../core/contracts/index.ts';
import { withoutSecrets } from '../secrets.ts';
import type { Reporter } from './checked-folder.ts';
import type { SupervisorMessage, WorkerMessage, WorkerOptions } from './serve.ts';

export interface WorkerJob extends Reporter, WorkerOptions {
  /** A module that calls `serve`. */
  file: URL;
  /** For messages: what the worker runs, and the parameter that names it. */
  title: string;
  parameter: string;
  /** How long the worker may be silent while it answers. */
  answerLimitS: number;
}

export interface Supervisor<Request, Reply> {
  /** Starts the worker now. `ask` does this itself when needed. */
  prepare(this: void): Promise<void>;
  /** Requests are sent one at a time. `isFirst` tells that this worker has seen none of the earlier ones. */
  ask(requestFor: (isFirst: boolean) => Request, signal: AbortSignal): Promise<Reply | Fault>;
  /** Why the worker failed, until a new one is ready. */
  fault(this: void): Fault | undefined;
  close(this: void): void;
}

const MAX_PAUSE_S = 60;
/** How long the worker may be silent while it loads: in times the limit for an answer, and at least. */
const LOAD_LIMIT = { factor: 3, minS: 30 };
const CANCELLED = fault('model_unavailable', 'The question was cancelled, or the model was changed.');

export function supervise<Request extends object, Reply>(job: WorkerJob): Supervisor<Request, Reply> {
  type Message = WorkerMessage<Reply>;
  let worker: ChildProcess | undefined;
  let state: 'down' | 'fresh' | 'used' | 'closed' = 'down';
  let failure: Fault | undefined;
  let failuresInARow = 0;
  /** The latest attempt to start it. */
  let started: Promise<void> | undefined;
  let restart: NodeJS.Timeout | undefined;
  let waiting: { resolve(message?: Message): void; deadline: NodeJS.Timeout } | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  function settle(message?: Message): void {
    clearTimeout(waiting?.deadline);
    waiting?.resolve(message);
    waiting = undefined;
  }

  function stop(): void {
    // A frozen process would not act on any other signal.
    worker?.kill('SIGKILL');
    worker = undefined;
    state = 'down';
    settle();
  }

  function fail(reason: string, fix = `check ${job.parameter}`): void {
    stop();
    const detail = `${job.title} cannot be used: ${reason.replace(/\.$/, '')}; ${fix}.`;
    failure = fault('model_unavailable', withoutSecrets(detail));
    const pauseS = Math.min(MAX_PAUSE_S, 2 ** failuresInARow++);
    restart = setTimeout(() => void (started = start()), 1000 * pauseS).unref();
  }

  /** Undefined if the worker has failed or was closed. */
  function nextMessage(limitS: number): Promise<Message | undefined> {
    const giveUp = (): void => fail(`it gave no answer in ${limitS} s`, 'stop other programs, or raise model.timeout');
    return new Promise((resolve) => (waiting = { resolve, deadline: setTimeout(giveUp, 1000 * limitS) }));
  }

  function receive(message: Message): void {
    waiting?.deadline.refresh();
    if (message.kind === 'progress') job.progress(message.label, message.done, message.total);
    else if (message.kind === 'warning') job.warn(message.text);
    else if (message.kind === 'failed') fail(message.reason);
    else settle(message);
  }

  function spawn(): ChildProcess {
    const child = fork(job.file, [job.source, String(job.maxThreads)], {
      execArgv: ['--disable-warning=ExperimentalWarning', '--max-semi-space-size=2', '--expose-gc'],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    child.on('message', (message: Message) => child === worker && receive(message));
    child.on('error', (error) => child === worker && fail(reasonOf(error)));
    child.on('exit', (code, signal) => {
      if (child === worker) fail(`its worker ended with ${signal ?? code}`, 'if this repeats, check the free memory');
    });
    return child;
  }

  async function start(mayRestart = true): Promise<void> {
    if (state === 'closed') return;
    try {
      worker = spawn();
    } catch (error) {
      return fail(reasonOf(error));
    }
    const child = worker;
    const message = await nextMessage(Math.max(LOAD_LIMIT.minS, LOAD_LIMIT.factor * job.answerLimitS));
    if (child !== worker) return;
    if (message?.kind === 'restart') {
      if (!mayRestart) return fail('what it had just prepared was not kept', 'check the disk');
      stop();
      return start(false);
    }
    state = 'fresh';
    failure = undefined;
  }

  const send = (message: SupervisorMessage<Request>): void => void worker?.send(message);
  const prepare = (): Promise<void> => (started ??= start());

  async function askNow(requestFor: (isFirst: boolean) => Request, signal: AbortSignal): Promise<Reply | Fault> {
    await prepare();
    if (signal.aborted || state === 'closed') return CANCELLED;
    if (state === 'down') return failure ?? CANCELLED;
    send({ kind: 'request', request: requestFor(state === 'fresh') });
    state = 'used';
    const cancel = (): void => send({ kind: 'cancel' });
    signal.addEventListener('abort', cancel);
    const message = await nextMessage(job.answerLimitS);
    signal.removeEventListener('abort', cancel);
    if (message?.kind !== 'reply') return failure ?? CANCELLED;
    failuresInARow = 0;
    return message.reply;
  }

  return {
    prepare,
    ask(requestFor, signal) {
      const reply = queue.then(() => askNow(requestFor, signal));
      queue = reply.catch(() => {});
      return reply;
    },
    fault: () => failure,
    close() {
      clearTimeout(restart);
      stop();
      state = 'closed';
    },
  };
}
