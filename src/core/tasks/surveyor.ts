// Lets an idle encoder look at each new view, so that tracks get everyday labels and a later task finds what was there.
import type { Inquiry } from '../contracts/index.ts';
import { openLocator, type Search } from '../grounding/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { startInBackground, type EngineContext } from './context.ts';
import { TASKS } from './thresholds.ts';

export class Surveyor {
  /** The first frame may be the only one, and a task may come with it. */
  #dueNs?: bigint;

  update(world: WorldModel, context: EngineContext, nowNs: bigint): void {
    const { options, views, scheduler } = context;
    const { frame } = world;
    const { firstAfterNs, everyNs } = TASKS.survey;
    this.#dueNs ??= frame.stampNs + firstAfterNs;
    views.forgetOlderThan(options.memory.duration, frame);
    if (!options.memory.labels || scheduler.busy || scheduler.failure || frame.stampNs < this.#dueNs) return;
    if (views.has(frame, options.memory.duration / 2)) return;
    function* survey(search: Search): Inquiry<void> {
      yield* openLocator([], search, views)('', search);
    }
    if (startInBackground(survey, world, context, nowNs)) this.#dueNs = frame.stampNs + everyNs;
  }
}
