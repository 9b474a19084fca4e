// The side of a thing that moves. The model reads it from the memory, and the tracker's own forecast checks it.
import { asksFromBase, isFault, type Fault, type PassingSide } from '../contracts/index.ts';
import { level, minus, toNs } from '../geometry/index.ts';
import { measureSide } from '../planning/index.ts';
import type { Evidence } from './side-evidence.ts';
import { placed } from './situation.ts';
import { TASKS } from './thresholds.ts';

/** Undefined if the two cannot be told apart by then. */
function forecastSide({ now: { world, stampNs, target, obstacle, fixedFromBase } }: Evidence): PassingSide | undefined {
  const [later, laterObstacle] = [target!, obstacle!].map((thing) => {
    const track = world.tracks.find(({ id }) => id === thing.id);
    return track ? placed(track, { stampNs: stampNs + toNs(1) }) : thing;
  });
  const axis = level(minus(laterObstacle.box.centre, fixedFromBase.translation));
  const { side, isDecisive } = measureSide(later, laterObstacle, axis);
  return isDecisive ? side : undefined;
}

/** A model that fails, or that the forecast does not bear out, leaves the side to depth. */
export function sideOfMover(evidence: Evidence): PassingSide | Fault | undefined {
  const { now, depth, model } = evidence;
  const readsMemory = asksFromBase(now.options.model.profile) && now.options.side.source !== 'geometry';
  if (!readsMemory || !depth || !model || !(now.target?.isMoving || now.obstacle?.isMoving)) return undefined;
  if (isFault(model)) return model.status === 'thinking' ? model : undefined;
  if (!model.isForecast || model.confidence < TASKS.minConfidence) return undefined;
  return model.modelSide === forecastSide(evidence) ? model.modelSide : undefined;
}
