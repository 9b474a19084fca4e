// Encodes a frame once for all names: an embedding for each proposed region, and crops on demand.
import type { Embedding, Encoder, PictureSpec, SearchFrame } from '../../contracts/index.ts';
import { areaOf, layoutOf, once, pictureMapping, sharedArea } from '../../geometry/index.ts';
import { logOddsOf } from './regression.ts';
import { proposalsOf, type Proposal } from './proposals.ts';
import { EMBEDDING } from './thresholds.ts';
import { WEIGHTS } from './weights.ts';
import type { Compared, Vocabulary } from './wording.ts';

export interface IndexedRegion extends Proposal {
  /** From the patches of the whole picture that the region covers. */
  embedding: Embedding;
  pooled(this: void): Compared;
  /** The whole crop, and the region's own patches in it. Encoded once. */
  crop(): Promise<{ whole: Compared; own: Compared }>;
}

export interface FrameIndex {
  regions: IndexedRegion[];
  isRendering: boolean;
}

/** As a share of the smaller one. */
function sharedShareOf(a: Proposal, b: Proposal): number {
  if (sharedArea(a.box, b.box) === 0) return 0;
  let shared = 0;
  for (let piece = 0; piece < a.counts.length; piece++) shared += Math.min(a.counts[piece], b.counts[piece]);
  return shared / Math.min(a.cells.length, b.cells.length);
}

export function areOneThing(a: Proposal, b: Proposal): boolean {
  const { box, cells } = EMBEDDING.sameThingShare;
  return sharedArea(a.box, b.box) > box * Math.max(areaOf(a.box), areaOf(b.box)) || sharedShareOf(a, b) > cells;
}

/** Gives a region's share of each patch, relative to the patch that it covers most. */
function maskerOf(picture: PictureSpec, { depth }: SearchFrame, patchPx: number): (cells: Int32Array) => Float32Array {
  const { width, height } = layoutOf(picture);
  const columns = width / patchPx;
  const rows = height / patchPx;
  const toPicture = pictureMapping(picture);
  const patchAt = (px: number, count: number): number => Math.max(0, Math.min(count - 1, Math.floor(px / patchPx)));
  const patches = new Int32Array(depth.depthM.length).fill(-1);
  function patchOf(cell: number): number {
    const [u, v] = toPicture([(cell % depth.columns) * depth.stride, Math.floor(cell / depth.columns) * depth.stride]);
    return (patches[cell] = patchAt(v, rows) * columns + patchAt(u, columns));
  }
  return (cells) => {
    const counts = new Float32Array(columns * rows);
    for (let i = 0; i < cells.length; i++) counts[patches[cells[i]] < 0 ? patchOf(cells[i]) : patches[cells[i]]]++;
    const max = Math.max(...counts);
    return counts.map((count) => count / max);
  };
}

export async function indexFrame(frame: SearchFrame, encoder: Encoder, vocabulary: Vocabulary): Promise<FrameIndex> {
  const { image, turnRad } = frame;
  const { patchPx } = encoder;
  const picture = { image, turnRad, mirror: false, format: { sizePx: EMBEDDING.sizePx.picture, gridPx: patchPx } };
  const proposals = proposalsOf(frame);
  const maskOf = maskerOf(picture, frame, patchPx);
  const masks = proposals.map(({ cells }) => maskOf(cells));
  const patches = await encoder.encode(picture);
  const [scene, ...pooled] = await encoder.pool(patches, [
    new Float32Array(patches.columns * patches.rows).fill(1),
    ...masks,
  ]);

  async function encodeCrop({ cells, box, features }: Proposal): ReturnType<IndexedRegion['crop']> {
    const crop = { ...picture, format: { sizePx: EMBEDDING.sizePx.crop, gridPx: 0 }, crop: box };
    const mask = maskerOf(crop, frame, patchPx)(cells);
    const [whole, own] = await encoder.pool(await encoder.encode(crop), [mask.map(() => 1), mask]);
    return { whole: vocabulary.compare(whole, features), own: vocabulary.compare(own, features) };
  }
  const regions = proposals.map((proposal, i) => ({
    ...proposal,
    features: Object.assign(proposal.features, { objectness: logOddsOf(WEIGHTS.objectness, proposal.features) }),
    embedding: pooled[i],
    pooled: once(() => vocabulary.compare(pooled[i], proposal.features)),
    crop: once(() => encodeCrop(proposal)),
  }));
  return { regions, isRendering: await vocabulary.isRendering(scene) };
}
