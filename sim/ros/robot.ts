// A differential-drive robot on real topics, with a depth camera, and perhaps a 2D lidar and exact localisation in a map.
// It publishes /clock. That stands still while a frame is rendered, so on busy cores the whole run slows down.
import type { Header, Xyz } from '../../src/core/contracts/messages.ts';
import type { Camera } from '../../src/core/geometry/camera.ts';
import { compose, invert, toXyz, yawPose, type Rigid } from '../../src/core/geometry/rigid.ts';
import { mountPose, type Mount } from '../../src/evaluation/synthetic/render.ts';
import { TYPES } from '../../src/io/bag/cdr.ts';
import { qosOf, type Node, type Publisher, type Rcl } from '../../src/ros/client/rcl.ts';
import { asMessages, infoOf, type View } from '../camera-messages.ts';
import { scanMessage } from '../lidars.ts';
import { move, rigidOf, type FloorPose } from '../rooms/robot.ts';
import type { OdometryError } from '../rooms/room.ts';
import { headerAt, START_S, transformOf } from '../world.ts';

/** The world's frame is the map's. */
export interface Surroundings {
  start: FloorPose;
  camera: Camera;
  /** On the robot, or else the camera's pose in the world, which needs odometry that does not drift. */
  mount: Mount | Rigid;
  odometry?: OdometryError;
  /** An OccupancyGrid. Without one, the odometry starts in the world's frame. */
  map?: object;
  viewFrom(worldFromOptical: Rigid, robot: FloorPose): View;
  /** From the robot's heading anticlockwise. */
  scanFrom?(pose: FloorPose): Float32Array;
}

export const SENSORS = ['color', 'depth', 'scan', 'odometry'] as const;
export type Sensor = (typeof SENSORS)[number];

/** Nav2 counts its default_server_timeout, 20 ms, on this clock, and adds a wait of 5 ms. One step must not use it up. */
const STEP_MS = 14;
const STEPS_PER_FRAME = 14;
/** The base stops when its commands do. */
const COMMAND_TIMEOUT_S = 1;
/** AMCL dates its transform ahead by this much. */
const LOCALISATION_AHEAD_S = 1;
/** Nav2's stock collision monitor reads the scan from this height up. */
const LIDAR_HEIGHT_M = 0.18;
/** Not the map's origin, so that a wall or a goal in the wrong frame is in the wrong place. */
const FIRST_ODOMETRY: FloorPose = { x: 1.5, y: -2, yawRad: 0.7 };

const isFixed = (mount: Mount | Rigid): mount is Rigid => 'rotation' in mount;

/** Its clock runs after `start`, or else only with each call of `advance`. */
export class SimulatedRobot {
  nowS = START_S;
  pose: FloorPose;
  /** When it was last told to move. */
  drivenS = START_S;
  /** How many have come on cmd_vel. */
  commandCount = 0;
  /** These send nothing. */
  readonly lost = new Set<Sensor | 'localisation'>();
  /** Where this holds, the wheels slip and the robot stays. */
  isStuckAt: (pose: FloorPose) => boolean = () => false;
  onStep: () => void = () => {};
  readonly #surroundings: Surroundings;
  readonly #topics: Record<'clock' | 'tf' | 'odometry' | 'scan' | 'info' | 'color' | 'depth', Publisher>;
  #timer?: NodeJS.Timeout;
  #odometry: FloorPose;
  #command = { speed: 0, turnRate: 0, atS: 0 };

