// A constant-velocity Kalman filter. The axes are independent and equally noisy, so they share one 2x2 covariance.
import { minus, plus, type Vec3 } from '../geometry/rigid.ts';
import { toSeconds } from '../geometry/time.ts';
import type { Segment } from '../perception/segment.ts';
import { TRACKING } from './thresholds.ts';

export interface VelocityFilter {
  stampNs: bigint;
  position: Vec3;
  velocity: Vec3;
  covariance: { pp: number; pv: number; vv: number };
}

/** Starts a filter if there is none. A cut segment is ignored, since its centroid is not that of the whole thing. */
export function updateFilter(filter: VelocityFilter | undefined, segment: Segment, stampNs: bigint): typeof filter {
  if (segment.cut) return filter;
  const { accelerationNoiseM2PerS3: noise, sigmasPerError } = TRACKING.filter;
  const variance = (segment.errorM / sigmasPerError) ** 2;
  if (!filter)
    return { stampNs, position: segment.centroid, velocity: [0, 0, 0], covariance: { pp: variance, pv: 0, vv: 1 } };
  const dt = toSeconds(stampNs - filter.stampNs);
  const before = filter.covariance;
  const pp = before.pp + 2 * dt * before.pv + dt * dt * before.vv + (noise * dt ** 3) / 3;
  const pv = before.pv + dt * before.vv + (noise * dt * dt) / 2;
  const vv = before.vv + noise * dt;
  const predicted = plus(filter.position, filter.velocity, dt);
  const innovation = minus(segment.centroid, predicted);
  const [positionGain, velocityGain] = [pp / (pp + variance), pv / (pp + variance)];
  return {
    stampNs,
    position: plus(predicted, innovation, positionGain),
    velocity: plus(filter.velocity, innovation, velocityGain),
    covariance: { pp: (1 - positionGain) * pp, pv: (1 - positionGain) * pv, vv: vv - velocityGain * pv },
  };
}
