// What a 2D or 3D lidar measured in one turn.
import type { Rigid, Vec3 } from '../../geometry/index.ts';

/** Each beam's end has x, y and z from `origin`, along the axes of the fixed frame. */
export interface Beams {
  stampNs: bigint;
  origin: Vec3;
  fixedFromBase: Rigid;
  hits: Float32Array;
  /** The ends of beams that met nothing. */
  misses?: Float32Array;
  /** For a 2D lidar: the angle between its beams. */
  stepRad?: number;
}
