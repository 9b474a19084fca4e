// What the locators have in common.
import type { PixelBox, Rgb } from '../contracts/images.ts';
import type { Profile } from '../contracts/profile.ts';
import type { Vec3 } from '../geometry/rigid.ts';
import type { Memory, WorldModel } from '../tracking/tracker.ts';
import type { LabelStore } from '../tracking/label-store.ts';

export interface Search {
  scene: WorldModel;
  image: Rgb;
  profile: Profile;
  maxRangeM: number;
  names: LabelStore;
  memory: Memory;
}

export interface Located {
  /** The tracks that a name may mean: none, one, or several that are too close to call. */
  ids: number[];
  /** It is in the picture, but nothing tells how far away. */
  unplaced?: PixelBox;
  /** With no track: the region that fitted best. */
  closest?: Closest;
}

export interface Closest {
  /** Of its box in the picture, at its range, in the fixed frame. */
  corners: Vec3[];
  /** Where it is and what it looks like, for people. */
  description: string;
}
