// Seeded scenes for measuring a model. Names, places and sizes are independent, so a name hints at no answer.
import { apply, atHeight, between, heading, invert, pinhole, planarDistance, plus } from '../../core/geometry/index.ts';
import { project, rayOf, rotate, scaled, seededRandom, shuffled, unit, yawOf } from '../../core/geometry/index.ts';
import type { Camera, Random, Rigid, Vec3 } from '../../core/geometry/index.ts';
import { pixelOf } from '../dataset.ts';
import { mountPose, pixelsOf, render, type Mount, type Rendering, type Room } from './render.ts';
import type { Solid, Texture } from './shapes.ts';

export interface Thing extends Solid {
  name: string;
  velocity: Vec3;
}

export interface SceneSetup {
  mount: string;
  camera: Camera;
  baseFromOptical: Rigid;
  room: Room;
  /** A table, if there is one. */
  furniture: Solid[];
  things: Thing[];
  /** The way that the gripper points, over the ground. */
  gripperYawRad: number;
  /** How long the first thing is seen moving before the frame; 0 in a still scene. */
  historyS: number;
}

type View = Pick<SceneSetup, 'camera' | 'baseFromOptical' | 'historyS'>;

/** `full` has a hidden thing, and a mover for half of the mounts. `motion` comes in pairs that differ only in history. */
export type SceneKind = 'full' | 'still' | 'motion';

const MOUNTS: Record<string, Mount & { table?: boolean; moving?: boolean }> = {
  'table-facing': { position: [1.35, 0, 0.6], yaw: 180, pitch: 38, table: true },
  forward: { position: [0.15, 0, 0.8], pitch: 18, moving: true },
  'table-wrist': { position: [0.1, 0, 0.5], pitch: 40, roll: 180, table: true },
  facing: { position: [5, 0, 1.8], yaw: 180, pitch: 32, moving: true },
  'table-shoulder': { position: [-0.1, 0.2, 0.55], yaw: -12, pitch: 35, table: true, moving: true },
  rolled: { position: [0.05, 0, 1.3], pitch: 27, roll: 90 },
  'table-overhead': { position: [0.65, 0, 0.95], yaw: 180, pitch: 80, table: true },
  low: { position: [0, 0, 0.3], pitch: 3, moving: true },
  'table-side': { position: [0.6, -0.8, 0.55], yaw: 90, pitch: 35, table: true },
  'upside-down': { position: [0.2, 0, 0.8], pitch: 17, roll: 180 },
  rear: { position: [-0.2, 0, 0.8], yaw: 180, pitch: 17, moving: true },
  side: { position: [0, 0.2, 0.8], yaw: 90, pitch: 17, moving: true },
};
const COLORS: Record<string, Vec3> = {
  red: [220, 40, 35],
  orange: [245, 130, 25],
  yellow: [240, 215, 40],
  green: [45, 170, 75],
  blue: [40, 85, 225],
  purple: [140, 55, 200],
};
const NOUNS = { sphere: 'ball', box: 'box', cylinder: 'cylinder', cone: 'cone' } as const;
const SURFACES: Vec3[] = [
  [200, 186, 164],
  [170, 172, 176],
  [176, 156, 134],
  [222, 220, 214],
  [112, 114, 120],
];
const HISTORY_S = 1.5;
/** In a full scene, this many layouts are tried for one in which a thing is partly hidden. */
const TRIES_TO_HIDE = 1500;
/** In a `motion` scene, the mover gets this share of the picture's width past another thing, either way. */
const MIN_PASSING_SHARE = 0.06;

function textureOf(random: Random, sizeM: number): Texture {
  const [pattern] = shuffled(random, ['stripes', 'checks', 'specks'] as const);
  return {
    pattern,
    sizeM: sizeM * between(random, 0.6, 1.4) * (pattern === 'specks' ? 0.3 : 1),
    contrast: between(random, 0, 0.2),
  };
}

export const thingsAt = (things: Thing[], seconds: number): Thing[] =>
  things.map((thing) => ({ ...thing, centre: plus(thing.centre, thing.velocity, seconds) }));

