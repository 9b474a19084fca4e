// Thirteen kinds of room. The robot starts at the origin, facing along x. `dice` draws the numbers.
const solid = (name, x, y, size, { z = 0, yawRad = 0, shape = 'box' } = {}) => ({
  name,
  shape,
  centre: [x, y, z + size[2] / 2],
  size,
  yawRad,
});
const wall = (x0, y0, x1, y1, z = 0) =>
  solid('wall', (x0 + x1) / 2, (y0 + y1) / 2, [Math.abs(x1 - x0) + 0.1, Math.abs(y1 - y0) + 0.1, 2.5 - z], { z });

function walled([x0, y0, x1, y1], room) {
  const walls = [wall(x0, y0, x1, y0), wall(x0, y1, x1, y1), wall(x0, y0, x0, y1), wall(x1, y0, x1, y1)];
  return { ...room, bounds: [x0, y0, x1, y1], ceilingM: 2.5, solids: [...room.solids, ...walls] };
}
const usualRoom = ({ between }, room) =>
  walled([-between(0.6, 1.2), -between(2.1, 2.9), between(5, 5.8), between(2.1, 2.9)], room);

function onLegs(name, x, y, [length, width, heightM], legM, topM = 0.04) {
  const legs = [-1, 1].flatMap((i) =>
    [-1, 1].map((j) =>
      solid(name, x + i * (length / 2 - legM), y + j * (width / 2 - legM), [legM, legM, heightM - topM]),
    ),
  );
  return [solid(name, x, y, [length, width, topM], { z: heightM - topM }), ...legs];
}
const chair = (name, x, y, back) => [
  ...onLegs(name, x, y, [0.44, 0.44, 0.46], 0.025),
  solid(name, x + 0.2 * back, y, [0.04, 0.44, 0.42], { z: 0.46 }),
];

const blueBox = ({ between }, x = between(1.8, 2.5), y = between(-0.3, 0.3)) =>
  solid('blue box', x, y, [between(0.35, 0.7), between(0.4, 0.9), between(0.25, 0.7)], { yawRad: between(-0.5, 0.5) });
const redBin = ({ between }, x = between(3.8, 4.6), y = between(-1.4, 1.4), shape = 'cylinder') =>
  solid('red bin', x, y, [0.36, 0.36, between(0.5, 1.1)], { shape });
const TASK = { target: 'red bin', obstacle: 'blue box' };
const plain = (dice, more = []) => ({ task: TASK, solids: [blueBox(dice), redBin(dice), ...more] });

