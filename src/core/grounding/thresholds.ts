export const GROUNDING = {
  places: {
    /** "Next to" is within this distance, and within this many times the size of the larger thing. */
    maxGapM: 1,
    maxGapSpans: 2,
    /** The widest gap behind a thing that is on a wall or by it. */
    maxWallGapM: 0.6,
    /** A thing is clearly to one side beyond either of these. */
    minOffCentreRad: 0.1,
    minOffCentreM: 0.5,
    /** Two things fit equally well if they differ by less than this share of their position error. */
    tieShare: 0.5,
    /** A thing that was named by its place, and then lost, is only looked for this near to where it was. */
    maxMovedM: 0.5,
  },
  /** A lost thing is known again by its looks alone only this near to where it was. */
  maxReturnM: 1,
  /** A region is a track if each covers this share of the other. */
  minSameShare: 0.3,
  /** For drawing a region that has no depth. */
  unknownRangeM: 5,
  /** The likely position of a thing that has no range. */
  guess: {
    maxRangeM: 4,
    /** A camera this near to the base is on the robot. */
    onRobotM: 0.6,
    /** A camera that faces the robot sees the obstacle at about this share of the distance. */
    shareToRobot: 0.75,
  },
  /** A thing that the ranges do not show is checked this often, unless too much of it is hidden. */
  recheck: {
    everyS: 2,
    maxUnknownShare: 0.5,
    /** A cut segment with less of its track's height or width is too small to compare colours. */
    minSizeShare: 0.7,
  },
} as const;
