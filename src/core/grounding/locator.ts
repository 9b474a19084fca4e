// A locator says where in a picture a name may be. It measures nothing and changes nothing.
import type { Inquiry, Profile } from '../contracts/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Picture, Region } from '../perception/index.ts';
import type { Lane } from '../prompts/index.ts';
import { LabelStore } from '../tracking/index.ts';

/** One frame that is searched, with what was known then. */
export interface Search extends Picture {
  world: WorldModel;
  profile: Profile;
  labels: LabelStore;
}

export interface ScoredRegion extends Region {
  /** The log-odds that it shows the named thing. Infinity if the locator gives its word and no probability. */
  score: number;
  /** The everyday thing that it most resembles. */
  resembles?: string;
  /** The thing is somewhere in the box, which is the whole picture. */
  isVague?: boolean;
}

export interface Sightings {
  /** Best first. */
  regions: ScoredRegion[];
  /** Where other things are, if the locator knows. */
  others: Region[];
}

/** With `wantsAll`, every thing that fits the name is wanted, and not only the best. */
export type Locate = (name: string, search: Search, wantsAll: boolean) => Inquiry<Sightings>;

export interface Locator {
  /** Which model it asks. */
  lane: Lane;
  /** For one frame, in which any of these names may then be located. */
  open(names: string[]): Locate;
  /** Takes its place for a picture in which nothing can be measured. */
  withoutRanges?: Locator;
}
