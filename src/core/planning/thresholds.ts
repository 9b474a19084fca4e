import { toNs } from '../geometry/time.ts';

// "Radii" are multiples of the robot's radius. A penalty is added to the length of a path.
export const PLANNING = {
  /** The error across the bearing of a thing placed by the floor, as a share of its width. */
  bearingErrorShare: 0.2,
  /** A moving thing blocks all that it will cross in this time. */
  horizonS: 3,
  /** A robot that is too near a thing may come this much nearer as it leaves. */
  escapeSlackRadii: 0.02,
  /** A side changes only after this long, so that noise cannot flip it. */
  sideHoldNs: toNs(0.5),
  /** A reached goal stays reached within this many times goal.tolerance. */
  reachedTolerances: 1.5,
  goals: {
    ringPoints: 24,
    /** Around a thing on furniture or a wall, where the nearest floor may not be free. */
    outwards: { stepsM: [0, 0.15, 0.3, 0.5, 0.75, 1, 1.5], penaltyPerM: 6, unseenPenaltyM: 2 },
    wall: { turnsDeg: [0, 15, -15, 30, -30, 45, -45, 60, -60], penaltyMPerDeg: 0.03 },
    /** Beside or past the obstacle: straight out is best, then turned, then further out. */
    fan: { besideDeg: [0, 15, -15, 30, -30, 40, -40], pastDeg: [0, 15, 30], stepsRadii: [0, 1, 2] },
    fanPenaltyRadii: { perDeg: 0.25, perStep: 6 },
    /** An arm prefers the side of a tall target to its top. */
    abovePenaltyRadii: 6,
    /** The line of sight to the target is too wide to pass between the cells of a wall. */
    sightRadii: { width: 0.3, endGap: 0.5 },
  },
  /** The widest margin that leaves a path is used. A kept path may lose more of it, or noise would cause replanning. */
  margin: { radii: [0.8, 0.4, 0.15], newShare: 0.6, keptShare: 0.3 },
  /** Few things keep the search fast, and few vias keep the path simple. */
  search: { maxThings: 10, viaPenaltyRadii: 0.5, barrierM: 1000 },
  /** An arm goes over if going around is `maxDetour` times as long. Heights are rounded, against noise. */
  over: { maxDetour: 1.6, stepsPerM: 50 },
  /** A via that the robot has reached moves this many times goal.tolerance ahead. */
  viaLeadTolerances: 1.5,
  /** Room on a side counts `weight` times as much as length. Smaller differences are a tie. */
  room: { weight: 4, enoughRadii: 4, tieRadii: 0.1 },
  /** Unseen ground longer than `maxUnseenM` could hide a thing. A short run of missing ground is noise. */
  ground: { stepM: 0.1, maxUnseenM: 0.5, maxBlindM: 2, minDropSteps: 3 },
} as const;
