// The encoder's worker. It is a process, because ONNX Runtime blocks its thread and cannot be interrupted.
import { existsSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { reasonOf } from '../../core/contracts/fault.ts';
import type { RankedRegion, SearchFrame } from '../../core/contracts/question.ts';
import { rankerFor, type Ranker } from '../../core/grounding/embedding/ranker.ts';
import { loadRuntime, loadSiglip } from './siglip.ts';
import { folderOf, installEncoder, readVocabulary } from './store.ts';

/** Send one request at a time. Without `frame`, the previous frame is searched. */
export interface WorkerRequest {
  name: string;
  frame?: SearchFrame;
  wantsAll?: boolean;
}

export type WorkerMessage =
  | { kind: 'progress'; label: string; done: number; total: number }
  /** The worker should be restarted, because it holds a gigabyte of unused memory after converting. */
  | { kind: 'installed' }
  | { kind: 'ready' }
  | { kind: 'regions'; regions: RankedRegion[] }
  | { kind: 'failed'; reason: string };

/** A lower priority than the node. Linux would ignore that for a detached process, so this one is not. */
const NICENESS = 5;

const send = (message: WorkerMessage): void => void process.send!(message);
const fail = (error: unknown): void => send({ kind: 'failed', reason: reasonOf(error) });

async function serve(source: string): Promise<void> {
  // Fails before the download, which is useless without the runtime.
  loadRuntime();
  const folder = await folderOf(source);
  if (!existsSync(folder)) {
    await installEncoder(source, folder, (label, done, total) => send({ kind: 'progress', label, done, total }));
    return send({ kind: 'installed' });
  }
  const [encoder, vocabulary] = [await loadSiglip(folder), await readVocabulary(folder)];
  let ranker: Ranker;
  async function search({ name, frame, wantsAll }: WorkerRequest): Promise<void> {
    if (frame) ranker = await rankerFor(frame, encoder, vocabulary);
    send({ kind: 'regions', regions: await ranker(name, wantsAll) });
    // Pictures and tensors lie outside V8's heap, so it would collect them late.
    if (frame) globalThis.gc?.();
  }
  process.on('message', (request: WorkerRequest) => void search(request).catch(fail));
  send({ kind: 'ready' });
}

setPriority(Math.max(NICENESS, getPriority()));
// Ctrl-C is for the parent, which then ends the worker.
process.on('SIGINT', () => {});
process.on('disconnect', () => process.exit());
serve(process.argv[2]).catch(fail);
