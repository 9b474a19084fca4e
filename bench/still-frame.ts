// An engine that has seen one frame, and is then given tasks about it.
import type { Decision, Task } from '../src/core/contracts/messages.ts';
import { Engine } from '../src/core/engine.ts';
import type { Settings } from '../src/io/config/settings.ts';
import type { Capture } from '../src/io/sensors/capture.ts';
import { settle, type Answerer } from '../src/runtime/answer.ts';
import { eventOf, Observer } from '../src/runtime/observer.ts';
import { taskWith } from '../sim/world.ts';

export async function engineAfter(capture: Capture, settings: Settings): Promise<Engine> {
  const engine = new Engine(settings);
  engine.step({ ...eventOf(await new Observer().observe(capture, settings)), atNs: 0n });
  return engine;
}

export async function decide(engine: Engine, task: Partial<Task>, answer: Answerer): Promise<Decision> {
  const step = engine.step({ kind: 'task', atNs: 0n, task: taskWith(task) });
  return (await settle(engine, step, answer, 0n)).decision;
}
