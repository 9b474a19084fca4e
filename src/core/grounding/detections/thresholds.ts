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
  /** Without detections.size, the boxes are tried in other pictures. A fit is about the number that outline a segment. */
  picture: {
    widthsPx: [224, 256, 300, 320, 384, 416, 448, 512, 640, 800, 960, 1280],
    widthShares: [1, 3 / 4, 2 / 3, 1 / 2, 1 / 3, 1 / 4],
    maxBoxes: 10,
    minIou: 0.5,
    gain: 0.1,
    /** Another picture with this lead gives a fault. The image is believed if it has a lead, or a box reaches far right. */
    minOtherLead: 0.8,
    minOwnLead: 0.3,
    fullReachShare: 0.85,
  },
  /** A box is weighed with frames that are this far apart. */
  recentEveryNs: toNs(1),
  /** Where those tell nothing, it has these log-odds, too low to ask the VLM, unless the previous message had it too. */
  once: { logOdds: -1.1, minSameIou: 0.3 },
  /** From here on, a box labels its track, and is taken for a thing when others are measured. */
  likelyProbability: 0.5,
  /** A later view can still take back a name that has this probability. */
  maxProbability: 0.999,
  minLabelIou: 0.5,
  maxClassesShown: 12,
  /** Two boxes of one name are one thing. */
  duplicateIou: 0.6,
  /** The log-odds where the score is not enough, as for "office chair" and the class chair. The VLM then decides. */
  undecidedLogOdds: 0,
  /** A thing may be this many times the usual size of its class. */
  maxSizeTimes: 1.5,
  /** The log-odds that a thing has a colour rise so much with its share. Shade alone gives little more than even odds. */
  color: { logOddsPerShare: 12, nearWeight: 0.25 },
} as const;
