export const GROUNDING = {
  /** How a model's box is matched to a depth segment. */
  boxes: {
    sameThingIou: 0.5,
    /** A segment that fits another name's box this well is that thing. */
    otherThingIou: 0.7,
    /** Without such a segment, pieces of depth are followed this far around the box, and the best must fit this well. */
    surroundShare: 0.35,
    minPieceIou: 0.2,
    /** A segment holds two things if another box lies mostly inside it, and mostly outside the box being matched. */
    secondThing: { minShareInSegment: 0.9, maxShareInBox: 0.5 },
    /** A smaller part is not split off. */
    minPartCells: 12,
    /** The share of the box that a whole segment, or a part of one, must fill. */
    minFillShare: { whole: 0.15, part: 0.5 },
  },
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
  /** The bottom of an encoder's region may be off by this share of its height. */
  regionErrorShare: 0.1,
  foot: {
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
  /** A region is a track if each covers this share of the other. */
  minSameShare: 0.3,
  /** The assumed position of a thing that has no range. */
  guess: {
    maxRangeM: 4,
    /** A camera this near to the base is on the robot. */
    onRobotM: 0.6,
    /** A camera that faces the robot sees the obstacle at about this share of the distance. */
    shareToRobot: 0.75,
  },
  /** A thing that depth does not show is checked this often, unless too much of it is hidden. */
  recheck: {
    everyS: 2,
    maxUnknownShare: 0.5,
    /** A cut segment with less of its track's height or width is too small to compare colours. */
    minSizeShare: 0.7,
  },
} as const;
