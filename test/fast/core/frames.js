// Rendered frames for the tests that use one stage without the engine.
import { FORWARD, settingsWith, START_S } from '../../../sim/world.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { compose, IDENTITY } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { perceive } from '../../../src/core/perception/depth/observe.ts';
import { mountPose, render } from '../../../src/evaluation/synthetic/render.ts';

export const OPTIONS = settingsWith();
export const KEEP_NOTHING = { labelled: new Set(), inUse: new Set(), predicted: new Set() };

/** A frame at time `t` in seconds, and what `perceive` finds in it. */
export function observe(t, solids, { pose = IDENTITY, mount = FORWARD, editDepth = (metres) => metres } = {}) {
  const camera = pinhole(160, 120);
  const fixedFromOptical = compose(pose, mountPose(mount));
  const depthM = render(solids, camera, fixedFromOptical).depthM.map(editDepth);
  const depth = { stride: 1, columns: camera.width, rows: camera.height, depthM };
  const frame = { stampNs: toNs(START_S + t), camera, depth, fixedFromOptical, fixedFromBase: pose, body: [] };
  return { frame, observation: perceive(frame, OPTIONS) };
}

/** Gives a WorldMemory one more frame, and returns its new WorldModel. */
export function remember(memory, { frame, observation }) {
  memory.update(observation, KEEP_NOTHING, OPTIONS, frame);
  return memory.world;
}
