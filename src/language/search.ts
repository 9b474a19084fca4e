// What the two locators have in common.
import type { PixelBox, Rgb } from '../contracts/images.ts';
import type { Profile } from '../contracts/profile.ts';
import type { Memory, Scene } from '../scene/memory.ts';
import type { Names } from './names.ts';

export interface Search {
  scene: Scene;
  image: Rgb;
  profile: Profile;
  maxRangeM: number;
  names: Names;
  memory: Memory;
}

export interface Located {
  /** The tracks that a name may mean: none, one, or several that are too close to call. */
  ids: number[];
  /** It is in the picture, but nothing tells how far away. */
  unplaced?: PixelBox;
}
