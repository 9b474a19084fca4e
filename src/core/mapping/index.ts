// The world model: the tracks and the occupancy grid.
export { takeLinked } from './linked.ts';
export type { GridSnapshot } from './occupancy-grid.ts';
export { MAPPING } from './thresholds.ts';
export { WorldMemory, worldOfPicture, type WorldModel } from './world-model.ts';
