// The surface that things stand on. It is also the one check that depth offers on the extrinsics.
import { fault, type Fault } from '../contracts/fault.ts';
import {
  BODY_FROM_OPTICAL,
  compose,
  degrees,
  dot,
  IDENTITY,
  invert,
  plus,
  poseWithAxes,
  radians,
  rotate,
  scaled,
  UP,
  type Rigid,
} from '../geometry/rigid.ts';
import type { View } from './frame.ts';
import { backProject, type Cloud, type Sight } from './cloud.ts';
import { fitPlane, heightOver, samplePatches, type Patch, type Patches, type Plane, type PlaneFit } from './plane.ts';

const LEVEL = Math.cos(radians(10));
const NEARLY_LEVEL = Math.cos(radians(45));
/** `base_link` is often at axle height. A level surface further from it than this is a table top. */
const BASE_HEIGHT_M = { least: -0.15, most: 0.5 };
const LARGEST_TABLE_M = 3.5;
const AXES_ADVICE =
  'the image frame must be optical (z forward, x right, y down), so give the camera an optical frame id';

/** A wall or a table may fill the view. Much that is under the floor, a ceiling, or a table the size of a room may not. */
function contradictsFloor({ patches, sampled }: Patches, baseZ: number): boolean {
  const isCommon = (test: (patch: Patch) => boolean, share: number): boolean =>
    patches.filter(test).length > share * sampled;
  return (
    isCommon(({ point }) => point[2] < baseZ - BASE_HEIGHT_M.most, 0.1) ||
    isCommon(({ normal }) => normal[2] < -NEARLY_LEVEL, 0.3) ||
    isCommon(({ normal, depthM }) => normal[2] > LEVEL && depthM > LARGEST_TABLE_M, 0.03)
  );
}

export function findSupport(cloud: Cloud, view: View, onFloor: boolean): PlaneFit | Fault {
  const base = view.fixedFromBase.translation;
  const underBase = (plane: Plane): boolean =>
    !onFloor || (heightOver(plane, base) > BASE_HEIGHT_M.least && heightOver(plane, base) < BASE_HEIGHT_M.most);
  const isSupport = (plane: Plane): boolean => plane.normal[2] > LEVEL && underBase(plane);
  if (rotate(view.fixedFromOptical, UP)[2] > Math.sin(radians(50))) {
    return fault('bad_calibration', `TF says that the camera looks at the ceiling; ${AXES_ADVICE}.`);
  }
  const patches = samplePatches(cloud, view);
  const support = fitPlane(patches, isSupport);
  if (support && support.share > 0.15) return support;

  const outweighs = (other: PlaneFit | undefined): other is PlaneFit =>
    (other?.share ?? 0) > Math.max(0.15, 4 * (support?.share ?? 0));
  const tilted = fitPlane(patches, (plane) => plane.normal[2] > NEARLY_LEVEL && plane.normal[2] <= LEVEL);
  if (outweighs(tilted)) {
    const tilt = degrees(Math.acos(tilted.normal[2])).toFixed(0);
    return fault(
      'bad_calibration',
      `The surface in view is ${tilt}° off level by TF; check the camera's pitch and roll, and that its frame is optical.`,
    );
  }
  if (support) return support;
  const asBody = { ...view, fixedFromOptical: compose(view.fixedFromOptical, BODY_FROM_OPTICAL) };
  if (outweighs(fitPlane(samplePatches(backProject(asBody, Infinity), asBody), isSupport))) {
    return fault('bad_calibration', `The ground is level only if the image frame is x-forward; ${AXES_ADVICE}.`);
  }
  if (onFloor && contradictsFloor(patches, base[2])) {
    return fault(
      'bad_calibration',
      "What depth shows does not fit a floor under the base; check the camera's height and rotation in TF.",
    );
  }
  return { normal: UP, offset: base[2], share: 0, roughness: 0.003 };
}

/** For a camera with no robot: a base on the surface below it, with x the way it looks. */
export function baseUnderCamera({ camera, depth }: Pick<Sight, 'camera' | 'depth'>): Rigid | Fault {
  const sight = { camera, depth, fixedFromOptical: IDENTITY };
  const patches = samplePatches(backProject(sight, Infinity), sight);
  // A wall and a table seen from straight above look alike, so prefer a surface that is below an upright picture.
  const below = fitPlane(patches, ({ normal }) => normal[1] < -0.3);
  const plane = below && below.share > 0.08 ? below : (fitPlane(patches, () => true) ?? below);
  if (!plane)
    return fault(
      'no_transform',
      'No floor or table is in view to put the base on; tilt the camera down, or give its pose.',
    );
  // The picture's top stands in for the way it looks when that is straight down.
  const ahead = dot(plane.normal, UP) < -0.95 ? plus(UP, [0, -1, 0]) : UP;
  return invert(poseWithAxes(scaled(plane.normal, plane.offset), ahead, plane.normal));
}
