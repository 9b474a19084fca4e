// The demo's room, robot and camera on real topics. The camera faces the robot, so its left is the robot's right.
import { TYPES } from '../src/io/bag/cdr.ts';
import type { Header, Xyz } from '../src/core/contracts/messages.ts';
import { heading, plus, toPose, yawPose, type Rigid, type Vec3 } from '../src/core/geometry/rigid.ts';
import { nsToStamp } from '../src/core/geometry/time.ts';
import { qosOf, type Node, type Rcl } from '../src/ros/client/rcl.ts';
import { wallTimeNs } from '../src/ros/inputs/subscriptions.ts';
import type { Rendering } from '../src/evaluation/synthetic/render.ts';
import { CAMERA, ODOM_FROM_OPTICAL, renderRoom } from './scenes/demo-room.ts';
import { asMessages, infoOf } from './camera-messages.ts';

const PERIOD_MS = { motion: 25, camera: 200 };

function transform(header: Header, child: string, pose: Rigid): object {
  const { position, orientation } = toPose(pose);
  return {
    transforms: [{ header, child_frame_id: child, transform: { translation: position, rotation: orientation } }],
  };
}

/** Returns the path that the robot has driven, which grows, and a way to stop. */
export function simulate(rcl: Rcl, node: Node): { path: Vec3[]; stop(): void } {
  const headerIn = (frame_id: string): Header => ({ stamp: nsToStamp(wallTimeNs()), frame_id });
  const [image, depth] = ['image', 'depth'].map((topic) =>
    node.createPublisher(TYPES.image, topic, qosOf(rcl, 'sensor', 5)),
  );
  const info = node.createPublisher(TYPES.info, 'camera_info', qosOf(rcl, 'sensor', 5));
  const tf = node.createPublisher(TYPES.tf, 'tf', qosOf(rcl, 'reliable', 100));
  node
    .createPublisher(TYPES.tf, 'tf_static', qosOf(rcl, 'latched', 1))
    .publish(transform(headerIn('odom'), 'camera_optical', ODOM_FROM_OPTICAL));
  let command = { speed: 0, turnRate: 0 };
  node.createSubscription<{ linear: Xyz; angular: Xyz }>(
    'geometry_msgs/msg/Twist',
    'cmd_vel',
    qosOf(rcl, 'reliable', 1),
    ({ linear, angular }) => {
      command = { speed: linear.x, turnRate: angular.z };
    },
  );

  const path: Vec3[] = [[0, 0, 0]];
  let yawRad = 0;
  let movedMs = performance.now();
  function move(): void {
    const seconds = Math.min(0.2, (performance.now() - movedMs) / 1000);
    movedMs = performance.now();
    yawRad += command.turnRate * seconds;
    if (command.speed !== 0) path.push(plus(path.at(-1)!, heading(yawRad), command.speed * seconds));
    tf.publish(transform(headerIn('odom'), 'base_link', yawPose(path.at(-1)!, yawRad)));
  }

  let drawn: { pose: string; rendering: Rendering } | undefined;
  function publishFrame(): void {
    move();
    const header = headerIn('camera_optical');
    const at = path.at(-1)!;
    // The picture is reused while the robot stands still, which leaves the CPU to the model.
    const pose = [...at, yawRad].join();
    if (drawn?.pose !== pose) drawn = { pose, rendering: renderRoom(at, yawRad) };
    const messages = asMessages(drawn.rendering, header);
    info.publish(infoOf(CAMERA, header));
    image.publish(messages.color);
    depth.publish(messages.depth);
  }

  const timers = [setInterval(move, PERIOD_MS.motion), setInterval(publishFrame, PERIOD_MS.camera)];
  return { path, stop: () => timers.forEach(clearInterval) };
}
