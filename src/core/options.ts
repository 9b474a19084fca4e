// What a shell tells the engine, besides frames and tasks.
import type { Profile } from './contracts/index.ts';
import type { Polygon, Rigid } from './geometry/index.ts';
import type { Rectangle } from './perception/index.ts';

/** The parameters that the engine reads. docs/parameters.md describes each. */
export interface EngineOptions {
  frames: { base: string; fixed: string; map: string; tool: string };
  robot: {
    kind: 'mobile' | 'arm';
    radius: number;
    height: number;
    speed: number;
    step_height: number;
    max_slope: number;
    outline?: Polygon;
    rectangle?: Rectangle;
  };
  map: { places: string };
  model: { name: string; encoder: string; profile: Profile };
  side: { source: 'checked' | 'model' | 'geometry'; rules: string };
  search: { enabled: boolean };
  goal: { tolerance: number };
  depth: { max_range: number };
  input: { timeout: number };
  memory: { duration: number; coast: number; labels: boolean };
}

/** `cells` is as in nav_msgs/OccupancyGrid: row by row, -1 for unknown, and otherwise from 0 for free to 100. */
export interface RobotMap {
  cellM: number;
  columns: number;
  rows: number;
  cells: Int8Array;
}

export interface PlacedMap {
  map: RobotMap;
  /** The grid's origin is the outer corner of its first cell. */
  fixedFromGrid: Rigid;
}

/** The robot's pose at one time, from TF. */
export interface RobotState {
  stampNs: bigint;
  /** Of an arm's tool, whose transform can be older than that of the base. */
  toolStampNs?: bigint;
  fixedFromBase: Rigid;
  /** The poses of other frames, by name, if TF has them: the map, the tool, a task's viewpoint and destination. */
  fixedFrom: Map<string, Rigid>;
  /** The robot's map, if it has one and is localised in it. */
  map?: PlacedMap;
}
