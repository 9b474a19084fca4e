export const QUESTIONS = {
  /** So many may wait or be worked on. */
  maxOpen: 16,
  /** The probability that a name is right. Below `sure` an answer says so, and a memory is not used. */
  confidence: { sure: 0.73 },
  /**
   * Below a task's bar, since a question takes for granted that its thing is there, moves nothing, and is answered with
   * how unsure the name is.
   */
  minLogOdds: -0.5,
  count: {
    /** Log-odds. Unless the VLM confirms the number, each thing must be above `sure`, and no other region above `doubt`. */
    sure: 1,
    doubt: -1,
    /** The VLM's probability for the encoder's number, in the picture and in its mirror image. Its mean for another number may not exceed `confirmsAbove`. */
    vlm: { vetoBelow: 0.1, confirmsAbove: 0.5 },
    maxTokens: 3,
    /** Things of one kind and height are about equally wide, so a match that is so much wider may be two that touch. */
    twins: { widerTimes: 2, maxHeightRatio: 1.3 },
    /** A match with this share of its box inside a larger one's is a part of that. */
    partShare: 0.7,
  },
  /** Two names have found one thing if each outline covers this share of the other. */
  sameThingIou: 0.5,
  /** A direction is named if it is at least this share of the one across it. */
  minDirectionShare: 0.5,
  /** The nearest part of a thing is mentioned if it is nearer than this share of the way to its middle. */
  nearPartShare: 0.8,
  /** Nothing that moves keeps its velocity for longer. */
  maxFutureS: 10,
} as const;
