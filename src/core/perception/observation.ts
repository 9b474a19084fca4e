// What a range sensor shows at one time. Every sensor gives the same, so no later stage knows which the robot has.
import { type Fault, type PixelBox } from '../contracts/index.ts';
import { UP, type Pixel, type PlaneFit, type Polygon, type Rigid, type Vec3 } from '../geometry/index.ts';
import type { Frame, Picture, View } from './frame.ts';
import type { GroundCells } from './grid-cells.ts';
import type { Cloud, Group, Segment } from './segment.ts';

/** `blank`: the sensor looks there, and got no return. `unknown`: out of view, too near, or hidden. */
export type ProbeResult = 'empty' | 'filled' | 'blank' | 'unknown';

/** Tests points of the fixed frame. A point is empty if the sensor has seen past it. */
export interface Probe {
  test(point: Vec3): ProbeResult;
  /** Whether the point's own cell shows a surface at the point. This is quicker and stricter than `test`. */
  shows(point: Vec3): boolean;
  /** The sensor's cell for the last point that was filled or shown. */
  readonly cell: number;
}

/** Allows for an error in the sensor's pose: an angle to each side of a point, and a share of its range. */
export interface Slack {
  angleRad?: number;
  rangeShare?: number;
}

/** The ranges alone. Some seconds of them are kept to show motion, so they hold nothing else. */
export interface Ranges {
  stampNs: bigint;
  fixedFromSensor: Rigid;
  cellCount: number;
  probe(slack?: Slack): Probe;
}

/** For each occupied cell of the grid: a point at the height of the highest thing in it. */
export interface Occupied {
  points: Vec3[];
  /** The height over the ground, and the range, at which the cell is easiest to see again. */
  heightsM: Float32Array;
  rangesM: Float32Array;
}

/** A field of view, seen from above. A bearing is the angle to the left of its middle. */
export interface Fan {
  eye: Vec3;
  bearingOf(point: Vec3): number;
  /** Whether a point is at the left edge or beyond it, for a sign of 1; at the right edge for -1. */
  isAtEdge(point: Vec3, sign: number): boolean;
  /** The height of the upper edge, over a point. */
  topZAt(point: Vec3): number;
}

/** A thing's outline in the picture, in pixels. */
export interface Region {
  box: PixelBox;
  /** Top left, top right, bottom right and bottom left, with the picture turned upright. */
  corners: Pixel[];
  /** The cells of the picture's grid that show the thing, if more than its box is known. */
  cells?: Int32Array;
  /** How far its edges may be off, if that is more than a few pixels. */
  errorPx?: number;
}

export interface Observation {
  ranges: Ranges;
  fixedFromBase: Rigid;
  /** The floor or the table. */
  support: PlaneFit;
  /** Why nothing at all is measured, if that is so. */
  fault?: Fault;
  /** One sentence for the user on what the sensor cannot see; empty if there is nothing to say. */
  caveat: string;

  // For the tracker. A sensor that has segments also gives `ranges`, and the three functions here.
  segments: Segment[];
  /** A smaller segment may be a part of a thing of this size, such as a person's leg. */
  minThingM: number;
  cloud(): Cloud;
  /** The connected sets among some cells, largest first. */
  connect(cells: number[], minCells: number): Group[];
  /** `indices` are the positions of the group's cells in `cloud`, if that holds only some of the sensor's. */
  describe(group: Group, cloud: Cloud, indices?: number[]): Segment;

  // For the occupancy grid. Without `clears`, a cell stays occupied until it is too old.
  occupied: Occupied;
  /** Whether a point, which was last measured at this range, is no longer there. One that `mayBeNoise` takes less. */
  clears(point: Vec3, rangeM: number, mayBeNoise?: boolean): boolean;
  /** Whether bare ground shows in the place of a point, from no farther than this. */
  showsGroundAt(point: Vec3, maxRangeM: number): boolean;
  seesTopOf(point: Vec3): boolean;
  /** Writes what it shows of the ground into cells that are all `unseen`. */
  paintGround(ground: GroundCells): void;
  /** Undefined if no edge of the view cuts things. */
  fan(): Fan | undefined;

  // For the planner.
  /** The ground nearer to the base cannot be seen. Absent if the sensor would see no more from farther away. */
  blindRadiusM?: number;
  /** Outlines of what is not measured but must be there, such as a table top over its legs. */
  inferred: Polygon[];
  /** Whether a thing with these surface points is a part of the robot's arm, or is held by it. */
  isOfArm(samples: Vec3[]): boolean;

  // For finding things by name.
  /** Whether a thing that comes into the picture gets a segment there, which tells that a search is due. */
  showsNewThings: boolean;
  /** The thing in a region, if its range is known. `others` are the regions of other things. */
  measure(region: Region, others: Region[], picture: Picture): Segment | undefined;
  /** Why `measure` may give nothing, to follow "It is in the picture, but". */
  whyUnmeasured: string;
  /** 1 for each cell of the picture's grid that is known to show the ground. */
  groundPixels(frame: Frame): Uint8Array;
  wallPoints(): Vec3[];
}

const UNKNOWN: Probe = { test: () => 'unknown', shows: () => false, cell: -1 };

/** A sensor starts from this, and replaces what it knows. */
export function emptyObservation(stampNs: bigint, fixedFromSensor: Rigid, fixedFromBase: Rigid): Observation {
  return {
    ranges: { stampNs, fixedFromSensor, cellCount: 0, probe: () => UNKNOWN },
    fixedFromBase,
    support: { normal: UP, offset: fixedFromBase.translation[2], share: 0, roughness: 0 },
    caveat: '',
    segments: [],
    minThingM: 0,
    cloud: () => new Float64Array(),
    connect: () => [],
    describe() {
      throw new Error('An observation with no cells has no segments.');
    },
    occupied: { points: [], heightsM: new Float32Array(), rangesM: new Float32Array() },
    clears: () => false,
    showsGroundAt: () => false,
    seesTopOf: () => false,
    paintGround() {},
    fan: () => undefined,
    inferred: [],
    isOfArm: () => false,
    showsNewThings: false,
    measure: () => undefined,
    whyUnmeasured: 'has no depth',
    groundPixels: ({ depth }) => new Uint8Array(depth.depthM.length),
    wallPoints: () => [],
  };
}

/** For a picture whose ranges are missing or cannot be believed. */
export function observeNothing({ stampNs, fixedFromOptical, fixedFromBase }: View, cause: Fault): Observation {
  return { ...emptyObservation(stampNs, fixedFromOptical, fixedFromBase), fault: cause };
}

export const shareOf = (result: ProbeResult, points: readonly Vec3[], probe: Probe): number =>
  points.filter((point) => probe.test(point) === result).length / points.length;

/** Some of a segment's points, as a segment of their own. */
export function partOf(whole: Segment, indices: number[], observation: Observation): Segment {
  const cells = indices.map((i) => whole.cells[i]);
  const { isCutAtSide, exposure } = whole;
  return observation.describe({ cells, cut: true, isCutAtSide, exposure }, whole.points, indices);
}
