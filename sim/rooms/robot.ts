// A differential-drive robot that only ever follows the next pose.
import type { Decision } from '../../src/core/contracts/messages.ts';
import { yawPose, type Rigid } from '../../src/core/geometry/rigid.ts';
import type { OdometryError } from './room.ts';

export const ROBOT = { radiusM: 0.25, heightM: 1.5, speed: 0.3, turnRate: 1.2 };
/** In metres and radians for each square second. `turnGain` is the turn rate for each radian that is left. */
const INERTIA = { acceleration: 0.8, turnAcceleration: 4, delayS: 0.1, turnGain: 2.5, maxDrivingRad: 0.15 };

export interface FloorPose {
  x: number;
  y: number;
  yawRad: number;
}

export interface Command {
  turnRad: number;
  forwardM: number;
}

export const START: FloorPose = { x: 0, y: 0, yawRad: 0 };
const NO_ERROR: OdometryError = { distance: 0, turn: 0, radPerM: 0 };

export const rigidOf = ({ x, y, yawRad }: FloorPose): Rigid => yawPose([x, y, 0], yawRad);

/** The robot turns to the next pose and drives to it. A pose on the spot tells it to look that way. */
export function commandFor(decision: Decision, stepS: number, speed = ROBOT.speed): Command {
  if (decision.status !== 'ok') return { turnRad: 0, forwardM: 0 };
  const { position, orientation } = decision.vias[0] ?? decision.goal;
  const awayM = Math.hypot(position.x, position.y);
  const isOnTheSpot = awayM <= 0.05;
  const wantedRad = isOnTheSpot ? 2 * Math.atan(orientation.z / orientation.w) : Math.atan2(position.y, position.x);
  const mayDrive = !isOnTheSpot && Math.abs(wantedRad) < 0.3;
  return {
    turnRad: Math.max(-ROBOT.turnRate * stepS, Math.min(ROBOT.turnRate * stepS, wantedRad)),
    forwardM: mayDrive ? Math.min(awayM, speed * stepS) : 0,
  };
}

/** The same follower, on a base whose speeds change gradually, and only after a delay. */
export class Chassis {
  readonly #stepS: number;
  readonly #waiting: Command[];
  #moving: Command = { turnRad: 0, forwardM: 0 };

  constructor(stepS: number) {
    this.#stepS = stepS;
    this.#waiting = Array.from({ length: Math.ceil(INERTIA.delayS / stepS) }, () => this.#moving);
  }

  /** What it drives in this step. */
  follow(decision: Decision): Command {
    const stepS = this.#stepS;
    const { acceleration, turnAcceleration, turnGain, maxDrivingRad } = INERTIA;
    // What is left to do within the time that the gain stands for.
    const left = commandFor(decision, 1 / turnGain);
    const forwardM = Math.abs(left.turnRad) < maxDrivingRad ? left.forwardM : 0;
    this.#waiting.push({ turnRad: left.turnRad * turnGain * stepS, forwardM: forwardM * turnGain * stepS });
    const wanted = this.#waiting.shift()!;
    const towards = (from: number, to: number, rate: number): number =>
      from + Math.max(-rate * stepS ** 2, Math.min(rate * stepS ** 2, to - from));
    return (this.#moving = {
      turnRad: towards(this.#moving.turnRad, wanted.turnRad, turnAcceleration),
      forwardM: towards(this.#moving.forwardM, wanted.forwardM, acceleration),
    });
  }
}

export function move(pose: FloorPose, { turnRad, forwardM }: Command, error = NO_ERROR): FloorPose {
  const yawRad = pose.yawRad + turnRad * (1 + error.turn) + forwardM * error.radPerM;
  const metres = forwardM * (1 + error.distance);
  return { x: pose.x + metres * Math.cos(yawRad), y: pose.y + metres * Math.sin(yawRad), yawRad };
}
