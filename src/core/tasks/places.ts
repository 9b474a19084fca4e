// A mobile robot's target that names a place of the map is a destination.
import type { Task } from '../contracts/index.ts';
import { toPose } from '../geometry/index.ts';
import { nameOf, poseOfPlace } from '../language/index.ts';
import type { EngineOptions } from '../options.ts';
import { TASKS } from './thresholds.ts';

export function withPlaceAsDestination(task: Task, options: EngineOptions): Task {
  const { frames, robot } = options;
  const isOpen =
    robot.kind === 'mobile' && task.target.length <= TASKS.max.nameChars && !task.destination.header.frame_id;
  const pose = isOpen && poseOfPlace(nameOf(task.target), options);
  if (!pose) return task;
  const header = { ...task.destination.header, frame_id: frames.map };
  return { ...task, target: '', destination: { header, pose: toPose(pose) } };
}
