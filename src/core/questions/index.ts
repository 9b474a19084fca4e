// Answers users' questions about the scene.
export { QuestionDesk, type Answered } from './desk.ts';
export type { Moment } from './moment.ts';
export { unanswered } from './answers.ts';
