// A constant-velocity Kalman filter. The axes are alike and independent, so they share one 2x2 covariance.
import { minus, plus, type Vec3 } from '../geometry/rigid.ts';
import { toSeconds } from '../geometry/time.ts';

export interface VelocityFilter {
  stampNs: bigint;
  position: Vec3;
  velocity: Vec3;
  covariance: { pp: number; pv: number; vv: number };
}

/** In m²/s³: follows a change of pace in about half a second. */
const ACCELERATION_NOISE = 0.01;

export function startFilter(position: Vec3, sigmaM: number, stampNs: bigint): VelocityFilter {
  return { stampNs, position, velocity: [0, 0, 0], covariance: { pp: sigmaM ** 2, pv: 0, vv: 1 } };
}

export function updateFilter(filter: VelocityFilter, measured: Vec3, sigmaM: number, stampNs: bigint): VelocityFilter {
  const dt = toSeconds(stampNs - filter.stampNs);
  const before = filter.covariance;
  const pp = before.pp + 2 * dt * before.pv + dt * dt * before.vv + (ACCELERATION_NOISE * dt ** 3) / 3;
  const pv = before.pv + dt * before.vv + (ACCELERATION_NOISE * dt * dt) / 2;
  const vv = before.vv + ACCELERATION_NOISE * dt;
  const predicted = plus(filter.position, filter.velocity, dt);
  const surprise = minus(measured, predicted);
  const [positionGain, velocityGain] = [pp / (pp + sigmaM ** 2), pv / (pp + sigmaM ** 2)];
  return {
    stampNs,
    position: plus(predicted, surprise, positionGain),
    velocity: plus(filter.velocity, surprise, velocityGain),
    covariance: { pp: (1 - positionGain) * pp, pv: (1 - positionGain) * pv, vv: vv - velocityGain * pv },
  };
}
