// Wordings that the engine shares with `sidewise eval` and the training data, so a fine-tuned model knows them.

export const TO_SIDE = 'to the left or to the right of';

export const sideInPicture = (a: string, b: string): string => `Is the ${a} ${TO_SIDE} the ${b}?`;

export const sideSeenBy = (viewer: string, a: string, b: string): string =>
  `As ${viewer} sees it, is the ${a} ${TO_SIDE} the ${b}?`;

/** `sidewise eval` compares these. The engine uses `bare`. */
export const STYLES = {
  bare: (question: string, answer: string): string => `${question} Answer with ${answer}.`,
  stated: (question: string, answer: string): string =>
    `Unless I say otherwise, directions are as seen in this picture. Distances are in metres. ${question} Answer with ${answer}.`,
  'first person': (question: string, answer: string): string =>
    `I am a robot, and this is what my camera sees. ${question} Answer with ${answer}.`,
  steps: (question: string, answer: string): string =>
    `${question} First say where each object is, then reason step by step. End with "Answer:" and ${answer}.`,
};

export type Style = keyof typeof STYLES;
