// A robot for Nav2 to drive, with a depth camera and a lidar, in a room whose map has only the walls.
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { footprint } from '../../../src/core/geometry/planar.ts';
import { compose, heading, invert, minus, plus, toPose, toXyz, yawPose } from '../../../src/core/geometry/rigid.ts';
import { mountPose, render } from '../../../src/evaluation/synthetic/render.ts';
import { TYPES } from '../../../src/io/bag/cdr.ts';
import { qosOf } from '../../../src/ros/client/rcl.ts';
import { FORWARD, headerAt, transformOf, wall } from '../../../sim/world.ts';
import { asMessages, infoOf } from '../../../sim/camera-messages.ts';

export const ROOM = { x: [-1.5, 7], y: [-3, 3], cellM: 0.05 };
const WALLS = [wall(-1.5, 0, 0.2, 6), wall(7, 0, 0.2, 6), wall(2.75, -3, 8.5, 0.2), wall(2.75, 3, 8.5, 0.2)];
/** Not the identity, so that a wall or a goal in the wrong frame is in the wrong place. */
const MAP_FROM_ODOM = yawPose([1.5, -2, 0], 0.7);
const CAMERA = pinhole(160, 120);
const BASE_FROM_OPTICAL = mountPose(FORWARD);
const PERIOD_MS = { motion: 40, sensors: 200 };
const RAYS = 360;

const nowS = () => Date.now() / 1000;

function roomMap() {
  const [width, height] = [ROOM.x, ROOM.y].map(([from, to]) => Math.round((to - from) / ROOM.cellM));
  const isEdge = (at, count) => at < 2 || at >= count - 2;
  return {
    header: headerAt(nowS(), 'map'),
    info: { resolution: ROOM.cellM, width, height, origin: toPose(yawPose([ROOM.x[0], ROOM.y[0], 0], 0)) },
    data: Int8Array.from({ length: width * height }, (_, cell) =>
      isEdge(cell % width, width) || isEdge(Math.floor(cell / width), height) ? 100 : 0,
    ),
  };
}

function scanOf(solids, from, yawRad) {
  const across = (a, b) => a[0] * b[1] - a[1] * b[0];
  const edges = solids.flatMap((solid) =>
    footprint(solid).map((corner, i, all) => [minus(corner, from), minus(all[(i + 1) % 4], corner)]),
  );
  const stepRad = (2 * Math.PI) / RAYS;
  const ranges = Float32Array.from({ length: RAYS }, (_, i) => {
    const ray = heading(yawRad + i * stepRad);
    const hits = edges.map(([start, edge]) => [edge, ray].map((one) => across(start, one) / across(ray, edge)));
    return Math.min(...hits.filter(([range, share]) => range > 0 && share >= 0 && share <= 1).map(([range]) => range));
  });
  return { angle_min: 0, angle_max: (RAYS - 1) * stepRad, angle_increment: stepRad, range_max: 12, ranges };
}

/** Positions are in the map. */
export function simulateRobot(rcl, node, { isLocalised = true } = {}) {
  const publisher = (type, topic, kind, depth = 5) => node.createPublisher(type, topic, qosOf(rcl, kind, depth));
  const [image, depth] = ['image', 'depth'].map((topic) => publisher(TYPES.image, topic, 'sensor'));
  const info = publisher(TYPES.info, 'camera_info', 'sensor');
  const scan = publisher(TYPES.scan, 'scan', 'sensor');
  const tf = publisher(TYPES.tf, 'tf', 'reliable', 100);
  const odometry = publisher('nav_msgs/msg/Odometry', 'odom', 'reliable');
  publisher(TYPES.grid, 'map', 'latched', 1).publish(roomMap());
  const publishStatic = (...transform) =>
    publisher(TYPES.tf, 'tf_static', 'latched', 1).publish({ transforms: [transformOf(...transform)] });
  const localise = () => publishStatic('map', 'odom', MAP_FROM_ODOM);
  publishStatic('base_link', 'optical', BASE_FROM_OPTICAL);
  if (isLocalised) localise();

  const still = { linear: toXyz([0, 0, 0]), angular: toXyz([0, 0, 0]) };
  let twist = still;
  let commandedS = 0;
  let movedS = nowS();
  node.createSubscription('geometry_msgs/msg/Twist', 'cmd_vel', qosOf(rcl, 'reliable', 1), (message) => {
    twist = message;
    commandedS = nowS();
  });

  const robot = {
    solids: [],
    /** Seen by the lidar, but not by the camera. */
    panes: [],
    /** While set, the wheels spin, and the robot stays where it is. */
    isJackedUp: false,
    localise,
    at: [0, 0, 0],
    yawRad: 0,
    path: [],
    hasCamera: true,
    /** When Nav2 last asked for any motion. */
    drivenS: 0,
    restart: (solids) => Object.assign(robot, { solids, at: [0, 0, 0], yawRad: 0, path: [], hasCamera: true }),
    stop: () => timers.forEach(clearInterval),
  };

  function move() {
    const seconds = robot.isJackedUp ? 0 : Math.min(0.2, nowS() - movedS);
    movedS = nowS();
    if (movedS - commandedS > 1) twist = still;
    if (twist.linear.x !== 0 || twist.angular.z !== 0) robot.drivenS = movedS;
    robot.yawRad += twist.angular.z * seconds;
    robot.at = plus(robot.at, heading(robot.yawRad), twist.linear.x * seconds);
    robot.path.push(robot.at);
    const odomFromBase = compose(invert(MAP_FROM_ODOM), yawPose(robot.at, robot.yawRad));
    tf.publish({ transforms: [transformOf('odom', 'base_link', odomFromBase, movedS)] });
    odometry.publish({ header: headerAt(movedS, 'odom'), child_frame_id: 'base_link', twist: { twist } });
  }

  function sense() {
    move();
    const solids = [...robot.solids, ...WALLS];
    const header = headerAt(movedS, 'optical');
    scan.publish({
      header: headerAt(movedS, 'base_link'),
      ...scanOf([...solids, ...robot.panes], robot.at, robot.yawRad),
    });
    if (!robot.hasCamera || image.subscriptionCount === 0) return;
    const messages = asMessages(
      render(solids, CAMERA, compose(yawPose(robot.at, robot.yawRad), BASE_FROM_OPTICAL)),
      header,
    );
    info.publish(infoOf(CAMERA, header));
    image.publish(messages.color);
    depth.publish(messages.depth);
  }

  const timers = [setInterval(move, PERIOD_MS.motion), setInterval(sense, PERIOD_MS.sensors)];
  return robot;
}
