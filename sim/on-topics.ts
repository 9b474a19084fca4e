// The demo's room, robot and camera on real topics. The camera faces the robot, so its left is the robot's right.
import type { Header, Xyz } from '../src/core/contracts/messages.ts';
import type { Rigid } from '../src/core/geometry/rigid.ts';
import { TYPES } from '../src/io/bag/cdr.ts';
import { qosOf, type Node, type Publisher, type Rcl } from '../src/ros/client/rcl.ts';
import { asMessages, infoOf } from './camera-messages.ts';
import { move, rigidOf, ROBOT, START } from './rooms/robot.ts';
import { CAMERA, CROSSING, DemoRoom, ODOM_FROM_OPTICAL } from './scenes/demo-room.ts';
import { headerAt, START_S, transformOf } from './world.ts';
import { gapM } from '../src/evaluation/worlds/body.ts';
import { Walker } from '../src/evaluation/worlds/walker.ts';

export const STEP_S = 0.2;

/** Its clock stands still between two calls of `step`, so a busy machine changes nothing but the time it takes. */
export class Simulator {
  timeS = START_S;
  /** The least that there has been between the robot and anything else. */
  clearanceM = Infinity;
  /** How many have come on cmd_vel. */
  commands = 0;
  /** Until then, the person stands still. */
  isCrossing = false;
  readonly #room = new DemoRoom();
  readonly #person = new Walker(CROSSING, 'person');
  readonly #publishers: Record<'clock' | 'tf' | 'info' | 'image' | 'depth', Publisher>;
  #pose = START;
  #command = { speed: 0, turnRate: 0 };

  constructor(rcl: Rcl, node: Node) {
    const reliable = qosOf(rcl, 'reliable', 5);
    this.#publishers = {
      clock: node.createPublisher('rosgraph_msgs/msg/Clock', 'clock', reliable),
      tf: node.createPublisher(TYPES.tf, 'tf', reliable),
      info: node.createPublisher(TYPES.info, 'camera_info', reliable),
      image: node.createPublisher(TYPES.image, 'image', reliable),
      depth: node.createPublisher(TYPES.image, 'depth', reliable),
    };
    node
      .createPublisher(TYPES.tf, 'tf_static', qosOf(rcl, 'latched', 1))
      .publish(this.#fromOdom('camera_optical', ODOM_FROM_OPTICAL));
    node.createSubscription<{ linear: Xyz; angular: Xyz }>(
      'geometry_msgs/msg/Twist',
      'cmd_vel',
      qosOf(rcl, 'reliable', 1),
      ({ linear, angular }) => {
        this.#command = { speed: linear.x, turnRate: angular.z };
        this.commands++;
      },
    );
  }

  /** Moves everything on, and publishes one frame. Returns its header. */
  step(): Header {
    const { clock, tf, info, image, depth } = this.#publishers;
    const { speed, turnRate } = this.#command;
    this.timeS += STEP_S;
    this.#pose = move(this.#pose, { forwardM: speed * STEP_S, turnRad: turnRate * STEP_S });
    const { x, y } = this.#pose;
    if (this.isCrossing) this.#person.advance([x, y, 0], this.timeS, STEP_S);
    this.clearanceM = Math.min(this.clearanceM, gapM([...this.#room.bodies, this.#person.body], x, y) - ROBOT.radiusM);

    const header = headerAt(this.timeS, 'camera_optical');
    clock.publish({ clock: header.stamp });
    tf.publish(this.#fromOdom('base_link', rigidOf(this.#pose)));
    const messages = asMessages(this.#room.render(this.#pose, this.#person.body), header);
    info.publish(infoOf(CAMERA, header));
    image.publish(messages.color);
    depth.publish(messages.depth);
    return header;
  }

  #fromOdom(child: string, pose: Rigid): object {
    return { transforms: [transformOf('odom', child, pose, this.timeS)] };
  }
}
