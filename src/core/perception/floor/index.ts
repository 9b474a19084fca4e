// A camera with no ranges, over a level floor.
export { observeFloor } from './observe.ts';
