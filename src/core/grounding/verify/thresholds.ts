import type { Regression } from '../embedding/regression.ts';

export const VERIFY = {
  /** The VLM knows far more about a photo than about the renderings that the scorer is fitted on. */
  onPhotos: {
    bias: 0,
    terms: [
      ['saysYes', 0.22, -7, 7],
      ['prefersIt', 0.11, -7, 7],
      ['shapeFit', 1.5, -1, 1],
    ],
  } satisfies Regression,
  /** The share of a thing's surface that must have the colour in its name. */
  minColorShare: 0.2,
  /** Log-odds. An opinion is seldom firmer than this. */
  firmOpinion: 4,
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