  constructor(rcl: Rcl, node: Node, surroundings: Surroundings) {
    const publisher = (type: string, topic: string, kind: Parameters<typeof qosOf>[1], depth = 5): Publisher =>
      node.createPublisher(type, topic, qosOf(rcl, kind, depth));
    this.#surroundings = surroundings;
    const { start, map, mount } = surroundings;
    this.pose = start;
    this.#odometry = map ? FIRST_ODOMETRY : start;
    this.#topics = {
      clock: publisher('rosgraph_msgs/msg/Clock', 'clock', 'reliable', 1),
      tf: publisher(TYPES.tf, 'tf', 'reliable', 100),
      odometry: publisher('nav_msgs/msg/Odometry', 'odom', 'reliable'),
      scan: publisher(TYPES.scan, 'scan', 'sensor'),
      info: publisher(TYPES.info, 'camera_info', 'sensor'),
      color: publisher(TYPES.image, 'image', 'sensor'),
      depth: publisher(TYPES.image, 'depth', 'sensor'),
    };
    if (map) publisher(TYPES.grid, 'map', 'latched', 1).publish(map);
    publisher(TYPES.tf, 'tf_static', 'latched', 1).publish({
      transforms: [
        isFixed(mount) ? transformOf('odom', 'optical', mount) : transformOf('base_link', 'optical', mountPose(mount)),
        transformOf('base_link', 'laser', yawPose([0, 0, LIDAR_HEIGHT_M], 0)),
        transformOf('base_link', 'base_footprint', yawPose([0, 0, 0], 0)),
      ],
    });
    node.createSubscription<{ linear: Xyz; angular: Xyz }>(
      'geometry_msgs/msg/Twist',
      'cmd_vel',
      qosOf(rcl, 'reliable', 1),
      ({ linear, angular }) => {
        this.drive(linear.x, angular.z);
        this.commandCount++;
      },
    );
  }

  /** How long it has not been told to move. */
  get stillS(): number {
    return this.nowS - this.drivenS;
  }

  drive(speed: number, turnRate: number): void {
    this.#command = { speed, turnRate, atS: this.nowS };
  }

  start(): this {
    let steps = 0;
    this.#timer = setInterval(() => {
      this.advance(STEP_MS / 1000);
      if (++steps % STEPS_PER_FRAME === 0) this.sense();
    }, STEP_MS);
    return this;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  advance(stepS: number): void {
    this.nowS += stepS;
    this.#topics.clock.publish({ clock: headerAt(this.nowS, '').stamp });
    this.#move(stepS);
    if (!this.lost.has('odometry')) this.#publishOdometry();
    this.onStep();
  }

  #move(stepS: number): void {
    if (this.nowS - this.#command.atS > COMMAND_TIMEOUT_S) this.drive(0, 0);
    const { speed, turnRate } = this.#command;
    if (speed === 0 && turnRate === 0) return;
    this.drivenS = this.nowS;
    const step = { forwardM: speed * stepS, turnRad: turnRate * stepS };
    const next = move(this.pose, step);
    if (this.isStuckAt(next)) return;
    this.pose = next;
    this.#odometry = move(this.#odometry, step, this.#surroundings.odometry);
  }

  #publishOdometry(): void {
    const { speed, turnRate } = this.#command;
    const twist = { linear: toXyz([speed, 0, 0]), angular: toXyz([0, 0, turnRate]) };
    this.#topics.tf.publish({ transforms: [transformOf('odom', 'base_link', rigidOf(this.#odometry), this.nowS)] });
    this.#topics.odometry.publish({
      header: headerAt(this.nowS, 'odom'),
      child_frame_id: 'base_link',
      twist: { twist },
    });
  }

  /** Publishes one frame, and returns its header. */
  sense(): Header {
    const { lost, nowS, pose } = this;
    const { tf, scan, info, color, depth } = this.#topics;
    const { camera, mount, map } = this.#surroundings;
    const mapFromOdom = compose(rigidOf(pose), invert(rigidOf(this.#odometry)));
    if (map && !lost.has('localisation'))
      tf.publish({ transforms: [transformOf('map', 'odom', mapFromOdom, nowS + LOCALISATION_AHEAD_S)] });
    const ranges = lost.has('scan') ? undefined : this.#surroundings.scanFrom?.(pose);
    if (ranges) scan.publish(scanMessage(nowS, ranges));
    const header = headerAt(nowS, 'optical');
    if (color.subscriptionCount === 0) return header;
    const worldFromOptical = isFixed(mount) ? mount : compose(rigidOf(pose), mountPose(mount));
    const images = asMessages(this.#surroundings.viewFrom(worldFromOptical, pose), header);
    info.publish(infoOf(camera, header));
    if (!lost.has('color')) color.publish(images.color);
    if (!lost.has('depth')) depth.publish(images.depth);
    return header;
  }
}
