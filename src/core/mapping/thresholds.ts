import { radians, toNs } from '../geometry/index.ts';

export const MAPPING = {
  /** The ground changes slowly, and looking it up is most of the cost of a frame. Occupied cells follow every frame. */
  groundPeriodNs: toNs(0.09),
  /** The grid is a square of this many cells a side. It moves when the robot is this far from its middle. */
  sideCells: 320,
  maxOffCentreCells: 20,
  /** This limits memory. Only cells that are out of view are dropped. */
  maxOccupiedCells: 20_000,
  /** A far cell that so few frames have shown may be a flying pixel, and takes less to clear. A near one is never risked. */
  noise: { maxHits: 2, minRangeM: 2.4 },
  /** A low cell is the floor's noise once bare ground has shown there, from about as near, in far more frames than it has. */
  bumps: { maxHeightM: 0.1, rangeShare: 1.1, missesPerHit: 3 },
  /** Odometry is a few percent out, so a cell is forgotten after this much driving, or after `memory.duration`. */
  maxDrivenM: 12,
  /** The ground is checked for old cells this many times in a cell's life. */
  checksPerLife: 30,
  /** The length of a line that has no end. */
  endlessM: 1000,
  /** A cell is occupied from `minOccupied`, as in Nav2. The map is read again after the robot has gone `rereadM`. */
  map: { minOccupied: 65, reachM: 13, rereadM: 2, minSpacingM: 0.05 },
  people: {
    /** What is this near to where someone has walked within `keptNs` may be a person too. */
    nearM: 3,
    keptNs: toNs(5),
    placeM: 1,
    /** Such a cell stands once it has been measured for this long. */
    standsNs: toNs(1),
    /** Until then it has gone if it is not measured for `missedNs`. Later, after so many times as long as it has stood. */
    missedNs: toNs(0.15),
    trustedTimes: 2n,
    /** Beside the robot, a cell that was measured for this long is kept. */
    pausedNs: toNs(0.35),
    /** It has also gone if it gives no return for this long, from about as near as it was measured. */
    blank: { forNs: toNs(0.35), rangeShare: 1.25 },
    /** A thing is level with the sensor if it comes within `levelM` of that height, in a square of `columnM`. */
    levelM: 0.1,
    columnM: 0.25,
  },
  /** Inferred outlines are one if their middles share a cell of this size. One whose corners are mostly empty has gone. */
  inferred: { cellM: 0.1, keptNs: toNs(1), maxEmptyShare: 0.5 },
  /** A lower thing is no wall, such as a chair at a table. */
  walls: { minHeightM: 0.95 },
  openEnds: {
    /** A thing that is both shorter and lower may well end just out of view, so a route may go and look. */
    minSpanM: 2.5,
    minHeightM: 0.65,
    /** Its height counts this near to the cut. */
    nearEndM: 0.4,
    /** Points in neighbouring squares of this size are one thing. */
    linkM: 0.125,
    sameBearingRad: radians(2),
    /** A tilted camera sees ground up to `maxAsideM` beyond the cut. The barrier keeps clear of what it sees. */
    maxAsideM: 0.6,
    clearM: 0.15,
    outwardsRad: radians(5),
    stepM: 0.1,
  },
  /** For a sensor with a blind area, the floor this close to the base counts as hidden. */
  minBlindRadiusM: 0.6,
} as const;
