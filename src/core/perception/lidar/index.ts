// A 2D or 3D lidar.
export { columnOf } from '../grid-cells.ts';
export type { Beams } from './beams.ts';
export { observeSweep } from './observe.ts';
export { floorZAt, seesThrough, sweepOf, type Stance, type Sweep } from './sweep.ts';
