import { radians, toNs } from '../geometry/index.ts';

export const TASKS = {
  /** Limits on a Task message, which keep a prompt short. */
  max: { nameChars: 200, hintChars: 1000, standoffM: 100 },
  /** Used if the task's standoff is 0. */
  defaultStandoffM: { mobile: 0.2, arm: 0.05 },
  /** When a search that failed, or found no range, is run again. */
  retry: {
    /** A new track must last this many frames, so that depth noise starts no search. */
    minHits: 3,
    /** After this much motion, the camera has a new view. */
    movedM: 0.5,
    turnedRad: radians(15),
    /** A track is new again when it covers this many times as much of the picture. */
    grownTimes: 2.5,
    /** If the sensor does not tell of a new thing, searches repeat: more slowly with no ranges. */
    untrackedNs: toNs(3),
    pictureOnlyNs: toNs(10),
    /** A detector misses a thing now and then, and its boxes cost nothing. */
    detectorNs: toNs(0.5),
  },
  /** A thing that was out of view for longer may have been swapped for another, so its label is checked. */
  maxUnseenS: 1.5,
  /** With search.enabled. The robot has turned to a view when it is within the tolerance, which is above Nav2's. */
  lookAround: { overlapShare: 0.15, toleranceRad: 0.3, maxTrials: 2 },
  /** A turn to what is out of view comes after `waitNs`, and is withdrawn if the robot stands for `patienceNs`. */
  glance: { waitNs: toNs(1), patienceNs: toNs(4), turnedRad: radians(3), maxTurns: 4, sameSpotM: 0.5, edgeShare: 0.05 },
  /** A turn that a task asks for is reached within `exactRad`, or where the planner stops. A long one has stages. */
  turn: { exactRad: radians(3), stageRad: radians(120) },
  /** Anything shorter is a rounding error, and no move. */
  minMoveM: 1e-4,
  /** The next step waits for the robot to stand still, but no longer than this. */
  maxRestWaitNs: toNs(8),
  crossing: {
    /** This near to a gap, its things are no longer looked for. */
    atGapM: 0.9,
    /** The lines that close the ways round a gap lean forwards by this. */
    funnelRad: radians(15),
    /** Where a robot may stop in a gap, as shares of the way across it. */
    acrossShares: [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8],
    /** A robot that passes ends clear of things up to `maxThickM` deep, and always of a wall's unseen depth. */
    beyond: { maxThickM: 0.8, wallM: 0.2, asideM: [0, 0.3, -0.3, 0.6, -0.6] },
    penaltyPerM: 4,
    /** Cells that are `linkM` apart belong to one thing, up to `reachM` from the gap's end. */
    joined: { linkM: 0.25, reachM: 1.6 },
    /** A robot this near to the gap's line is in the gap, and one up to `maxStepM` beyond it has just come through. */
    onLineM: 0.05,
    maxStepM: 0.5,
    /** If a narrower gap has no route, its width is given as the cause. */
    minWidthRadii: 2.4,
  },
  /** Where a robot may stop that is to come level with a thing. */
  abreast: { shortM: [0, 0.25, 0.5, 0.75, 1], asideM: [0, 0.3, -0.3], penaltyPerM: 4 },
  /** Of several pairs of things, the one with the narrowest gap is meant if the next is clearly wider. */
  pair: { clearlyWiderTimes: 1.5, sameGapM: 0.4, maxBesideM: 3 },
  through: {
    /** An opening of another width is called a door only if a door is found at it, or if there is no other. */
    minDoorM: 0.55,
    maxDoorM: 1.6,
    /** The robot has just come through an opening that is this near behind it. */
    justPassedM: 2,
    /** An opening is measured again this often, among what is within `aroundM`, and may shift by `sameM`. */
    everyNs: toNs(0.5),
    aroundM: 1.5,
    sameM: 0.5,
    /** A door is known to be closed from within `maxViewM`, and not too far aside. Else the robot goes in front of it. */
    maxViewM: 5,
    minFrontalCosine: 0.6,
    viewFromM: [1.2, 0.9, 0.6],
  },
  follow: {
    /** Used if the task's standoff is 0. */
    standoffM: 1,
    turnsDeg: [0, 20, -20, 40, -40, 60, -60, 90, -90, 120, -120],
    fartherM: [0, 0.5],
    penaltyMPerDeg: 0.03,
    penaltyPerM: 4,
    replanNs: toNs(0.5),
    /** The robot waits for a leader who comes towards it faster than this. */
    approachMps: 0.25,
    facingRad: radians(12),
    /** Before another step, following ends when the leader has stood for `forNs`, or has not set off after `atFirstNs`. */
    stands: { withinM: 0.3, forNs: toNs(4), atFirstNs: toNs(15), maxGapNs: toNs(1.5) },
    /** The robot stops short of where the leader was lost, looks `onwardsM` along their way, and then turns in steps. */
    lost: { shortM: [0.5, 0.9, 1.4], patienceNs: toNs(6), onwardsM: 1.5, stepRad: radians(45), dwellNs: toNs(1.2) },
    identity: {
      everyNs: toNs(0.39),
      maxUnseenNs: toNs(1.2),
      /** Of colours, from 0 to 1. Another track takes the leader's place only with a `lead`. */
      likeness: { same: 0.55, other: 0.35, lead: 0.2, maxDoubts: 2 },
      /** How far a lost leader can have gone. */
      reach: { baseM: 0.8, speedMps: 1.8 },
      maxSizeRatio: 1.5,
      apartM: 1.2,
      legs: { minHeightM: 0.55, maxSpanM: 0.9 },
    },
  },
  /** A thing is to the robot's left or right if its centre is this far off the robot's heading. */
  minAsideM: 0.4,
  /** Before `reached`, the robot turns to a target that it has seen only from beyond this. */
  farViewM: 2.5,
  /** An idle encoder looks at a new view at most this often. */
  survey: { firstAfterNs: toNs(0.45), everyNs: toNs(2) },
  /** A thing is on the straight way within `nearM`. It is not meant beyond `maxOffM`, or if another is `minFartherM` nearer. */
  inTheWay: { aheadM: 6, nearM: 1, maxOffM: 2, minFartherM: 0.3, leftM: 1.3 },
  /** The turn that tests a lidar swings to each side of a surface. It is asked for again if the robot does not follow. */
  lidarTrial: { waitS: 3, patienceS: 5, retryS: 30, swingRad: radians(40), swings: 4, turnedRad: radians(3) },
  /** A thing has moved if its two positions differ by this many times the sum of their errors. */
  movedErrors: 2,
  /** Below this confidence, the model's side counts for less than the room on each side. */
  minConfidence: 0.75,
  /** A side given from another viewpoint must point across the passing axis by at least this cosine. */
  minAcrossCosine: 0.3,
} as const;
