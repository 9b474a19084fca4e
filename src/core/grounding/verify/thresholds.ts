export const VERIFY = {
  /** The share of a thing's surface that must have the colour in its name. */
  minColorShare: 0.2,
  /** An opinion seldom moves the log-odds farther than this. */
  reachLogOdds: 1.3,
  /** Of a word that is not among the likeliest tokens. */
  minLogprob: -8,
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
