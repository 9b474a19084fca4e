// Where the camera and the robot were when a frame was taken.
import { isFault } from '../../core/contracts/index.ts';
import type { TfBuffer, TfFault, Vec3 } from '../../core/geometry/index.ts';
import type { Placement } from './capture.ts';

export interface FrameNames {
  base: string;
  fixed: string;
  tool: string;
}

/** An arm's links: the segments from its base to its tool. Empty if TF does not have that chain. */
function linksAt(tf: TfBuffer, { base, fixed, tool }: FrameNames, stampNs: bigint): [Vec3, Vec3][] | TfFault {
  const chain = tool ? tf.ancestors(tool) : [];
  const joints: Vec3[] = [];
  for (const frame of chain.slice(0, chain.indexOf(base) + 1)) {
    const found = tf.lookupSensor(fixed, frame, stampNs);
    if (isFault(found)) return found;
    joints.push(found.targetFromSource.translation);
  }
  return joints.slice(1).map((joint, i) => [joints[i], joint]);
}

/** The camera is placed at the depth image's stamp, since that is what the geometry comes from. */
export function placementAt(
  tf: TfBuffer,
  frames: FrameNames,
  optical: string,
  stampNs: bigint,
  depthStampNs: bigint,
): Placement | TfFault {
  const base = tf.lookupSensor(frames.fixed, frames.base, stampNs);
  if (isFault(base)) return base;
  const camera = tf.lookupSensor(frames.fixed, optical, depthStampNs);
  if (isFault(camera)) return camera;
  const body = linksAt(tf, frames, depthStampNs);
  return isFault(body)
    ? body
    : { fixedFromBase: base.targetFromSource, fixedFromOptical: camera.targetFromSource, body };
}
