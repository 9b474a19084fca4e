// Named places of the map, such as "kitchen: 4, 2.5; dock: 0, 0, 180". A task's target that names one is a destination.
import { fault, isFault, type Fault, type Task } from '../contracts/index.ts';
import { radians, toPose, yawPose, type Rigid } from '../geometry/index.ts';
import { englishNameOf, nameOf } from '../language/index.ts';
import type { EngineOptions } from '../options.ts';
import { TASKS } from './thresholds.ts';

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)$/;

/** Each pose is in the map's frame. */
export function readPlaces(text: string): Map<string, Rigid> | Fault {
  const { placesChars } = TASKS.max;
  if (text.length > placesChars) return fault('bad_task', `it is over ${placesChars} characters; give fewer places`);
  const places = new Map<string, Rigid>();
  for (const entry of text.split(/[;\n]/).filter((one) => one.trim())) {
    const [given, coordinates = '', ...rest] = entry.split(':');
    const name = nameOf(given);
    const numbers = coordinates.split(',').map((one) => one.trim());
    const isPose = [2, 3].includes(numbers.length) && numbers.every((one) => NUMBER.test(one));
    const advice = 'write NAME: X, Y or NAME: X, Y, DEGREES, with ";" between places';
    if (!name || !isPose || rest.length > 0)
      return fault('bad_task', `"${entry.trim().slice(0, 60)}" is not a place; ${advice}`);
    if (places.has(name)) return fault('bad_task', `two places are called "${name}"; rename one`);
    const [x, y, yawDeg = 0] = numbers.map(Number);
    places.set(name, yawPose([x, y, 0], radians(yawDeg)));
  }
  return places;
}

export function withPlaceAsDestination(task: Task, { map, frames, robot }: EngineOptions): Task {
  const isOpen =
    robot.kind === 'mobile' && task.target.length <= TASKS.max.nameChars && !task.destination.header.frame_id;
  const places = readPlaces(map.places);
  if (!isOpen || isFault(places)) return task;
  // A Chinese sentence gives its names in English, and the places may be named in either language.
  const name = nameOf(task.target);
  const english = englishNameOf(name);
  const pose = places.get(name) ?? places.entries().find(([other]) => englishNameOf(other) === english)?.[1];
  if (!pose) return task;
  const header = { ...task.destination.header, frame_id: frames.map };
  return { ...task, target: '', destination: { header, pose: toPose(pose) } };
}
