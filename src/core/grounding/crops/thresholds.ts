export const CROPS = {
  /** Log-odds that a crop shows the named thing. */
  logOdds: {
    /** Probabilities of 0.85 and 0.99. */
    match: 1.7,
    sure: 4.5,
    /** A match this near to the best one makes the name ambiguous. */
    tie: 1.2,
    /** Outside this range, a second question changes nothing. */
    clearNo: -1.5,
    clearYes: 5,
    /** Added if the second question is skipped: about what it would add. */
    skipBonus: 1,
    /** A noun alone is harder to recognise than a whole name. */
    nounBonus: 1.5,
    /** After a weaker first answer the score stays below `sure`, so the search continues. */
    weakFirst: { below: 3.5, maxScore: 4.4 },
    /** Added if depth fits the named shape. `general` is for words such as "box", which fit many things. */
    shape: { exact: 4.5, general: 2 },
  },
  /** The model's own word for the thing, in log-odds. */
  ownWord: {
    maxTokens: 5,
    /** It adjusts a score this near to `match`. */
    nearMatch: { below: 0.5, above: 1, ifSame: 0.5, ifOther: -1 },
    /** If the first answer is below this, a clear preference for the own word refuses the name. */
    doubtBelow: { oneWord: 5.5, phrase: 1 },
    minPreference: 4,
    minLogprob: -8,
  },
  /** Shares of a thing's surface: to be called by a colour, and to clearly have it. */
  color: { minShare: 0.2, clearShare: 0.5 },
  /** Each crop costs the model a picture. */
  maxCrops: { things: 12, rejoined: 2, parts: 6, blanks: 3 },
  /** A crop with this share of the picture, such as a crate, has its contents greyed out. */
  largeShare: 0.3,
  /** Weights for the order in which candidates are shown. */
  prior: { color: 2, nearColor: 0.3, size: 0.5, fullCells: 150, standing: 0.5, cut: 0.2, flat: 0.3, range: 0.3 },
  lookAlike: { minColorShare: 0.6, maxSizeRatio: 2, minHeightShare: 0.4 },
  /** A region without depth. A thin or sparse one is only a depth shadow. */
  blank: { minCells: 25, minFillShare: 0.25, minWidthCells: 5, assumedRangeM: 2 },
  flat: {
    maxHeightM: 0.06,
    /** The support's hue is sampled this far around each tile. */
    reachCells: 24,
    minSamples: 20,
    /** In shares of red and blue, which a shadow does not change, and in multiples of the noise. */
    minHueStep: 0.045,
    noiseFactor: 3,
    minCells: 30,
    maxCount: 8,
    maxRangeM: 4,
    /** A larger patch is a pattern on the support. */
    maxPictureShare: 0.2,
    /** A patch adds nothing if one depth segment covers more of its box. */
    maxPieceShare: 0.6,
    /** With less of it in depth segments, it is placed by the surface. */
    minDepthShare: 0.45,
  },
  split: {
    minCells: 20,
    minShare: 0.12,
    maxParts: 4,
    /** The top of a lower thing is a band of height with this share of the points. */
    band: { minM: 0.008, count: 20, minShare: 0.18 },
    /** Parts stand side by side if both reach the ground and they hardly overlap from above. */
    apart: { samples: 40, maxLiftShare: 0.1, maxOverlapShare: 0.25 },
  },
  /** Lengths are shares of the segment's size. */
  shape: {
    samples: 120,
    minCells: 20,
    /** Anything flatter would fit a box. */
    minHeight: 0.45,
    /** Without this limit, a huge cone would fit a wall. */
    maxSize: 1.3,
    search: { firstStep: 0.1, lastStep: 0.004, maxRounds: 60 },
    /** Beyond the depth noise, and as a multiple of the best shape's error. */
    maxError: 0.015,
    maxErrorRatio: 1.2,
  },
} as const;
