import { radians } from '../geometry/index.ts';

/** A "share" is a fraction of 1. A "cell" is one entry of the depth grid. `…PerM` is for each metre of range. */
export const PERCEPTION = {
  /** Fine enough for a cup at arm's length, and cheap enough for every frame. */
  grid: { minColumns: 160, maxColumns: 320, usualStridePx: 4 },
  /** The standard deviation of a stereo camera's depth grows with the square of the range. */
  noise: { baseM: 0.001, perM2: 0.002 },
  /** A frame with depth in fewer cells has no usable depth. */
  minDepthShare: 0.01,
  /** A sofa seen from the front is not two metres deep. From a steeper angle, the top shows the real depth. */
  unseenSide: { maxDepthM: 0.6, maxViewRad: radians(25) },
  /** The position error is this share of the size. */
  error: { wholeShare: 0.05, cutShare: 0.15, maxSizeM: 1 },
  /** `base_link` is often at axle height. A level surface outside this range is a table top. */
  baseHeightM: { min: -0.15, max: 0.5 },
  /** A legged robot's base is its body, which is at most this high. */
  maxHighBaseM: 1.2,
  /** A person with a trolley is no larger. */
  maxPersonSpanM: 1.3,
  /** The cells of the occupancy grid. */
  occupancy: { minCellM: 0.02, cellsPerRobotRadius: 5 },
  /** Farther from a sensor, one pixel or beam covers too much ground to tell that it is free. */
  maxGroundRangeM: 6,
  /** The ground's height is followed along bearings, in rings. */
  terrain: {
    bearings: 180,
    rings: 80,
    ringM: 0.1,
    /** Over a wider gap the ground may have a step, which is hidden. */
    maxGap: { baseM: 0.25, perM: 0.15 },
    /** A ramp rises or falls steadily over several rings, on several bearings. */
    ramp: { minRings: 5, minGrade: 0.01, minBearings: 6, minCliffM: 0.03 },
  },
  /** Channel values go from 0 to 255. */
  colors: {
    maxHueDeg: { red: 16, orange: 38, yellow: 70, green: 160, cyan: 195, blue: 255, purple: 295, pink: 340 },
    maxValue: { anyHueBlack: 40, black: 70, grey: 140, brown: 150 },
    /** With less colour than this, a pixel is black, grey or white. */
    minSaturation: 0.3,
    minChroma: 22,
  },
} as const;
