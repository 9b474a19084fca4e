// What a region's outline, colours and depth say about whether it is one whole thing, whatever its name.
import type { PixelBox, SearchFrame } from '../../contracts/index.ts';
import { areaOf, spread } from '../../geometry/index.ts';
import type { Features } from './regression.ts';
import type { Border, Superpixels } from './superpixels.ts';

export interface Shape {
  features: Features;
  /** How many cells it has of each superpixel. */
  counts: Uint16Array;
}

const SAMPLES = 120;
/** A border is open if its edges are weaker than this, and a gap in the thing if depth jumps by more. */
const OPEN_EDGE = 0.25;
const GAP_EDGE = 0.6;
/** Added before a logarithm is taken. */
const MIN_SIZE_M = 0.01;

/** The most that is usual for one thing. `size` is the logarithm of its percentage of the picture. */
const USUAL = { widthM: 2.5, heightM: 1.8, size: 1.5 };

const mixOf = (share: number): number => Math.sqrt(4 * share * (1 - share));

/** Shares of the outline and of the inner borders. */
function edgesOf(borders: Border[], isIn: (piece: number) => boolean, cellCount: number): Features {
  const outline = { length: 0, shape: 0, color: 0, open: 0, inFront: 0, behind: 0 };
  const inner = { length: 0, shape: 0, gap: 0 };
  for (const { a, b, length, shape, color, aNearer, bNearer } of borders) {
    if (!isIn(a) && !isIn(b)) continue;
    const sums = isIn(a) && isIn(b) ? inner : outline;
    sums.length += length;
    sums.shape += shape;
    if (sums === inner) {
      inner.gap += aNearer + bNearer > GAP_EDGE * length ? length : 0;
      continue;
    }
    outline.color += color;
    outline.open += Math.max(shape, color) < OPEN_EDGE * length ? length : 0;
    outline.inFront += isIn(a) ? aNearer : bNearer;
    outline.behind += isIn(a) ? bNearer : aNearer;
  }
  const around = Math.max(1, outline.length);
  return {
    shapeEdge: outline.shape / around,
    colorEdge: outline.color / around,
    openEdge: outline.open / around,
    inFront: outline.inFront / around,
    behind: outline.behind / around,
    raggedness: Math.log(around / Math.sqrt(cellCount)),
    innerShape: inner.shape / Math.max(1, inner.length),
    innerGaps: Math.log1p(inner.gap / Math.sqrt(cellCount)),
  };
}

/** In metres, and 0 where there is no depth. */
function sizesOf(
  cells: Int32Array,
  [widthPx, heightPx]: number[],
  { depth, heightsM, focalPx }: SearchFrame,
): Features {
  const some = spread(cells.length, SAMPLES)
    .map((i) => cells[i])
    .filter((cell) => depth.depthM[cell] > 0);
  if (some.length === 0) return { width: 0, height: 0, depthSpread: 0, lift: 0, flatness: 0 };
  const [ranges, heights] = [depth.depthM, heightsM].map((values) =>
    Float32Array.from(some, (cell) => values[cell]).sort(),
  );
  const at = (sorted: Float32Array, share: number): number => sorted[Math.floor(share * sorted.length)];
  const rangeM = at(ranges, 0.5);
  const widthM = (widthPx * rangeM) / focalPx + MIN_SIZE_M;
  const heightM = (heightPx * rangeM) / focalPx + MIN_SIZE_M;
  const sizeM = Math.sqrt(widthM * heightM);
  const bottomM = Math.max(0, at(heights, 0.03));
  const topM = Math.max(0, at(heights, 0.97));
  return {
    width: Math.log(widthM),
    height: Math.log(heightM),
    depthSpread: Math.log1p((at(ranges, 0.95) - at(ranges, 0.05)) / sizeM),
    lift: Math.log1p(bottomM / sizeM),
    flatness: Math.log1p((topM - bottomM) / sizeM),
  };
}

/** A region with half the room in it fits any name in that room, and a linear model cannot tell that from its size alone. */
function excessOf({ width, height, size, groundMix }: Features): Features {
  return {
    overWide: Math.max(0, width - Math.log(USUAL.widthM)),
    overHigh: Math.max(0, height - Math.log(USUAL.heightM)),
    largeGroundMix: Math.max(0, size - USUAL.size) * groundMix,
  };
}

/** Gives the shape of any region of the frame. */
export function shapeReader(
  frame: SearchFrame,
  { pieces, borders, pieceAt }: Superpixels,
): (cells: Int32Array, box: PixelBox) => Shape {
  const { depth, image, ground, walls, segments, turnRad } = frame;
  const isOnItsSide = Math.abs(Math.sin(turnRad)) > Math.SQRT1_2;
  const segmentAt = new Uint16Array(depth.depthM.length);
  for (const [index, cells] of segments.entries()) for (const cell of cells) segmentAt[cell] = index + 1;

  return (cells, box) => {
    const counts = new Uint16Array(pieces.length);
    const inSegments = new Int32Array(segments.length + 1);
    let groundCells = 0;
    let wallCells = 0;
    let depthCells = 0;
    for (let i = 0; i < cells.length; i++) {
      const cell = cells[i];
      counts[pieceAt[cell]]++;
      inSegments[segmentAt[cell]]++;
      groundCells += ground[cell];
      wallCells += walls[cell];
      if (depth.depthM[cell] > 0) depthCells++;
    }
    const shared = [...inSegments.subarray(1)];
    const mostShared = Math.max(0, ...shared);
    const segmentCells = segments[shared.indexOf(mostShared)]?.length ?? Infinity;
    const sidesPx = [box[2] - box[0], box[3] - box[1]];
    if (isOnItsSide) sidesPx.reverse();
    const features = {
      size: Math.log((100 * cells.length) / depth.depthM.length),
      fill: (cells.length * depth.stride ** 2) / areaOf(box),
      tallness: Math.log(sidesPx[1] / sidesPx[0]),
      cutSides: [box[0], box[1], image.width - box[2], image.height - box[3]].filter((gapPx) => gapPx <= depth.stride)
        .length,
      hasDepth: depthCells / cells.length,
      ground: groundCells / cells.length,
      groundMix: mixOf(groundCells / cells.length),
      wall: wallCells / cells.length,
      wallMix: mixOf(wallCells / cells.length),
      inSegment: mostShared / cells.length,
      ofSegment: mostShared / segmentCells,
      inOtherSegments: (cells.length - inSegments[0] - mostShared) / cells.length,
      ...edgesOf(borders, (piece) => counts[piece] > pieces[piece].cells.length / 2, cells.length),
      ...sizesOf(cells, sidesPx, frame),
    };
    return { features: Object.assign(features, excessOf(features)), counts };
  };
}