function furniture(dice) {
  const { between, variant } = dice;
  const [x, y] = [between(2.2, 2.7), between(-0.3, 0.3)];
  if (variant === 0) {
    const chairs = [-1, 1].flatMap((end) => [-1, 1].flatMap((i) => chair('chair', x + 0.55 * end, y + 0.32 * i, end)));
    const table = onLegs('dining table', x, y, [0.85, 1.4, 0.75], 0.06);
    return usualRoom(dice, {
      task: { ...TASK, obstacle: 'dining table' },
      solids: [...table, ...chairs, redBin(dice, between(4.3, 4.7))],
    });
  }
  if (variant === 1)
    return usualRoom(dice, {
      task: { ...TASK, obstacle: 'chair' },
      solids: [...chair('chair', x - 0.4, y, dice.sign), redBin(dice)],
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

function corridor(dice) {
  const { between, sign } = dice;
  const [halfM, middle, width] = [between(0.7, 1), between(-0.2, 0.2), between(0.35, 0.7)];
  const boxY = middle + sign * (halfM - width / 2 - between(0, 0.15));
  const box = solid('blue box', between(2, 3), boxY, [between(0.3, 0.7), width, between(0.3, 0.8)]);
  const solids = [box, redBin(dice, between(4.5, 6), middle + between(-0.4, 0.4))];
  return walled([-1, middle - halfM - 0.05, 8, middle + halfM + 0.05], { task: TASK, solids });
}

function doorway(dice) {
  const { between, variant } = dice;
  const [x, y, halfM] = [between(2.8, 3.6), between(-1, 1), between(0.4, 0.5) + 0.05];
  const partition = [wall(x, -2.5, x, y - halfM), wall(x, y + halfM, x, 2.5), wall(x, y - halfM, x, y + halfM, 2.05)];
  const targetX = x + between(1.2, 2);
  const solids = [...partition, redBin(dice, targetX, (y * targetX) / x + between(-0.4, 0.4))];
  if (variant === 0) return walled([-1, -2.5, 6.5, 2.5], { task: { target: 'red bin' }, solids });
  return walled([-1, -2.5, 6.5, 2.5], { task: TASK, solids: [blueBox(dice, between(1.4, 1.9)), ...solids] });
}

function corner(dice) {
  const { between, variant, sign } = dice;
  const [x, y] = [between(2, 3), -sign * between(0, 0.4)];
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
  const walls = [wall(x, end, x, sign * 2.5), ...(variant === 0 ? [wall(-1, sign * 1, x, sign * 1)] : [])];
  return walled([-1, -2.5, 6, 2.5], { task: { target: 'red bin' }, solids: [...walls, target] });
}

function clutter(dice) {
  const { between } = dice;
  const things = Array.from({ length: Math.round(between(15, 30)) }, (_, i) => {
    const [width, shape] = [between(0.15, 0.35), i % 3 === 0 ? 'cylinder' : 'box'];
    const size = [width, shape === 'box' ? between(0.15, 0.35) : width, between(0.12, 0.6)];
    return solid('carton', between(1.3, 5), between(-2.3, 2.3), size, { shape, yawRad: between(0, 3) });
  });
  return usualRoom(dice, plain(dice, things));
}

function people(dice) {
  const { between, variant, sign } = dice;
  const walker = (from, to) => ({ from, to, speed: between(0.7, 1.2), startS: between(0, 6) });
  const crossX = between(3, 3.5);
  const crossing = walker([crossX, 1.8 * sign], [crossX, -1.8 * sign]);
  const oncoming = walker([4.7, 1.5 * sign], [0.3, between(0.9, 1.4) * sign]);
  const solids = [blueBox(dice, between(1.7, 2.1)), redBin(dice, between(4.1, 4.6), between(-0.8, 0.8))];
  return usualRoom(dice, { task: TASK, solids, walkers: [[crossing], [oncoming], [crossing, oncoming]][variant] });
}

function drift(dice) {
  const either = (low, high) => dice.between(low, high) * Math.sign(dice.between(-1, 1));
  const odometry = { distance: either(0.02, 0.04), turn: either(0.02, 0.05), radPerM: either(0.0175, 0.035) };
  return usualRoom(dice, { ...plain(dice), odometry, tiltErrorDeg: either(1, 2) });
}

function lowThings(dice) {
  const { between } = dice;
  const books = Array.from({ length: 6 }, () =>
    solid('book', between(1.5, 3.8), between(-1.5, 1.5), [0.24, 0.18, between(0.04, 0.1)], { yawRad: between(0, 3) }),
  );
  return usualRoom(dice, plain(dice, books));
}

function ledges(dice) {
  const { between, variant, sign } = dice;
  const [x, y] = [between(2.9, 3.3), sign * between(0.5, 1.3)];
  const room = {
    task: TASK,
    side: sign > 0 ? 'left' : 'right',
    solids: [blueBox(dice, between(1.5, 1.9)), redBin(dice, between(4.5, 4.8))],
  };
  if (variant === 0) room.solids.push(...onLegs('table', x, y, [0.8, 1.2, between(0.7, 0.8)], 0.05));
  if (variant === 1) room.solids.push(solid('counter', x, y, [0.6, 1.2, 0.05], { z: between(0.7, 1) }));
  if (variant === 2) room.pits = [solid('stairs', x, y, [between(0.9, 1.3), between(0.9, 1.3), 0])];
  return usualRoom(dice, room);
}

function elsewhere(dice) {
  const { between, variant, sign } = dice;
  if (variant === 0) {
    const [x, y, heightM] = [between(3.8, 4.3), between(-1.4, 1.4), sign > 0 ? 0.42 : 0.75];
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
  const [bearing, rangeM] = [sign * between(1.05, 2.6), between(1.8, 2.4)];
  const solids = [blueBox(dice), redBin(dice, rangeM * Math.cos(bearing), rangeM * Math.sin(bearing))];
  return walled([-2.8, -2.9, 4, 2.9], { task: { target: 'red bin' }, needsSearch: true, solids });
}

export const FAMILIES = {
  'open floor': (dice) => ({ ...plain(dice), bounds: [-1, -3, 6, 3] }),
  'empty room': (dice) => usualRoom(dice, plain(dice)),
  furniture,
  corridor,
  doorway,
  corner,
  clutter,
  people,
  drift,
  'stereo depth': (dice) => usualRoom(dice, { ...plain(dice), isStereo: true }),
  'low things': lowThings,
  ledges,
  elsewhere,
};

/** The asked side is closed by `blocker`: a wall, a cabinet or a row of cartons that reaches the wall, or stairs. */
export function closedSide(dice) {
  const { between, sign } = dice;
  const kind = ['wall', 'cabinet', 'carton', 'stairs'][Math.floor(between(0, 4))];
  const box = solid('blue box', between(1.9, 2.6), between(-0.2, 0.2), [
    between(0.4, 0.7),
    between(0.4, 0.9),
    between(0.3, 0.6),
  ]);
  const [x, fromM] = [box.centre[0], sign * box.centre[1] + box.size[1] / 2 + between(0.05, 0.35)];
  const wallM = fromM + 0.05 + (kind === 'wall' ? 0 : between(0.8, 1.5));
  const filling = (name, length, heightM) =>
    solid(name, x, (sign * (fromM + wallM)) / 2, [length, wallM - fromM, heightM]);
  const cartons = Array.from({ length: Math.ceil((wallM - fromM) / 0.5) }, (_, i) =>
    solid('carton', x + between(-0.1, 0.1), sign * (fromM + 0.15 + 0.5 * i), [0.3, 0.3, between(0.15, 0.5)]),
  );
  const solids = { cabinet: [filling('cabinet', 0.5, 1.2)], carton: cartons }[kind] ?? [];
  const room = {
    task: TASK,
    side: sign > 0 ? 'left' : 'right',
    blocker: kind,
    solids: [box, redBin(dice, between(4, 4.6), -sign * between(0, 1.2)), ...solids],
    pits: kind === 'stairs' ? [filling('stairs', 1.2, 0)] : [],
  };
  const [low, high] = [sign * wallM, -sign * 2.4].sort((a, b) => a - b);
  return walled([-1, low, 5.5, high], room);
}

/** As `closedSide`, but a hint or a thing to avoid forbids the side that is open. */
export function forbiddenSide(dice) {
  const room = closedSide(dice);
  const forbidden = room.side === 'left' ? 'right' : 'left';
  const dog = solid('green dog', dice.between(3.2, 3.6), -dice.sign * dice.between(1.4, 1.7), [0.5, 0.3, 0.5]);
  const words = [
    { hint: `do not go ${forbidden}` },
    { hint: `the ${forbidden} side is dangerous` },
    { avoid: dog.name },
  ];
  const [bin] = room.solids.filter(({ name }) => name === 'red bin');
  return {
    ...room,
    task: { obstacle: 'blue box', ...words[dice.variant] },
    destination: bin.centre.slice(0, 2),
    solids: [...room.solids.filter((one) => one !== bin), dog],
  };
}

/** The task ends about level with the obstacle, on the side that it does not ask for. */
export function levelEnd(dice) {
  const { between, sign, variant } = dice;
  const box = blueBox(dice, between(2.4, 3), sign * between(0.3, 0.7));
  const [x, y] = [box.centre[0] + between(-0.6, 0.4), box.centre[1] - sign * between(1.6, 2.1)];
  const side = sign > 0 ? 'left' : 'right';
  if (variant > 0) return usualRoom(dice, { task: { ...TASK, side }, side, solids: [box, redBin(dice, x, y)] });
  return usualRoom(dice, { task: { obstacle: 'blue box', side }, side, destination: [x, y], solids: [box] });
}

/**
 * A destination alone, with a person or a box on the way to it. `side` is the one to expect under the rule "pass people
 * on the right": a wall leaves both sides open, and the left one roomier for a person.
 */
export function onTheWay({ between, sign }, kind) {
  const [x, y, endX] = [between(2, 2.8), between(-0.2, 0.2), between(4.2, 4.8)];
  const isBox = kind === 'box';
  const thing = isBox
    ? solid('blue box', x, y, [between(0.35, 0.7), between(0.4, 0.9), between(0.3, 0.7)])
    : solid('person', x, y, [0.4, 0.4, between(1.5, 1.9)], { shape: 'cylinder' });
  const isLeftRoomier = !isBox || sign > 0;
  const [narrowM, wideM] = [kind === 'person by a wall' ? between(0.2, 0.4) : between(0.85, 1), between(1.8, 2.4)];
  const [rightM, leftM] = (isLeftRoomier ? [narrowM, wideM] : [wideM, narrowM]).map(
    (gapM) => gapM + thing.size[1] / 2 + 0.05,
  );
  const walkers =
    kind === 'walker' ? [{ from: [endX - 0.5, y], to: [-0.5, y], speed: between(0.3, 0.6), startS: 0 }] : [];
  return walled([-1, y - rightM, 5.6, y + leftM], {
    task: {},
    destination: [endX, y + 0.15],
    solids: kind === 'walker' ? [] : [thing],
    walkers,
    obstacleAt: thing.centre,
    side: kind === 'person by a wall' || (isBox && isLeftRoomier) ? 'left' : 'right',
  });
}
