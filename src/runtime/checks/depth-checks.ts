// Uses one frame's depth to check the depth unit, the lens model and the camera's transform.
import { isFault } from '../../core/contracts/index.ts';
import { degrees, dot, heightOver, IDENTITY, leftOf, level, radians, rayTable } from '../../core/geometry/index.ts';
import { rotate, tiltRadOf, UP } from '../../core/geometry/index.ts';
import type { Plane, PlaneFit, Sight } from '../../core/geometry/index.ts';
import { backProject, fitPlane, samplePatches } from '../../core/perception/depth/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import { cameraFromInfo, rectifyingMatters } from '../../io/sensors/calibration.ts';
import { isRegistered, type Capture, type Decoded, type Placement } from '../../io/sensors/capture.ts';
import type { DepthSummary } from '../../io/sensors/depth.ts';
import { finding, type Finding } from './finding.ts';

const MIN_MEDIAN_M = 0.05;
const TILT_DEG = { warning: 2.5, error: 6 };
/** A base frame at axle height is usual; one under the floor is not. */
const BELOW_BASE_M = { min: -0.04, max: 0.15 };
/** The share of the picture that the ground must fill. */
const MIN_GROUND_SHARE = 0.05;
const UNDER_TABLE = { metres: 0.1, share: 0.01 };

/** Returns a message if the depth values are not plausible in the configured unit. */
export function unitProblem({ isFloat, nearM, medianM }: DepthSummary, maxRangeM: number): string | undefined {
  if (medianM === 0 || (medianM > MIN_MEDIAN_M && nearM <= maxRangeM)) return undefined;
  const median = Number(medianM.toPrecision(3));
  const range = medianM > MIN_MEDIAN_M ? ', or raise depth.max_range if things are that far' : '';
  return isFloat
    ? `The depth is probably not in metres: its median is ${median}. 32FC1 must be in metres, so scale it in the driver${range}.`
    : `The depth has a median of ${median} m, so its unit seems wrong; set depth.unit to the metres of one count${range}.`;
}

/** The same depth, read as the distance along each ray. */
function alongRays(sight: Sight): Sight {
  const rays = rayTable(sight.camera, sight.depth.stride, sight.workspace);
  const depthM = new Float32Array(sight.depth.depthM);
  for (let cell = 0; cell < depthM.length; cell++)
    depthM[cell] /= Math.sqrt(1 + rays[cell * 2] ** 2 + rays[cell * 2 + 1] ** 2);
  return { ...sight, depth: { ...sight.depth, depthM } };
}

function flatShare(sight: Sight, maxRangeM: number): number {
  return fitPlane(samplePatches(backProject(sight, maxRangeM), sight), () => true)?.share ?? 0;
}

/** If the floor is much flatter when depth is interpreted in another way, that interpretation is the right one. */
function curveProblem(capture: Capture, { camera, depth, workspace }: Decoded, maxRangeM: number): string | undefined {
  const sight = { camera, depth, workspace, fixedFromOptical: IDENTITY };
  const shareToBeat = Math.max(0.2, 1.25 * flatShare(sight, maxRangeM));
  if (shareToBeat >= 1) return undefined;
  if (flatShare(alongRays(sight), maxRangeM) > shareToBeat)
    return 'The floor is curved, and is flat if depth is the distance along the ray; publish depth along the optical axis (REP 118).';

  const { colorInfo, rectified } = capture;
  if (!colorInfo || !rectifyingMatters(colorInfo) || !isRegistered(capture, camera, camera)) return undefined;
  const other = cameraFromInfo(colorInfo, camera, !rectified.color);
  if (isFault(other) || flatShare({ ...sight, camera: other }, maxRangeM) <= shareToBeat) return undefined;
  const lens = rectified.color ? 'raw' : 'rectified';
  return `The floor is curved, and is flat if the images are ${lens}; set input.lens to ${lens}.`;
}

