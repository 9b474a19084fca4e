// The encoder's worker process. ONNX Runtime blocks its thread and cannot be interrupted; a process can be ended at once.
import { existsSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { reasonOf } from '../../core/contracts/fault.ts';
import type { RankedRegion, SearchFrame } from '../../core/contracts/question.ts';
import { rankerFor, type Ranker } from '../../core/grounding/embedding/ranker.ts';
import { loadRuntime, loadSiglip } from './siglip.ts';
import { folderOf, installEncoder, readVocabulary } from './store.ts';

/** One at a time. Without a frame, it is about the last one. */
export interface WorkerRequest {
  name: string;
  frame?: SearchFrame;
}

export type WorkerMessage =
  | { kind: 'progress'; label: string; done: number; total: number }
  /** It should be started again, since converting leaves a process with a gigabyte that it no longer needs. */
  | { kind: 'installed' }
  | { kind: 'ready' }
  | { kind: 'regions'; regions: RankedRegion[] }
  | { kind: 'failed'; reason: string };

/** Behind the node's own threads. Linux compares this only within a session, so the worker is not detached. */
const NICENESS = 5;

const send = (message: WorkerMessage): void => void process.send!(message);
const fail = (error: unknown): void => send({ kind: 'failed', reason: reasonOf(error) });

async function serve(source: string): Promise<void> {
  // Before the download, which is of no use without it.
  loadRuntime();
  const folder = await folderOf(source);
  if (!existsSync(folder)) {
    await installEncoder(source, folder, (label, done, total) => send({ kind: 'progress', label, done, total }));
    return send({ kind: 'installed' });
  }
  const [encoder, vocabulary] = [await loadSiglip(folder), await readVocabulary(folder)];
  let ranker: Ranker;
  async function search({ name, frame }: WorkerRequest): Promise<void> {
    if (frame) ranker = await rankerFor(frame, encoder, vocabulary);
    send({ kind: 'regions', regions: await ranker(name) });
  }
  process.on('message', (request: WorkerRequest) => void search(request).catch(fail));
  send({ kind: 'ready' });
}

setPriority(Math.max(NICENESS, getPriority()));
// Ctrl-C is for the parent, which then ends the worker.
process.on('SIGINT', () => {});
process.on('disconnect', () => process.exit());
serve(process.argv[2]).catch(fail);
