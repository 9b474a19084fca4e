// Makes an errand from a seed. Names are drawn as for a single task, from all that is in view.
import { distanceToLeg, planarDistance, type Leg } from '../../src/core/geometry/planar.ts';
import { between, pick, seededRandom, shuffled, type Random } from '../../src/core/geometry/random.ts';
import {
  dot,
  heading,
  leftOf,
  lerp,
  level,
  minus,
  plus,
  radians,
  yawOf,
  type Vec3,
} from '../../src/core/geometry/rigid.ts';
import type { FloorPose } from '../rooms/robot.ts';
import { isFurniture } from '../../src/evaluation/worlds/arrange.ts';
import { gapM, middleOf, vertexAt, type Body } from '../../src/evaluation/worlds/body.ts';
import type { Duty, Errand } from './errand.ts';
import {
  ALLOWED_M,
  isNamed,
  odometryOf,
  settingOf,
  Start,
  targetsFor,
  taskOf,
  withBodies,
  type Setting,
} from './generate.ts';
import { partitionOf, type Door } from './partition.ts';
import { SHIRTS, TROUSERS, Walker, type Walk } from '../../src/evaluation/worlds/walker.ts';

type Drawn = Pick<Errand, 'sentence' | 'start' | 'duties' | 'names'> & Partial<Errand>;
type Draw = (setting: Setting, random: Random, seed: number) => Drawn | undefined;
/** `end` is about where the robot will be after it. */
type Step = { words: string; duty: Duty; end: FloorPose; names?: [string, string][] };

const TRIES = { rooms: 200, draws: 60 };

const pointOf = ({ x, y }: FloorPose): Vec3 => [x, y, 0];
const poseAt = ([x, y]: Vec3, yawRad: number): FloorPose => ({ x, y, yawRad });
const isFree = ({ plan, closed }: Setting, [x, y]: Vec3): boolean => closed[plan.cellAt(x, y)] === 0;
const isClear = (setting: Setting, from: Vec3, to: Vec3): boolean =>
  Array.from({ length: 41 }, (_, step) => lerp(from, to, step / 40)).every((point) => isFree(setting, point));

/** Looks roughly towards a point, from the direction `bearingRad`. */
function startBefore(point: Vec3, bearingRad: number, awayM: number, random: Random, maxTurnRad = 0.4): FloorPose {
  return poseAt(plus(point, heading(bearingRad), -awayM), bearingRad + between(random, -maxTurnRad, maxTurnRad));
}

function hasWay(setting: Setting, from: Vec3, to: Vec3, maxM: number): boolean {
  const { plan, closed } = setting;
  const ends = new Uint8Array(closed.length);
  ends[plan.cellAt(to[0], to[1])] = 1;
  return isFree(setting, from) && plan.wayM(from, ends, (cell) => closed[cell] === 1, maxM) < Infinity;
}

/** Indoors, and near furniture. */
function anyStart(setting: Setting, random: Random): FloorPose | undefined {
  const thing = middleOf(pick(random, setting.bodies.filter(isNamed)));
  const start = startBefore(thing, between(random, -Math.PI, Math.PI), between(random, 2, 7), random);
  const near = plus(thing, level(minus(pointOf(start), thing)), 1.2);
  return hasWay(setting, pointOf(start), near, 12) ? start : undefined;
}

function turnStep(from: FloorPose, random: Random): Step {
  const [words, degrees] = pick(random, [
    ['turn left', 90],
    ['turn right', -90],
    ['turn around', 180],
    ['turn 45 degrees to the left', 45],
    ['turn right by 60 degrees', -60],
  ] as const);
  return {
    words,
    duty: { kind: 'turn', yawRad: radians(degrees) },
    end: { ...from, yawRad: from.yawRad + radians(degrees) },
  };
}

function driveStep(from: FloorPose, setting: Setting, random: Random): Step | undefined {
  const [words, aheadM] = pick(random, [
    ['go forward 1 m', 1],
    ['move ahead two metres', 2],
    ['drive 1.5 m forward', 1.5],
    ['back up 1 m', -1],
  ] as const);
  const end = plus(pointOf(from), heading(from.yawRad), aheadM);
  return isClear(setting, pointOf(from), end)
    ? { words, duty: { kind: 'drive', aheadM }, end: poseAt(end, from.yawRad) }
    : undefined;
}