/** Two of them share a colour or a shape, so that neither word alone finds a thing. */
function randomThings(random: Random, scaleM: number, moving: boolean): Thing[] {
  const colors = shuffled(random, Object.keys(COLORS));
  const others = shuffled(random, ['box', 'cylinder', 'cone'] as const);
  const shapes: Solid['shape'][] = moving ? ['sphere', ...others] : shuffled(random, ['sphere', ...others]);
  if (random() < 0.5) colors[3] = colors[1];
  else shapes[3] = shapes[1];
  return shapes.map((shape, i) => {
    // All shapes have the same range of heights, or "the ball is the shorter" would be a safe guess.
    const heightM = scaleM * between(random, 0.75, 1.6);
    const widthM = shape === 'sphere' ? heightM : scaleM * between(random, 0.7, 1.3);
    const size: Vec3 = [widthM, shape === 'box' ? scaleM * between(random, 0.7, 1.3) : widthM, heightM];
    return {
      name: `${colors[i]} ${NOUNS[shape]}`,
      shape,
      size,
      centre: [0, 0, size[2] / 2],
      yawRad: shape === 'box' ? between(random, 0, Math.PI) : 0,
      color: COLORS[colors[i]],
      texture: textureOf(random, scaleM / 4),
      velocity: [0, 0, 0],
    };
  });
}

/** The share of each thing that others hide, from a coarse rendering; undefined if one is out of the picture, or two touch. */
function hiddenShares(things: Thing[], { camera, baseFromOptical }: View): number[] | undefined {
  const opticalFromBase = invert(baseFromOptical);
  const reachM = ({ size, shape }: Thing): number => (shape === 'box' ? Math.hypot(size[0], size[1]) : size[0]) / 2;
  const showsWhole = (thing: Thing): boolean =>
    [0, 1, 2, 3, 4, 5, 6, 7].every((corner) => {
      const point = plus(
        atHeight(thing.centre, corner < 4 ? 0 : thing.size[2]),
        heading((corner * Math.PI) / 2),
        reachM(thing),
      );
      const [u, v] = project(camera, apply(opticalFromBase, point)) ?? [-1, -1];
      return Math.min(u, v, camera.width - u, camera.height - v) > 8;
    });
  const apart = (a: Thing, b: Thing): boolean =>
    a === b || planarDistance(a.centre, b.centre) > 1.5 * (reachM(a) + reachM(b));
  if (!things.every((a) => showsWhole(a) && things.every((b) => apart(a, b)))) return undefined;
  const coarse = {
    ...camera,
    width: camera.width / 4,
    height: camera.height / 4,
    fx: camera.fx / 4,
    fy: camera.fy / 4,
    cx: camera.cx / 4,
    cy: camera.cy / 4,
  };
  const together = render(things, coarse, baseFromOptical);
  const alone = (thing: Thing): Rendering => render([thing], coarse, baseFromOptical);
  return things.map((thing, i) => 1 - pixelsOf(together, i).length / pixelsOf(alone(thing), 0).length);
}

/** Whether the first thing is on one side of another in a second, and was on its other side a second ago. */
function passesAnother([mover, ...others]: Thing[], view: View): boolean {
  const shareOf = (point: Vec3): number => (pixelOf(view, point)?.[0] ?? NaN) / view.camera.width;
  const ends = [-1, 1].map((seconds) => shareOf(plus(mover.centre, mover.velocity, seconds)));
  return others.some(
    ({ centre }) =>
      Math.min(shareOf(centre) - Math.min(...ends), Math.max(...ends) - shareOf(centre)) > MIN_PASSING_SHARE,
  );
}

