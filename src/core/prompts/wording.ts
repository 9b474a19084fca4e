// The ways to put a question, which `sidewise eval` compares.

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

/** The node's memory block already states the frame and the units, and after it the bare question measures best. */
export const inOwnWords = (question: string): string => STYLES.bare(question, 'one word');
