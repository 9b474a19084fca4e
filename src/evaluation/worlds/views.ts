// Views of a world: from a robot, from a hand, and down onto small things.
import { InputError } from '../../core/contracts/index.ts';
import { atHeight, between, degrees, distance, heading, minus, pick } from '../../core/geometry/index.ts';
import { pinhole, plus, unit, type Random, type Vec3 } from '../../core/geometry/index.ts';
import type { Frame } from '../../core/perception/index.ts';
import { mountPose } from '../synthetic/render.ts';
import { arranged, type Scene } from './arrange.ts';
import { gapM, middleOf, moved, spanOf, type Body } from './body.ts';
import { gridRasterOf } from './camera.ts';
import { pointIn, type Raster } from './rasteriser.ts';
import { solidOf } from './solids.ts';

type Stance = 'robot' | 'hand' | 'table';
type Shot = Pick<Frame, 'camera' | 'fixedFromOptical'>;

export interface Staged extends Scene, Shot {
  stance: Stance;
}

export const ROBOT_MOUNTS = [
  { heightM: 0.3, pitch: 0, fieldOfViewDeg: 70 },
  { heightM: 0.6, pitch: 10, fieldOfViewDeg: 87 },
  { heightM: 0.85, pitch: 12, fieldOfViewDeg: 69 },
  { heightM: 1.1, pitch: 20, fieldOfViewDeg: 80 },
];
const STANCES: Stance[] = [
  'robot',
  'hand',
  'robot',
  'table',
  'robot',
  'hand',
  'robot',
  'table',
  'robot',
  'robot',
  'table',
];
/** How many small things are strewn, and how large they are. */
const CLUTTER = {
  robot: { count: 1.5, minM: 0.25, maxM: 0.9 },
  hand: { count: 9, minM: 0.15, maxM: 0.6 },
  table: { count: 11, minM: 0.06, maxM: 0.24 },
};
const MAX_SIZE_PER_M = 0.25;
const MAX_CLUTTER_RANGE_M = 5;
/** On a surface that is not level, a thing is sunk into it, like a cushion in a sofa. It then has no name. */
const SUNKEN = { share: 0.4, depthShare: 0.35 };
const MIN_AIM_SHARE = 0.002;
const MAX_TRIES = 2000;

function shotAt(aim: Vec3, stance: Stance, random: Random): Shot {
  const mount = pick(random, ROBOT_MOUNTS);
  const rangeM = { robot: 0.9 * 8 ** random(), hand: between(random, 1.2, 4.5), table: between(random, 0.2, 0.9) }[
    stance
  ];
  const heightM = { robot: mount.heightM, hand: between(random, 1, 1.6), table: between(random, 0.4, 0.9) }[stance];
  const yawRad = between(random, -Math.PI, Math.PI);
  const [x, y] = plus(aim, heading(yawRad), -rangeM);
  const aimedDeg = degrees(Math.atan2(heightM - aim[2], rangeM));
  const pitch = { robot: mount.pitch, hand: Math.max(8, aimedDeg + between(random, -8, 8)), table: aimedDeg }[stance];
  return {
    camera: pinhole(640, 480, stance === 'robot' ? mount.fieldOfViewDeg : between(random, 55, 70)),
    fixedFromOptical: mountPose({ position: [x, y, heightM], yaw: degrees(yawRad) + between(random, -25, 25), pitch }),
  };
}

