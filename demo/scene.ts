// The demo's room and its walker, round a simulated robot. The camera faces the robot, so its left is the robot's right.
import { ROBOT, START, type FloorPose } from '../sim/rooms/robot.ts';
import type { Surroundings } from '../sim/ros/robot.ts';
import { CAMERA, CROSSING, DemoRoom, ODOM_FROM_OPTICAL } from '../sim/scenes/demo-room.ts';
import { gapM } from '../src/evaluation/worlds/body.ts';
import { Walker } from '../src/evaluation/worlds/walker.ts';

export class Scene {
  /** The least that there has been between the robot and anything else. */
  clearanceM = Infinity;
  /** Until then, the person stands still. */
  isCrossing = false;
  readonly #room = new DemoRoom();
  readonly #person = new Walker(CROSSING, 'person');
  readonly surroundings: Surroundings = {
    start: START,
    camera: CAMERA,
    mount: ODOM_FROM_OPTICAL,
    viewFrom: (_, robot) => this.#room.render(robot, this.#person.body),
  };

  advance({ x, y }: FloorPose, nowS: number, stepS: number): void {
    if (this.isCrossing) this.#person.advance([x, y, 0], nowS, stepS);
    this.clearanceM = Math.min(this.clearanceM, gapM([...this.#room.bodies, this.#person.body], x, y) - ROBOT.radiusM);
  }
}
