// A legged robot's base frame is its body. This finds the floor under it in depth images, and remembers how far down it is.
import { isFault, type Fault } from '../contracts/fault.ts';
import { planarDistance } from '../geometry/planar.ts';
import { plus, UP } from '../geometry/rigid.ts';
import { backProject } from './cloud.ts';
import type { View } from './frame.ts';
import type { Observation } from './perceive.ts';
import { fitPlane, heightOver, samplePatches, type Patch } from './plane.ts';
import { PERCEPTION } from './thresholds.ts';

const { levelCos, baseHeightM, maxHighBaseM, trusted, highBase } = PERCEPTION.support;

/** How far the base is above a large level surface, if no higher one is nearer to it: that would be the top of a drop. */
function heightOverFloor(view: View, maxRangeM: number): number | undefined {
  const base = view.fixedFromBase.translation;
  const patches = samplePatches(backProject(view, maxRangeM), view);
  const floor = fitPlane(patches, (plane) => plane.normal[2] > levelCos && heightOver(plane, base) < maxHighBaseM);
  if (!floor || floor.share < trusted.share) return undefined;
  const awayM = ({ point }: Patch): number => planarDistance(point, base);
  const [nearest] = patches.patches
    .filter(({ normal }) => normal[2] > levelCos)
    .toSorted((a, b) => awayM(a) - awayM(b));
  return nearest && heightOver(floor, nearest.point) < highBase.sameFloorM ? heightOver(floor, base) : undefined;
}

/** Whether a surface that is first seen so far under the base is the floor. Two other things look the same. */
function isHighBase({ fixedFromOptical, fixedFromBase }: View, heightM: number, isInteger: boolean): boolean {
  const cameraM = fixedFromOptical.translation[2] - fixedFromBase.translation[2];
  // A body carries its cameras at about its own height. A robot with one on top may stand at the edge of a dock.
  if (heightM < baseHeightM.max - highBase.sameFloorM || cameraM > highBase.maxCameraM) return false;
  // Depth in a wrong unit puts the floor too low, and everything else too far away.
  const factor = (cameraM + heightM) / cameraM;
  return !isInteger || highBase.unitFactors.every((usual) => Math.abs(factor / usual - 1) > highBase.sameFactorShare);
}

export class HighBase {
  #heightM = 0;
  /** The floor when it was last in plain view, in the fixed frame. */
  #floorZ?: number;

  /** The view with its base put on the floor. */
  lowered(view: View): View {
    const translation = plus(view.fixedFromBase.translation, UP, -this.#heightM);
    return { ...view, fixedFromBase: { ...view.fixedFromBase, translation } };
  }

  /** Takes what was perceived in the lowered view. True if the base's height has changed, so that is out of date. */
  revise(view: View, seen: Observation | Fault, depth: { maxRangeM: number; isInteger: boolean }): boolean {
    const base = view.fixedFromBase.translation;
    if (!isFault(seen) && seen.support.share > trusted.share) {
      this.#floorZ = base[2] - heightOver(seen.support, base);
      return false;
    }
    const isKnownLow = this.#floorZ !== undefined && this.#heightM === 0;
    if (isKnownLow && !isFault(seen)) return false;
    const heightM = heightOverFloor(view, depth.maxRangeM);
    if (heightM === undefined) return false;
    // Once a floor is known, the body may rise or sink over it, but a lower surface is a drop.
    const isFloor =
      this.#floorZ === undefined
        ? isHighBase(view, heightM, depth.isInteger)
        : Math.abs(base[2] - heightM - this.#floorZ) < highBase.sameFloorM;
    if (isFloor) this.#heightM = heightM;
    return isFloor;
  }
}
