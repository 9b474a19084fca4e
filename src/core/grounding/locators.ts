import type { Profile } from '../contracts/index.ts';
import { placeIn } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { boxLocator } from './boxes.ts';
import { Detector } from './detections/detector.ts';
import { detectionsLocator } from './detections/locator.ts';
import { embeddingLocator } from './embedding/locator.ts';
import type { Locate, Locator, Search } from './locator.ts';
import type { PastViews } from './past-views.ts';
import { nounOf } from './verify/name-words.ts';

/** By the value of `model.locator`. */
export const LOCATORS: Record<string, Locator> = {
  embedding: embeddingLocator,
  boxes: boxLocator,
  detections: detectionsLocator,
};

export const usesDetector = ({ locator }: Profile): boolean => LOCATORS[locator].usesDetector === true;

export const detectorFor = (profile: Profile): Detector | undefined =>
  usesDetector(profile) ? new Detector() : undefined;

export function locatorFor({ locator }: Profile, { observation }: WorldModel): Locator {
  const chosen = LOCATORS[locator];
  return (observation.fault && chosen.withoutRanges) ?? chosen;
}

/** Opens the locator for one frame, and remembers what else it sees there. */
export function openLocator(names: string[], { profile, world }: Search, views: PastViews): Locate {
  const locate = locatorFor(profile, world).open(names);
  return function* (name, search, wanted) {
    const sightings = yield* locate(name, search, wanted);
    views.add(sightings.things ?? [], search);
    return sightings;
  };
}

/** What the locator is asked for, to find the thing of this name. */
export function searchedNameOf(name: string): string {
  const place = placeIn(name);
  return place ? searchedNameOf(place.head) : nounOf(name);
}
