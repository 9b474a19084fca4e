// Detects an image frame that has a body's axes (x forward, z up), which would turn every bearing and side.
import { fault, isFault, type Fault } from '../../core/contracts/index.ts';
import { angleBetween, axesOf, BODY_FROM_OPTICAL, radians } from '../../core/geometry/index.ts';
import type { Rigid, TfBuffer } from '../../core/geometry/index.ts';
import { AXES_ADVICE, CEILING_VIEW, looksAtCeiling } from '../../core/perception/depth/index.ts';

const SAME_AXES_RAD = radians(5);
/** A camera that really lies on its side is not turned further up than this. */
const MAX_SIDEWAYS_UP_RAD = radians(15);

const isNamedOptical = (frame: string): boolean => /optical/i.test(frame);

/** A robot's description often has the optical frame as a child of the one that its driver names. */
export function opticalChildProblem(tf: TfBuffer, imageFrame: string): Fault | undefined {
  if (isNamedOptical(imageFrame)) return undefined;
  const child = tf.frames().find((frame) => {
    if (!isNamedOptical(frame) || !tf.ancestors(frame).includes(imageFrame)) return false;
    const found = tf.lookup(imageFrame, frame, 0n);
    return !isFault(found) && angleBetween(found.targetFromSource, BODY_FROM_OPTICAL) < SAME_AXES_RAD;
  });
  if (!child) return undefined;
  return fault(
    'bad_calibration',
    `The image frame ${imageFrame} is x-forward, not optical; set frames.camera to ${child}.`,
  );
}

/** For a frame with no floor to check the pose against. */
export function opticalPoseProblem(fixedFromOptical: Rigid): Fault | undefined {
  if (looksAtCeiling(fixedFromOptical)) return CEILING_VIEW;
  const [right, down, forward] = axesOf(fixedFromOptical);
  // This is how a body's axes appear when the camera is tilted far down.
  const liesOnItsSide = right[2] < 0 && Math.abs(down[2]) < Math.sin(SAME_AXES_RAD);
  if (!liesOnItsSide || forward[2] < Math.sin(MAX_SIDEWAYS_UP_RAD)) return undefined;
  return fault('bad_calibration', `TF says that the camera lies on its side and looks up; ${AXES_ADVICE}.`);
}
