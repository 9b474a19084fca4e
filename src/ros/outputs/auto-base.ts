// With no robot, the base is placed below the camera, and TF is told where.
import { frameName, invert, toPose } from '../../core/geometry/index.ts';
import type { Frame } from '../../core/perception/index.ts';
import type { Settings } from '../../io/config/settings.ts';

/** For /tf_static. */
export function autoBaseMessageOf({ color, fixedFromOptical }: Frame, { frames }: Settings): object {
  const { position, orientation } = toPose(invert(fixedFromOptical));
  const header = { ...color.header, frame_id: frameName(color.header.frame_id) };
  return {
    transforms: [{ header, child_frame_id: frames.base, transform: { translation: position, rotation: orientation } }],
  };
}
