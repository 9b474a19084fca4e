// The thirteen families of the usual rooms.
import type { Vec3 } from '../../src/core/geometry/rigid.ts';
import type { Part } from '../solids.ts';
import {
  blueBox,
  chair,
  onLegs,
  redBin,
  solid,
  TASK,
  usualRoom,
  wallBetween,
  walled,
  type Contents,
} from './furniture.ts';
import { sideOf, type Dice, type Layout, type Point, type Walker } from './room.ts';

const plain = (dice: Dice, more: Part[] = []): Contents => ({
  task: TASK,
  solids: [blueBox(dice), redBin(dice), ...more],
});

function furniture(dice: Dice): Layout {
  const { between, variant } = dice;
  const x = between(2.2, 2.7);
  const y = between(-0.3, 0.3);
  if (variant === 0) {
    const chairs = [-1, 1].flatMap((end) => [-1, 1].flatMap((i) => chair(x + 0.55 * end, y + 0.32 * i, end)));
    const table = onLegs('dining table', x, y, [0.85, 1.4, 0.75], 0.06);
    return usualRoom(dice, {
      task: { ...TASK, obstacle: 'dining table' },
      solids: [...table, ...chairs, redBin(dice, between(4.3, 4.7))],
    });
  }
  if (variant === 1)
    return usualRoom(dice, {
      task: { ...TASK, obstacle: 'chair' },
      solids: [...chair(x - 0.4, y, dice.sign), redBin(dice)],
    });
  const backX = between(5, 5.5);
  const sofaY = between(-0.6, 0.6);
  const sofa = [solid('sofa', backX - 0.5, sofaY, [0.9, 2, 0.45]), solid('sofa', backX - 0.17, sofaY, [0.24, 2, 0.85])];
  const solids = [...onLegs('coffee table', x, y, [0.55, 1, 0.42], 0.05), ...sofa];
  return walled([-1, -between(2.1, 2.9), backX, between(2.1, 2.9)], {
    task: { target: 'sofa', obstacle: 'coffee table' },
    solids,
  });
}

function corridor(dice: Dice): Layout {
  const { between, sign } = dice;
  const halfM = between(0.7, 1);
  const middle = between(-0.2, 0.2);
  const width = between(0.35, 0.7);
  const boxY = middle + sign * (halfM - width / 2 - between(0, 0.15));
  const box = solid('blue box', between(2, 3), boxY, [between(0.3, 0.7), width, between(0.3, 0.8)]);
  const solids = [box, redBin(dice, between(4.5, 6), middle + between(-0.4, 0.4))];
  return walled([-1, middle - halfM - 0.05, 8, middle + halfM + 0.05], { task: TASK, solids });
}

function doorway(dice: Dice): Layout {
  const { between, variant } = dice;
  const x = between(2.8, 3.6);
  const y = between(-1, 1);
  const halfM = between(0.4, 0.5) + 0.05;
  const partition = [
    wallBetween(x, -2.5, x, y - halfM),
    wallBetween(x, y + halfM, x, 2.5),
    wallBetween(x, y - halfM, x, y + halfM, 2.05),
  ];
  const targetX = x + between(1.2, 2);
  const solids = [...partition, redBin(dice, targetX, (y * targetX) / x + between(-0.4, 0.4))];
  if (variant === 0) return walled([-1, -2.5, 6.5, 2.5], { task: { target: 'red bin' }, solids });
  return walled([-1, -2.5, 6.5, 2.5], { task: TASK, solids: [blueBox(dice, between(1.4, 1.9)), ...solids] });
}

function corner(dice: Dice): Layout {
  const { between, variant, sign } = dice;
  const x = between(2, 3);
  const y = -sign * between(0, 0.4);
  const target = redBin(dice, x + between(1.3, 2), sign * between(-0.6, 0.3));
  if (variant === 2) {
    const heightM = between(0.3, 0.5);
    const screen = [
      solid('screen', x - 0.4, y, [0.05, 1.2, heightM]),
      solid('screen', x + 0.1, y + 0.6 * sign, [1, 0.05, heightM]),
    ];
    return usualRoom(dice, { task: { ...TASK, obstacle: 'screen' }, solids: [...screen, target] });
  }
  const end = sign * between(0, 0.3);
  const walls = [
    wallBetween(x, end, x, sign * 2.5),
    ...(variant === 0 ? [wallBetween(-1, sign * 1, x, sign * 1)] : []),
  ];
  return walled([-1, -2.5, 6, 2.5], { task: { target: 'red bin' }, solids: [...walls, target] });
}

