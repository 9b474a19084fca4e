// A constant-velocity Kalman filter. The axes are independent and equally noisy, so they share one 2x2 covariance.
import { minus, plus, toSeconds, type Vec3 } from '../geometry/index.ts';
import { TRACKING } from './thresholds.ts';

export interface VelocityFilter {
  stampNs: bigint;
  position: Vec3;
  velocity: Vec3;
  covariance: { pp: number; pv: number; vv: number };
}

/** Starts a filter if there is none. */
export function updateFilter(
  filter: VelocityFilter | undefined,
  position: Vec3,
  errorM: number,
  stampNs: bigint,
): VelocityFilter {
  const { accelerationNoiseM2PerS3: noise, sigmasPerError } = TRACKING.filter;
  const variance = (errorM / sigmasPerError) ** 2;
  if (!filter) return { stampNs, position, velocity: [0, 0, 0], covariance: { pp: variance, pv: 0, vv: 1 } };
  const dt = toSeconds(stampNs - filter.stampNs);
  const before = filter.covariance;
  const pp = before.pp + 2 * dt * before.pv + dt * dt * before.vv + (noise * dt ** 3) / 3;
  const pv = before.pv + dt * before.vv + (noise * dt * dt) / 2;
  const vv = before.vv + noise * dt;
  const predicted = plus(filter.position, filter.velocity, dt);
  const innovation = minus(position, predicted);
  const positionGain = pp / (pp + variance);
  const velocityGain = pv / (pp + variance);
  return {
    stampNs,
    position: plus(predicted, innovation, positionGain),
    velocity: plus(filter.velocity, innovation, velocityGain),
    covariance: { pp: (1 - positionGain) * pp, pv: (1 - positionGain) * pv, vv: vv - velocityGain * pv },
  };
}

/** For the first view of a thing's middle. The step to it is no motion, and the velocity so far is a poor guess. */
export function resumeFilter(filter: VelocityFilter, position: Vec3, stampNs: bigint): VelocityFilter {
  const { pp, vv } = filter.covariance;
  return { ...filter, stampNs, position, covariance: { pp, pv: 0, vv: vv + TRACKING.filter.resumedSigmaMps ** 2 } };
}
