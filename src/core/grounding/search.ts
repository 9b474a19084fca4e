// What every locator is given, what it returns, and the steps that locators share.
import type { PixelBox, Rgb } from '../contracts/images.ts';
import type { Profile } from '../contracts/profile.ts';
import type { PictureSpec } from '../contracts/question.ts';
import type { Pixel } from '../geometry/camera.ts';
import { level, plus, rotate, type Vec3 } from '../geometry/rigid.ts';
import type { WorldDraft } from '../mapping/world-model.ts';
import { colorsAt, paletteOf, type Palette } from '../perception/colors.ts';
import type { Frame } from '../perception/frame.ts';
import { rayThrough } from '../perception/from-box.ts';
import { uprightOf, type Upright } from '../prompts/upright.ts';
import type { LabelStore } from '../tracking/label-store.ts';

export interface Search {
  world: WorldDraft;
  image: Rgb;
  profile: Profile;
  maxRangeM: number;
  labels: LabelStore;
  /** Every thing that fits the name is wanted, not only the best. */
  wantsAll?: boolean;
}

export interface Located {
  /** The tracks that a name may mean: none, one, or several that fit equally well. */
  ids: number[];
  /** Set if the thing is in the picture but has no range. The box is absent if the model draws none. */
  noRange?: { box?: PixelBox };
  /** If nothing is found: the region that fitted best. */
  closest?: Closest;
  /** For a name with a place in it: the things that fit the rest of the name. */
  elsewhere?: { name: string; ids: number[] };
  /** For a name with a place in it: the thing that gives the place, if that is not found. */
  missingAnchor?: string;
}

export interface Closest {
  /** The corners of its box in the picture, at its range, in the fixed frame. */
  corners: Vec3[];
  /** Where it is and what it looks like, for a message. */
  description: string;
}

export const paletteAt = (cells: Int32Array, { world, image }: Search): Palette =>
  paletteOf(colorsAt(cells, world.frame.depth, image));

export const pointAlong = (frame: Frame, pixel: Pixel, rangeM: number): Vec3 =>
  plus(frame.fixedFromOptical.translation, rayThrough(frame, pixel), rangeM);

/** For a camera that looks straight down, the robot's front goes to the top of the picture. */
export const uprightOfFrame = ({ fixedFromOptical, fixedFromBase }: Frame): Upright =>
  uprightOf(fixedFromOptical, level(rotate(fixedFromBase, [1, 0, 0])));

export function pictureOf({ image, profile }: Search, { turnRad }: Upright): PictureSpec {
  return { image, format: profile.picture, turnRad, mirror: false };
}

/** Records each visible track as scored (a side effect of `scoresOf`), so that none starts another search. */
export function markAllSearched({ world, labels }: Search): void {
  for (const [id, segment] of world.visible) labels.scoresOf(id, segment);
}