/** The thing of a first step is in view. That of a later one shows if the robot turns to it. */
function thingStep(
  kind: 'go' | 'face',
  from: FloorPose,
  isFirst: boolean,
  setting: Setting,
  random: Random,
): Step | undefined {
  const { bodies } = setting;
  const awayM = (body: Body): number => planarDistance(middleOf(body), pointOf(from));
  const towards = (body: Body): number => yawOf(minus(middleOf(body), pointOf(from)));
  const near = bodies.filter((body) => isNamed(body) && awayM(body) > 2 && awayM(body) < 7);
  const target = pick(random, isFirst ? near.filter((body) => Math.cos(towards(body) - from.yawRad) > 0.8) : near);
  if (!target) return undefined;
  const start = new Start(setting, isFirst ? from : { ...from, yawRad: towards(target) }, !isFirst);
  if (kind === 'face') {
    const name = start.shows(target) && start.nameFor(target, random);
    if (!name) return undefined;
    const duty = { kind, targets: targetsFor(name, target, bodies) };
    return {
      words: `face the ${name}`,
      duty,
      end: { ...from, yawRad: towards(target) },
      names: duty.targets.map(({ node }) => [node, name]),
    };
  }
  const task = taskOf(isFirst && random() < 0.3 ? 'longer side' : 'target', target, start, bodies, random);
  if (!task) return undefined;
  const [name, obstacleName] = task.sentence.match(/(?<=the )[^,]+/g)!;
  const end = Array.from({ length: 80 }, (_, step) =>
    plus(middleOf(target), heading(towards(target)), -0.05 * step),
  ).find(([x, y]) => gapM([target], x, y) > 0.5)!;
  const names = task.targets.map(({ node }): [string, string] => [node, name]);
  if (task.obstacle) names.push([task.obstacle.node, obstacleName]);
  return { words: task.sentence, duty: { kind, ...task }, end: poseAt(end, towards(target)), names };
}

/** After going to a thing, the robot's pose is its own choice, so a distance from there may have no room. */
const ORDERS = [
  ['go', 'go'],
  ['turn', 'go'],
  ['go', 'turn'],
  ['drive', 'turn', 'go'],
  ['go', 'face'],
  ['drive', 'go'],
  ['turn', 'drive', 'face'],
  ['go', 'turn', 'go'],
  ['face', 'drive'],
  ['drive', 'face', 'go'],
] as const;

const drawSteps: Draw = (setting, random, seed) => {
  const start = anyStart(setting, random);
  if (!start) return undefined;
  const steps: Step[] = [];
  for (const kind of ORDERS[seed % ORDERS.length]) {
    const from = steps.at(-1)?.end ?? start;
    if (!isFree(setting, pointOf(from))) return undefined;
    const step =
      kind === 'turn'
        ? turnStep(from, random)
        : kind === 'drive'
          ? driveStep(from, setting, random)
          : thingStep(kind, from, steps.length === 0, setting, random);
    const isRepeated = step?.names?.some(([node]) =>
      steps.some(({ names }) => names?.some(([other]) => other === node)),
    );
    if (!step || isRepeated) return undefined;
    steps.push(step);
  }
  const [{ duty: first }] = steps;
  return {
    ...(first.kind === 'go' && { obstacle: first.obstacle, side: first.side }),
    sentence: steps.map(({ words }) => words).join(pick(random, [', then ', ' and then ', '. Then '])),
    start,
    duties: steps.map(({ duty }) => duty),
    targets: steps.flatMap(({ duty }) => ('targets' in duty ? duty.targets : [])),
    names: new Map(steps.flatMap(({ names }) => names ?? [])),
  };
};

function nearestPoints(first: Body, second: Body): Leg {
  const nearestOf = ({ columns }: Body, other: Body): Vec3 =>
    Array.from({ length: Math.ceil(columns.length / 12) }, (_, i) => vertexAt(columns, 4 * i))
      .map((point) => ({ point, awayM: gapM([other], point[0], point[1]) }))
      .reduce((a, b) => (b.awayM < a.awayM ? b : a)).point;
  const a = nearestOf(first, second);
  return [a, nearestOf(second, { ...first, columns: Float32Array.from(a), low: a, high: a })];
}

