import { radians } from '../geometry/index.ts';

export const GROUNDING = {
  /** That a candidate is the named thing. */
  logOdds: {
    /** A region below this is no candidate, and one above `sure` is never doubted. */
    hopeless: -2.5,
    sure: 2.5,
    /** A name is given from here on, which few absent names reach. It is taken back below `keep`. */
    accept: 0.3,
    keep: -1.2,
    /** Two things that are this close fit a name equally well. */
    tie: 1,
    /** A name that is less than `believed` goes to a rival that `overtakes` it by this much. */
    believed: 1,
    overtakes: 1.5,
    /** What a view says that should show a candidate, and does not. */
    missed: -3.5,
    /** Added for an obstacle that is in the way, as nearly all are, and about a third of other things. Few are `away`. */
    byPlace: { inTheWay: 1, aside: -1, away: -2 },
    /** With search.enabled, the robot goes to see such a candidate better. */
    worthALook: -1.5,
  },
  views: {
    /** The share of a belief that a new view replaces. Views of one thing err alike, so they are averaged and not added. */
    gain: 0.5,
    /** A good view shows this share of a thing's points, and a region with this share of those is the thing. */
    minShownShare: 0.6,
    minSameShare: 0.25,
    /** A point is hidden by what is nearer than this share of its depth, and this many times the noise. */
    hiddenShare: 0.08,
    hiddenErrors: 3,
    /** A neighbour of a thing has so many points, this far from its outline. */
    leftOut: { minPoints: 4, awayM: 0.25 },
    /** A view is new from this share of the last range, or from this far round the thing. */
    nearerShare: 0.6,
    partial: { nearerShare: 0.45, minShownShare: 0.25 },
    newAngleRad: radians(50),
    maxPoints: 200,
    maxCandidates: 8,
    /** So many for each name are shown to the user. */
    maxContenders: 3,
  },
  memory: {
    maxViews: 10,
    /** Two views are the same within these. */
    movedM: 0.8,
    turnedRad: radians(25),
    /** A view replaces another only within this share of those, since a turn of 20° may lose a whole table. */
    replacedShare: 0.3,
    /** So many earlier views are searched for a name that the present one does not show. */
    maxRecalls: 2,
    /** An everyday label goes to the track whose pixels overlap its region. */
    minLabelLogOdds: 0,
    minLabelIou: 0.4,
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
    /** A thing is in front of the robot within this. */
    maxAheadRad: radians(20),
    /** A thing is above or under another if their outlines come this near on the floor plan. */
    maxOverhangM: 0.15,
    /** Things that are opposite have a way between them, and a thing's end is beyond this share of its length. */
    minOppositeGapM: 0.5,
    endShare: 0.75,
    /** The two walls of a corner are both this near to the thing, and the second stands out from the first. */
    corner: { maxGapM: 1, minOutM: 0.4, maxCosine: 0.7, minHeightM: 1.3 },
    /** A thing across the room is this far away, and nearly as far as the farthest of its kind. */
    across: { minRangeM: 2, minShare: 0.75 },
    /** A count is in doubt if a candidate of these log-odds would change it. */
    minCountedLogOdds: -0.7,
  },
  gaps: {
    /** Points are thinned to one in each square of this size. */
    cellM: 0.1,
    minWidthM: 0.35,
    /** Of a gap among things, and of an opening in a wall. */
    maxWidthM: { gap: 2, doorway: 3.6 },
    /** The points of a thing that are within this of its nearest to another make the side of the gap between them. */
    sideM: 0.2,
    wall: { minHeightM: 1.2, belowTopM: 0.15, lintelHeightsM: [2.15, 2.3] },
    /** A wall goes on from an opening if it keeps within `offM` of its line for `lengthM`. A post is no wall. */
    flank: { offM: 0.15, offShare: 0.25, maxHoleM: 0.25, lengthM: 0.45, stubM: 0.18, minExtentM: 0.3 },
    /** A recess is no opening, so a lane this deep must be free behind it. Floor must be seen `seenM` in. */
    beyond: { depthM: 0.9, laneShare: 0.3, maxLaneM: 0.25, seenM: 0.1 },
    /** A door that the encoder finds is that of an opening this near to it. */
    ownDoorM: 0.6,
    errorM: 0.2,
  },
  /** A match is a part of a longer one whose box it is in, or of a piece of furniture that it nearly touches. */
  parts: {
    minWholeM: 0.4,
    minFurnitureM: 1,
    maxGapShare: 0.25,
    sameSurfaceM: 0.1,
    /** An outline that keeps less than this without a named neighbour is that neighbour. */
    minLeftShare: 0.3,
    /** Two matches are one thing within this gap, if things of that name can be so large. */
    wideKind: { minM: 2.7, maxGapM: 0.45, hiddenShare: 0.35 },
  },
  /** Colours are compared in bands of this height, which have so many cells. A new view has this share of them. */
  looks: { bandM: 0.45, minCells: 12, gain: 0.2, darkLevel: 25, chromaSpread: 0.13, logBrightnessSpread: 1 },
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
