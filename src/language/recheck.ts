// Depth cannot tell a thing from another of its size that was put in its place. Colour can, and costs no picture.
import type { Inquiry } from '../contracts/question.ts';
import { colorsAt, paletteOf } from '../scene/colors.ts';
import type { Scene } from '../scene/memory.ts';
import { pixelsOf } from './choice.ts';
import type { Names } from './names.ts';

export function* recheckLooks({ frame, visible }: Scene, names: Names): Inquiry<void> {
  const image = yield* pixelsOf(frame);
  for (const id of names.doubted(visible))
    names.recheck(id, paletteOf(colorsAt(visible.get(id)!.cells, frame.depth, image)));
}