/** A quarter are between two things of one kind, and half end in the gap. */
const drawBetween: Draw = (setting, random, seed) => {
  const isOneKind = seed % 4 === 3;
  const passes = seed % 8 < 4 === (seed % 2 === 0);
  const [first, ...others] = shuffled(
    random,
    setting.bodies.filter((body) => isNamed(body) && isFurniture(body)),
  );
  const isAlike = (body: Body): boolean => body.kind.names[0] === first.kind.names[0];
  const second = others.find(
    (body) => isAlike(body) === isOneKind && planarDistance(middleOf(body), middleOf(first)) < 3.5,
  );
  if (!second) return undefined;
  const gap = nearestPoints(first, second);
  const middle = lerp(...gap, 0.5);
  const onwards = leftOf(level(minus(...gap)));
  const isOpen =
    planarDistance(...gap) < 2.5 && isClear(setting, plus(middle, onwards, -0.7), plus(middle, onwards, 1.2));
  const rest = setting.bodies.filter((body) => body !== first && body !== second);
  const isOwn = [0.2, 0.5, 0.8].map((share) => lerp(...gap, share)).every(([x, y]) => gapM(rest, x, y, 1.3) > 0.3);
  const start = startBefore(middle, yawOf(onwards) + between(random, -0.9, 0.9), between(random, 2.5, 5), random, 0.2);
  if (!isOpen || !isOwn || !hasWay(setting, pointOf(start), plus(middle, onwards, -0.7), 7)) return undefined;
  const view = new Start(setting, start);
  if (!view.shows(first) || !view.shows(second)) return undefined;
  const a = view.nameFor(first, random, (other) => isOneKind && other === second);
  const b = isOneKind ? a : view.nameFor(second, random);
  if (!a || !b || (isOneKind && !second.kind.names.includes(a))) return undefined;
  const things = isOneKind ? `the two ${a.replace(/f$/, 've').replace(/(ch|x)$/, '$1e')}s` : `the ${a} and the ${b}`;
  return {
    sentence: `${passes ? 'pass' : 'stop'} between ${things}`,
    start,
    duties: [{ kind: 'between', things: [first, second], gap, passes }],
    targets: [first, second],
    names: new Map([
      [first.node, a],
      [second.node, b],
    ]),
  };
};

/** A bare doorway, an open door, one of two, and an open door beside a closed one. The first is the one to take. */
function doorsFor(seed: number, random: Random): { words: string; doors: Door[] } {
  const sign = pick(random, [1, -1]);
  const door = (leftM: number, openRad?: number): Door => ({ leftM, widthM: between(random, 0.85, 1.2), openRad });
  const open = door(0, radians(between(random, 90, 130)));
  const asideM = -sign * between(random, 1.7, 2.2);
  return [
    { words: 'doorway', doors: [door(0)] },
    { words: 'door', doors: [open] },
    { words: `door on the ${sign > 0 ? 'left' : 'right'}`, doors: [open, door(asideM, radians(100))] },
    { words: 'open door', doors: [open, door(asideM, 0)] },
  ][seed % 4];
}

const drawThrough: Draw = (room, random, seed) => {
  const place = anyStart(room, random);
  const yawRad = (pick(random, [0, 1, 2, 3]) * Math.PI) / 2;
  const { words, doors } = doorsFor(seed, random);
  const [onwards, left] = [heading(yawRad), leftOf(heading(yawRad))];
  if (!place) return undefined;
  const middles = doors.map(({ leftM }) => plus(pointOf(place), left, leftM));
  if (!middles.every((middle) => isClear(room, plus(middle, onwards, -0.8), plus(middle, onwards, 1.6))))
    return undefined;
  const maxAsideRad = doors.length > 1 ? 0.3 : 0.8;
  const aim = lerp(middles[0], middles.at(-1)!, 0.5);
  const start = startBefore(
    aim,
    yawRad + between(random, -maxAsideRad, maxAsideRad),
    between(random, 1.5 + doors.length, 5),
    random,
    0.3 / doors.length ** 2,
  );
  const isInSight = (middle: Vec3): boolean =>
    Array.from({ length: 30 }, (_, step) => lerp(pointOf(start), middle, step / 30)).every(
      ([x, y]) => gapM(room.bodies, x, y, 1.3) > 0.15,
    );
  if (!hasWay(room, pointOf(start), pointOf(place), 7) || !middles.every(isInSight)) return undefined;

  const isCut = ({ low, high }: Body): boolean => dot(minus(low, aim), onwards) * dot(minus(high, aim), onwards) < 0.05;
  const grey = between(random, 0.65, 0.95);
  const wall = partitionOf(
    pointOf(place),
    yawRad,
    doors.toSorted((a, b) => a.leftM - b.leftM),
    [grey, grey, 0.93 * grey],
  );
  const setting = withBodies(room, [...room.bodies.filter((body) => !isFurniture(body) || !isCut(body)), ...wall]);
  if (!hasWay(setting, pointOf(start), plus(middles[0], onwards, -0.7), 7)) return undefined;
  const gap = [0.5, -0.5].map((share) => plus(middles[0], left, share * doors[0].widthM)) as Leg;
  return {
    ...setting,
    sentence: `go through the ${words}`,
    start,
    duties: [{ kind: 'through', gap }],
    names: new Map(),
  };
};

