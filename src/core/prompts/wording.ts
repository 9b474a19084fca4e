// The wordings that `sidewise eval` compares. The engine uses `bare`, which scores best after a memory block.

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
