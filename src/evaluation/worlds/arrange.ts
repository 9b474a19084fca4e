// Makes another room of a world: the furniture moved about, other colours and textures, and another light.
import { between, heading, lerp, pick, plus, shuffled, unit } from '../../core/geometry/index.ts';
import type { Random, Vec3 } from '../../core/geometry/index.ts';
import { middleOf, moved, movedPoints, spanOf, type Body, type Mesh, type Move } from './body.ts';
import { FloorPlan } from './floor-plan.ts';
import type { Light } from './shader.ts';

export interface Scene {
  bodies: Body[];
  light: Light;
}

const MOVES = { share: 0.5, maxM: 2.5, tries: 8, gapM: 0.1, maxSpanM: 2.6 };
const RECOLORED_SHARE = 0.35;
const RETEXTURED_SHARE = 0.25;

export const isFurniture = (body: Body): boolean =>
  !body.kind.isFixture && body.low[2] < 0.1 && body.columns.length > 0 && spanOf(body) < MOVES.maxSpanM;

function isOn(body: Body, { low, high }: Body): boolean {
  const [x, y] = middleOf(body);
  return body.low[2] > 0.05 && body.low[2] < high[2] + 0.35 && x > low[0] && x < high[0] && y > low[1] && y < high[1];
}

/** A move to free floor that goes through no wall. */
function freeMoveOf(body: Body, others: Body[], plan: FloorPlan, walls: Uint8Array, random: Random): Move | undefined {
  const from: Vec3 = [middleOf(body)[0], middleOf(body)[1], 0];
  const taken = plan.near(
    others.filter((other) => !other.kind.isFixture),
    MOVES.gapM,
  );
  const isFree = (grid: Uint8Array, x: number, y: number): boolean => grid[plan.cellAt(x, y)] === 0;
  for (let tries = 0; tries < MOVES.tries; tries++) {
    const to = plus(from, heading(between(random, 0, 2 * Math.PI)), between(random, 0.3, MOVES.maxM));
    const move = { from, to, turnRad: between(random, -Math.PI, Math.PI), scale: 1 };
    const way = Array.from({ length: 40 }, (_, step) => lerp(from, to, (step + 1) / 40));
    const hasRoom = (x: number, i: number, all: Float32Array): boolean =>
      i % 3 > 0 || (isFree(taken, x, all[i + 1]) && isFree(walls, x, all[i + 1]));
    if (way.every(([x, y]) => isFree(walls, x, y)) && movedPoints(body.columns, move).every(hasRoom)) return move;
  }
  return undefined;
}

function withFurnitureMoved(world: Body[], random: Random): Body[] {
  const plan = new FloorPlan(world);
  const walls = plan.near(
    world.filter((body) => body.kind.isFixture),
    MOVES.gapM,
    1.3,
  );
  let bodies = world;
  for (const body of shuffled(random, world.filter(isFurniture)).filter(() => random() < MOVES.share)) {
    const isCarried = (other: Body): boolean => other === body || isOn(other, body);
    const move = freeMoveOf(
      body,
      bodies.filter((other) => !isCarried(other)),
      plan,
      walls,
      random,
    );
    if (move) bodies = bodies.map((other) => (isCarried(other) ? moved(other, move) : other));
  }
  return bodies;
}

/** A thing that has a colour in its name keeps it. Only what has no name gets another texture. */
function repainted(body: Body, world: Body[], random: Random): Body {
  const { names, color } = body.kind;
  if (color || (names.length > 0 && random() > RECOLORED_SHARE)) return body;
  const grey = between(random, 0.6, 1);
  const tint = [0, 1, 2].map(() => grey * between(random, 0.75, 1.1));
  const plain = world.filter((other) => other.kind.names.length === 0 && spanOf(other) > MOVES.maxSpanM);
  const repaint = (mesh: Mesh): Mesh => ({
    ...mesh,
    tint: mesh.tint.map((level, i) => level * tint[i]) as Vec3,
    texture:
      plain.includes(body) && random() < RETEXTURED_SHARE
        ? pick(random, pick(random, plain).meshes).texture
        : mesh.texture,
  });
  return { ...body, meshes: body.meshes.map(repaint) };
}

function lightOf(random: Random): Light {
  const warmth = between(random, -0.06, 0.12);
  return {
    direction: unit(plus(heading(between(random, 0, 2 * Math.PI)), [0, 0, between(random, 0.5, 2)])),
    ambient: between(random, 0.35, 0.7),
    lamp: between(random, 0.2, 0.45),
    headlamp: between(random, 0, 0.3),
    color: [1 + warmth, 1, 1 - warmth],
  };
}

export function arranged(world: Body[], random: Random): Scene {
  const bodies = withFurnitureMoved(world, random).map((body) => repainted(body, world, random));
  return { bodies, light: lightOf(random) };
}
