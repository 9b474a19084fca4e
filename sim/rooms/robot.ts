// A differential-drive robot that only ever follows the next pose.
import type { Decision } from '../../src/core/contracts/messages.ts';
import { yawPose, type Rigid } from '../../src/core/geometry/rigid.ts';
import type { OdometryError } from './room.ts';

export const ROBOT = { radiusM: 0.25, heightM: 1.5, speed: 0.3, turnRate: 1.2 };

export interface FloorPose {
  x: number;
  y: number;
  yawRad: number;
}

interface Command {
  turnRad: number;
  forwardM: number;
}

export const START: FloorPose = { x: 0, y: 0, yawRad: 0 };
const NO_ERROR: OdometryError = { distance: 0, turn: 0, radPerM: 0 };

export const rigidOf = ({ x, y, yawRad }: FloorPose): Rigid => yawPose([x, y, 0], yawRad);

/** The robot turns to the next pose and drives to it. A pose on the spot tells it to look that way. */
export function commandFor(decision: Decision, stepS: number): Command {
  if (decision.status !== 'ok') return { turnRad: 0, forwardM: 0 };
  const { position, orientation } = decision.vias[0] ?? decision.goal;
  const awayM = Math.hypot(position.x, position.y);
  const isOnTheSpot = awayM <= 0.05;
  const wantedRad = isOnTheSpot ? 2 * Math.atan(orientation.z / orientation.w) : Math.atan2(position.y, position.x);
  const mayDrive = !isOnTheSpot && Math.abs(wantedRad) < 0.3;
  return {
    turnRad: Math.max(-ROBOT.turnRate * stepS, Math.min(ROBOT.turnRate * stepS, wantedRad)),
    forwardM: mayDrive ? Math.min(awayM, ROBOT.speed * stepS) : 0,
  };
}

export function move(pose: FloorPose, { turnRad, forwardM }: Command, error = NO_ERROR): FloorPose {
  const yawRad = pose.yawRad + turnRad * (1 + error.turn) + forwardM * error.radPerM;
  const metres = forwardM * (1 + error.distance);
  return { x: pose.x + metres * Math.cos(yawRad), y: pose.y + metres * Math.sin(yawRad), yawRad };
}
