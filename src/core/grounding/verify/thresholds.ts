export const VERIFY = {
  /** On a locator's log-odds. Between `refuse` and `accept`, or in a tie, the VLM decides. */
  verdict: {
    refuse: -2,
    accept: 1.5,
    tie: 1.5,
    /** The locator likes two regions equally if their scores are this close. */
    equalLogits: 0.3,
    /** The VLM's yes must be this much stronger for each unit that the score is below 0. */
    vlmMarginPerLogit: 1.5,
  },
  /** Log-odds that a crop shows the named thing. */
  logOdds: {
    /** Probabilities of 0.85 and 0.99. */
    match: 1.7,
    sure: 4.5,
    /** Outside this range, a second question changes nothing. */
    clearNo: -1.5,
    clearYes: 5,
    /** Added if the second question is skipped: about what it would add. */
    skipBonus: 1,
    /** A noun alone is harder to recognise than a whole name. */
    nounBonus: 1.5,
    /** After a weaker first answer the score stays below `sure`. */
    weakFirst: { below: 3.5, maxScore: 4.4 },
    /** Added if depth fits the named shape. `general` is for words such as "box", which fit many things. */
    shape: { exact: 4.5, general: 2 },
  },
  /** The model's own word for the thing, in log-odds. */
  ownWord: {
    maxTokens: 5,
    /** It adjusts a score this near to `match`. */
    nearMatch: { below: 0.5, above: 1, ifSame: 0.5, ifOther: -1 },
    /** If the first answer is below this, a clear preference for the own word refuses the name. */
    doubtBelow: { oneWord: 5.5, phrase: 1 },
    minPreference: 4,
    minLogprob: -8,
  },
  /** Shares of a thing's surface: to be called by a colour, and to clearly have it. */
  color: { minShare: 0.2, clearShare: 0.5 },
  /** Lengths are shares of the segment's size. */
  shape: {
    samples: 120,
    minCells: 20,
    /** Anything flatter would fit a box. */
    minHeight: 0.45,
    /** Without this limit, a huge cone would fit a wall. */
    maxSize: 1.3,
    search: { firstStep: 0.1, lastStep: 0.004, maxRounds: 60 },
    /** Beyond the depth noise, and as a multiple of the best shape's error. */
    maxError: 0.015,
    maxErrorRatio: 1.2,
  },
} as const;