function arrange(random: Random, things: Thing[], view: View, scaleM: number, kind: SceneKind): Thing[] {
  const { camera, baseFromOptical, historyS } = view;
  const eye = baseFromOptical.translation;
  function spot(): Vec3 {
    for (;;) {
      const ray = rotate(
        baseFromOptical,
        rayOf(camera, camera.width * between(random, 0.1, 0.9), camera.height * between(random, 0.1, 0.9)),
      );
      const point = plus(eye, ray, -eye[2] / ray[2]);
      const rangeM = Math.hypot(planarDistance(point, eye), eye[2]);
      const fromBaseM = Math.hypot(point[0], point[1]);
      if (ray[2] < 0 && rangeM > 4.5 * scaleM && rangeM < 14 * scaleM && fromBaseM > 4 * scaleM) return point;
    }
  }
  const acrossYaw = yawOf(rotate(baseFromOptical, [1, 0, 0]));
  for (let tries = 0; ; tries++) {
    const yawRad = acrossYaw + between(random, -0.4, 0.4) + (random() < 0.5 ? Math.PI : 0);
    const velocity = scaled(heading(yawRad), historyS > 0 ? scaleM * between(random, 1.2, 2) : 0);
    const placed = things.map((thing, i) => ({
      ...thing,
      centre: atHeight(spot(), thing.centre[2]),
      velocity: i === 0 ? velocity : thing.velocity,
    }));
    if (kind === 'motion' && !passesAnother(placed, view)) continue;
    const shares = hiddenShares(placed, view);
    // One thing is partly hidden, where the mount allows it.
    const maxShare = Math.max(...(shares ?? [1]));
    if (maxShare > 0.45 || (kind === 'full' && maxShare < 0.2 && tries < TRIES_TO_HIDE)) continue;
    const isFollowed = (seconds: number): boolean =>
      (hiddenShares(thingsAt(placed, seconds), view)?.[0] ?? 1) < (kind === 'full' && seconds > 0 ? 1 : 0.02);
    const times = [...(kind === 'motion' ? [historyS] : []), 1, 0.5, 0, -0.5, -1, -historyS];
    if (historyS === 0 || times.every(isFollowed)) return placed;
  }
}

export const randomForScene = (seed: number, index: number): Random => seededRandom(seed * 100_003 + index * 7919 + 1);

function layoutOf(seed: number, index: number, kind: SceneKind): SceneSetup {
  const random = randomForScene(seed, index);
  const mounts = Object.entries(MOUNTS).filter(([, { moving }]) => moving || kind !== 'motion');
  const [mount, { table, moving = false, position, yaw = 0, pitch = 0, roll }] = mounts[index % mounts.length];
  const scaleM = table ? 0.085 : 0.32;
  const near = (value: number, by: number): number => value + between(random, -by, by);
  const view = {
    camera: pinhole(640, 480, between(random, 60, 76)),
    baseFromOptical: mountPose({
      position: position.map((metres) => near(metres, 0.04)) as Vec3,
      yaw: near(yaw, 8),
      pitch: near(pitch, 3),
      roll,
    }),
    historyS: moving && kind !== 'still' ? HISTORY_S : 0,
  };
  const [floorColor, tableColor] = shuffled(random, SURFACES);
  const top: Solid = {
    shape: 'box',
    centre: [0.65, 0, -0.02],
    size: [2, 2, 0.04],
    color: tableColor,
    texture: textureOf(random, 0.12),
  };
  return {
    ...view,
    mount,
    room: {
      light: unit(atHeight(heading(between(random, 0, 2 * Math.PI)), between(random, 0.6, 2))),
      contrast: between(random, 0.18, 0.36),
      floor: { z: table ? -0.75 : 0, color: floorColor, texture: textureOf(random, 0.5) },
    },
    furniture: table ? [top] : [],
    things: arrange(random, randomThings(random, scaleM, moving), view, scaleM, kind),
    gripperYawRad: near(random() < 0.5 ? 0 : Math.PI, 0.3),
  };
}

/** The camera mounts are used in turn, so twelve consecutive scenes cover all that suit the kind. */
export function randomScene(seed: number, index: number, kind: SceneKind = 'full'): SceneSetup {
  if (kind !== 'motion') return layoutOf(seed, index, kind);
  const setup = layoutOf(seed, Math.floor(index / 2), kind);
  const way = index % 2 === 0 ? 1 : -1;
  return { ...setup, things: setup.things.map((thing) => ({ ...thing, velocity: scaled(thing.velocity, way) })) };
}

/** The same scene with the first two things in each other's places, and the other two likewise. */
export function swapped(setup: SceneSetup): SceneSetup {
  const things = setup.things.map((thing, i, all): Thing => ({
    ...thing,
    centre: atHeight(all[i ^ 1].centre, thing.centre[2]),
    velocity: [0, 0, 0],
  }));
  return { ...setup, things, historyS: 0 };
}
