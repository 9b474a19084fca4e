// Reads the named places of the map, such as "kitchen: 4, 2.5; dock: 0, 0, 180".
import { fault, isFault, type Fault } from '../contracts/index.ts';
import { radians, yawPose, type Rigid } from '../geometry/index.ts';
import { englishNameOf } from './chinese/index.ts';
import { LANGUAGE } from './thresholds.ts';
import type { LanguageOptions } from './utterance.ts';
import { nameOf } from './words.ts';

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)$/;

/** Each pose is in the map's frame. */
export function readPlaces(text: string): Map<string, Rigid> | Fault {
  const { placesChars } = LANGUAGE.max;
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

/** A Chinese sentence gives its names in English, and the places may be named in either language. */
export function poseOfPlace(name: string, { map }: LanguageOptions): Rigid | undefined {
  const places = readPlaces(map.places);
  if (isFault(places)) return undefined;
  const english = englishNameOf(name);
  return places.get(name) ?? places.entries().find(([other]) => englishNameOf(other) === english)?.[1];
}
