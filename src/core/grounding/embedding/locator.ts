// The `embedding` locator: the encoder ranks the regions of the picture.
import { fault, isFault, type RankedRegion, type SearchFrame } from '../../contracts/index.ts';
import { axesOf, cellFinder, dot, dotOf, heightOver, rayTable, uprightCornersOf } from '../../geometry/index.ts';
import type { Plane } from '../../geometry/index.ts';
import { uprightOfFrame, type Frame } from '../../perception/index.ts';
import { InquiryFailed } from '../../prompts/index.ts';
import type { Locator, ScoredRegion, Search } from '../locator.ts';
import { presenceLocator } from '../no-range.ts';
import { EMBEDDING } from './thresholds.ts';

const NO_ENCODER = fault(
  'model_unavailable',
  'The search for a name got no regions; answer it with the encoder, or set model.locator to boxes.',
);

function heightsOf({ camera, depth, fixedFromOptical, workspace }: Frame, support: Plane): Float32Array {
  const rays = rayTable(camera, depth.stride, workspace);
  const [right, down, ahead] = axesOf(fixedFromOptical).map((axis) => dot(axis, support.normal));
  const eyeM = heightOver(support, fixedFromOptical.translation);
  return depth.depthM.map(
    (metres, cell) => eyeM + metres * (right * rays[2 * cell] + down * rays[2 * cell + 1] + ahead),
  );
}

/** Uses the observation's segments and not the tracks, which earlier names may have changed. */
export function searchFrameOf({
  world: { observation },
  frame,
  image,
}: Omit<Search, 'profile' | 'labels'>): SearchFrame {
  const walls = new Uint8Array(frame.depth.depthM.length);
  for (const cell of observation.wallPoints().map(cellFinder(frame))) walls[cell] = 1;
  return {
    image,
    turnRad: uprightOfFrame(frame).turnRad,
    depth: frame.depth,
    focalPx: frame.camera.fx,
    heightsM: heightsOf(frame, observation.support),
    ground: observation.groundPixels(frame),
    walls,
    segments: observation.segments.flatMap(({ pixels }) => (pixels ? [pixels] : [])),
  };
}

/** A region may lack a thing's feet, or take in its shadow, so its edges are less sure than a drawn box's. */
function scoredRegionOf(region: RankedRegion, { turnRad, depth }: SearchFrame): ScoredRegion {
  const corners = uprightCornersOf(region.box, turnRad);
  const [topLeft, , , bottomLeft] = corners;
  const heightPx = Math.hypot(topLeft[0] - bottomLeft[0], topLeft[1] - bottomLeft[1]);
  return { ...region, corners, errorPx: depth.stride + EMBEDDING.edgeErrorShare * heightPx };
}

export const embeddingLocator: Locator = {
  lane: 'encoder',
  withoutRanges: presenceLocator,
  open() {
    let frame: SearchFrame | undefined;
    return function* (name, search, wanted) {
      const searched = (frame ??= searchFrameOf(search));
      const reply = yield { kind: 'search', name, frame: searched, ...wanted };
      if (reply.kind !== 'regions') throw new InquiryFailed(isFault(reply) ? reply : NO_ENCODER);
      const { regions, things, nameEmbedding } = reply;
      return {
        regions: regions.map((region) => scoredRegionOf(region, searched)),
        others: [],
        mayHaveMore: !wanted?.wantsAll,
        things,
        fitOfView:
          nameEmbedding && (({ embeddings }) => Math.max(...embeddings.map((one) => dotOf(one, nameEmbedding)))),
      };
    };
  },
};
