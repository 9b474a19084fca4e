// The encoder's worker: loads it, and ranks the regions of a frame for a name.
import { fault, type Fault, type RankedRegion, type SearchFrame } from '../../core/contracts/index.ts';
import { rankerFor, type Ranker } from '../../core/grounding/index.ts';
import { ensureFolder } from '../worker/checked-folder.ts';
import { serve } from '../worker/serve.ts';
import { loadRuntime, loadSiglip } from './siglip.ts';
import { readVocabulary, recipeFor } from './store.ts';

/** Without `frame`, the previous frame is searched. */
export interface WorkerRequest {
  name: string;
  frame?: SearchFrame;
  wantsAll?: boolean;
}

export type WorkerReply = { kind: 'regions'; regions: RankedRegion[] } | Fault;

const source = process.argv[2];

const unreadable = (name: string): Fault =>
  fault(
    'bad_task',
    `The encoder ${source} has no tokens for some letters of "${name}"; use other words, or another model.encoder.`,
  );

await serve<WorkerRequest, WorkerReply>(async (reporter) => {
  // Fails before the download, which is useless without the runtime.
  loadRuntime();
  const recipe = await recipeFor(source, reporter.progress);
  // A conversion leaves a gigabyte of unused memory behind.
  if (!(await ensureFolder(recipe, reporter))) return 'restart';
  const encoder = await loadSiglip(recipe.folder);
  const vocabulary = await readVocabulary(recipe.folder);
  let ranker: Ranker;
  return async ({ name, frame, wantsAll }) => {
    if (frame) ranker = await rankerFor(frame, encoder, vocabulary);
    // Pictures and tensors lie outside V8's heap, so it would collect them late.
    if (frame) setImmediate(() => globalThis.gc?.());
    return encoder.canRead(name) ? { kind: 'regions', regions: await ranker(name, wantsAll) } : unreadable(name);
  };
});
