import { radians, toNs } from '../geometry/index.ts';

/** Farther than this, depth is too noisy to plan on, and a path goes straight. */
export const HORIZON_M = 6;
export const HORIZON_WITH_MAP_M = 12;

/** A robot stands still if it keeps within these. */
export const REST = { withinM: 0.01, withinRad: radians(1), forNs: toNs(0.5) };

// "Radii" are multiples of the robot's radius. A penalty is added to the length of a path.
export const PLANNING = {
  movers: {
    /** A moving thing is predicted this far ahead, in steps. */
    horizonS: 3,
    stepS: 0.2,
    /** Kept from where a mover will be, and from a passing cell whose motion is not known. */
    gapRadii: { ahead: 0.4, beside: 0.3, untracked: 1.4 },
    /** A cell this near to a mover, or to something that stands, is a part of it. */
    noiseM: 0.1,
    /** The robot does not stop where someone will walk within this time. */
    yieldS: 2,
    /** Only a part of a mover may show. */
    minWidthM: 0.4,
    /** The robot drives if it can do so for this long, which is enough to stop in. */
    commitS: 1,
    /** People within `radii` of a destination count once the robot is `seconds` from being as near to them. */
    atFarEnd: { radii: 3, seconds: 2 },
    /** Someone who comes this near to head-on is passed on a side, except in a crowd. */
    oncomingRad: radians(45),
    crowd: { minWalkers: 3, nearM: 6 },
  },
  /** For `checkForNs` after people were about, a way that is `shorterM` shorter is looked for. */
  detour: { shorterM: 0.4, checkEveryNs: toNs(0.5), checkForNs: toNs(15) },
  /** A robot this near a waypoint stands on it. */
  onWaypointRadii: 0.25,
  /** A search that has failed is repeated after this time. */
  retryNs: toNs(0.19),
  /** The unseen back of the obstacle may reach this far beyond its box. */
  shadowRadii: 0.5,
  /** A foot that is below the camera's view may reach this far beyond what is seen above it. */
  unseenFoot: { widerM: 0.2, ringPoints: 12, minPersonM: 1.1 },
  /** A top goes on within `levelM` of its height, through neighbouring squares of `linkM`, up to `reachM` from the track. */
  overhang: { cellM: 0.05, linkM: 0.125, levelM: 0.1, reachM: 3.5, spokes: 8 },
  /** What blocks a way is looked for this near to its tightest place. That is slow, so the result is kept. */
  blockers: { insideCost: 30, nearRadii: 3, keptNs: toNs(2) },
  /** A robot that is too near a thing may come this much nearer as it leaves. */
  escapeSlackRadii: 0.02,
  /** A side changes only after this long, so that noise cannot flip it. */
  sideHoldNs: toNs(0.5),
  /** The line that closes a side stays this far before the task's end, but is never turned onto the robot's own way. */
  fence: { leadRad: radians(30), maxTurnRad: radians(60) },
  /** In multiples of goal.tolerance. A reached goal stays so within `keptTolerances`. */
  arrival: { keptTolerances: 1.5, maxErrorTolerances: 1 / 3, movedTolerances: 0.05 },
  goals: {
    ringPoints: 24,
    /** Another goal must be this much better to replace the chosen one, and more for each metre between them. */
    changePenaltyRadii: 6,
    changePenaltyPerM: 2,
    /** Around a thing on furniture or a wall, where the nearest floor may not be free. */
    outwards: { stepsM: [0, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5], penaltyPerM: 15, unseenPenaltyM: 1 },
    /** Depth joins a small target to lower things that touch it, so a goal should be near to its top part. */
    offTarget: {
      maxSpanM: 1.3,
      topShare: 0.25,
      lowShare: 0.2,
      slackM: 0.02,
      ownM: 0.12,
      neighbourM: 0.25,
      penaltyPerM: 40,
      cornerPenaltyPerM: 10,
    },
    part: { nearEndShare: 0.85, besidePenaltyM: 5 },
    wall: { turnsDeg: [0, 15, -15, 30, -30, 45, -45, 60, -60], penaltyMPerDeg: 0.03 },
    /** Beside or past the obstacle: straight out is best, then turned, then further out. */
    fan: { besideDeg: [0, 15, -15, 30, -30, 40, -40], pastDeg: [0, 15, 30], stepsRadii: [0, 1, 2] },
    fanPenaltyRadii: { perDeg: 0.25, perStep: 6 },
    /** An arm prefers the side of a tall target to its top. */
    abovePenaltyRadii: 6,
    /** The line of sight to the target is too wide to pass between the cells of a wall. */
    sightRadii: { width: 0.3, endGap: 0.5 },
  },
  /** A wall is a run of points with no wider gap, which is straight within the tolerance. */
  hiddenWalls: {
    binRad: radians(1),
    minLengthM: 0.7,
    maxGapM: 0.25,
    toleranceM: 0.08,
    maxHiddenM: 3,
    stepM: 0.1,
    heightM: 2,
    /** What rises this far above an obstacle's box is not the obstacle. */
    aboveOwnM: 0.1,
    /** A thing this near to a wall stands against it. */
    againstM: 0.4,
  },
  /** A kept path may lose some of its room, or noise would cause replanning. A shortcut may lose less. */
  margin: { radii: 0.8, minRadii: 0.12, keptShare: 0.55, shortcutShare: 0.85 },
  costmap: {
    /** The area around the start and the goals. If it is large, its cells are too. */
    paddingRadii: 10,
    /** Added on the asked side, if the area has no way. */
    widerRadii: 8,
    cellsPerRadius: 5,
    maxCells: 40_000,
    /** On coarser cells, a small robot's way would step over a thin wall. */
    coarsest: { radii: 0.75, leastM: 0.05 },
    /** Extra cost for each metre, as a multiple of free floor: next to an obstacle, and on ground that is not seen. */
    nearCost: 6,
    groundCosts: { seen: 0, unseen: 0.4, hidden: 0.8, blank: 3, walled: 5, missing: 0, mapped: 0.1 },
    /** A way around the outside of a wall is not a way past the obstacle. */
    walledBeforeFenceCost: 30,
    /** Nor is a way that passes this far from it, over floor that has never been in view. */
    maxUnseenPassRadii: 8,
  },
  search: {
    /** Weighted A*: a little less exact, and much faster. */
    greed: 1.15,
    /** A costlier way is a guess through unseen space, and counts as none. */
    maxCost: { timesStraight: 3, radii: 24 },
    squeezeCost: 12,
  },
  /** With headings. A turn by one heading costs as much as this length. */
  lattice: { greed: 2, turnCostRadii: 0.6, tightCost: 6, maxStates: 150_000 },
  /** A straight leg may cost this much more than the cells that it replaces, and keep this share of their room. */
  smoothing: { waypointCostRadii: 0.8, roomShare: 0.8, maxTries: 16 },
  /**
   * A thing is put on a surface that is level within `flatM`, or in a hollow of `minHollowM`, and let go `liftM` above
   * it. It goes only as deep as it has `roomRadii` all round.
   */
  placement: {
    points: 1500,
    stepsAcross: 7,
    minProbeM: 0.015,
    flatM: 0.025,
    minHollowM: 0.015,
    liftM: 0.005,
    roomRadii: 0.25,
    /** The carried thing may reach this much farther than its samples. */
    unsampledShare: 0.1,
    minSupportSpanM: 0.4,
    penaltyPerM: 3,
  },
  /** An arm goes over if going around is `maxDetour` times as long. Heights are rounded, against noise. */
  over: { maxDetour: 1.6, stepsPerM: 50, marginShares: [1, 0.5, 0.2] },
  /** For another planner. It is long, so that going around its far end is the longer way. The first turn with room is used. */
  keepout: { lengthRadii: 24, clearRadii: 2, aboveRadii: 4, turnsDeg: [0, -15, 15, -30, 30, -45, 45, -60, 60] },
  /** A waypoint that the robot has reached moves this many times goal.tolerance ahead. */
  waypointLeadTolerances: 1.5,
  maxWaypointLeadM: 1,
  /** Room on a side counts `weight` times as much as length. Smaller differences are a tie. */
  room: {
    weight: 4,
    enoughRadii: 4,
    tieRadii: 1,
    /** A point this near to a thing's box belongs to that thing. */
    ownRadii: 0.4,
  },
  /** Unseen ground longer than `maxUnseenM` could hide a thing. A short run of missing ground is noise. */
  ground: { stepM: 0.1, maxUnseenM: 0.5, maxBlindM: 2, minDropSteps: 3 },
  /** Some floor behind the obstacle is always hidden. A route with more is said to be unseen. */
  maxHiddenM: 1.5,
  /** A robot that faces this near to a heading has turned to it. */
  facingRad: 0.3,
} as const;
