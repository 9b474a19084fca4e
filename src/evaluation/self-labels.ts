// Labels the things in a recording's frame, from its depth and TF.
import { apply, invert, rotate, stands } from '../core/geometry/index.ts';
import type { WorldModel } from '../core/mapping/index.ts';
import { COLORS, colorsAt, paletteOf } from '../core/perception/index.ts';
import type { FrameFiles } from '../io/frame-folder.ts';
import { FROM_DEPTH, withPairs, type LabelledObject } from './labels.ts';

const MIN_CELLS = 40;

/** Things are named by their colour, so only those with a unique colour get a label. */
export function labelsOf(
  { frame, tracks, visible, support }: WorldModel,
  { image }: FrameFiles,
): { objects: number; json: object } {
  const baseFromFixed = invert(frame.fixedFromBase);
  const objects = tracks.flatMap(({ id, box, velocity }): LabelledObject[] => {
    const segment = visible.get(id);
    if (!segment || segment.cells.length < MIN_CELLS || !stands(box, support)) return [];
    const palette = paletteOf(colorsAt(segment.cells, frame.depth, image));
    const color = COLORS.reduce((a, b) => (palette[b] > palette[a] ? b : a));
    const place = {
      centre_m: apply(baseFromFixed, box.centre),
      size_m: box.size,
      velocity_mps: rotate(baseFromFixed, velocity),
    };
    return [{ name: `${color} object`, box_xyxy: segment.pixelBox, ...place }];
  });
  const distinct = objects.filter((a) => objects.every((b) => a === b || a.name !== b.name));
  return {
    objects: distinct.length,
    json: withPairs({ frame: 'base', source: FROM_DEPTH, history_s: {}, objects: distinct }),
  };
}
