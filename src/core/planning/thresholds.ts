export const PLANNING = {
  /** The error across the bearing of a thing placed by the floor, as a share of its width. */
  bearingErrorShare: 0.2,
} as const;
