import type { Profile } from '../contracts/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { boxLocator } from './boxes.ts';
import { embeddingLocator } from './embedding/locator.ts';
import type { Locator } from './locator.ts';

/** By the value of `model.locator`. */
export const LOCATORS: Record<string, Locator> = {
  embedding: embeddingLocator,
  boxes: boxLocator,
};

export function locatorFor({ locator }: Profile, { observation }: WorldModel): Locator {
  const chosen = LOCATORS[locator];
  return (observation.fault && chosen.withoutRanges) ?? chosen;
}
