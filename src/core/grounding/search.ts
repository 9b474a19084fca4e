// What every locator is given, and what it returns.
import type { PixelBox, Rgb } from '../contracts/images.ts';
import type { Profile } from '../contracts/profile.ts';
import type { Vec3 } from '../geometry/rigid.ts';
import type { WorldDraft } from '../mapping/world-model.ts';
import type { LabelStore } from '../tracking/label-store.ts';

export interface Search {
  world: WorldDraft;
  image: Rgb;
  profile: Profile;
  maxRangeM: number;
  labels: LabelStore;
}

export interface Located {
  /** The tracks that a name may mean: none, one, or several that fit equally well. */
  ids: number[];
  /** Set if the thing is in the picture but has no range. The box is absent if the model draws none. */
  noRange?: { box?: PixelBox };
  /** If nothing is found: the region that fitted best. */
  closest?: Closest;
}

export interface Closest {
  /** The corners of its box in the picture, at its range, in the fixed frame. */
  corners: Vec3[];
  /** Where it is and what it looks like, for a message. */
  description: string;
}
