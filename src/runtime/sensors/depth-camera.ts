// A depth image. For a camera with no robot, it also says where the base is: on the surface below the camera.
import { fault, isFault, type Fault } from '../../core/contracts/index.ts';
import { radians, type Rigid } from '../../core/geometry/index.ts';
import { baseUnderCamera } from '../../core/perception/depth/index.ts';
import type { Frame, Observation } from '../../core/perception/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import { unitProblem } from '../checks/depth-checks.ts';
import type { InputChecks } from '../checks/input-checks.ts';
import { unlessUseless, type Observed, type Perceiver, type Sensor } from './sensor.ts';

function isStillUnderBase(observation: Observation | Fault): boolean {
  if (isFault(observation)) return observation.status !== 'bad_calibration';
  const { normal, offset } = observation.support;
  return normal[2] > Math.cos(radians(4)) && Math.abs(offset) < 0.05;
}

export function depthCamera(perceive: Perceiver, checks?: InputChecks): Sensor {
  let baseFromOptical: Rigid | undefined;

  async function withNoRobot(given: Frame, settings: Settings): Promise<Observed | Fault> {
    if (baseFromOptical) {
      const frame = { ...given, fixedFromOptical: baseFromOptical };
      const observation = await perceive(frame, settings);
      if (isStillUnderBase(observation)) return { frame, observation };
    }
    const base = baseUnderCamera(given);
    if (isFault(base)) return base;
    baseFromOptical = base;
    const frame = { ...given, fixedFromOptical: base };
    return { frame, observation: await perceive(frame, settings), baseChanged: true };
  }

  return {
    fits: ({ depth }) => depth !== undefined,
    async observe(capture, frame, decoded, settings) {
      if (checks?.wantsFrame(capture)) checks.checkFrame(capture, decoded, settings);
      // Depth in the wrong unit looks like missing depth or a missing floor, and the advice for those would be wrong.
      const wrongUnit = unitProblem(decoded.summary!, settings.depth.max_range);
      const explained = (problem: Fault): Fault => (wrongUnit ? fault('no_depth', wrongUnit) : problem);
      const seen = capture.placement
        ? { frame, observation: await perceive(frame, settings) }
        : await withNoRobot(frame, settings);
      if (isFault(seen)) return explained(seen);
      return isFault(seen.observation) ? unlessUseless({ ...seen, observation: explained(seen.observation) }) : seen;
    },
  };
}