/** One that shows a named thing, or for a table the free floor near one. */
function shotIn(bodies: Body[], stance: Stance, random: Random): Shot {
  const named = bodies.filter((body) => body.kind.names.length > 0);
  const furniture = named.filter((body) => !body.kind.isFixture);
  for (let tries = 0; tries < MAX_TRIES && furniture.length > 0; tries++) {
    const body = pick(random, random() < 0.8 ? furniture : named);
    const [x, y] = plus(middleOf(body), heading(between(random, -Math.PI, Math.PI)), between(random, 0.5, 2));
    const shot = shotAt(stance === 'table' ? [x, y, 0] : middleOf(body), stance, random);
    const eye = shot.fixedFromOptical.translation;
    if (gapM(bodies, eye[0], eye[1], eye[2] + 0.2) < 0.3) continue;
    const { bodyAt } = gridRasterOf(bodies, shot.camera, shot.fixedFromOptical);
    const shareOf = (isIt: (index: number) => boolean): number => bodyAt.filter(isIt).length / bodyAt.length;
    if (stance !== 'table' && shareOf((index) => bodies[index] === body) > MIN_AIM_SHARE) return shot;
    if (stance === 'table' && gapM(bodies, x, y, 1) > 0.35 && shareOf((index) => index < 0) < 0.05) return shot;
  }
  throw new InputError(
    'No view of this world shows a named thing on a floor; give it in metres, with a node for each thing.',
  );
}

/** A point of a surface, near the middle of the picture. */
function spotIn(raster: Raster, random: Random): { at: Vec3; rangeM: number; isLevel: boolean } {
  const { camera, depthM } = raster;
  const u = Math.floor(between(random, 0.12, 0.88) * camera.width);
  const v = Math.floor(between(random, 0.15, 0.9) * camera.height);
  const [at, above] = [v, v - 2].map((row) => pointIn(raster, u, row));
  return { at, rangeM: depthM[v * camera.width + u], isLevel: Math.abs(at[2] - above[2]) < 0.005 };
}

/** Simple solids, and small copies of the world's own things. What has not its usual size is not asked for. */
function clutterIn(raster: Raster, world: Body[], stance: Stance, random: Random): Body[] {
  const { count, minM, maxM } = CLUTTER[stance];
  const models = world.filter((body) => !body.kind.isFixture || body.kind.isOrnament);
  const textures = world.flatMap(({ meshes }) => meshes.map(({ texture }) => texture));
  const wanted = Math.round(count * between(random, stance === 'robot' ? 0 : 0.5, 1.3));
  const clutter = [] as Body[];
  for (let tries = 0; tries < 10 * count && clutter.length < wanted; tries++) {
    const { at, rangeM, isLevel } = spotIn(raster, random);
    const model = pick(random, models);
    const isSolid = stance === 'robot' || !isLevel || random() < 0.5;
    const { body, maxM: namedUpToM } = isSolid ? solidOf(textures, random) : { body: model, maxM: 0 };
    const sizeM = Math.min(between(random, minM, maxM), MAX_SIZE_PER_M * rangeM);
    const isClear = (other: Body): boolean => distance(middleOf(other), at) > 0.5 * (sizeM + spanOf(other));
    if (rangeM > MAX_CLUTTER_RANGE_M || !clutter.every(isClear) || (!isLevel && random() > SUNKEN.share)) continue;
    const scale = sizeM / Math.max(spanOf(body), body.high[2] - body.low[2]);
    const turnRad = between(random, -Math.PI, Math.PI);
    const away = unit(minus(at, raster.worldFromOptical.translation));
    const sunken = { from: middleOf(body), to: plus(at, away, SUNKEN.depthShare * random() * scale * spanOf(body)) };
    const standing = { from: atHeight(middleOf(body), body.low[2]), to: at };
    const { names, also = [] } = body.kind;
    const toyOf = isLevel && !isSolid ? names[0] : undefined;
    const kind = isLevel && sizeM < namedUpToM ? body.kind : { ...body.kind, names: [], also: [...names, ...also] };
    clutter.push({ ...moved(body, { ...(isLevel ? standing : sunken), scale, turnRad }), kind, toyOf });
  }
  return clutter;
}

/** The world rearranged and strewn with small things, and a camera in it. Consecutive indices cover the stances. */
export function staged(world: Body[], index: number, random: Random): Staged {
  const stance = STANCES[index % STANCES.length];
  const room = arranged(world, random);
  const shot = shotIn(room.bodies, stance, random);
  const clutter = clutterIn(gridRasterOf(room.bodies, shot.camera, shot.fixedFromOptical), room.bodies, stance, random);
  return { ...room, ...shot, bodies: [...room.bodies, ...clutter], stance };
}
