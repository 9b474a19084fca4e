// Gives the same messages to a replay, to the node's loop and to doctor.
import { setTimeout as sleep } from 'node:timers/promises';
import { toNs } from '../../src/core/geometry/time.ts';
import { findingsOf } from '../../src/doctor/findings.ts';
import { Survey } from '../../src/doctor/survey.ts';
import { LiveLoop } from '../../src/runtime/live.ts';
import { replayInputs } from '../../src/runtime/replay.ts';
import { settingsWith, taskWith, TOPICS } from './world.js';

function setUp(shots, parameters) {
  const settings = settingsWith(parameters);
  const { source } = settings.depth;
  const lidar = ['scan', 'points'].includes(source) && { [source]: `/${source}` };
  const topics = source === 'sensor' ? TOPICS : { ...TOPICS, depth: '', ...lidar };
  const inputsOf = (shot) => shot.inputs.filter(({ stream }) => source === 'sensor' || stream !== 'depth');
  const inputs = shots.flatMap((shot) => inputsOf(shot).map((input) => ({ input, atNs: toNs(shot.seconds) })));
  return { settings, topics, inputsOf, inputs };
}

/** `decisions` has one for each frame, and `scenes` the world model at each. */
export async function byReplay(shots, { task, parameters, answer } = {}) {
  const { settings, topics, inputs } = setUp(shots, parameters);
  const result = { decisions: [], scenes: [], said: [] };
  const job = { topics, settings, task: taskWith(task), answer, delayNs: 0n, warn: (text) => result.said.push(text) };
  for await (const { decision, engine } of replayInputs(inputs, job)) {
    result.decisions.push(decision);
    result.scenes.push(engine.scene);
  }
  return result;
}

/** `decisions` has one for each shot. `findings` are those that the diagnostics show at the end. */
export async function byNode(shots, { task, parameters, answer } = {}) {
  const { settings, topics, inputsOf } = setUp(shots, parameters);
  let nowNs = toNs(shots[0].seconds);
  let newest;
  const onDecision = (decision) => (newest = decision);
  const host = { nowNs: () => nowNs, answer, onDecision, onFrame() {}, onQuestion() {}, warn() {} };
  const loop = new LiveLoop(topics, settings, host);
  loop.setActive(true);
  const decisions = [];
  for (const shot of shots) {
    nowNs = toNs(shot.seconds);
    for (const input of inputsOf(shot)) loop.receive(input);
    if (shot === shots[0]) loop.setTask(taskWith(task));
    await sleep(0);
    loop.tick();
    decisions.push(newest);
  }
  return { decisions, findings: loop.checks.findings };
}

/** The findings that are not `ok`. */
export async function byDoctor(shots, { parameters } = {}) {
  const { settings, topics, inputs } = setUp(shots, parameters);
  const survey = new Survey(topics, settings);
  for (const { input, atNs } of inputs) await survey.add(input, atNs);
  await survey.finish();
  return findingsOf(survey, false).filter(({ level }) => level !== 'ok');
}
