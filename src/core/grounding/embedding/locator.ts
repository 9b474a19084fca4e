// The `embedding` locator: the encoder ranks the regions of the picture.
import { fault, isFault, type RankedRegion, type SearchFrame } from '../../contracts/index.ts';
import { cornersOf } from '../../geometry/index.ts';
import { uprightOfFrame } from '../../perception/index.ts';
import { InquiryFailed } from '../../prompts/index.ts';
import type { Locator, ScoredRegion, Search } from '../locator.ts';
import { presenceLocator } from '../no-range.ts';
import { EMBEDDING } from './thresholds.ts';

const NO_ENCODER = fault(
  'model_unavailable',
  'The search for a name got no regions; answer it with the encoder, or set model.locator to boxes.',
);

/** Uses the observation's segments and not the tracks, which earlier names may have changed. */
function searchFrameOf({ world: { observation }, frame, image }: Search): SearchFrame {
  return {
    image,
    turnRad: uprightOfFrame(frame).turnRad,
    depth: frame.depth,
    focalPx: frame.camera.fx,
    ground: observation.groundPixels(frame),
    segments: observation.segments.flatMap(({ pixels }) => (pixels ? [pixels] : [])),
  };
}

/** A region may lack a thing's feet, or take in its shadow, so its edges are less sure than a drawn box's. */
function scoredRegionOf(region: RankedRegion, { turnRad, depth }: SearchFrame): ScoredRegion {
  const { box } = region;
  const quarters = (Math.round(turnRad / (Math.PI / 2)) + 4) % 4;
  const corners = cornersOf(box).map((_, i, all) => all[(i + 4 - quarters) % 4]);
  const heightPx = quarters % 2 === 0 ? box[3] - box[1] : box[2] - box[0];
  return { ...region, corners, errorPx: depth.stride + EMBEDDING.edgeErrorShare * heightPx };
}

export const embeddingLocator: Locator = {
  lane: 'encoder',
  withoutRanges: presenceLocator,
  open() {
    let frame: SearchFrame | undefined;
    return function* (name, search, wantsAll) {
      const searched = (frame ??= searchFrameOf(search));
      const reply = yield { kind: 'search', name, frame: searched, ...(wantsAll && { wantsAll }) };
      if (reply.kind !== 'regions') throw new InquiryFailed(isFault(reply) ? reply : NO_ENCODER);
      return { regions: reply.regions.map((region) => scoredRegionOf(region, searched)), others: [] };
    };
  },
};
