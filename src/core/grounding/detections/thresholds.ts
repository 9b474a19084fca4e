import { toNs } from '../../geometry/index.ts';

export const DETECTIONS = {
  pairing: {
    /** A detector's delay and its period may add up to this. */
    maxAgeNs: toNs(5),
    /** So many frames wait for their boxes, and so many boxes for their frame. */
    maxWaiting: 50,
    /** Boxes go to a frame with another stamp only this near, and if none has had its own for `exactForNs`. */
    maxSkewNs: toNs(0.05),
    exactForNs: toNs(1),
  },
  /** Many detectors do not clip their boxes. One that is farther out is in another picture, and so are those after it. */
  outside: { maxShare: 0.15, distrustNs: toNs(10) },
  /** A doubtful box is weighed with frames that are this far apart. */
  recentEveryNs: toNs(1),
  /** Where those tell nothing, it has these log-odds, too low to ask the VLM, unless the previous message had it too. */
  once: { logOdds: -1.1, minSameIou: 0.3 },
  /** From here on, a box labels its track, and is taken for a thing when others are measured. */
  likelyProbability: 0.5,
  /** A later view can still take back a name that has this probability. */
  maxProbability: 0.999,
  minLabelIou: 0.5,
  /** Two boxes of one name are one thing. */
  duplicateIou: 0.6,
  /** The log-odds of a name that says more than the class does, such as "office chair". The VLM then decides. */
  narrowerLogOdds: 0,
  /** The log-odds that a thing has a colour rise so much with its share. Shade alone gives little more than even odds. */
  color: { logOddsPerShare: 12, nearWeight: 0.25 },
} as const;
