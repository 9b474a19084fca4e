import { radians } from '../../geometry/index.ts';

export const LIDAR = {
  /** The range image of a lidar: its columns, and the height of a row. */
  bearings: 720,
  rowRad: radians(2),
  /** A point is a thing if it is this much above the floor, and more for each metre of range. */
  minHeight: { baseM: 0.04, perM: 0.02 },
  /** A 3D lidar finds the floor, since `base_link` is often above it. */
  floor: {
    bearings: 360,
    maxRangeM: 12,
    /** A beam that is nearly level draws a line at one height on any wall. */
    minDownSlope: 0.03,
    upright: { withinM: 0.1, minRiseM: 0.05, maxRiseM: 0.6 },
    /** This share of the level points lies in the band, unless they are tilted by about 7° or more. */
    band: { baseM: 0.04, perM: 0.04 },
    minShare: 1 / 3,
    minPoints: 3,
    noiseM: 0.015,
    /** A base that is tilted by less counts as level. */
    minGradient: 0.01,
  },
  /** The beam of a tilted 2D lidar passes over things once it has risen by this much. */
  maxScanRiseM: 0.3,
  /** A narrower sector with no beam hides little more than a chair's leg. */
  maxGapRad: radians(6),
  /** A beam shows that a point is gone if it passes this near to it, and ends this far beyond it. */
  pass: { baseM: 0.05, perM: 0.02, beyondM: 0.12, maxMovedM: 0.8 },
  /** Points that are this near are one cluster. */
  link: { baseM: 0.1, perM: 0.025 },
  /** A cluster is a thing if it has this many points, and is no wider than a person with a trolley. */
  things: { minPoints: 3, minSizeM: 0.4, errorM: 0.1 },
  maxSlackColumns: 6,
  /** The floor between the base and the lidar counts as seen, up to this distance. */
  maxUnderRobotM: 0.6,
  legs: { maxWidthM: 0.13, maxApartM: 1.6, maxRangeM: 4, maxCount: 32, maxCosine: 0.15, minTopM: 0.4 },
  measure: {
    /** Points are on different things if their ranges differ by more. */
    gapM: 0.3,
    /** They must span this share of the box's width, unless the floor agrees with them. */
    minWidthShare: 0.3,
    /** A wall hides this share of the bearings beside the box too. */
    minWallShare: 0.8,
    /** A longer run of points is a wall. */
    minWallM: 1,
    /** A thing on the floor that rises this far above a scan must show in it. */
    clearOfScanM: 0.1,
    errorM: 0.05,
  },
} as const;