/** In half of them, someone else crosses just behind the leader. */
const drawFollow: Draw = (setting, random, seed) => {
  const start = anyStart(setting, random);
  if (!start) return undefined;
  let yawRad = start.yawRad + between(random, -0.25, 0.25);
  const way = [plus(pointOf(start), heading(yawRad), between(random, 2.2, 3.2))];
  if (!isClear(setting, pointOf(start), way[0])) return undefined;
  for (let tries = 0; way.length < 5 && tries < TRIES.draws; tries++) {
    const turnedRad = yawRad + between(random, -1.6, 1.6);
    const next = plus(way.at(-1)!, heading(turnedRad), between(random, 1.8, 3.5));
    if (!isClear(setting, way.at(-1)!, next)) continue;
    way.push(next);
    yawRad = turnedRad;
  }
  if (way.length < 5) return undefined;
  const [color, otherColor] = shuffled(random, Object.keys(SHIRTS));
  const [speed, startS] = [between(random, 0.4, 0.7), between(random, 1, 5)];
  const walks: Walk[] = [{ shirt: SHIRTS[color], trousers: pick(random, TROUSERS), way, speed, startS, pauseS: 4 }];
  if (seed % 2 === 1) {
    const at = lerp(way[1], way[2], 0.4);
    const ends = shuffled(random, [2, -2]).map((metres) => plus(at, leftOf(level(minus(way[2], way[1]))), metres));
    const isAside = (end: Vec3): boolean => way.slice(1).every((point, i) => distanceToLeg(end, way[i], point) > 1.2);
    if (!isClear(setting, ends[0], ends[1]) || !ends.every(isAside)) return undefined;
    const crossesS = startS + (planarDistance(way[0], way[1]) + planarDistance(way[1], at) + 0.8) / speed;
    walks.push({
      shirt: SHIRTS[otherColor],
      trousers: pick(random, TROUSERS),
      way: ends,
      speed: 1,
      startS: crossesS - 2,
      pauseS: 0,
    });
  }
  const bodies = walks.map((walk) => new Walker(walk, 'person').body);
  const view = new Start({ ...setting, bodies: [...setting.bodies, ...bodies] }, start);
  const name = view.nameFor(bodies[0], random) ?? `person in the ${color} shirt`;
  return {
    sentence: `follow the ${name}`,
    start,
    duties: [{ kind: 'follow' }],
    walks,
    names: new Map([['person_0', name]]),
  };
};

export const ERRANDS = { steps: drawSteps, between: drawBetween, through: drawThrough, follow: drawFollow };

export function generateErrand(world: Body[], family: keyof typeof ERRANDS, seed: number): Errand {
  const random = seededRandom(seed);
  const odometry = odometryOf(random);
  for (let rooms = 0; rooms < TRIES.rooms; rooms++) {
    const setting = settingOf(world, random);
    for (let draws = 0; draws < TRIES.draws; draws++) {
      const drawn = ERRANDS[family](setting, random, seed);
      const common = {
        id: `${family}-${seed}`,
        kind: 'given',
        odometry,
        allowedM: ALLOWED_M,
        needsSearch: false,
      } as const;
      if (drawn) return { ...setting, ...common, targets: [], ...drawn };
    }
  }
  throw new Error(
    `The world has no room for an errand of the kind "${family}"; it needs named furniture on a floor at height 0.`,
  );
}
