// A depth camera.
export { backProject } from './cloud.ts';
export { findThings, type DepthScene } from './find-things.ts';
export { observeDepth, perceive } from './observe.ts';
export { fitPlane, samplePatches } from './plane-fit.ts';
export { DepthProbe } from './probe.ts';
export { AXES_ADVICE, baseUnderCamera, CEILING_VIEW, findSupport, looksAtCeiling } from './support.ts';
