// People who walk through a staged view, on free floor.
import { atHeight, between, heading, lerp, pick, plus } from '../../core/geometry/index.ts';
import { scaled, shuffled, type Random, type Vec3 } from '../../core/geometry/index.ts';
import { gapM, type Body } from './body.ts';
import { gridRasterOf } from './camera.ts';
import { pointIn, type Raster } from './rasteriser.ts';
import type { Staged } from './views.ts';
import { SHIRTS, TROUSERS, Walker, type Walk } from './walker.ts';

export interface Person {
  /** Now, or so many seconds before. */
  bodyAt(seconds: number): Body;
  velocity: Vec3;
}

const WALK = { seenS: 2, minMps: 0.4, maxMps: 1.3, minRangeM: 1.5, maxRangeM: 7, roomM: 0.35, tries: 40 };
const FLOOR_M = 0.05;
const FAR_AWAY: Vec3 = [Infinity, 0, 0];

function floorSpotIn(raster: Raster, random: Random): Vec3 | undefined {
  const { camera, depthM } = raster;
  const u = Math.floor(between(random, 0.1, 0.9) * camera.width);
  const v = Math.floor(random() * camera.height);
  const rangeM = depthM[v * camera.width + u];
  const spot = pointIn(raster, u, v);
  return rangeM > WALK.minRangeM && rangeM < WALK.maxRangeM && spot[2] < FLOOR_M ? atHeight(spot, 0) : undefined;
}

function personOn(walk: Walk, color: string, velocity: Vec3): Person {
  function bodyAt(seconds: number): Body {
    const walker = new Walker(walk, 'person');
    walker.advance(FAR_AWAY, 0, WALK.seenS + seconds);
    return { ...walker.body, kind: { ...walker.body.kind, color } };
  }
  return { bodyAt, velocity };
}

/** Up to `count`, each in another shirt. A way is free from before the frame until a second after it. */
export function peopleIn({ bodies, camera, fixedFromOptical }: Staged, count: number, random: Random): Person[] {
  const raster = gridRasterOf(bodies, camera, fixedFromOptical);
  const shirts = shuffled(random, Object.entries(SHIRTS));
  const people: Person[] = [];
  for (let tries = 0; tries < WALK.tries && people.length < count; tries++) {
    const spot = floorSpotIn(raster, random);
    if (!spot) continue;
    const speed = between(random, WALK.minMps, WALK.maxMps);
    const velocity = scaled(heading(between(random, -Math.PI, Math.PI)), speed);
    const way = [plus(spot, velocity, -WALK.seenS), plus(spot, velocity, 1)];
    const others = [...bodies, ...people.map((person) => person.bodyAt(0))];
    const steps = Array.from({ length: 13 }, (_, step) => lerp(way[0], way[1], step / 12));
    if (steps.some(([x, y]) => gapM(others, x, y, 1.8) < WALK.roomM)) continue;
    const [color, shirt] = shirts[people.length];
    const walk = { shirt, trousers: pick(random, TROUSERS), way, speed, startS: 0, pauseS: 0 };
    people.push(personOn(walk, color, velocity));
  }
  return people;
}
