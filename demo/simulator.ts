// A room, a robot and a camera on real topics. The camera faces the robot, so its left is the robot's right.
import { TYPES } from '../src/io/bag/cdr.ts';
import type { Header, Xyz } from '../src/core/contracts/messages.ts';
import { pinhole } from '../src/core/geometry/camera.ts';
import { heading, plus, toPose, yawPose, type Rigid, type Vec3 } from '../src/core/geometry/rigid.ts';
import { nsToStamp } from '../src/core/geometry/time.ts';
import { qosOf, type Node, type Rcl } from '../src/ros/client/rcl.ts';
import { wallTimeNs } from '../src/ros/inputs/subscriptions.ts';
import { infoOf } from '../src/io/sensors/calibration.ts';
import { asMessages, mountPose, render } from '../src/evaluation/synthetic/render.ts';
import type { Solid } from '../src/evaluation/synthetic/shapes.ts';

export const OBSTACLE: Solid = {
  shape: 'box',
  centre: [1.5, -0.05, 0.2],
  size: [0.45, 0.8, 0.4],
  yawRad: 0.15,
  color: [40, 85, 225],
};
const THINGS: Solid[] = [
  OBSTACLE,
  { shape: 'sphere', centre: [3.0, 0.5, 0.17], size: [0.34, 0.34, 0.34], color: [230, 40, 35] },
  { shape: 'cylinder', centre: [2.4, -1.15, 0.25], size: [0.3, 0.3, 0.5], color: [45, 170, 80] },
  { shape: 'box', centre: [-1.2, 0, 1.25], size: [0.1, 14, 2.5], color: [235, 235, 230] },
];
const CAMERA = pinhole(640, 480, 62);
const ODOM_FROM_OPTICAL = mountPose({ position: [4.7, 0, 2.2], yaw: 180, pitch: 38 });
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
  let [yawRad, movedMs] = [0, performance.now()];
  function move(): void {
    const seconds = Math.min(0.2, (performance.now() - movedMs) / 1000);
    movedMs = performance.now();
    yawRad += command.turnRate * seconds;
    if (command.speed !== 0) path.push(plus(path.at(-1)!, heading(yawRad), command.speed * seconds));
    tf.publish(transform(headerIn('odom'), 'base_link', yawPose(path.at(-1)!, yawRad)));
  }

  let drawn: { pose: string; rendering: ReturnType<typeof render> } | undefined;
  function publishFrame(): void {
    move();
    const [header, at] = [headerIn('camera_optical'), path.at(-1)!];
    const robot: Solid[] = [
      { shape: 'cylinder', centre: plus(at, [0, 0, 0.1]), size: [0.4, 0.4, 0.2], color: [70, 75, 85] },
      {
        shape: 'sphere',
        centre: plus(plus(at, [0, 0, 0.21]), heading(yawRad), 0.11),
        size: [0.12, 0.12, 0.12],
        color: [250, 250, 250],
      },
    ];
    // The picture is reused while the robot stands still, which leaves the CPU to the model.
    const pose = [...at, yawRad].join();
    if (drawn?.pose !== pose) drawn = { pose, rendering: render([...THINGS, ...robot], CAMERA, ODOM_FROM_OPTICAL) };
    const messages = asMessages(drawn.rendering, header);
    info.publish(infoOf(CAMERA, header));
    image.publish(messages.color);
    depth.publish(messages.depth);
  }

  const timers = [setInterval(move, PERIOD_MS.motion), setInterval(publishFrame, PERIOD_MS.camera)];
  return { path, stop: () => timers.forEach(clearInterval) };
}
