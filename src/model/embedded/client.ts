// Passes prompts to the VLM's worker, which is started when it is first needed.
import { fault, isFault, type Fault } from '../../core/contracts/index.ts';
import { lacksPose, type Listing, type Model, type ModelOptions } from '../client.ts';
import { DEFAULT_MODEL } from '../pins.ts';
import type { Reporter } from '../worker/checked-folder.ts';
import { supervise } from '../worker/supervisor.ts';
import type { VlmReply, VlmRequest } from './worker.ts';

/** This file is .ts in a checkout, and .js in the npm package. */
const WORKER = new URL(import.meta.url.replace(/client(\.\w+)$/, 'worker$1'));

const NO_BOXES = fault(
  'model_unavailable',
  'The embedded model cannot draw boxes; set model.locator to embedding, or use a larger model in a server.',
);

/** Known before the worker starts, so that a task which needs no model does not start it. */
const DEFAULT_LISTING: Listing = { extraFields: ['camera'], sideQuestion: 'from-base' };

export function embeddedModel(options: ModelOptions, reporter: Reporter): Model {
  const { name } = options;
  const supervisor = supervise<VlmRequest, VlmReply>({
    ...reporter,
    file: WORKER,
    source: name,
    maxThreads: options.threads,
    title: `The model ${name}`,
    parameter: 'model.name',
    answerLimitS: options.timeout,
  });
  let listing: Listing = name === DEFAULT_MODEL ? DEFAULT_LISTING : { extraFields: [] };

  async function request(sent: VlmRequest, signal: AbortSignal): Promise<VlmReply | Fault> {
    if (options.profile.locator === 'boxes') return NO_BOXES;
    const reply = await supervisor.ask(() => sent, signal);
    if (isFault(reply)) return reply;
    listing = reply.listing;
    return lacksPose(options, listing) ?? reply;
  }

  return {
    listing: () => listing,
    workerFault: supervisor.fault,
    async prepare() {
      const reply = await request({}, new AbortController().signal);
      return isFault(reply) ? reply : undefined;
    },
    async ask(prompt, signal) {
      const reply = await request({ prompt }, signal);
      return isFault(reply) ? reply : reply.answer!;
    },
    close: () => Promise.resolve(supervisor.close()),
  };
}
