export const PROMPTS = {
  /** The log-odds of the word that the model said, if the server sends no probabilities. */
  defaultLogOdds: 6,
  /** The length of a second try, for a model that starts its answer with other words. */
  retryTokens: 24,
  maxBackoffS: 10,
  side: {
    /** If the votes' mean is above this, the mirrored picture is not needed. */
    decisiveLogOdds: 0.5,
    /** If it is below this, the votes cancel each other and the answer is `unsure`. */
    unsureLogOdds: 0.15,
  },
  parts: {
    /** A smaller part of the picture is not shown, and counts as a no with these log-odds. */
    minPartShare: 0.01,
    absentLogOdds: -2,
    /** The two answers must differ by this much, and the higher one must not be a clear no. */
    minLogOddsApart: 0.5,
    minPresentLogOdds: -3,
    /** Depth cannot check a hint, so its answers must differ by more. */
    minHintLogOdds: 1,
    /** The parts show what is within this share of the farther thing's range, rounded up to a power of `rangeStep`. */
    rangeShare: 1.1,
    rangeStep: 1.5,
    /** The picture is cut along the line to the obstacle if the camera looks down on that line, or along it. */
    minAcrossCosine: 0.45,
  },
  boxes: {
    maxCount: 8,
    tokensPerBox: 64,
    minAreaPx: 4,
    /** Models draw a little past the edge of the picture. */
    maxOutsideShare: 0.03,
    duplicateIou: 0.7,
  },
  memory: {
    /** A mover's line takes about 80 tokens, and a still thing's about 20. */
    maxTokens: 320,
    /** These tell the model little. */
    maxUnnamedStill: 3,
    /** The ages of the points of a path. A thing that has stopped keeps its path if that is this long. */
    pastS: [2.1, 1.1],
    minPathM: 0.3,
    /** Nearer than this, positions get two decimals. */
    fineRangeM: 1.5,
  },
} as const;
