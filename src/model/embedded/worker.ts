// The VLM's worker: loads it, and answers prompts.
import type { Answer, Fault } from '../../core/contracts/index.ts';
import type { Listing, Prompt } from '../client.ts';
import { serve } from '../worker/serve.ts';
import { responderOf } from './responder.ts';
import { loadSmolVlm } from './smolvlm.ts';
import { describe, vlmRecipe } from './store.ts';

export interface VlmRequest {
  prompt?: Prompt;
}

/** With the listing each time, since a worker that was started again may have found another model in the folder. */
export interface VlmReply {
  listing: Listing;
  answer?: Answer | Fault;
}

await serve<VlmRequest, VlmReply>(vlmRecipe, async (folder, { maxThreads }) => {
  const { poseInput, listing } = await describe(folder);
  const respond = responderOf(await loadSmolVlm(folder, poseInput, maxThreads));
  return async ({ prompt }, signal) => ({ listing, answer: prompt && (await respond(prompt, signal)) });
});
