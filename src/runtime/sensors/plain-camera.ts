// A camera with no ranges.
import { fault } from '../../core/contracts/index.ts';
import { observeFloor } from '../../core/perception/floor/index.ts';
import type { InputChecks } from '../checks/input-checks.ts';
import type { Sensor } from './sensor.ts';

const NO_DEPTH = fault(
  'no_depth',
  'Without depth there is a side but no goal; add a depth camera, or set depth.source to scan, points or floor.',
);
const NO_POSE = fault('no_transform', 'depth.source floor needs the camera’s height and tilt; give its pose.');

export function plainCamera(checks?: InputChecks): Sensor {
  return {
    fits: () => true,
    observe(capture, frame, decoded, settings) {
      if (checks?.wantsFrame(capture)) checks.checkFrame(capture, decoded, settings);
      if (settings.depth.source !== 'floor') return { frame, observation: NO_DEPTH };
      return { frame, observation: capture.placement ? observeFloor(frame, settings) : NO_POSE };
    },
  };
}
