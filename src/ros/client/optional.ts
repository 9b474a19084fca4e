// Interface packages that only some settings need.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/contracts/index.ts';
import type { Rcl } from './rcl.ts';

/** `type` is such as nav2_msgs/msg/CostmapFilterInfo. */
export function hasInterface(rcl: Rcl, type: string): boolean {
  // The generated classes outlive their package, and cannot be used without its libraries.
  const marker = join('share/ament_index/resource_index/packages', type.split('/')[0]);
  if (!process.env.AMENT_PREFIX_PATH?.split(':').some((prefix) => existsSync(join(prefix, marker)))) return false;
  try {
    rcl.require(type);
    return true;
  } catch {
    return false;
  }
}

export function needInterface(rcl: Rcl, type: string, setting: string): void {
  if (hasInterface(rcl, type)) return;
  const [name] = type.split('/');
  const debian = `ros-${process.env.ROS_DISTRO ?? 'jazzy'}-${name.replaceAll('_', '-')}`;
  throw new InputError(`${setting} needs the package ${name}; install ${debian}, and then build sidewise again.`);
}
