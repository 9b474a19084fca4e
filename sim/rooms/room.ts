// What a room is. The robot starts at its origin, facing along x.
import type { PassingSide, Task } from '../../src/core/contracts/messages.ts';
import type { Camera } from '../../src/core/geometry/camera.ts';
import type { Vec3 } from '../../src/core/geometry/rigid.ts';
import type { Rectangle } from '../../src/core/perception/frame.ts';
import type { Mount } from '../../src/evaluation/synthetic/render.ts';
import type { LaserScan } from '../../src/io/sensors/lidar.ts';
import type { Part } from '../solids.ts';

export type Point = [x: number, y: number];
export type Bounds = [minX: number, minY: number, maxX: number, maxY: number];

export interface Walker {
  from: Point;
  to: Point;
  speed: number;
  startS: number;
}

/** The obstacle moves at this velocity for a while. */
interface Slide {
  startS: number;
  durationS: number;
  velocity: Vec3;
}

/** `distance` and `turn` are shares of the true motion. */
export interface OdometryError {
  distance: number;
  turn: number;
  radPerM: number;
}

/** What a family of rooms draws. */
export interface Layout {
  task: Partial<Task>;
  bounds: Bounds;
  solids: Part[];
  ceilingM?: number;
  pits?: Part[];
  walkers?: Walker[];
  slide?: Slide;
  destination?: Point;
  /** The side on which the robot must pass. Without one, it must pass on the side that it reports. */
  side?: PassingSide;
  /** The name of what closes the way, in a room where the robot must stop. */
  blocker?: string;
  /** The run ends when the robot has stood for this long, if that is not the judge's usual limit. */
  maxRestS?: number;
  /** The target starts out of view. */
  needsSearch?: boolean;
  odometry?: OdometryError;
  /** Without it, the robot is round. */
  rectangle?: Rectangle;
  /** Its speeds follow their commands late, and gradually. */
  hasInertia?: boolean;
  /** If it is not given, 0.1 among things that move, and otherwise 0.2. */
  framePeriodS?: number;
  /** Where people are who take no notice of the robot. */
  crowdAt?: (timeS: number) => Point[];
  /** In place of the judge's own. */
  limits?: { totalS: number; toDestinationM?: number };
  tiltErrorDeg?: number;
  /** `time of flight` if it is not given. */
  depthCamera?: 'time of flight' | 'stereo' | 'rendered';
}

export interface Room extends Layout {
  family: string;
  seed: number;
  /** Draws the sensors' noise. */
  random: () => number;
  mount: Mount;
  camera: Camera;
  pits: Part[];
  walkers: Walker[];
  obstacleAt?: Vec3;
  /** Every goal must come with `side`, also before the robot gets to the obstacle. */
  mustReportSide?: boolean;
  /** The model's replies arrive this long after the frame that they are about. */
  delayS?: number;
  /** Changes each message, as another lidar or a faulty one would. */
  editScan?: (scan: LaserScan) => LaserScan;
}

export type Between = (low: number, high: number) => number;

export interface Dice {
  between: Between;
  /** 0, 1 or 2. */
  variant: number;
  /** 1 or -1, which mirrors the room. */
  sign: number;
}

export const betweenOf =
  (random: () => number): Between =>
  (low, high) =>
    low + (high - low) * random();

export const sideOf = (leftM: number): PassingSide => (leftM > 0 ? 'left' : 'right');
