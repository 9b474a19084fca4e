// The robot's 2D lidar in a room.
import { compose, yawPose } from '../../src/core/geometry/rigid.ts';
import type { Frame } from '../../src/core/perception/frame.ts';
import type { LidarCapture } from '../../src/io/sensors/lidar.ts';
import { scanMessage, scanOf } from '../lidars.ts';
import type { Part } from '../solids.ts';
import { inBodyBand, partsOf } from './geometry.ts';
import type { FloorPose } from './robot.ts';
import type { Room } from './room.ts';

const HEIGHT_M = 0.18;

export function captureScan(room: Room, solids: Part[], { x, y, yawRad }: FloorPose, frame: Frame): LidarCapture {
  const { stampNs, fixedFromBase } = frame;
  const ranges = scanOf(solids, [x, y, HEIGHT_M], yawRad).map((metres) => metres + 0.02 * (room.random() - 0.5));
  const message = scanMessage(0, ranges);
  const fixedFromSensor = compose(fixedFromBase, yawPose([0, 0, HEIGHT_M], 0));
  return { stampNs, topic: '/scan', message: room.editScan?.(message) ?? message, fixedFromSensor, fixedFromBase };
}

/** Whether some part of each thing that the robot could touch crosses the scan's plane. */
export function isSeenByScan({ solids, pits }: Room): boolean {
  const crosses = ({ centre, size }: Part): boolean => Math.abs(centre[2] - HEIGHT_M) < size[2] / 2;
  const isSeen = (solid: Part): boolean =>
    crosses(solid) || (solid.name !== 'carton' && partsOf(solids, solid.name).some(crosses));
  return pits.length === 0 && solids.filter(inBodyBand).every(isSeen);
}
