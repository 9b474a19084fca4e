// The worker's side of `supervise`. It is a process, because ONNX Runtime blocks its thread and cannot be interrupted.
import { flushCompileCache } from 'node:module';
import { reasonOf, type Progress } from '../../core/contracts/index.ts';
import { loadRuntime } from '../onnx/runtime.ts';
import { ensureFolder, type Recipe } from './checked-folder.ts';
import { lowerPriority } from './priority.ts';

export type WorkerMessage<Reply> =
  | { kind: 'progress'; label: string; done: number; total: number }
  | { kind: 'warning'; text: string }
  | { kind: 'restart' }
  | { kind: 'ready' }
  | { kind: 'reply'; reply: Reply }
  | { kind: 'failed'; reason: string };

export type SupervisorMessage<Request> = { kind: 'request'; request: Request } | { kind: 'cancel' };

export interface WorkerOptions {
  /** A hub id or a folder. */
  source: string;
  maxThreads: number;
}

type Responder<Request, Reply> = (request: Request, signal: AbortSignal) => Promise<Reply>;

/** Prepares the model's folder in the cache, loads it, and answers requests. */
export async function serve<Request, Reply>(
  recipeFor: (source: string, progress: Progress, maxThreads: number) => Promise<Recipe>,
  load: (folder: string, options: WorkerOptions) => Promise<Responder<Request, Reply>>,
): Promise<void> {
  const options = { source: process.argv[2], maxThreads: Number(process.argv[3] ?? 0) };
  const send = (message: WorkerMessage<Reply>): void => void process.send!(message);
  const fail = (error: unknown): void => send({ kind: 'failed', reason: reasonOf(error) });
  const progress: Progress = (label, done, total) => send({ kind: 'progress', label, done, total });
  const warn = (text: string): void => send({ kind: 'warning', text });
  // A lower priority than the node. Linux would ignore that for a detached process, so this one is not.
  lowerPriority();
  // Ctrl-C and a closed terminal are for the parent, which then ends the worker.
  process.on('SIGINT', () => {}).on('SIGHUP', () => {});
  process.on('disconnect', () => process.exit());
  try {
    // Fails before the download, which is useless without the runtime.
    loadRuntime();
    // Node would write NODE_COMPILE_CACHE at the exit, but a worker is killed.
    flushCompileCache();
    const recipe = await recipeFor(options.source, progress, options.maxThreads);
    // A conversion leaves a gigabyte of unused memory behind.
    if (!(await ensureFolder(recipe, { progress, warn }))) return send({ kind: 'restart' });
    const respond = await load(recipe.folder, options);
    let current = new AbortController();
    process.on('message', (message: SupervisorMessage<Request>) => {
      if (message.kind === 'cancel') return current.abort();
      current = new AbortController();
      respond(message.request, current.signal).then((reply) => send({ kind: 'reply', reply }), fail);
    });
    send({ kind: 'ready' });
  } catch (error) {
    fail(error);
  }
}
