// A 2D or 3D lidar.
export { columnOf, type Beams } from './beams.ts';
export { observeSweep } from './observe.ts';
export { seesThrough, sweepOf, type Sweep } from './sweep.ts';
