// The last few views that the locator has seen.
import type { SeenThing } from '../contracts/index.ts';
import { angleBetween, cellOverlapOf, distance, toSeconds } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Frame } from '../perception/index.ts';
import { confidenceOf } from './beliefs.ts';
import type { PastView, Search } from './locator.ts';
import { GROUNDING } from './thresholds.ts';

const { maxViews, movedM, turnedRad, replacedShare, minLabelLogOdds, minLabelIou } = GROUNDING.memory;

const isSameView = ({ fixedFromOptical: a }: Frame, { fixedFromOptical: b }: Frame, share = 1): boolean =>
  distance(a.translation, b.translation) < share * movedM && angleBetween(a, b) < share * turnedRad;

function labelTracks(things: SeenThing[], { world, labels }: Search): void {
  for (const { cells, label, score } of things.filter((thing) => thing.score > minLabelLogOdds)) {
    const own = new Set(cells);
    const [id] = [...world.visible].find(([, { pixels }]) => pixels && cellOverlapOf(pixels, own) > minLabelIou) ?? [];
    if (id !== undefined) labels.suggest(id, { label, confidence: confidenceOf(score) });
  }
}

export class PastViews {
  /** Oldest first. */
  #views: PastView[] = [];

  /** It replaces an older view from the same place, and gives everyday labels to the tracks that it shows. */
  add(things: SeenThing[], search: Search): void {
    const { world, frame } = search;
    labelTracks(things, search);
    if (this.#views.some((view) => view.world.frame.stampNs > frame.stampNs)) return;
    const others = this.#views.filter((view) => !isSameView(view.world.frame, frame, replacedShare));
    this.#views = [...others, { world, embeddings: things.map(({ embedding }) => embedding) }].slice(-maxViews);
  }

  forgetOlderThan(seconds: number, { stampNs }: Frame): void {
    this.#views = this.#views.filter(({ world }) => toSeconds(stampNs - world.frame.stampNs) <= seconds);
  }

  has(frame: Frame, maxAgeS: number): boolean {
    return this.#views.some(
      ({ world }) => isSameView(world.frame, frame) && toSeconds(frame.stampNs - world.frame.stampNs) < maxAgeS,
    );
  }

  /** The other views with a thing that fits a name better than any thing in this frame does. Best first. */
  likeliestBy(fitOf: (view: PastView) => number, frame: Frame): WorldModel[] {
    const fits = this.#views.map((view) => ({ world: view.world, fit: fitOf(view) }));
    const { here = [], elsewhere = [] } = Object.groupBy(fits, ({ world }) =>
      isSameView(world.frame, frame, replacedShare) ? 'here' : 'elsewhere',
    );
    return elsewhere
      .filter(({ fit }) => here.every((view) => fit > view.fit))
      .sort((a, b) => b.fit - a.fit)
      .map(({ world }) => world);
  }
}
