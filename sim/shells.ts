// Gives the same messages to a replay, to the node's loop and to doctor.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Decision, Task } from '../src/core/contracts/messages.ts';
import type { Engine } from '../src/core/engine.ts';
import { toNs } from '../src/core/geometry/time.ts';
import { findingsOf } from '../src/doctor/findings.ts';
import { Survey } from '../src/doctor/survey.ts';
import type { Overrides } from '../src/io/config/parameters.ts';
import { settingsFrom } from '../src/io/config/settings.ts';
import type { Answerer } from '../src/runtime/answer.ts';
import type { Finding } from '../src/runtime/checks/finding.ts';
import { LiveLoop } from '../src/runtime/live.ts';
import { replayInputs } from '../src/runtime/replay.ts';
import { noModel } from './scripted.ts';
import { inputsOn, taskWith, topicsFor, type Shot } from './world.ts';

interface Job {
  task?: Partial<Task>;
  parameters?: Overrides;
  answer?: Answerer;
}

interface Replay {
  /** One for each frame. */
  decisions: Decision[];
  /** The world model at each frame. */
  worlds: Engine['world'][];
  said: string[];
}

export async function byReplay(shots: Shot[], { task, parameters, answer = noModel }: Job = {}): Promise<Replay> {
  const settings = settingsFrom(parameters);
  const topics = topicsFor(settings);
  const replay: Replay = { decisions: [], worlds: [], said: [] };
  const warn = (text: string): number => replay.said.push(text);
  const job = { topics, settings, task: taskWith(task), answer, delayNs: 0n, warn };
  for await (const { decision, engine } of replayInputs(inputsOn(topics, shots), job)) {
    replay.decisions.push(decision);
    replay.worlds.push(engine.world);
  }
  return replay;
}

/** `decisions` has one for each shot. `findings` are those that the diagnostics show at the end. */
export async function byNode(
  shots: Shot[],
  { task, parameters, answer = noModel }: Job = {},
): Promise<{ decisions: (Decision | undefined)[]; findings: Finding[] }> {
  const settings = settingsFrom(parameters);
  const topics = topicsFor(settings);
  let nowNs = toNs(shots[0].seconds);
  let newest: Decision | undefined;
  const loop = new LiveLoop(topics, settings, {
    nowNs: () => nowNs,
    answer,
    onDecision: (decision) => (newest = decision),
    onFrame: () => {},
    onQuestion: () => {},
    warn: () => {},
  });
  loop.setActive(true);
  const decisions = [];
  for (const shot of shots) {
    nowNs = toNs(shot.seconds);
    for (const { input } of inputsOn(topics, [shot])) loop.receive(input);
    if (shot === shots[0]) loop.take(loop.read(taskWith(task)));
    await sleep(0);
    loop.tick();
    decisions.push(newest);
  }
  return { decisions, findings: loop.checks.findings };
}

/** The findings that are not `ok`. */
export async function byDoctor(shots: Shot[], { parameters }: Job = {}): Promise<Finding[]> {
  const settings = settingsFrom(parameters);
  const topics = topicsFor(settings);
  const survey = new Survey(topics, settings);
  for (const { input, atNs } of inputsOn(topics, shots)) await survey.add(input, atNs);
  await survey.finish();
  return findingsOf(survey, false).filter(({ level }) => level !== 'ok');
}
