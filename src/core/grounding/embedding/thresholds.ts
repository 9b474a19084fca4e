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
  /** So many regions are compared with the everyday names: the best by objectness, plus this much of the name's logit. */
  ranked: {
    count: 128,
    fitWeight: 0.6,
    /** And so many that outline the expected thing. */
    expectedCount: 16,
  },
  /** A thing with `fullShare` of a colour is called by it. */
  color: { fullShare: 0.4, nearWeight: 0.5, samples: 100 },
  /** Two names are akin above this cosine, measured from the average name. */
  minKinship: 0.5,
  /** Sizes are logarithms of metres. */
  size: {
    /** A thing is often partly hidden, or seen from its narrow side. */
    slack: { larger: 0.15, smaller: 0.3 },
    /** No more counts against a name, since there are toys, and things whose size was guessed wrongly. */
    maxMisfit: { larger: 0.25, smaller: 0.5 },
    minDepthShare: 0.3,
    /** An everyday name loses this many logits for each unit by which a region misses its size. */
    logitsPerMisfit: 6,
    kinshipScale: 0.07,
    knownKinship: 0.75,
    wideningPerKinship: 2.5,
  },
  /** A picture is a rendering if it fits the second text better than the first. */
  realism: {
    texts: ['room', 'simple 3d render of a room'],
    /** The scorer is fitted on renderings. A photo gets higher logits, for wrong names as for right ones. */
    photoLogOdds: -0.6,
  },
  shortlist: {
    /** Each crop costs a third of the whole picture. */
    maxCrops: 6,
    maxOutlines: 3,
    /** A region gets no crop if it ranks lower, or this far behind the best. */
    minRank: -5,
    maxLogitsBehind: 4.5,
    /** Log-odds. Once a region is sure, a crop is only spent on one that ranks within `rivalLogits` of it. */
    sure: 1.5,
    rivalLogits: 1.5,
    /** To find every thing of a kind. Each crop is then of another thing. */
    forAll: { maxCrops: 8, maxLogitsBehind: 8 },
    /** To check a thing that has its name already. */
    forReview: { maxCrops: 3, minRank: -2 },
    sameCropIou: 0.6,
  },
  /** A region is the expected thing if their boxes overlap so much, and it has this share of the expected cells. */
  expected: { minBoxIou: 0.3, minShare: 0.4 },
  /** Two regions are one thing if they share more of the smaller one's cells, or of the larger one's box. */
  sameThingShare: { cells: 0.2, box: 0.5 },
  /** Of a frame, for the memory. */
  maxThings: 12,
  /** The bottom of a region may be off by this share of its height. */
  edgeErrorShare: 0.1,
} as const;