function clutter(dice: Dice): Layout {
  const { between } = dice;
  const things = Array.from({ length: Math.round(between(15, 30)) }, (_, i) => {
    const width = between(0.15, 0.35);
    const shape = i % 3 === 0 ? 'cylinder' : 'box';
    const size: Vec3 = [width, shape === 'box' ? between(0.15, 0.35) : width, between(0.12, 0.6)];
    return solid('carton', between(1.3, 5), between(-2.3, 2.3), size, { shape, yawRad: between(0, 3) });
  });
  return usualRoom(dice, plain(dice, things));
}

function people(dice: Dice): Layout {
  const { between, variant, sign } = dice;
  const walker = (from: Point, to: Point): Walker => ({ from, to, speed: between(0.7, 1.2), startS: between(0, 6) });
  const crossX = between(3, 3.5);
  const crossing = walker([crossX, 1.8 * sign], [crossX, -1.8 * sign]);
  const oncoming = walker([4.7, 1.5 * sign], [0.3, between(0.9, 1.4) * sign]);
  const solids = [blueBox(dice, between(1.7, 2.1)), redBin(dice, between(4.1, 4.6), between(-0.8, 0.8))];
  return usualRoom(dice, { task: TASK, solids, walkers: [[crossing], [oncoming], [crossing, oncoming]][variant] });
}

function drift(dice: Dice): Layout {
  const either = (low: number, high: number): number => dice.between(low, high) * Math.sign(dice.between(-1, 1));
  const odometry = { distance: either(0.02, 0.04), turn: either(0.02, 0.05), radPerM: either(0.0175, 0.035) };
  return usualRoom(dice, { ...plain(dice), odometry, tiltErrorDeg: either(1, 2) });
}

function lowThings(dice: Dice): Layout {
  const { between } = dice;
  const books = Array.from({ length: 6 }, () =>
    solid('book', between(1.5, 3.8), between(-1.5, 1.5), [0.24, 0.18, between(0.04, 0.1)], { yawRad: between(0, 3) }),
  );
  return usualRoom(dice, plain(dice, books));
}

function ledges(dice: Dice): Layout {
  const { between, variant, sign } = dice;
  const x = between(2.9, 3.3);
  const y = sign * between(0.5, 1.3);
  const room: Contents = {
    task: TASK,
    side: sideOf(sign),
    solids: [blueBox(dice, between(1.5, 1.9)), redBin(dice, between(4.5, 4.8))],
  };
  if (variant === 0) room.solids.push(...onLegs('table', x, y, [0.8, 1.2, between(0.7, 0.8)], 0.05));
  if (variant === 1) room.solids.push(solid('counter', x, y, [0.6, 1.2, 0.05], { z: between(0.7, 1) }));
  if (variant === 2) room.pits = [solid('stairs', x, y, [between(0.9, 1.3), between(0.9, 1.3), 0])];
  return usualRoom(dice, room);
}

function elsewhere(dice: Dice): Layout {
  const { between, variant, sign } = dice;
  if (variant === 0) {
    const x = between(3.8, 4.3);
    const y = between(-1.4, 1.4);
    const heightM = sign > 0 ? 0.42 : 0.75;
    const vase = solid('red vase', x - between(0.1, 0.25), y + between(-0.3, 0.3), [0.18, 0.18, 0.3], {
      z: heightM,
      shape: 'cylinder',
    });
    const solids = [blueBox(dice), vase, ...onLegs('table', x, y, [0.75, 1.1, heightM], 0.05)];
    return usualRoom(dice, { task: { ...TASK, target: 'red vase' }, solids });
  }
  if (variant === 1) {
    const box = solid('blue box', between(1.8, 2.4), 0, [between(0.4, 0.7), between(0.7, 1), between(0.9, 1.2)]);
    return usualRoom(dice, {
      task: TASK,
      needsSearch: true,
      solids: [box, redBin(dice, between(3.6, 4.4), between(-0.2, 0.2))],
    });
  }
  const bearing = sign * between(1.05, 2.6);
  const rangeM = between(1.8, 2.4);
  const solids = [blueBox(dice), redBin(dice, rangeM * Math.cos(bearing), rangeM * Math.sin(bearing))];
  return walled([-2.8, -2.9, 4, 2.9], { task: { target: 'red bin' }, needsSearch: true, solids });
}

export const FAMILIES: Record<string, (dice: Dice) => Layout> = {
  'open floor': (dice) => ({ ...plain(dice), bounds: [-1, -3, 6, 3] }),
  'empty room': (dice) => usualRoom(dice, plain(dice)),
  furniture,
  corridor,
  doorway,
  corner,
  clutter,
  people,
  drift,
  'stereo depth': (dice) => usualRoom(dice, { ...plain(dice), depthCamera: 'stereo' }),
  'low things': lowThings,
  ledges,
  elsewhere,
};
