// Finds the floor or table that things stand on, and uses it to check the camera's pose in TF.
import { fault, type Fault } from '../../contracts/index.ts';
import { BODY_FROM_OPTICAL, compose, degrees, heightOver, IDENTITY, invert } from '../../geometry/index.ts';
import { poseWithAxes, radians, rotate, scaled, tiltRadOf, UP } from '../../geometry/index.ts';
import type { Plane, PlaneFit, Rigid, Sight } from '../../geometry/index.ts';
import type { View } from '../frame.ts';
import { PERCEPTION } from '../thresholds.ts';
import { backProject } from './cloud.ts';
import { fitPlane, samplePatches, type Patch, type Patches } from './plane-fit.ts';
import { DEPTH } from './thresholds.ts';

const { baseHeightM } = PERCEPTION;
const { levelCos, nearlyLevelCos, trusted, maxShare, maxTableRangeM, minFloorShare } = DEPTH.support;
export const AXES_ADVICE =
  'the image frame must be optical (z forward, x right, y down), so give the camera an optical frame id, or name one in frames.camera';

const badCalibration = (detail: string): Fault => fault('bad_calibration', detail);

export const CEILING_VIEW = badCalibration(`TF says that the camera looks at the ceiling; ${AXES_ADVICE}.`);
export const looksAtCeiling = (fixedFromOptical: Rigid): boolean =>
  rotate(fixedFromOptical, UP)[2] > Math.sin(DEPTH.support.maxUpwardViewRad);

/** A wall or a table may hide the floor. Points under the floor, a ceiling or a room-sized table mean bad TF. */
function contradictsFloor({ patches, sampled }: Patches, baseZ: number, eyeZ: number): boolean {
  const isCommon = (test: (patch: Patch) => boolean, share: number): boolean =>
    patches.filter(test).length > share * sampled;
  return (
    isCommon(({ point }) => point[2] < baseZ - baseHeightM.max, maxShare.belowFloor) ||
    isCommon(({ normal }) => normal[2] < -nearlyLevelCos, maxShare.ceiling) ||
    // A patch above the camera that faces up cannot be seen: it lies across the edge of something nearer.
    isCommon(
      ({ point, normal, depthM }) => normal[2] > levelCos && depthM > maxTableRangeM && point[2] < eyeZ,
      maxShare.beyondTable,
    )
  );
}

export function findSupport(patches: Patches, view: View, isOnFloor: boolean, maxSlopeDeg: number): PlaneFit | Fault {
  const base = view.fixedFromBase.translation;
  const isUnderBase = (plane: Plane): boolean =>
    heightOver(plane, base) > baseHeightM.min && heightOver(plane, base) < baseHeightM.max;
  const baseUp = isOnFloor ? rotate(view.fixedFromBase, UP) : UP;
  const isLevel = (plane: Plane): boolean => Math.cos(tiltRadOf(plane, baseUp)) > levelCos;
  const isSupport = (plane: Plane): boolean => isLevel(plane) && (!isOnFloor || isUnderBase(plane));
  if (looksAtCeiling(view.fixedFromOptical)) return CEILING_VIEW;
  const support = fitPlane(patches, isSupport);
  // A ramp that is too steep may fill more of the picture than the floor before it.
  const isDrivable = (plane: Plane): boolean => isSupport(plane) && tiltRadOf(plane, baseUp) < radians(maxSlopeDeg);
  const floor = support && isOnFloor && !isDrivable(support) ? fitPlane(patches, isDrivable) : undefined;
  if (floor && floor.share > minFloorShare) return floor;
  if (support && support.share > trusted.share) return support;

  const outweighs = (other: PlaneFit | undefined): other is PlaneFit =>
    (other?.share ?? 0) > Math.max(trusted.share, trusted.timesFloor * (support?.share ?? 0));
  const tilted = fitPlane(patches, (plane) => plane.normal[2] > nearlyLevelCos && !isLevel(plane));
  if (outweighs(tilted)) {
    const tilt = degrees(Math.acos(tilted.normal[2])).toFixed(0);
    const advice = "check the camera's pitch and roll, and that its frame is optical";
    return badCalibration(`The surface in view is ${tilt}° off level according to TF; ${advice}.`);
  }
  if (support) return support;
  const asBody = { ...view, fixedFromOptical: compose(view.fixedFromOptical, BODY_FROM_OPTICAL) };
  if (outweighs(fitPlane(samplePatches(backProject(asBody, Infinity), asBody), isSupport)))
    return badCalibration(`The ground is level only if the image frame is x-forward; ${AXES_ADVICE}.`);
  if (isOnFloor && contradictsFloor(patches, base[2], view.fixedFromOptical.translation[2]))
    return badCalibration(
      "The depth does not fit a floor under the base; check the camera's height and rotation in TF, and depth.unit. If the base is high above the floor, set frames.base to a frame on it.",
    );
  return { normal: UP, offset: base[2], share: 0, roughness: DEPTH.support.assumedRoughnessPerM };
}

/** For a camera with no robot: a base on the surface below it, whose x axis points where the camera looks. */
export function baseUnderCamera(image: Omit<Sight, 'fixedFromOptical'>): Rigid | Fault {
  const { minBelowCos, minBelowShare, straightDownCos } = DEPTH.support.noRobot;
  const sight = { ...image, fixedFromOptical: IDENTITY };
  const patches = samplePatches(backProject(sight, Infinity), sight);
  // A wall looks like a table seen from above, so prefer a surface that is below the camera if the image is upright.
  const below = fitPlane(patches, ({ normal }) => normal[1] < -minBelowCos);
  const plane = below && below.share > minBelowShare ? below : (fitPlane(patches, () => true) ?? below);
  if (!plane) return fault('no_transform', 'No floor or table is in view; tilt the camera down, or give its pose.');
  // If the camera looks straight down, the top of the image counts as forward.
  const aheadY = plane.normal[2] < -straightDownCos ? -1 : 0;
  return invert(poseWithAxes(scaled(plane.normal, plane.offset), [0, aheadY, 1], plane.normal));
}
