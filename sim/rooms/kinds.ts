// The kinds of room, each drawn from a seed.
import { pinhole } from '../../src/core/geometry/camera.ts';
import { seededRandom } from '../../src/core/geometry/random.ts';
import { parseDestination } from '../../src/io/config/tasks.ts';
import { exactPhoto, thingsIn } from './camera.ts';
import { FAMILIES } from './families.ts';
import { closedSide, forbiddenSide, levelEnd, onTheWay, type Encounter } from './given-sides.ts';
import { gapToAny, inBodyBand, partsOf, relativeToObstacle, shortestWayM } from './geometry.ts';
import { lateAnswers } from './late-answers.ts';
import { ROBOT, START } from './robot.ts';
import { betweenOf, type Dice, type Layout, type Room } from './room.ts';

/** It fits wherever the round one has room to spare, but cannot turn everywhere there. */
const LONG_ROBOT = { frontM: 0.35, backM: 0.35, halfWidthM: 0.2 };
const FAMILY_NAMES = Object.keys(FAMILIES);

export const familyOf = (seed: number): string => FAMILY_NAMES[seed % FAMILY_NAMES.length];

const withDestination = ({ task, destination }: Layout): Layout['task'] =>
  destination ? { ...task, destination: parseDestination(`${destination.join()},odom`) } : task;

/** Where the target is clearly on the room's side, half of the tasks leave the side to be found. */
function withSide(room: Room): Room {
  const { obstacleAt, task, random } = room;
  if (!obstacleAt || !task.target) return room;
  const side = room.side ?? (random() < 0.5 ? 'left' : 'right');
  const [x, y] = partsOf(room.solids, task.target)[0].centre;
  const { leftM } = relativeToObstacle(obstacleAt, x, y);
  const isImplied = leftM * (side === 'left' ? 1 : -1) > 0.6 && random() < 0.5;
  return { ...room, side, task: isImplied ? task : { ...task, side } };
}

/** The things show in the first frame, and the asked side is open with room to spare, or really closed. */
function isFair(room: Room): boolean {
  const { task } = room;
  const shown = thingsIn(exactPhoto(room, room.solids, START), room).map(({ name }) => name);
  if (task.target && shown.includes(task.target) === Boolean(room.needsSearch)) return false;
  if ([task.obstacle, task.avoid].some((name) => name && !shown.includes(name))) return false;
  if (gapToAny([...room.solids.filter(inBodyBand), ...room.pits], 0, 0) < ROBOT.radiusM + 0.15) return false;
  const nearM = task.target === 'red vase' ? 0.7 : 0.5;
  const isOpen = (spareM: number): boolean => shortestWayM(room, ROBOT.radiusM + spareM, nearM) < Infinity;
  return room.blocker ? !isOpen(-0.05) : isOpen(0.1);
}

/** Draws until the room is fair. Each `stream` gives other numbers for the same seed. */
function fairRoom(seed: number, family: string, draw: (dice: Dice) => Layout, stream: number): Room {
  const random = seededRandom(seed * 7919 + stream);
  const between = betweenOf(random);
  const variant = Math.floor(seed / FAMILY_NAMES.length) % 3;
  for (;;) {
    const layout = draw({ between, variant, sign: random() < 0.5 ? 1 : -1 });
    const room = withSide({
      pits: [],
      walkers: [],
      ...layout,
      seed,
      family,
      random,
      task: withDestination(layout),
      mount: { position: [between(0.1, 0.2), 0, between(0.3, 0.5)], pitch: between(0, 12) },
      camera: pinhole(160, 120, between(70, 87)),
      obstacleAt: partsOf(layout.solids, layout.task.obstacle).at(0)?.centre,
    });
    if (isFair(room)) return room;
  }
}

export function roomOnTheWay(seed: number, encounter: Encounter): Room {
  const random = seededRandom(seed * 7919 + 9);
  const between = betweenOf(random);
  const layout = onTheWay({ between, variant: 0, sign: seed % 2 ? 1 : -1 }, encounter);
  return {
    ...layout,
    pits: [],
    seed,
    family: encounter,
    random,
    task: withDestination(layout),
    mount: { position: [0.15, 0, between(0.3, 0.5)], pitch: between(0, 12) },
    camera: pinhole(160, 120, between(70, 87)),
  };
}

/** The robot has inertia, and the odometry of a good wheeled base, unless the family gives it a worse one. */
function usual(seed: number): Room {
  const between = betweenOf(seededRandom(seed * 7919 + 3));
  const odometry = { distance: between(-0.01, 0.01), turn: between(-0.01, 0.01), radPerM: between(-0.005, 0.005) };
  return { odometry, hasInertia: true, ...fairRoom(seed, familyOf(seed), FAMILIES[familyOf(seed)], 1) };
}

export const KINDS = {
  usual,
  'long robot': (seed) => ({ ...usual(seed), rectangle: LONG_ROBOT }),
  'closed side': (seed) => fairRoom(seed, 'closed side', closedSide, 5),
  'forbidden side': (seed) => fairRoom(seed, 'forbidden side', forbiddenSide, 5),
  'level end': (seed) => fairRoom(seed, 'level end', levelEnd, 1),
  'late answers': lateAnswers,
} satisfies Record<string, (seed: number) => Room>;

export type Kind = keyof typeof KINDS;
