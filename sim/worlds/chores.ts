// Sentences without end, for a robot that stays in one furnished world.
import { pick, shuffled, type Random } from '../../src/core/geometry/random.ts';
import type { FloorPose } from '../rooms/robot.ts';
import { isNamed, Start, taskOf, type Setting } from './generate.ts';
import { namesAbsentFrom } from './kinds.ts';

const TURNS = ['turn left', 'turn right', 'turn around', 'turn 45 degrees to the left'];
const SHARES = { absent: 0.1, hint: 0.2, turn: 0.2 };

/** Most name a thing that is in view. A hint needs the VLM. */
export function choreAt(setting: Setting, pose: FloorPose, random: Random): string {
  const start = new Start(setting, pose);
  const shown = shuffled(random, setting.bodies.filter(isNamed)).filter((body) => start.shows(body));
  const names = shown.flatMap((body) => start.nameFor(body, random) ?? []);
  if (names.length === 0 || random() < SHARES.turn) return pick(random, TURNS);
  if (random() < SHARES.absent) return `go to the ${pick(random, namesAbsentFrom(setting.bodies))}`;
  if (names.length > 1 && random() < SHARES.hint) return `go round the ${names[0]}, away from the ${names[1]}`;
  const withSide = taskOf('longer side', shown[0], start, setting.bodies, random);
  return withSide?.sentence ?? `go to the ${names[0]}, then ${pick(random, TURNS)}`;
}
