import { radians } from '../../geometry/index.ts';

export const FLOOR = {
  /** A camera's tilt is rarely known better, and a model's box is a few pixels off. */
  measure: { tiltErrorRad: radians(0.5), boxErrorPx: 3, maxErrorPerM: 0.4, minHeightM: 0.02 },
  foot: {
    /** The bottom of a thing that is followed down may be off by this share of that way. */
    errorShare: 0.1,
    /** The floor's colours come from this share of a grid of pixels. A colour is the floor's if enough of them are alike. */
    gridSteps: 32,
    floorShare: 0.2,
    minAlikeShare: 0.25,
    alike: { levels: 12, share: 0.15 },
    /** A thing goes on below its region if this share of a row is not floor, and ends where less than the second is. */
    startShare: 0.6,
    goOnShare: 0.15,
    samples: 24,
  },
} as const;
