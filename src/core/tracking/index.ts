// Follows things from one observation to the next, and remembers their names.
export { outlined, partTrackOf, surfaceOf, withAdoption } from './adopt.ts';
export { appearanceOf, looksTheSame } from './appearance.ts';
export { isLostInPlace } from './carve.ts';
export { refined } from './floor-fix.ts';
export { LabelStore, type BearingSighting, type LostThing } from './label-store.ts';
export { odometryJumped, OdometryWatch } from './odometry.ts';
export { TRACKING } from './thresholds.ts';
export { boxAt, errorAt, hasEverMoved, holds, isMover, isMoving, isSpeedKnown, isWalking, samplesOf } from './track.ts';
export type { Motion, Track, Tracks } from './track.ts';
export { Tracker, type Retention } from './tracker.ts';
