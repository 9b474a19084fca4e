export const LANGUAGE = {
  max: { sentenceChars: 500, pauses: 30, steps: 8, turnDeg: 720, placesChars: 100_000 },
  /** What words with no number stand for. They are small, since a robot that stops short can be told again. */
  rough: { bitM: 0.3, stepM: 0.5, backUpM: 0.5, bitDeg: 15, couple: 2, few: 3 },
};
