// Wordings that the engine shares with `sidewise eval` and the training data, so a fine-tuned model knows them.
import { isPlural, withArticle } from '../language/index.ts';

export const TO_SIDE = 'to the left or to the right of';

export const sideInPicture = (a: string, b: string): string => `Is the ${a} ${TO_SIDE} the ${b}?`;

export const sideSeenBy = (viewer: string, a: string, b: string): string =>
  `As ${viewer} sees it, is the ${a} ${TO_SIDE} the ${b}?`;

export const sideInOneSecond = (a: string, b: string): string =>
  `One second from now, will the ${a} be ${TO_SIDE} the ${b}?`;

export const isThis = (name: string): string => `Is this ${withArticle(name)}?`;

export const isThere = (name: string): string =>
  `${isPlural(name) ? `Are there any ${name}` : `Is there ${withArticle(name)}`} in this picture?`;

export const yesOrNo = (question: string): string => `${question} Answer yes or no.`;

export const eitherOr = (first: string, second: string): string =>
  `Is this ${withArticle(first)} or ${withArticle(second)}? Answer with one word.`;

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
