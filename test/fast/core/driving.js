// A closed loop in a rendered world, for the tests that need a robot which moves.
import { commandFor, move, rigidOf, START } from '../../../sim/rooms/robot.ts';
import { START_S } from '../../../sim/world.ts';
import { settle } from '../../../src/runtime/answer.ts';

/** Follows the goals until it is told `reached`, or the time is up. */
export async function drive(world, solids, task, { seconds = 25, midway, onFrame, ...options } = {}) {
  let pose = START;
  const decisions = [];
  const trail = [];
  function* shots() {
    for (let t = 0; t < seconds && decisions.at(-1)?.status !== 'reached'; t += 0.2)
      yield world.shoot(START_S + t, Array.isArray(solids) ? solids : solids(t), rigidOf(pose));
  }
  for await (const replayed of world.replay(shots(), task, { delayS: 0.3, ...options })) {
    const { decision, engine, capture } = replayed;
    await onFrame?.(replayed, decisions.length);
    decisions.push(decision);
    trail.push(pose);
    if (midway && pose.x > midway.x) {
      const atNs = capture.stampNs;
      await settle(engine, engine.step({ ...midway.event, atNs }), options.answer ?? world.model, atNs);
      midway = undefined;
    }
    pose = move(pose, commandFor(decision, 0.2));
  }
  return { decisions, trail, pose, last: decisions.at(-1) };
}
