import { radians } from '../../geometry/index.ts';

/** A "cell" is one entry of the depth grid. */
export const DEPTH = {
  /** RANSAC on small surface patches. */
  plane: { patches: 700, trials: 50, minInliers: 12, refinements: 4 },
  inlier: { baseM: 0.003, perM: 0.005, minNormalCos: Math.cos(Math.PI / 5) },
  support: {
    levelCos: Math.cos(radians(10)),
    nearlyLevelCos: Math.cos(radians(45)),
    maxUpwardViewRad: radians(50),
    /** A plane with this share of the image is trusted. To report bad TF, it must also be far larger than the floor. */
    trusted: { share: 0.15, timesFloor: 4 },
    /** With no floor in view, more than these shares of the image mean that TF is wrong. */
    maxShare: { belowFloor: 0.1, ceiling: 0.3, beyondTable: 0.03 },
    maxTableRangeM: 3.5,
    minFloorShare: 0.05,
    assumedRoughnessPerM: 0.003,
    /** For a camera with no robot: when a plane counts as below it, and when it looks straight down. */
    noRobot: { minBelowCos: 0.3, minBelowShare: 0.08, straightDownCos: 0.95 },
  },
  ground: {
    /** A depth camera bends a flat surface, so the height of the ground is measured for each tile. */
    warp: { tileCells: 12, maxPerM: 0.03, minSamples: 6, minTiles: 3 },
    noise: { baseM: 0.004, minPerM: 0.006, timesRoughness: 2.5 },
    /** Lower ground is a stair or a table's edge. Beyond the range, a small tilt error would look the same. */
    drop: {
      minLowM: 0.03,
      minM: 0.08,
      perM: 0.02,
      maxRangeM: 4,
      farRim: { reachCells: 4, sameWallShare: 0.97 },
      /** Fewer are a glint. */
      minCells: 25,
      weakReturn: {
        edgeCells: 2,
        maxHoleCells: 6,
        maxEdgeShare: 0.04,
        minBorderCells: 30,
        /** Twice the usual noise of a second difference. */
        roughSigmas: 4.9,
        minRoughShare: 0.25,
      },
    },
    maxBlindRadiusM: 2,
    /** Of the lowest points of neighbouring rings. */
    terrainNoise: { baseM: 0.004, perM: 0.003 },
  },
  walls: {
    ransac: { samples: 300, checkedCells: 1500, trials: 40, minInliers: 15, maxWalls: 4 },
    thickness: { baseM: 0.012, perM: 0.004, sigmas: 3 },
    /** A bent part is within this many thicknesses, and changes by a share of one over some cells. */
    bend: { maxThicknesses: 2.2, cells: 4, stepShare: 0.4 },
    /** Longer than a sofa, measured in bins along the wall. */
    minLengthM: 3,
    binM: 0.25,
    /** A shorter one must be higher than furniture, or else fill the image. */
    tall: { minHeightM: 1.85, minLengthM: 1 },
    /** A line through two people has much behind it, between its ends, for each sample that is on it. */
    maxBehindShare: 0.3,
    /** A line that is seen more nearly edge-on than this may only join things that stand behind one another. */
    minViewSin: 0.08,
    /** To fill it, a wall must cover this share of the image, and touch three of its borders. */
    minImageShare: 0.08,
    /** A border is some cells wide, since depth is often missing at the very edge. */
    border: { widthShare: 0.08, rows: 4, minCells: 10 },
  },
  grouping: {
    /** Depth is often missing along edges, so a neighbour may be this far away. */
    reachCells: 3,
    /** Neighbours that are closer in space than the sum of these belong together. */
    link: { baseM: 0.008, cells: 2.5, sigmas: 3 },
    /** A strip of a top face is level with the piece in front, close to it, and mostly in contact with it. */
    strip: { minContacts: 3, toleranceCells: 1.5, minContactShare: 0.6, maxGapM: 1, maxGapPerM: 0.3 },
    /** A piece with less than this share of a neighbour's cells may be a part of it, such as a handle. */
    maxPartShare: 0.15,
    largeHost: { minSpanM: 1.2, maxGapM: 0.35 },
  },
  edges: {
    /** A group is cut if this many of its edges are hidden. */
    minHidden: 3,
    /** It is cut at a side if this share of the edges at its sides are. */
    minHiddenSideShare: 0.1,
    /** Missing depth this near to the border of the image is the border. */
    borderShare: 0.06,
  },
  levels: {
    /** The top of a smaller or lower thing is not searched for things. */
    minSizeM: [0.35, 0.2],
    minHeightM: 0.1,
    minPatches: 6,
    grazing: { maxGroups: 4, minCells: 150, samples: 100, apartM: [0.04, 0.3], maxSlope: 0.08 },
    /** Patches belong to one surface within this height, and this much more for each metre of range. */
    band: { baseM: 0.015, perM: 0.01 },
    /** A thing rises this much above the surface, and the same for each metre of range. */
    rise: { baseM: 0.008, perM: 0.008 },
    /** It stands on the surface if it is this near to the part of it that is seen. */
    maxOffM: 0.2,
    maxGapM: 0.08,
    /** A wider part belongs to the furniture itself, such as the back of a chair. */
    maxSpanShare: 0.6,
  },
  segment: {
    /** The area in the cost only decides between yaws that fit equally well. */
    yaw: { points: 120, steps: 30, coarseSteps: 3, areaWeight: 0.05 },
    /** The outermost point in every so many is noise. */
    outline: { points: 400, pointsPerOutlier: 100 },
    /** A box reaches down to the ground over a gap this small, since its lowest cells were taken for ground. */
    groundGap: { heightShare: 0.4, baseM: 0.01, perM: 0.02 },
    minHeightM: 0.002,
  },
  things: {
    /** Smaller groups are noise, or only occupy cells. Noise often floats, so a floating thing needs more. */
    minCells: { occupied: 5, standing: 12, floating: 40 },
    maxCount: 100,
    /** Anything larger is a part of the building. */
    maxSpanM: 3.5,
    /** So is anything wide that is taller than a person. */
    tall: { minHeightM: 2.15, maxSpanM: 1.2 },
    /** This close to `depth.max_range`, only the noisy cells of a surface are in range. */
    rangeLimitSigmas: 5,
    /** A container is at least this wide, and shows this share of its floor. */
    container: { minWidthM: 0.3, minFloorShare: 0.2 },
  },
  arm: {
    /** TF gives the axes of an arm's links but not their thickness. */
    linkRadiusM: 0.12,
    /** What reaches into this cylinder on the base, or this near to the tool, is the arm. */
    base: { radiusM: 0.11, heightM: 0.7 },
    graspM: 0.06,
    /** How far a folded arm reaches from its base, and a held thing from the tool. */
    foldedM: 0.3,
    heldM: 0.3,
    /** A thing that the arm touches is recognised by its foot on the table. */
    touched: { maxFootHeightM: 0.03, minFootToBaseM: 0.25, minToBaseM: 0.16, maxToFootM: 0.15 },
    /** A small piece belongs to the arm if all of it is beside the base, or in the air and near the arm. */
    pieces: { maxShare: 0.15, besideBaseM: 0.2, maxGapM: 0.1, samples: 200 },
    voxelM: 0.02,
  },
  /** A wheel can drive over a lower bump, and an error in the floor's tilt can look like one. */
  occupied: {
    minHeightM: 0.02,
    /** A camera that is mounted high looks down, and sees a low point for longer. */
    maxProbeHeightM: 0.5,
    /** A cell that differs by this much from both of its neighbours is a flying pixel. */
    flyingStepPerM: 0.05,
  },
  /** A sensor gives no depth below its minimum range. "Empty" needs depth in most of the cells around a point. */
  probe: { toleranceM: 0.01, sigmas: 3, minRangeM: 0.6, minKnownShare: 0.75, maxSlackCells: 6 },
  measure: {
    /** A region is a segment if their cells overlap this much. */
    sameSegmentIou: 0.75,
    /** The share of a region that must have depth. Glass and far things have less. */
    minDepthShare: { raised: 0.25, flat: 0.7 },
    minCells: 6,
    /** With less of it above the ground, a thing is flat. */
    minRaisedShare: 0.25,
    /** A smaller separate piece is background. */
    minPieceShare: 0.05,
    /** How far around a thing a wall is fitted, and the standard deviation of its points. */
    wall: { reachM: 0.25, roughnessM: 0.03 },
  },
  /** How a model's box is matched to a depth segment. */
  boxes: {
    sameThingIou: 0.5,
    /** A segment that fits another name's box this well is that thing. */
    otherThingIou: 0.7,
    /** Without such a segment, pieces of depth are followed this far around the box, and the best must fit this well. */
    surroundShare: 0.35,
    minPieceIou: 0.2,
    /** This share of a piece lies in the box, or this share of the box is the piece. */
    minOwnShare: 0.5,
    /** A segment holds two things if another box lies mostly inside it, and mostly outside the box being matched. */
    secondThing: { minShareInSegment: 0.9, maxShareInBox: 0.5 },
    /** A smaller part is not split off. */
    minPartCells: 12,
    /** The share of the box that a segment inside it must fill. */
    minFillShare: 0.15,
    /** Of a box that holds no raised thing, this share must be one surface. */
    minSurfaceShare: 0.9,
  },
  /** Depth is often missing near the border of the image, which says nothing about the ground there. */
  borderShare: 0.08,
  /** A low thing has gone if the ground shows in its place, from at most this many times its range. */
  clearingRangeShare: 1.1,
  /** A thing within the margin of the last line with depth is cut. */
  fan: { marginShare: 0.025, maxBlankShare: 0.15, minDepthShare: 0.2 },
  /** A thing's top is seen if this much of the picture is above it. */
  aboveTopM: 0.1,
} as const;
