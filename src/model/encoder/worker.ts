// The encoder's worker: loads it, and ranks the regions of a frame for a name.
import {
  fault,
  type Fault,
  type SearchFrame,
  type SearchQuestion,
  type SearchReply,
} from '../../core/contracts/index.ts';
import { Ranker, Vocabulary } from '../../core/grounding/index.ts';
import { serve } from '../worker/serve.ts';
import { loadSiglip } from './siglip.ts';
import { encoderRecipe, readVocabulary } from './store.ts';

/** Without `frame`, the previous frame is searched. */
export type WorkerRequest = Pick<SearchQuestion, 'name' | 'wantsAll' | 'expected'> & { frame?: SearchFrame };

export type WorkerReply = SearchReply | Fault;

const COLLECT_AFTER_MS = 2000;

const unreadable = (source: string, name: string): Fault =>
  fault(
    'bad_task',
    `The encoder ${source} has no tokens for some letters of "${name}"; use other words, or another model.encoder.`,
  );

await serve<WorkerRequest, WorkerReply>(encoderRecipe, async (folder, { source, maxThreads }) => {
  const encoder = await loadSiglip(folder, maxThreads);
  const vocabulary = new Vocabulary(encoder, await readVocabulary(folder));
  let ranker: Ranker;
  return async ({ name, frame, ...wanted }) => {
    if (frame) ranker = await Ranker.of(frame, encoder, vocabulary);
    // Pictures and tensors lie outside V8's heap, so it would collect them late. A goal need not wait for that.
    if (frame) setTimeout(() => globalThis.gc?.(), COLLECT_AFTER_MS);
    return encoder.canRead(name) ? ranker.search(name, wanted) : unreadable(source, name);
  };
});
