// Passes searches to the encoder's worker, which is started when it is first needed.
import type { DepthGrid, Fault, Progress, SearchQuestion } from '../../core/contracts/index.ts';
import { supervise, type Supervisor } from '../worker/supervisor.ts';
import type { WorkerReply, WorkerRequest } from './worker.ts';

interface EncoderClient extends Omit<Supervisor<WorkerRequest, WorkerReply>, 'ask'> {
  search(question: SearchQuestion, signal: AbortSignal): Promise<WorkerReply | Fault>;
}

/** This file is .ts in a checkout, and .js in the npm package. */
const WORKER = new URL(import.meta.url.replace(/client(\.\w+)$/, 'worker$1'));
/** A short model.timeout is meant for a VLM on a GPU, and the encoder runs on the robot's processor. */
const MIN_LIMIT_S = 10;

export function openEncoder(
  { encoder: source, timeout, threads }: { encoder: string; timeout: number; threads: number },
  progress: Progress,
  warn: (text: string) => void,
): EncoderClient {
  const supervisor = supervise<WorkerRequest, WorkerReply>({
    file: WORKER,
    source,
    maxThreads: threads,
    title: `The encoder ${source}`,
    parameter: 'model.encoder',
    answerLimitS: Math.max(MIN_LIMIT_S, timeout),
    progress,
    warn,
  });
  /** Identifies the frame that the worker has. */
  let sent: DepthGrid | undefined;

  function requestOf({ name, frame, wantsAll, expected }: SearchQuestion, isFirst: boolean): WorkerRequest {
    const hasFrame = !isFirst && frame.depth === sent;
    sent = frame.depth;
    return { name, wantsAll, expected, frame: hasFrame ? undefined : frame };
  }

  return {
    ...supervisor,
    search: (question, signal) => supervisor.ask((isFirst) => requestOf(question, isFirst), signal),
  };
}
