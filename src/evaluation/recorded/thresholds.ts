export const RECORDED = {
  /** The tracker needs about ten frames a second, and the memory block goes back two seconds. */
  history: { lengthS: 2.05, minStepS: 0.09 },
  /** A scene is named from the views within `reachS`. They are as far apart as the scenes, within these limits. */
  views: { minStepS: 0.45, maxStepS: 0.95, reachS: 1.25 },
  /** A view is searched for the kinds that the last views showed, and for the likeliest new ones. */
  kinds: { maxKnown: 6, maxNew: 4, keptViews: 3 },
  /** These are parts of something else, or are worn. */
  partKinds: ['hand', 'leg', 'face', 'jacket', 'hat', 'glasses', 'door handle', 'drawer', 'wheel'],
  logOdds: {
    /** A region from here on may be of the kind, so that a name must differ from it. */
    possible: -1,
    /** The mean of a thing's best `minViews` views must reach this. */
    named: 0.3,
    /** By this much, its kind must beat other kinds, and it must beat other things that its name would fit. */
    overKinds: 0.3,
    overThings: 1.2,
    /** What walking adds to "person". */
    walking: 1,
  },
  minViews: 2,
  /** Two outlines are of one thing if their boxes overlap so much. */
  sameIou: 0.4,
  /** A fragment shows less of the thing's points, has fewer cells, or has more of its cells on a larger thing. */
  fragment: { minShownShare: 0.6, minCells: 20, maxSharedShare: 0.5 },
  /** What fills the picture's width is neither left nor right of anything. */
  maxWidthShare: 0.85,
  /** A colour names a thing that has `minShare` of it, if no other of its kind has `maxOtherShare`. */
  color: { minShare: 0.45, maxOtherShare: 0.25 },
  /** Shares of a person's height. */
  torso: { low: 0.55, high: 0.85 },
} as const;
