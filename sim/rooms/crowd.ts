// Crossing 8 m of open space among recorded pedestrians, who take no notice of the robot.
import { readFileSync } from 'node:fs';
import { getOrCreate, median } from '../../src/core/geometry/arrays.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { between, seededRandom } from '../../src/core/geometry/random.ts';
import { parseDestination } from '../../src/io/config/tasks.ts';
import { shared } from '../shared.ts';
import { ROBOT, type FloorPose } from './robot.ts';
import type { Point, Room } from './room.ts';

type Sighting = { timeS: number; x: number; y: number };

const SCENES = ['zara01', 'students001'];
export const CROSSING = { lengthM: 8, limitS: 60, stepS: 0.1 };
const PERSON_RADIUS_M = 0.2;
/** A person is driven into if they are this near to straight ahead, while the robot moves at this speed or more. */
const HIT = { maxBearingRad: Math.PI / 4, minSpeed: 0.1 };
const SIMPLE_STOP_M = 1;

const scenes = new Map<string, Sighting[][]>();

function pathsOf(scene: string): Sighting[][] {
  const [, ...lines] = readFileSync(shared('benchmarks/pedestrians', `${scene}.csv`), 'utf8')
    .trim()
    .split('\n');
  const byPerson = Map.groupBy(
    lines.map((line) => line.split(',').map(Number)),
    ([, person]) => person,
  );
  return [...byPerson.values()].map((rows) => rows.map(([timeS, , x, y]) => ({ timeS, x, y })));
}

function placeAt(path: Sighting[], timeS: number): Sighting | undefined {
  const next = timeS > path.at(-1)!.timeS ? -1 : path.findIndex((sighting) => sighting.timeS > timeS);
  if (next < 1) return undefined;
  const [from, to] = path.slice(next - 1);
  const share = (timeS - from.timeS) / (to.timeS - from.timeS);
  return { timeS, x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
}

/** Through the middle of a scene, in any direction and at any time. */
export function crossing(seed: number): Room {
  const random = seededRandom(seed);
  const scene = SCENES[seed % SCENES.length];
  const paths = getOrCreate(scenes, scene, () => pathsOf(scene));
  const sightings = paths.flat();
  const [middleX, middleY] = (['x', 'y'] as const).map((axis) => median(sightings.map((one) => one[axis])));
  const endS = Math.max(...paths.map((path) => path.at(-1)!.timeS));
  const startS = between(random, 0, endS - CROSSING.limitS);
  const yawRad = between(random, -Math.PI, Math.PI);
  const inRoom = ({ x, y }: Sighting): Point => [
    (x - middleX) * Math.cos(yawRad) + (y - middleY) * Math.sin(yawRad) + CROSSING.lengthM / 2,
    (y - middleY) * Math.cos(yawRad) - (x - middleX) * Math.sin(yawRad),
  ];
  return {
    family: scene,
    seed,
    random,
    task: { destination: parseDestination(`${CROSSING.lengthM},0,odom`) },
    destination: [CROSSING.lengthM, 0],
    bounds: [-3, -6, 11, 6],
    solids: [],
    pits: [],
    walkers: [],
    crowdAt: (timeS) => paths.flatMap((path) => placeAt(path, startS + timeS) ?? []).map(inRoom),
    mount: { position: [0.1, 0, 0.6], pitch: 10 },
    camera: pinhole(160, 120, 87),
    hasInertia: true,
    maxRestS: CROSSING.limitS,
    limits: { totalS: CROSSING.limitS },
  };
}

/** How often the robot comes to touch a person ahead while it drives. */
export function peopleDrivenInto({ crowdAt }: Room, trail: FloorPose[]): number {
  const touched = trail.map(({ x, y }, step) =>
    crowdAt!(step * CROSSING.stepS).filter(([px, py]) => Math.hypot(px - x, py - y) < ROBOT.radiusM + PERSON_RADIUS_M),
  );
  const hits = trail.slice(1).flatMap(({ x, y, yawRad }, before) => {
    const speed = Math.hypot(x - trail[before].x, y - trail[before].y) / CROSSING.stepS;
    const isNew = ([px, py]: Point): boolean =>
      touched[before].every(([oldX, oldY]) => Math.hypot(px - oldX, py - oldY) > PERSON_RADIUS_M);
    const isAhead = ([px, py]: Point): boolean =>
      Math.cos(Math.atan2(py - y, px - x) - yawRad) > Math.cos(HIT.maxBearingRad);
    return speed < HIT.minSpeed ? [] : touched[before + 1].filter((person) => isNew(person) && isAhead(person));
  });
  return hits.length;
}

/** A driver that knows where everyone is, goes straight, and stops at once for anyone near. */
export function simpleTrail({ crowdAt }: Room): FloorPose[] {
  const trail = [{ x: 0, y: 0, yawRad: 0 }];
  for (let timeS = 0, x = 0; timeS < CROSSING.limitS && x < CROSSING.lengthM; timeS += CROSSING.stepS) {
    if (crowdAt!(timeS).every(([px, py]) => Math.hypot(px - x, py) > SIMPLE_STOP_M)) x += ROBOT.speed * CROSSING.stepS;
    trail.push({ x, y: 0, yawRad: 0 });
  }
  return trail;
}
