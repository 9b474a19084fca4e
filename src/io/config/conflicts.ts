// Settings that are each valid, but cannot work together.
import { frameName } from '../../core/geometry/index.ts';
import type { Parameters } from './schema.ts';

/** The grid is 64 radii wide, and counts what is from 2 cm up to the robot's height. A smaller one misses obstacles. */
const MIN_MOBILE_SIZE_M = 0.05;

export function conflictsIn(parameters: Parameters): string[] {
  const source = parameters['depth.source'];
  const lidar = parameters['lidar.source'];
  const isAuto = parameters['frames.base'].toLowerCase() === 'auto';
  const isArm = parameters['robot.kind'] === 'arm';
  const tooSmall = (['robot.radius', 'robot.height'] as const).filter(
    (name) => !isArm && parameters[name] > 0 && parameters[name] < MIN_MOBILE_SIZE_M,
  );
  return [
    ...tooSmall.map(
      (name) => `${name} must be at least ${MIN_MOBILE_SIZE_M} for a mobile robot, not ${parameters[name]}`,
    ),
    isAuto &&
      ['scan', 'points', 'floor'].includes(source) &&
      `depth.source ${source} needs the camera's pose in TF, so frames.base cannot be auto (name the robot's base frame)`,
    isArm &&
      source === 'scan' &&
      'an arm needs the heights of things, which depth.source scan lacks (use sensor or points)',
    lidar !== 'none' &&
      source !== 'sensor' &&
      `lidar.source is for a lidar beside a depth image, and depth.source is ${source} (set it to sensor, or lidar.source to none)`,
    lidar !== 'none' &&
      (isArm || isAuto) &&
      `lidar.source ${lidar} needs a mobile robot in TF (set robot.kind and frames.base, or set it to none)`,
    parameters['map.places'].trim() !== '' &&
      !frameName(parameters['frames.map']) &&
      'map.places are in frames.map, which is empty (name that frame)',
    parameters['nav2.mode'] !== 'off' &&
      (isArm || isAuto) &&
      `nav2.mode ${parameters['nav2.mode']} needs a mobile robot in TF (set robot.kind and frames.base, or turn it off)`,
    parameters['frames.servo'] !== '' &&
      !(isArm && parameters['frames.tool']) &&
      "frames.servo converts the goals of an arm's tool (set robot.kind to arm, and name frames.tool)",
  ].filter((conflict) => typeof conflict === 'string');
}
