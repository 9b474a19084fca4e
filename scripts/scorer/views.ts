// Views of a world with the exact mask of each thing: from a robot, from a hand, and down onto small things.
import type { ImageMessage, Rgb } from '../../src/core/contracts/images.ts';
import { pinhole, rayOf } from '../../src/core/geometry/camera.ts';
import { between, pick, seededRandom, type Random } from '../../src/core/geometry/random.ts';
import {
  apply,
  atHeight,
  minus,
  unit,
  degrees,
  distance,
  heading,
  plus,
  scaled,
  yawPose,
  type Vec3,
} from '../../src/core/geometry/rigid.ts';
import type { Frame } from '../../src/core/perception/frame.ts';
import { mountPose } from '../../src/evaluation/synthetic/render.ts';
import { arranged } from '../../sim/worlds/arrange.ts';
import { gapM, middleOf, moved, spanOf, type Body } from '../../sim/worlds/body.ts';
import { gridRasterOf, masksIn, photoOf } from '../../sim/worlds/camera.ts';
import { MOUNTS } from '../../sim/worlds/generate.ts';
import { kindOf, type Kind } from '../../sim/worlds/kinds.ts';
import type { Raster } from '../../sim/worlds/rasteriser.ts';
import { degradedDepth, degradedImage } from './degrade.ts';
import { solidOf } from './solids.ts';

export interface Thing extends Kind {
  cells: number[];
  /** A wall, a floor or a whole building. */
  isStructure: boolean;
}

export interface View {
  frame: Frame;
  image: Rgb;
  things: Thing[];
  robot: 'mobile' | 'arm';
  hasDepth: boolean;
}

type Stance = 'robot' | 'hand' | 'table';
type Shot = Pick<Frame, 'camera' | 'fixedFromOptical'>;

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

function shotAt(aim: Vec3, stance: Stance, random: Random): Shot {
  const mount = pick(random, MOUNTS);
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
  const named = bodies.filter((body) => kindOf(body).names.length > 0);
  const furniture = named.filter((body) => !kindOf(body).isFixture);
  for (;;) {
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
}

/** A point of a surface, near the middle of the picture. */
function spotIn(
  { camera, depthM, worldFromOptical }: Raster,
  random: Random,
): { at: Vec3; rangeM: number; isLevel: boolean } {
  const u = Math.floor(between(random, 0.12, 0.88) * camera.width);
  const v = Math.floor(between(random, 0.15, 0.9) * camera.height);
  const [at, above] = [v, v - 2].map((row) =>
    apply(worldFromOptical, scaled(rayOf(camera, u, row), depthM[row * camera.width + u])),
  );
  return { at, rangeM: depthM[v * camera.width + u], isLevel: Math.abs(at[2] - above[2]) < 0.005 };
}

/** Simple solids, and small copies of the world's own things. What has not its usual size is not asked for. */
function clutterIn(raster: Raster, world: Body[], stance: Stance, random: Random): Map<Body, Kind> {
  const { count, minM, maxM } = CLUTTER[stance];
  const models = world.filter((body) => !kindOf(body).isFixture || /^Vase|Portrait/.test(body.node));
  const textures = world.flatMap(({ meshes }) => meshes.map(({ texture }) => texture));
  const wanted = Math.round(count * between(random, stance === 'robot' ? 0 : 0.5, 1.3));
  const clutter = new Map<Body, Kind>();
  for (let tries = 0; tries < 10 * count && clutter.size < wanted; tries++) {
    const { at, rangeM, isLevel } = spotIn(raster, random);
    const model = pick(random, models);
    const isSolid = stance === 'robot' || !isLevel || random() < 0.5;
    const {
      body,
      kind,
      maxM: namedUpToM,
    } = isSolid ? solidOf(textures, random) : { body: model, kind: kindOf(model), maxM: 0 };
    const sizeM = Math.min(between(random, minM, maxM), MAX_SIZE_PER_M * rangeM);
    const isClear = (other: Body): boolean => distance(middleOf(other), at) > 0.5 * (sizeM + spanOf(other));
    if (rangeM > MAX_CLUTTER_RANGE_M || !clutter.keys().every(isClear) || (!isLevel && random() > SUNKEN.share))
      continue;
    const scale = sizeM / Math.max(spanOf(body), body.high[2] - body.low[2]);
    const turnRad = between(random, -Math.PI, Math.PI);
    const away = unit(minus(at, raster.worldFromOptical.translation));
    const sunken = { from: middleOf(body), to: plus(at, away, SUNKEN.depthShare * random() * scale * spanOf(body)) };
    const standing = { from: atHeight(middleOf(body), body.low[2]), to: at };
    clutter.set(
      moved(body, { ...(isLevel ? standing : sunken), scale, turnRad }),
      isLevel && sizeM < namedUpToM ? kind : { ...kind, names: [], also: [...kind.names, ...(kind.also ?? [])] },
    );
  }
  return clutter;
}

export function viewOf(world: Body[], seed: number): View {
  const random = seededRandom(seed);
  const stance = STANCES[seed % STANCES.length];
  const room = arranged(world, random);
  const { camera, fixedFromOptical } = shotIn(room.bodies, stance, random);
  const clutter = clutterIn(gridRasterOf(room.bodies, camera, fixedFromOptical), room.bodies, stance, random);
  const bodies = [...room.bodies, ...clutter.keys()];
  const raster = gridRasterOf(bodies, camera, fixedFromOptical);

  const depth = degradedDepth(raster, camera, random);
  const hasDepth = stance === 'table' || random() > 0.12;
  if (!hasDepth) depth.depthM.fill(0);
  const [x, y] = fixedFromOptical.translation;
  const things = [...masksIn(raster, bodies)].map(([body, cells]) => {
    const kind = clutter.get(body) ?? kindOf(body);
    return { ...kind, cells, isStructure: kind.names.length === 0 && spanOf(body) > 3 };
  });
  return {
    frame: {
      stampNs: 0n,
      camera,
      depth,
      color: {} as ImageMessage,
      fixedFromBase: yawPose([x, y, 0], 0),
      fixedFromOptical,
    },
    image: degradedImage(photoOf({ ...room, bodies }, camera, fixedFromOptical), random),
    things,
    robot: stance === 'table' ? 'arm' : 'mobile',
    hasDepth,
  };
}