/** Checks the ground's tilt and height against TF. Undefined if no ground is in view. */
function groundFinding(
  decoded: Decoded,
  { fixedFromOptical, fixedFromBase }: Placement,
  { robot, depth }: Settings,
): Finding | undefined {
  const sight = { ...decoded, fixedFromOptical };
  const patches = samplePatches(backProject(sight, depth.max_range), sight);
  const belowBaseM = (plane: Plane): number => heightOver(plane, fixedFromBase.translation);
  const baseUp = rotate(fixedFromBase, UP);
  const tiltOf = (plane: Plane): number => degrees(tiltRadOf(plane, baseUp));
  const isAtBase = (plane: Plane): boolean =>
    robot.kind !== 'mobile' || (belowBaseM(plane) > BELOW_BASE_M.min && belowBaseM(plane) < BELOW_BASE_M.max);
  const find = (allowed: (plane: Plane) => boolean): PlaneFit | undefined =>
    [fitPlane(patches, allowed)].find((fit) => fit && fit.share >= MIN_GROUND_SHARE);
  const largest = find(({ normal }) => normal[2] > Math.cos(radians(45)));
  if (!largest) return undefined;
  // A table or a ramp may fill more of the picture than the floor does.
  const isCorrect = (plane: Plane): boolean => tiltOf(plane) <= TILT_DEG.warning && isAtBase(plane);
  const plane = isCorrect(largest) ? largest : (find(isCorrect) ?? largest);

  const tilt = tiltOf(plane);
  const belowM = belowBaseM(plane);
  const height = `${Math.abs(belowM).toFixed(2)} m ${belowM < 0 ? 'above' : 'below'} the base`;
  if (isCorrect(plane)) return finding('ok', 'floor', `Level within ${tilt.toFixed(1)}°, ${height}.`);
  if (tilt <= TILT_DEG.warning) {
    // A surface with points below it is a table, not the ground.
    const under = patches.patches.filter(({ point }) => heightOver(plane, point) < -UNDER_TABLE.metres);
    if (belowM < 0 && under.length > UNDER_TABLE.share * patches.sampled) return undefined;
    const unit = decoded.summary?.isFloat ? 'the unit of depth, which must be metres' : 'depth.unit';
    const fix = `if that is wrong, correct the camera's height in TF, or ${unit}`;
    const highBase = belowM > 0 ? ' If it is right, a frames.base that is on the floor ends this warning.' : '';
    return finding('warning', 'floor', `The ground is level but ${height}; ${fix}.${highBase}`);
  }
  const ahead = level(rotate(fixedFromOptical, UP));
  const [pitch, roll] = [ahead, leftOf(ahead)].map((axis) => -degrees(Math.asin(dot(plane.normal, axis))));
  const cause =
    Math.abs(pitch) > Math.abs(roll)
      ? `pitch is wrong: it looks ${Math.abs(pitch).toFixed(0)}° further ${pitch > 0 ? 'down' : 'up'} than TF says`
      : `roll is ${Math.abs(roll).toFixed(0)}° wrong`;
  return finding(
    tilt > TILT_DEG.error ? 'error' : 'warning',
    'floor',
    `The ground is ${tilt.toFixed(1)}° off level. The camera's ${cause}; correct its transform.`,
  );
}

/** Returns only the first problem, because it makes the later checks fail too. `ok` if the floor is right. */
export function depthFinding(capture: Capture, decoded: Decoded, settings: Settings): Finding | undefined {
  if (!decoded.summary) return capture.lidar && groundFinding(decoded, capture.placement!, settings);
  const unit = unitProblem(decoded.summary, settings.depth.max_range);
  if (unit) return finding('error', 'units', unit);
  const curve = curveProblem(capture, decoded, settings.depth.max_range);
  if (curve) return finding('error', 'floor', curve);
  return capture.placement && groundFinding(decoded, capture.placement, settings);
}
