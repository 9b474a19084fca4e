// A locator says where in a picture a name may be. It measures nothing and changes nothing.
import type { Embedding, Inquiry, Profile, SearchQuestion, SearchReply } from '../contracts/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Picture, Region } from '../perception/index.ts';
import type { Lane } from '../prompts/index.ts';
import type { LabelStore } from '../tracking/index.ts';
import type { Detector } from './detections/detector.ts';

/** One frame that is searched, with what was known then. */
export interface Search extends Picture {
  world: WorldModel;
  profile: Profile;
  labels: LabelStore;
  /** For a locator that uses one. It has boxes for this frame. */
  detector?: Detector;
}

/** A frame that was searched before, with an embedding of each thing that the encoder saw in it. */
export interface PastView {
  world: WorldModel;
  embeddings: Embedding[];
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
  /** The score says only that it is of the named class, and not that it fits better than another of that class. */
  isOfClass?: boolean;
}

export interface Sightings extends Pick<SearchReply, 'things'> {
  /** Best first. */
  regions: ScoredRegion[];
  /** Where other things are, if the locator knows. */
  others: Region[];
  /** A search with `wantsAll` may give more regions. */
  mayHaveMore?: boolean;
  /** Sentences for the user, if the name is not found. */
  note?: string;
  /** Higher for an earlier view that is likelier to show the name. Without it, none is searched. */
  fitOfView?: (view: PastView) => number;
}

export type Wanted = Pick<SearchQuestion, 'wantsAll' | 'expected'>;

export type Locate = (name: string, search: Search, wanted?: Wanted) => Inquiry<Sightings>;

export interface Locator {
  /** Which model it asks. A detector takes the encoder's place, and its lane. */
  lane: Lane;
  usesDetector?: boolean;
  /** For one frame, in which any of these names may then be located. */
  open(names: string[]): Locate;
  /** Takes its place for a picture in which nothing can be measured. */
  withoutRanges?: Locator;
}
