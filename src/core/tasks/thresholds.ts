import { radians, toNs } from '../geometry/index.ts';

export const TASKS = {
  /** Limits on a Task message, which keep a prompt short. */
  max: { placesChars: 100_000, nameChars: 200, hintChars: 1000, standoffM: 100 },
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
  },
  /** A thing that was out of view for longer may have been swapped for another, so its label is checked. */
  maxUnseenS: 1.5,
  /** With search.enabled. The robot has turned to a view when it is within the tolerance, which is above Nav2's. */
  lookAround: { overlapShare: 0.15, toleranceRad: 0.3, maxTrials: 2 },
  /** A turn to what is out of view comes after `waitNs`, and is withdrawn if the robot stands for `patienceNs`. */
  glance: { waitNs: toNs(1), patienceNs: toNs(4), turnedRad: radians(3), maxTurns: 4, sameSpotM: 0.5, edgeShare: 0.05 },
  /** A turn that a task asks for is reached within `exactRad`, or where the planner stops. A long one has stages. */
  turn: { exactRad: radians(3), stageRad: radians(120) },
  /** A robot stands still if it keeps within these. The next step waits for that, but no longer than `maxWaitNs`. */
  rest: { withinM: 0.01, withinRad: radians(1), forNs: toNs(0.5), maxWaitNs: toNs(8) },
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
