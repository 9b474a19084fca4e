import { toNs } from '../geometry/time.ts';

/** A "share" is a fraction of 1. */
export const TRACKING = {
  maxTracks: 200,
  /** A track ends after this many frames show its place empty, or after fewer if it has also been unseen for long. */
  expiry: { misses: 3, lateMisses: 2, lateS: 1 },
  /** A frame is a miss if it sees through this share of the samples. */
  minEmptyShare: 0.3,
  samples: 48,
  trajectory: { stepNs: toNs(0.2), points: 50 },
  /** Depth images are large, so only the few that can show motion are kept. */
  recent: { stepNs: toNs(0.19), count: 6, maxUnseenS: 2.5 },
  association: {
    /** A thing may not jump further than about its own size, or a similar one would take its label. */
    gate: { maxSpeedMps: 2, sizeShare: 0.75, maxSizeM: 0.6, maxSizeRatio: 1.5 },
    /** The box of a cut segment is unreliable, so its misfit counts for less. */
    cost: { offsetWeight: 3, cutMisfitWeight: 0.3 },
    /** More than this in one frame is a neighbour, not more of the thing. For its longer and its shorter side. */
    maxGrowth: { times: 1.6, plusM: [0.15, 0.4] },
    /** After this many frames, a track is known to be separate from its neighbours. */
    minDistinctHits: 3,
    /** Dividing a segment between tracks. The distance to a track's centre only breaks ties. */
    split: { samples: 100, minSamples: 4, minCells: 8, centreWeight: 0.01 },
    /** A cut piece inside a track belongs to it if it has this share of the track's height. */
    minPieceHeightShare: 0.7,
  },
  /** How much of a new box is blended in, and what share of the widest view is needed to trust a position or a yaw. */
  box: { blendShare: 0.3, minWidthShareForPosition: 0.8, minWidthShareForYaw: 0.95 },
  motion: {
    /** Frames this far apart are compared. A smaller share of changed samples keeps a motion than starts one. */
    shift: { intervalNs: toNs(0.75), startShare: 0.08, keepShare: 0.02 },
    /** A slower motion looks the same as a change of viewpoint. */
    minSpeedMps: 0.08,
    /** A box moves steadily if each recent step covers this share of the whole displacement. */
    steady: { points: 4, maxS: 1.5, minStepShare: 0.1 },
    /** A predicted position is off by this share of the distance travelled. */
    errorShare: 0.2,
  },
  /** The Kalman filter follows a change of speed in about half a second. */
  filter: { accelerationNoiseM2PerS3: 0.01, sigmasPerError: 5 },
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
  /** A thing keeps its label while its colours are similar, and is scored again when it looks much larger. */
  labels: { maxNames: 64, minColorLikeness: 0.3, newViewCellRatio: 2.5 },
  /** A robot may be very fast for a moment. Over a longer gap, only a few times `robot.speed` is possible. */
  odometry: { toleranceM: 0.2, burstS: 0.25, burstMps: 4, timesSpeed: 3, toleranceRad: 0.3, maxTurnRadPerS: 6 },
} as const;
