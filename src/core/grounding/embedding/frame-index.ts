// The encoder's work on a frame that serves every name: an embedding for each proposed region, and crops on demand.
import type { Embedding, Encoder } from '../../contracts/encoder.ts';
import type { PictureSpec, SearchFrame } from '../../contracts/question.ts';
import { layoutOf, pictureMapping } from '../../geometry/picture-layout.ts';
import { proposalsOf, type Proposal } from './proposals.ts';

export interface IndexedRegion extends Proposal {
  /** From the patches of the whole picture that the region covers. */
  pooled: Embedding;
  /** From a picture of the region's box: of all that picture, and of the region's own patches. Encoded once. */
  crop(): Promise<{ whole: Embedding; own: Embedding }>;
}

/** Each the side of a square with the picture's area. More patches in the whole picture cost more, and rank no better. */
const SIZES_PX = { picture: 288, crop: 224 };

/** Gives a region's share of each patch, relative to the patch that it covers most. */
function maskerOf(picture: PictureSpec, { depth }: SearchFrame, patchPx: number): (cells: Int32Array) => Float32Array {
  const { width, height } = layoutOf(picture);
  const [columns, rows] = [width / patchPx, height / patchPx];
  const toPicture = pictureMapping(picture);
  const patchAt = (px: number, count: number): number => Math.max(0, Math.min(count - 1, Math.floor(px / patchPx)));
  const patches = new Int32Array(depth.depthM.length).map((_, cell) => {
    const [u, v] = toPicture([(cell % depth.columns) * depth.stride, Math.floor(cell / depth.columns) * depth.stride]);
    return patchAt(v, rows) * columns + patchAt(u, columns);
  });
  return (cells) => {
    const counts = new Float32Array(columns * rows);
    for (let i = 0; i < cells.length; i++) counts[patches[cells[i]]]++;
    const most = Math.max(...counts);
    return counts.map((count) => count / most);
  };
}

export async function indexFrame(frame: SearchFrame, encoder: Encoder): Promise<IndexedRegion[]> {
  const { image, turnRad } = frame;
  const { patchPx } = encoder;
  const picture = { image, turnRad, mirror: false, format: { sizePx: SIZES_PX.picture, gridPx: patchPx } };
  const proposals = proposalsOf(frame);
  const maskOf = maskerOf(picture, frame, patchPx);
  const pooled = await encoder.pool(
    await encoder.encode(picture),
    proposals.map(({ cells }) => maskOf(cells)),
  );

  async function encodeCrop({ cells, box }: Proposal): ReturnType<IndexedRegion['crop']> {
    const crop = { ...picture, format: { sizePx: SIZES_PX.crop, gridPx: 0 }, crop: box };
    const mask = maskerOf(crop, frame, patchPx)(cells);
    const [whole, own] = await encoder.pool(await encoder.encode(crop), [mask.map(() => 1), mask]);
    return { whole, own };
  }
  return proposals.map((proposal, i) => {
    let crop: ReturnType<IndexedRegion['crop']> | undefined;
    return { ...proposal, pooled: pooled[i], crop: () => (crop ??= encodeCrop(proposal)) };
  });
}
