export const MAPPING = {
  /** The grid is a square of this many cells a side. It moves when the robot is this far from its middle. */
  sideCells: 320,
  maxOffCentreCells: 20,
  /** This limits memory. The oldest are dropped first. */
  maxOccupiedCells: 20_000,
  /** Farther from the camera, one pixel covers too much ground to tell that it is free. */
  maxGroundRangeM: 6,
  /** Odometry is a few percent out, so a cell is forgotten after this much driving, or after `memory.duration`. */
  maxDrivenM: 12,
  /** The ground is checked for old cells this many times in a cell's life. */
  sweeps: 30,
  /** Depth is often missing near the border of the image, which says nothing about the ground there. */
  borderShare: 0.08,
  /** A low thing has gone if the ground shows in its place, from at most this many times its range. */
  clearingRangeShare: 1.1,
  /** Wherever the camera points, the floor this close to the base counts as hidden. */
  minBlindRadiusM: 0.6,
} as const;
