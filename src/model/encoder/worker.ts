// The encoder's worker: loads it, and ranks the regions of a frame for a name.
import { fault, type Fault, type RankedRegion, type SearchFrame } from '../../core/contracts/index.ts';
import { rankerFor, type Ranker } from '../../core/grounding/index.ts';
import { serve } from '../worker/serve.ts';
import { loadSiglip } from './siglip.ts';
import { encoderRecipe, readVocabulary } from './store.ts';

/** Without `frame`, the previous frame is searched. */
export interface WorkerRequest {
  name: string;
  frame?: SearchFrame;
  wantsAll?: boolean;
}

export type WorkerReply = { kind: 'regions'; regions: RankedRegion[] } | Fault;

const COLLECT_AFTER_MS = 2000;

const unreadable = (source: string, name: string): Fault =>
  fault(
    'bad_task',
    `The encoder ${source} has no tokens for some letters of "${name}"; use other words, or another model.encoder.`,
  );

await serve<WorkerRequest, WorkerReply>(encoderRecipe, async (folder, { source, maxThreads }) => {
  const encoder = await loadSiglip(folder, maxThreads);
  const vocabulary = await readVocabulary(folder);
  let ranker: Ranker;
  return async ({ name, frame, wantsAll }) => {
    if (frame) ranker = await rankerFor(frame, encoder, vocabulary);
    // Pictures and tensors lie outside V8's heap, so it would collect them late. A goal need not wait for that.
    if (frame) setTimeout(() => globalThis.gc?.(), COLLECT_AFTER_MS);
    return encoder.canRead(name)
      ? { kind: 'regions', regions: await ranker(name, wantsAll) }
      : unreadable(source, name);
  };
});
