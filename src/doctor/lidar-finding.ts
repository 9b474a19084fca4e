// What `doctor` says about a scan or a cloud.
import { degrees, rotate, UP } from '../core/geometry/rigid.ts';
import { toSeconds } from '../core/geometry/time.ts';
import type { Capture, Decoded } from '../io/sensors/capture.ts';
import { depthOfCloud } from '../io/sensors/cloud-depth.ts';
import { beamsOf } from '../io/sensors/lidar.ts';
import { finding, type Finding } from '../runtime/checks/finding.ts';
import type { Survey } from './survey.ts';

const MAX_TILT_DEG = 10;

export function lidarFinding(
  { lidar, placement }: Capture,
  { camera }: Decoded,
  { topics, lidarStampsNs }: Survey,
): Finding {
  const { message, fixedFromSensor, fixedFromBase } = lidar!;
  const beams = beamsOf(lidar!);
  const seconds = toSeconds(lidarStampsNs.at(-1)! - lidarStampsNs[0]);
  const rate = seconds > 0 ? ` at ${((lidarStampsNs.length - 1) / seconds).toFixed(1)} Hz` : '';
  const text = `${topics.scan ?? topics.points}: ${beams.hits.length / 3} points${rate}`;
  if (beams.hits.length === 0)
    return finding('error', 'lidar', `${text}; check the sensor, and that nothing covers it.`);
  if (!('ranges' in message)) {
    const isImage = depthOfCloud(beams, { camera, fixedFromOptical: placement!.fixedFromOptical });
    return finding('ok', 'lidar', `${text}, used as ${isImage ? 'a depth image' : 'the sweep of a 3D lidar'}.`);
  }
  const tiltDeg = degrees(Math.acos(Math.min(1, Math.abs(rotate(fixedFromSensor, UP)[2]))));
  if (tiltDeg > MAX_TILT_DEG)
    return finding(
      'warning',
      'lidar',
      `${text}, but by TF its plane is ${tiltDeg.toFixed(0)}° off level; check its transform.`,
    );
  const heightM = fixedFromSensor.translation[2] - fixedFromBase.translation[2];
  return finding(
    'ok',
    'lidar',
    `${text}. It sees only what crosses its plane, ${heightM.toFixed(2)} m above the base.`,
  );
}
