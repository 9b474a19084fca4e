import { connectModel, EMPTY_TASK, Engine, perceive, settingsFrom } from 'sidewise';

export async function decide(frame, task, parameters) {
  const settings = settingsFrom(parameters);
  const [engine, model, atNs] = [new Engine(settings, { encoder: true }), connectModel(settings), frame.stampNs];
  engine.step({ kind: 'seen', atNs, frame, observation: perceive(frame, settings) });
  let step = engine.step({ kind: 'task', atNs, task: { ...EMPTY_TASK, ...task } });
  while (step.ask) step = engine.step({ kind: 'replied', atNs, id: step.ask.id, reply: await model.answer(step.ask) });
  await model.close();
  return step.decision;
}
