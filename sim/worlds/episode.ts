// One task in a furnished world, with the truth that it is judged by.
import type { PassingSide } from '../../src/core/contracts/messages.ts';
import { pinhole, type Camera } from '../../src/core/geometry/camera.ts';
import { radians } from '../../src/core/geometry/rigid.ts';
import type { Mount } from '../../src/evaluation/synthetic/render.ts';
import type { FloorPose } from '../rooms/robot.ts';
import type { OdometryError } from '../rooms/room.ts';
import { readJson } from '../shared.ts';
import type { Scene } from '../../src/evaluation/worlds/arrange.ts';
import type { Body } from '../../src/evaluation/worlds/body.ts';
import { DAYLIGHT } from '../../src/evaluation/worlds/shader.ts';

export interface Episode extends Scene {
  id: string;
  kind: 'target' | 'shorter side' | 'longer side' | 'absent' | 'given';
  sentence: string;
  start: FloorPose;
  camera: Camera;
  mount: Mount;
  robotHeightM: number;
  /** If it is not that of `ROBOT`. */
  robotRadiusM?: number;
  odometry?: OdometryError;
  /** Any of them will do. There are none for an absent name. */
  targets: Body[];
  obstacle?: Body;
  side?: PassingSide;
  /** From the robot's edge to the target. */
  allowedM: number;
  needsSearch: boolean;
}

interface Written {
  id: string;
  sentence: string;
  start: Record<'x_m' | 'y_m' | 'yaw_deg', number>;
  camera: Record<
    'height_m' | 'ahead_of_centre_m' | 'tilt_down_deg' | 'horizontal_fov_deg' | 'width_px' | 'height_px',
    number
  >;
  robot: { height_m: number };
  target_nodes: string[];
  obstacle_nodes: string[];
  side: PassingSide | null;
  allowed_distance_m: number;
  search: boolean;
}

export function readEpisodes(path: string, bodies: Body[]): Episode[] {
  return readJson<Written[]>(path).map(({ id, sentence, start, camera, robot, ...truth }) => ({
    id,
    kind: 'given',
    sentence,
    bodies,
    light: DAYLIGHT,
    start: { x: start.x_m, y: start.y_m, yawRad: radians(start.yaw_deg) },
    camera: pinhole(camera.width_px, camera.height_px, camera.horizontal_fov_deg),
    mount: { position: [camera.ahead_of_centre_m, 0, camera.height_m], pitch: camera.tilt_down_deg },
    robotHeightM: robot.height_m,
    targets: bodies.filter(({ node }) => truth.target_nodes.includes(node)),
    obstacle: bodies.find(({ node }) => truth.obstacle_nodes.includes(node)),
    side: truth.side ?? undefined,
    allowedM: truth.allowed_distance_m,
    needsSearch: truth.search,
  }));
}
