export const QUESTIONS = {
  /** So many may wait or be worked on. */
  maxOpen: 16,
  /** The probability that a name is right. Below `sure` an answer says so, and a memory is not used. */
  confidence: { sure: 0.73 },
  /** Log-odds. A count is given only if each thing is above `sure`, and no other region above `doubt`. */
  count: { sure: 1, doubt: -1 },
  /** Two names have found one thing if each outline covers this share of the other. */
  sameThingIou: 0.5,
  /** A direction is named if it is at least this share of the one across it. */
  minDirectionShare: 0.5,
  /** The nearest part of a thing is mentioned if it is nearer than this share of the way to its middle. */
  nearPartShare: 0.8,
  /** Nothing that moves keeps its velocity for longer. */
  maxFutureS: 10,
} as const;
