// What `doctor` says about a scan or a cloud in which the checks find nothing wrong.
import { toSeconds } from '../core/geometry/index.ts';
import type { Capture, Decoded } from '../io/sensors/capture.ts';
import { depthOfCloud } from '../io/sensors/cloud-depth.ts';
import { beamsOf } from '../io/sensors/lidar.ts';
import { finding, type Finding } from '../runtime/checks/finding.ts';
import type { Survey } from './survey.ts';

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
  if (!('ranges' in message)) {
    const isImage = depthOfCloud(beams, { camera, fixedFromOptical: placement!.fixedFromOptical });
    return finding('ok', 'lidar', `${text}, used as ${isImage ? 'a depth image' : 'the sweep of a 3D lidar'}.`);
  }
  const heightM = fixedFromSensor.translation[2] - fixedFromBase.translation[2];
  return finding(
    'ok',
    'lidar',
    `${text}. It sees only what crosses its plane, ${heightM.toFixed(2)} m above the base.`,
  );
}
