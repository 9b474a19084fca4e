import { radians, toNs } from '../geometry/index.ts';

/** A "share" is a fraction of 1. */
export const TRACKING = {
  maxTracks: 200,
  /** A track ends after this many frames show its place empty, or after fewer if it has also been unseen for long. */
  expiry: { misses: 3, lateMisses: 2, lateS: 1, unconfirmedS: 1 },
  /** A frame is a miss if it sees through this share of the samples. */
  minEmptyShare: 0.3,
  samples: 48,
  /** A thing that the picture has outlined keeps a box that holds `minHeldShare` of its cells. A piece has under `maxPieceShare` of its span. */
  outlined: { samples: 120, minHeldShare: 0.7, slackM: 0.1, maxPieceShare: 0.5 },
  trajectory: { stepNs: toNs(0.2), points: 50 },
  /** Points of a still thing that are remembered while they are hidden or out of view. */
  hiddenSamples: 96,
  /** Between one frame and the next. */
  surfaceSlack: { rangeShare: 0.005 },
  confirmation: {
    /** A view is clear if this share of the edges are the thing's own, or if it covers this share of the image. */
    minExposure: 0.4,
    largeShare: 0.04,
    minHeightSigmas: 3.5,
    /** The view must be clear for this long. Pieces of larger things come and go, so a cut one needs longer. */
    afterNs: { whole: toNs(0.19), cut: toNs(0.59) },
    minDistinctExposure: 0.75,
  },
  association: {
    /** A thing may not jump further than about its own size, or a similar one would take its label. */
    gate: { maxSpeedMps: 2, sizeShare: 0.75, maxSizeM: 0.6, maxSizeRatio: 1.5 },
    /** The box of a cut segment is unreliable, so its misfit counts for less. */
    cost: { offsetWeight: 3, cutMisfitWeight: 0.3, unsharedM: 1, halfM: 0.5 },
    /** More than this in one frame is a neighbour, not more of the thing. For its longer and its shorter side. */
    maxGrowth: { times: 1.6, plusM: [0.15, 0.4] },
    /** A mover may have stopped or turned while it was hidden, but has not become a surface that was there before. */
    mover: {
      maxHiddenMps: 1.2,
      maxHiddenM: 1.2,
      maxOldShare: 0.6,
      minArrivedShare: 0.25,
      minInsideShare: 0.7,
      shoulderShare: 0.75,
      /** As shares of a body's height: the height of a limb, and how far from the body it is. */
      limbShare: 0.6,
      limbReachShare: 0.22,
    },
    /** A segment shows a track if they share this many samples. */
    minVotes: 3,
    /** A cut piece inside a track belongs to it if it has this share of the track's height. */
    minPieceHeightShare: 0.7,
  },
  division: {
    minCells: 8,
    /** A segment holds more than its mover if it is wider than a person's stride, and much wider than the mover was. */
    maxMoverSpanM: 1,
    maxMoverGrowthM: 0.4,
    /** Two movers are in one segment only if it is this much wider than either. */
    minSecondMoverM: 0.2,
    /** The share of a segment that must have come into free space, within this radius. With more, all of it moves. */
    newMover: { samples: 100, minShare: 0.06, maxShare: 0.85, radiusM: 0.4 },
  },
  evidence: {
    keyframes: { stepNs: toNs(0.19), count: 20, background: 4 },
    /** The present frame is compared with ones that are this old. */
    intervalNs: { short: toNs(0.59), long: toNs(1.9), background: toNs(1.2) },
    /** Of the sensor's pose: from frame to frame, for each turn and each metre of odometry, and in range. */
    poseError: { jitterRad: radians(0.7), turnShare: 0.05, radPerM: radians(1.5), rangeShare: 0.01 },
  },
  /** How much of a new box is blended in, and what share of the widest view is needed to trust a position or a yaw. */
  box: { blendShare: 0.3, minWidthShareForPosition: 0.8, minWidthShareForYaw: 0.95, minWidthShareForDrift: 0.7 },
  motion: {
    /** This share of the samples must have changed. Less keeps a motion than starts one. */
    changedShare: { moving: 0.02, whole: 0.08, pieced: 0.25, large: 0.6 },
    /** A slower motion looks the same as a change of viewpoint. */
    minSpeedMps: 0.08,
    slowMps: 0.25,
    /** A velocity needs a track of this age. One that is older and has none stands still. */
    minAgeNs: toNs(0.29),
    knownAfterNs: toNs(0.95),
    heldNs: toNs(0.5),
    /** A thing that has stopped is expected to move again for this long. */
    movableNs: toNs(5),
    /** A predicted position is off by this share of the distance travelled. */
    errorShare: 0.2,
  },
  /** People who walk together may have one track. */
  walking: { minSpeedMps: 0.35, maxSpanM: 2.5 },
  /** The Kalman filter follows a change of speed in about half a second. */
  filter: { accelerationNoiseM2PerS3: 0.01, sigmasPerError: 5, hiddenSideErrors: 4, resumedSigmaMps: 0.6 },
  floorFix: {
    sigmasPerError: 2,
    /** The error across the bearing is this, and a share of the thing's width. */
    minAcrossM: 0.06,
    acrossShare: 0.2,
    minBaselineM: 0.15,
    keptShare: 0.9,
    /** The middle of a thing is never known better than this share of its width. */
    minErrorShare: 0.35,
  },
  /** A found thing is a known track if their cells overlap this much, or their boxes in the picture do. */
  sameThingIou: {
    still: 0.85,
    /** It has moved since, or the sensor sees little of it. */
    loose: 0.3,
    pixelBox: 0.7,
  },
  carving: {
    /** This many samples must show for a track to be in view, or lie on a segment to be carved out of it. */
    minSamples: 3,
    /** A track has moved if more samples than this are seen through, for each one that is still there. */
    maxEmptyPerFilled: 0.25,
    /** A share of the range, for the drift of odometry. */
    driftShare: 0.02,
    /** What remains of a segment is a separate thing from this size on. */
    minRestCells: 12,
  },
  /** A thing keeps its label while its colours are similar. */
  labels: { maxNames: 64, minColorLikeness: 0.3, maxBearings: 3 },
  /** A thing that comes back is known again if it has these colours at each height, and about the same size. */
  appearance: { bands: 3, minLikeness: 0.7, maxSizeRatio: 1.3 },
  /** A robot may be very fast for a moment. Over a longer gap, only a few times `robot.speed` is possible. */
  odometry: { toleranceM: 0.2, burstS: 0.25, burstMps: 4, timesSpeed: 3, toleranceRad: 0.3, maxTurnRadPerS: 6 },
} as const;
