// How much of a model's attention falls on the things that a question names.
import type { Attention, PictureSpec, PixelBox } from '../core/contracts/index.ts';
import { boxInPicture, layoutOf, sharedArea } from '../core/geometry/index.ts';
import type { TrueScene } from './dataset.ts';
import { namesIn, type EvalQuestion } from './question.ts';

/** Boxes are in shares of the picture's width and height. */
export interface AttentionOverlap {
  things: PixelBox[];
  cells: { box: PixelBox; weight: number }[];
  /** The share of the attention in cells that overlap a named thing. `chance` is those cells' share of the picture. */
  share: number;
  chance: number;
}

/** For a picture that is neither turned nor mirrored. */
export function attentionOverlapOf(
  { columns, weights }: Attention,
  spec: PictureSpec,
  { subject }: EvalQuestion,
  scene: TrueScene,
): AttentionOverlap {
  const { width, height } = layoutOf(spec);
  const things = scene.things
    .filter(({ name }) => namesIn(subject).includes(name))
    .map(({ box }) => boxInPicture(spec, box).map((px, i) => px / (i % 2 ? height : width)) as PixelBox);
  const rows = Math.ceil(weights.length / columns);
  const cells = weights.map((weight, i) => {
    const column = i % columns;
    const row = Math.floor(i / columns);
    return { weight, box: [column / columns, row / rows, (column + 1) / columns, (row + 1) / rows] as PixelBox };
  });
  const touched = cells.filter(({ box }) => things.some((thing) => sharedArea(box, thing) > 0));
  return {
    things,
    cells,
    share: touched.reduce((sum, { weight }) => sum + weight, 0),
    chance: touched.length / cells.length,
  };
}
