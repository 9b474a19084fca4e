export const EMBEDDING = {
  /** The side of a square with the picture's area. A larger picture costs more and ranks no better. */
  sizePx: { picture: 288, crop: 224 },
  superpixels: {
    /** Of the picture; about 8 cells at 640 by 480. */
    minShare: 1 / 2400,
    /** Felzenszwalb and Huttenlocher's k: larger gives larger pieces. */
    scale: 1.5,
    /** Lightness counts less than hue, since shading changes it within one thing. */
    lightnessWeight: 0.6,
    /** A full-strength edge: in colour levels, in cell widths of depth, and as a fold's depth over its width. */
    fullColorStep: 30,
    fullJumpCells: 4,
    fullFold: 1 / 3,
    /** A fold is measured this far to each side, and not on a steeper surface. */
    fold: { armCells: 3, maxSlope: 4 },
    /** The edge where depth ends. Depth also has holes on a black shirt, so colour must add to it. */
    holeEdge: { min: 0.15, max: 0.7 },
  },
  merge: {
    /** Only shape separates a person from a group, and only colour a calendar from its wall, so all rules are run. */
    rules: [
      { shapeEdge: 1, colorEdge: 0.15, meanColor: 0.15, sizePower: 0.1 },
      { shapeEdge: 1, colorEdge: 0.3, meanColor: 0.3, sizePower: 0.2 },
      { shapeEdge: 0.3, colorEdge: 0.3, meanColor: 1, sizePower: 0.2 },
    ],
    fullColorStep: 60,
    baseCost: 0.03,
    /** Regions with a short common border are less likely to be one thing. */
    borderPower: 0.2,
  },
  /** Shares of the picture. A region is bare ground if `groundShare` of it is. */
  proposals: { minShare: 0.001, maxShare: 0.6, maxBareShare: 0.05, groundShare: 0.97 },
  /** In logits: for edges of shape and of colour around a region, and for filling its box. */
  objectness: { shape: 8, color: 10, fill: 3.5 },
  /** A thing with `fullShare` of a colour is called by it. */
  color: { fullShare: 0.4, nearWeight: 0.5, samples: 100 },
  /** Which region is the thing. In logits, fitted on the tuned frames of `./run bench names`, a kitchen and rendered scenes. */
  rank: { segment: 3.5, size: 2.4, sizeSquared: -0.28, color: 5, own: 1, whole: 0.6 },
  /** From a part, such as a shirt, to the whole, which is more often taller than wider. */
  growth: {
    neighbour: { ofWhole: 0.15, ofPart: 0.05, apartM: 0.3 },
    pooled: 0.35,
    wider: -2.4,
    taller: 1.6,
    maxTimes: 6,
    minBoxInside: 0.9,
    minCellsInside: 0.7,
  },
  /** Whether the thing is there at all, in logits. */
  presence: {
    siglip: { whole: 0.62, own: 0, rival: -0.48, pooled: 0.38, color: 3, size: 0.26, specificity: -7.1, bias: 1.95 },
    siglip2: {
      whole: 0.44,
      own: 0.44,
      rival: -0.16,
      pooled: 0.09,
      color: 2,
      size: 0.08,
      specificity: -7.6,
      bias: 1.69,
    },
  },
  shortlist: {
    /** Each crop costs a third of the whole picture. */
    maxCrops: 4,
    /** A region this far behind the best is dropped, before and after its crop is encoded. */
    maxLogitsBehind: { before: 11, after: 6 },
    /** To find every thing of a kind. Each crop is then of another thing. */
    forAll: { maxCrops: 8, maxLogitsBehind: { before: 12, after: 12 } },
    sameCropIou: 0.5,
    /** Two regions are one thing if they share more of the smaller one's cells, or of its box. */
    sameThingShare: { cells: 0.2, box: 0.45 },
  },
  /** The bottom of a region may be off by this share of its height. */
  edgeErrorShare: 0.1,
} as const;
