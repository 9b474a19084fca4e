import { radians } from '../geometry/rigid.ts';

export const MAPPING = {
  /** These limit memory. The oldest are dropped first. */
  maxCells: 20_000,
  maxViews: 40,
  /** A view this close to the one before it adds nothing, and is replaced by the next. */
  sameView: { movedM: 0.2, turnedRad: radians(10) },
  /** Limits on the depth tolerance with which a view tells ground from a drop. */
  groundProbe: { minCameraHeightM: 0.1, maxTolerancePerM: 0.15 },
  /** Wherever the camera points, the floor this close to the base counts as hidden. */
  minBlindRadiusM: 0.6,
} as const;
