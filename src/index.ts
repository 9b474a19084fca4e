// The library: the engine, and what a program needs to run it. docs/library.md has an example.
import type { Settings } from './io/config/settings.ts';
import { openOracle, type Oracle } from './runtime/answer.ts';

export { settingsFrom, type Settings } from './io/config/settings.ts';
export type { Decision, Side, Status, Task, TrackedObject, TrackedObjects } from './core/contracts/index.ts';
export type { Fault, Question, Reply, SceneAnswer } from './core/contracts/index.ts';
export { Engine, type Event, type Step } from './core/engine.ts';
export { EMPTY_TASK } from './core/tasks/index.ts';
export type { Oracle } from './runtime/answer.ts';
export { perceive } from './core/perception/depth/index.ts';
export type { Frame, Observation } from './core/perception/index.ts';

/** Answers the engine's questions with the model that the settings name. */
export function connectModel({ model }: Settings): Pick<Oracle, 'answer' | 'close'> {
  const warn = (text: string): void => process.emitWarning(text);
  return openOracle(model, () => {}, warn);
}
