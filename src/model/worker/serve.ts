// The worker's side of `supervise`. It is a process, because ONNX Runtime blocks its thread and cannot be interrupted.
import { getPriority, setPriority } from 'node:os';
import { reasonOf, type Progress } from '../../core/contracts/index.ts';

export type WorkerMessage<Reply> =
  | { kind: 'progress'; label: string; done: number; total: number }
  | { kind: 'warning'; text: string }
  | { kind: 'restart' }
  | { kind: 'ready' }
  | { kind: 'reply'; reply: Reply }
  | { kind: 'failed'; reason: string };

export interface Reporter {
  /** Also shows that the worker is alive. */
  progress: Progress;
  warn(this: void, text: string): void;
}

/** A lower priority than the node. Linux would ignore that for a detached process, so this one is not. */
const NICENESS = 5;

/** `load` returns what answers a request, or `restart` to start afresh, as after a conversion that took much memory. */
export async function serve<Request, Reply>(
  load: (reporter: Reporter) => Promise<((request: Request) => Promise<Reply>) | 'restart'>,
): Promise<void> {
  const send = (message: WorkerMessage<Reply>): void => void process.send!(message);
  const fail = (error: unknown): void => send({ kind: 'failed', reason: reasonOf(error) });
  setPriority(Math.max(NICENESS, getPriority()));
  // Ctrl-C and a closed terminal are for the parent, which then ends the worker.
  process.on('SIGINT', () => {}).on('SIGHUP', () => {});
  process.on('disconnect', () => process.exit());
  try {
    const answer = await load({
      progress: (label, done, total) => send({ kind: 'progress', label, done, total }),
      warn: (text) => send({ kind: 'warning', text }),
    });
    if (answer === 'restart') return send({ kind: 'restart' });
    process.on('message', (request: Request) => {
      answer(request).then((reply) => send({ kind: 'reply', reply }), fail);
    });
    send({ kind: 'ready' });
  } catch (error) {
    fail(error);
  }
}
