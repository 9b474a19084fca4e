// Halls in which the model answers up to 15 s late, the camera has one of five mounts, and the task gives no side.
import { pinhole } from '../../src/core/geometry/camera.ts';
import { seededRandom } from '../../src/core/geometry/random.ts';
import type { Vec3 } from '../../src/core/geometry/rigid.ts';
import type { Mount } from '../../src/evaluation/synthetic/render.ts';
import { ball, box, wall } from '../solids.ts';
import { photograph } from './camera.ts';
import { gapToAny, relativeToObstacle } from './geometry.ts';
import { START } from './robot.ts';
import { betweenOf, sideOf, type Layout, type Room } from './room.ts';

/** Forward, low, rolled, upside down and high. */
const MOUNTS: Mount[] = [
  { position: [0.16, 0.02, 0.61], pitch: 15 },
  { position: [-0.06, 0, 0.24] },
  { position: [0.05, 0, 1.32], pitch: 25, roll: 90 },
  { position: [0.2, 0, 0.7], pitch: 12, roll: 180 },
  { position: [0.16, 0.02, 1.06], pitch: 20 },
];

/** In a `moving` hall the obstacle moves, in a `one-way` one the target's side is closed, and in a `closed` one both are. */
const HALLS = ['open', 'moving', 'open', 'one-way', 'moving', 'open', 'closed', 'moving', 'open'] as const;

/** The solids begin with the obstacle and the target. */
function drawHall(hall: (typeof HALLS)[number], random: () => number): Layout & { delayS: number } {
  const between = betweenOf(random);
  const sign = random() < 0.5 ? 1 : -1;
  const isWalled = hall === 'closed' || hall === 'one-way';
  const widthM = random() < 0.3 ? between(1.2, 2) : between(0.3, 1.2);
  const size: Vec3 = [between(0.3, 0.9), widthM, isWalled ? between(0.3, 0.45) : between(0.3, 0.9)];
  const x = between(2, 2.8) + widthM / 4;
  const y = between(-0.25, 0.25);
  const obstacle = box('blue box', x, y, size, isWalled ? 0 : between(-0.5, 0.5));
  const targetX = x + size[0] / 2 + between(1.1, 2);
  const targetY = y + sign * between(0, isWalled ? widthM / 2 : widthM / 2 + 0.9);
  const target =
    random() < 0.5 && !isWalled
      ? ball('red thing', targetX, targetY, between(0.3, 0.5))
      : box('red thing', targetX, targetY, [0.3, 0.3, between(0.5, 1.2)], between(0, 1.5));

  const solids = [obstacle, target, wall(x + 5, 0, 0.1, 14)];
  if (isWalled) {
    const nearGapM = between(0.05, 0.35);
    const farGapM = hall === 'closed' ? between(0.05, 0.35) : between(1, 1.6);
    solids.push(wall(3, y + sign * (widthM / 2 + nearGapM + 0.05), 12, 0.1));
    solids.push(wall(3, y - sign * (widthM / 2 + farGapM + 0.05), 12, 0.1));
  } else if (hall === 'open' && random() < 0.6) {
    const greenX = x + between(-0.5, 0.8);
    const greenY = y - sign * (widthM / 2 + between(0.7, 1.2));
    solids.push(box('green thing', greenX, greenY, [0.35, 0.35, 0.5], between(0, 1.5)));
  }
  const delayS = between(0, 15);
  const startS = Math.max(0, delayS + between(-2, 3));
  const durationS = between(3, 6);
  const velocity: Vec3 = [between(-0.05, 0.05), between(0.12, 0.25) * (random() < 0.5 ? 1 : -1), 0];
  return {
    task: { target: target.name, obstacle: obstacle.name },
    bounds: [-1, -3.5, x + 5, 3.5],
    solids,
    delayS,
    slide: hall === 'moving' ? { startS, durationS, velocity } : undefined,
    ...(hall === 'closed' && { blocker: 'wall', maxRestS: 10 }),
    depthCamera: 'rendered',
  };
}

/** Draws until the target shows in the first frame, and the robot has room to stand at both ends. */
export function lateAnswers(seed: number): Room {
  const random = seededRandom(seed * 7919 + 1);
  const hall = HALLS[seed % HALLS.length];
  for (;;) {
    const layout = drawHall(hall, random);
    const [obstacle, target, ...others] = layout.solids;
    const [targetX, targetY] = target.centre;
    const { leftM } = relativeToObstacle(obstacle.centre, targetX, targetY);
    // In a still, open hall the side is the target's, unless that is dead behind.
    const isSideClear = hall === 'open' && Math.abs(leftM) > 0.2;
    const room: Room = {
      ...layout,
      seed,
      family: `${hall} hall`,
      random,
      pits: [],
      walkers: [],
      mount: MOUNTS[seed % MOUNTS.length],
      camera: pinhole(160, 120),
      obstacleAt: obstacle.centre,
      side: isSideClear ? sideOf(leftM) : undefined,
      mustReportSide: isSideClear,
    };
    if (gapToAny(others, 0, 0) <= 0.4 || gapToAny(others, targetX, targetY) <= 0.45) continue;
    const targetPixels = photograph(room, room.solids, START).solidAt.filter((index) => room.solids[index] === target);
    if (targetPixels.length >= 60) return room;
  }
}
