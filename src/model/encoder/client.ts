// Starts the encoder's worker when it is first needed, and passes searches to it one at a time.
import { fork, type ChildProcess } from 'node:child_process';
import { fault, reasonOf, type Fault } from '../../core/contracts/fault.ts';
import type { DepthGrid } from '../../core/contracts/images.ts';
import type { Progress } from '../../core/contracts/progress.ts';
import type { SearchQuestion, SearchReply } from '../../core/contracts/question.ts';
import type { WorkerMessage, WorkerRequest } from './worker.ts';

export interface EncoderClient {
  /** Loads it now, and downloads it if necessary. `search` does this itself when needed. */
  prepare(): Promise<void>;
  search(question: SearchQuestion, signal: AbortSignal): Promise<SearchReply | Fault>;
  close(): void;
}

/** This file is .ts in a checkout, and .js in the npm package. */
const WORKER = new URL(import.meta.url.replace(/client(\.\w+)$/, 'worker$1'));
const CANCELLED = fault('model_unavailable', 'The search was cancelled, or the encoder was changed.');

/** If the encoder cannot be loaded, or fails, it warns once and answers `no_encoder` from then on. */
export function openEncoder(source: string, progress: Progress, warn: (text: string) => void): EncoderClient {
  let worker: ChildProcess | undefined;
  let state: 'usable' | 'failed' | 'closed' = 'usable';
  let waiting: ((message: WorkerMessage) => void) | undefined;
  let started: Promise<void> | undefined;
  let queue: Promise<SearchReply | Fault> = Promise.resolve(CANCELLED);
  /** Identifies the frame that the worker has encoded. */
  let encoded: DepthGrid | undefined;

  function stop(): void {
    worker?.removeAllListeners('exit').kill();
  }
  function receive(message: WorkerMessage): void {
    if (message.kind === 'progress') return progress(message.label, message.done, message.total);
    if (message.kind === 'failed' && state === 'usable') {
      state = 'failed';
      stop();
      warn(
        `The encoder ${source} cannot be used: ${message.reason}. Names are found with the slower crops locator; ` +
          'set model.encoder to the folder of a SigLIP checkpoint, or model.locator to crops.',
      );
    }
    waiting?.(message);
  }
  const nextMessage = (): Promise<WorkerMessage> => new Promise((resolve) => (waiting = resolve));

  async function start(): Promise<void> {
    if (state !== 'usable') return;
    worker = fork(WORKER, [source], {
      execArgv: ['--disable-warning=ExperimentalWarning', '--max-semi-space-size=2', '--expose-gc'],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    })
      .on('message', receive)
      .on('error', (error) => receive({ kind: 'failed', reason: reasonOf(error) }))
      .on('exit', (code, signal) => receive({ kind: 'failed', reason: `its worker ended with ${signal ?? code}` }));
    if ((await nextMessage()).kind !== 'installed') return;
    stop();
    return start();
  }
  const prepare = (): Promise<void> => (started ??= start());

  async function searchNow(
    { name, frame, wantsAll }: SearchQuestion,
    signal: AbortSignal,
  ): Promise<SearchReply | Fault> {
    await prepare();
    if (signal.aborted) return CANCELLED;
    if (state === 'usable') {
      worker!.send({ name, wantsAll, frame: frame.depth === encoded ? undefined : frame } satisfies WorkerRequest);
      encoded = frame.depth;
      const reply = await nextMessage();
      if (reply.kind === 'regions') return reply;
    }
    return state === 'closed' ? CANCELLED : { kind: 'no_encoder' };
  }

  return {
    prepare,
    search: (question, signal) => (queue = queue.then(() => searchNow(question, signal))),
    close() {
      state = 'closed';
      stop();
      waiting?.({ kind: 'failed', reason: 'closed' });
    },
  };
}
