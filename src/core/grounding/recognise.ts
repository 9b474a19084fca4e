// Gives a lost thing its name back when it returns, by its appearance and with no model.
import { planarDistance } from '../geometry/index.ts';
import { placeIn } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { appearanceOf, looksTheSame, type LabelStore, type LostThing, type Track } from '../tracking/index.ts';
import type { Search } from './locator.ts';
import { GROUNDING } from './thresholds.ts';

/**
 * A track that was there before the thing was last seen is a look-alike, and not the thing. One that appears somewhere
 * else may be, so it is left to the locator.
 */
function newcomersFor([name, lost]: [string, LostThing], { tracks, visible }: WorldModel, labels: LabelStore): Track[] {
  if (!lost.appearance) return [];
  const maxMovedM = placeIn(name) ? GROUNDING.places.maxMovedM : GROUNDING.maxReturnM;
  return tracks
    .filter(({ id, isConfirmed }) => isConfirmed && visible.get(id)?.pixels && !labels.labelOf(id))
    .filter(({ firstSeenNs }) => firstSeenNs > lost.track.lastSeenNs)
    .filter(({ box }) => planarDistance(box.centre, lost.track.box.centre) < maxMovedM);
}

/** Whether a new thing is in full view, and has not been compared with a lost one. */
export const hasNewcomers = (world: WorldModel, labels: LabelStore): boolean =>
  [...labels.lost].some(([name, lost]) =>
    newcomersFor([name, lost], world, labels).some(({ id, isCutAtSide }) => !isCutAtSide && !lost.compared.has(id)),
  );

/** A name is given back only if one thing alone looks the same. */
export function recogniseLost(search: Search): void {
  const { world, labels, frame } = search;
  for (const [name, lost] of labels.lost) {
    const newcomers = newcomersFor([name, lost], world, labels);
    lost.compared = new Set(
      newcomers.filter(({ id, isCutAtSide }) => !isCutAtSide || lost.compared.has(id)).map(({ id }) => id),
    );
    const same = newcomers.filter(({ id }) =>
      looksTheSame(lost.appearance!, appearanceOf(world.visible.get(id)!, search)!),
    );
    if (same.length !== 1) continue;
    labels.bind(name, { id: same[0].id, confidence: lost.confidence, foundAtNs: frame.stampNs }, lost.appearance);
  }
}
