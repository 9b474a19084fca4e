// A locator says where in a picture a name may be. It measures nothing and changes nothing.
import type { Inquiry, Profile, SearchQuestion, SearchReply } from '../contracts/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Picture, Region } from '../perception/index.ts';
import type { Lane } from '../prompts/index.ts';
import type { LabelStore } from '../tracking/index.ts';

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
  isRendering?: boolean;
  maxSizeM?: number;
  /** The thing is somewhere in the box, which is the whole picture. */
  isVague?: boolean;
}

export interface Sightings extends Pick<SearchReply, 'things' | 'nameEmbedding'> {
  /** Best first. */
  regions: ScoredRegion[];
  /** Where other things are, if the locator knows. */
  others: Region[];
}

export type Wanted = Pick<SearchQuestion, 'wantsAll' | 'expected'>;

export type Locate = (name: string, search: Search, wanted?: Wanted) => Inquiry<Sightings>;

export interface Locator {
  /** Which model it asks. */
  lane: Lane;
  /** For one frame, in which any of these names may then be located. */
  open(names: string[]): Locate;
  /** Takes its place for a picture in which nothing can be measured. */
  withoutRanges?: Locator;
}
