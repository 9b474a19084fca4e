// The library: the engine, and the least that it takes to feed it. docs/library.md has an example.
import type { Settings } from './config/settings.ts';
import { openOracle, type Oracle } from './pipeline/answer.ts';

export { settingsFrom, type Settings } from './config/settings.ts';
export type { Fault } from './contracts/fault.ts';
export type { Decision, Side, Status, Task, TrackedObject, TrackedObjects } from './contracts/messages.ts';
export type { Question, Reply } from './contracts/question.ts';
export { Engine, type Event, type Step } from './decision/engine.ts';
export { EMPTY_TASK } from './decision/task.ts';
export type { Oracle } from './pipeline/answer.ts';
export { perceive, type Observation } from './scene/perceive.ts';
export type { Frame } from './sensing/frame.ts';

/** Answers the engine's questions with the model that the settings name. */
export function connectModel({ model }: Settings): Pick<Oracle, 'answer' | 'close'> {
  return openOracle(
    model,
    () => {},
    (text) => process.emitWarning(text),
  );
}
