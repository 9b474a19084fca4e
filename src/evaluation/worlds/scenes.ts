// Labelled frame folders from a furnished world.
import { join } from 'node:path';
import { InputError } from '../../core/contracts/index.ts';
import { apply, atHeight, between, compose, invert, median, minus, pick } from '../../core/geometry/index.ts';
import { pixelBoxOf, rotate, seededRandom, shuffled, yawOf } from '../../core/geometry/index.ts';
import { yawPose, type Random, type Rigid, type Vec3 } from '../../core/geometry/index.ts';
import { writeFrameFolder, type FrameFiles } from '../../io/frame-folder.ts';
import { historyOf, withPairs, type LabelledObject } from '../labels.ts';
import { randomForScene } from '../synthetic/scenes.ts';
import type { Body } from './body.ts';
import { cellsAlone, gridRasterOf, masksIn, measuredM } from './camera.ts';
import { degradedImage, exposureOf } from './degrade.ts';
import { addStereoFaults } from './depth-noise.ts';
import { isCalled } from './kinds.ts';
import { peopleIn, type Person } from './people.ts';
import { pointIn, rasterise, type Raster } from './rasteriser.ts';
import { shade } from './shader.ts';
import { staged, type Staged } from './views.ts';

/** As shares of the picture, and of the thing. A smaller look-alike is no rival. */
const SHOWN = { minShare: 0.004, maxShare: 0.3, minRivalShare: 0.0005, minUnhiddenShare: 0.5 };
const THINGS = { fewest: 3, most: 8, tries: 40 };
const WIDE = { share: 0.3, aspect: 16 / 9 };
const PEOPLE_SHARE = 0.35;
const HISTORY_S = 1.5;

/** A name that fits nothing else in view, if the body has one. */
function nameFor(body: Body, shown: Body[], random: Random): string | undefined {
  const { kind, toyOf } = body;
  const noun = toyOf ?? (kind.names.length > 0 ? pick(random, kind.names) : undefined);
  if (!noun) return undefined;
  const rivals = shown.filter((other) => other !== body && isCalled(other.kind, noun));
  const plain = toyOf && random() < 0.5 ? `toy ${noun}` : noun;
  if (rivals.length === 0 && (!kind.color || random() < 0.4)) return plain;
  if (!kind.color || rivals.some((other) => (other.kind.color ?? kind.color) === kind.color)) return undefined;
  return noun === 'person' ? `person in ${kind.color}` : `${kind.color} ${plain}`;
}

/** The median of what shows, as in the labels of real frames. */
function surfaceOf(cells: number[], raster: Raster): Vec3 {
  const { width } = raster.camera;
  const points = cells.map((cell) => pointIn(raster, cell % width, Math.floor(cell / width)));
  return [0, 1, 2].map((axis) => median(points.map((point) => point[axis]))) as Vec3;
}

/** People come first, and fixtures last, since a room has many windows and pictures. */
function labelsOf(scene: Staged, people: Person[], baseFromWorld: Rigid, random: Random): LabelledObject[] {
  const velocities = new Map(people.map((person) => [person.bodyAt(0), person.velocity]));
  const bodies = [...scene.bodies, ...velocities.keys()];
  const raster = gridRasterOf(bodies, scene.camera, scene.fixedFromOptical);
  const { width: columns, height: rows } = raster.camera;
  const grid = { columns, rows, stride: scene.camera.width / columns, depthM: raster.depthM };
  const masks = masksIn(raster, bodies);
  const shareOf = (body: Body): number => masks.get(body)!.length / (columns * rows);
  const shown = [...masks.keys()].filter((body) => shareOf(body) > SHOWN.minRivalShare);
  const rankOf = (body: Body): number => (velocities.has(body) ? 0 : body.kind.isFixture ? 2 : 1);
  return shuffled(random, shown)
    .filter((body) => shareOf(body) > SHOWN.minShare && shareOf(body) < SHOWN.maxShare)
    .filter((body) => masks.get(body)!.length > SHOWN.minUnhiddenShare * cellsAlone(body, raster, [2, 2]))
    .sort((a, b) => rankOf(a) - rankOf(b))
    .flatMap((body) => {
      const name = nameFor(body, shown, random);
      if (!name) return [];
      return {
        name,
        box_xyxy: pixelBoxOf(Int32Array.from(masks.get(body)!), grid, scene.camera),
        surface_m: apply(baseFromWorld, surfaceOf(masks.get(body)!, raster)),
        size_m: minus(body.high, body.low),
        velocity_mps: rotate(baseFromWorld, velocities.get(body) ?? [0, 0, 0]),
      };
    })
    .slice(0, THINGS.most);
}

function sometimesWide(scene: Staged, random: Random): Staged {
  const height = scene.camera.width / WIDE.aspect;
  return random() < WIDE.share ? { ...scene, camera: { ...scene.camera, height, cy: (height - 1) / 2 } } : scene;
}

/** Under the camera, and facing about its way. */
function baseUnder({ fixedFromOptical }: Staged, random: Random): Rigid {
  const yawRad = yawOf(rotate(fixedFromOptical, [0, 0, 1])) + between(random, -0.2, 0.2);
  return invert(yawPose(atHeight(fixedFromOptical.translation, 0), yawRad));
}

/** Gives the frame of any moment, through one imperfect camera. */
function filmOf(
  scene: Staged,
  people: Person[],
  baseFromWorld: Rigid,
  random: Random,
): (seconds: number) => FrameFiles {
  const { camera, fixedFromOptical, light } = scene;
  const exposed = exposureOf(random);
  const lensSeed = Math.floor(random() * 2 ** 31);
  return (seconds) => {
    const bodies = [...scene.bodies, ...people.map((person) => person.bodyAt(seconds))];
    const raster = rasterise(bodies, camera, fixedFromOptical);
    const depthM = raster.depthM.map(measuredM);
    addStereoFaults(depthM, camera, random);
    return {
      image: degradedImage(exposed(shade(bodies, raster, light)), seededRandom(lensSeed)),
      metresAt: (u, v) => depthM[v * camera.width + u],
      camera,
      baseFromOptical: compose(baseFromWorld, fixedFromOptical),
    };
  };
}

/** Unless it `isStill`, a scene with people has the frames of their last steps. */
export async function writeWorldScene(
  folder: string,
  world: Body[],
  { seed, index, isStill }: { seed: number; index: number; isStill: boolean },
): Promise<void> {
  const random = randomForScene(seed, index);
  for (let tries = 0; tries < THINGS.tries; tries++) {
    const scene = sometimesWide(staged(world, index, random), random);
    const hasPeople = scene.stance !== 'table' && (!isStill || random() < PEOPLE_SHARE);
    const people = peopleIn(scene, hasPeople ? pick(random, [1, 2, 3]) : 0, random);
    const baseFromWorld = baseUnder(scene, random);
    const objects = labelsOf(scene, people, baseFromWorld, random);
    if (objects.length < THINGS.fewest) continue;

    const frameAt = filmOf(scene, people, baseFromWorld, random);
    const history = historyOf(isStill || people.length === 0 ? 0 : HISTORY_S);
    for (const [name, agoS] of Object.entries(history))
      await writeFrameFolder(join(folder, 'history', name), frameAt(-agoS));
    const about = { source: 'rendered', mount: scene.stance, history_s: history };
    return writeFrameFolder(folder, frameAt(0), withPairs({ frame: 'base', ...about, objects }));
  }
  throw new InputError(`No view of this world shows ${THINGS.fewest} things with different names; see --names.`);
}
