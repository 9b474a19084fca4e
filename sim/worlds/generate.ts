// Makes an episode from a seed. Its things are in view at the start, and it has a way with room to spare.
import type { PassingSide } from '../../src/core/contracts/messages.ts';
import { once } from '../../src/core/geometry/arrays.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { between, pick, seededRandom, shuffled, type Random } from '../../src/core/geometry/random.ts';
import { compose, heading, plus, type Rigid, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { mountPose } from '../../src/evaluation/synthetic/render.ts';
import { rigidOf, ROBOT } from '../rooms/robot.ts';
import { arranged } from '../../src/evaluation/worlds/arrange.ts';
import { middleOf, type Body } from '../../src/evaluation/worlds/body.ts';
import { cellsAlone, gridRasterOf, masksIn } from '../../src/evaluation/worlds/camera.ts';
import type { Episode } from './episode.ts';
import { ROBOT_MOUNTS } from '../../src/evaluation/worlds/views.ts';
import { FloorPlan } from '../../src/evaluation/worlds/floor-plan.ts';
import { fromObstacle } from './judge.ts';
import { fits, namesAbsentFrom } from './kinds.ts';

/** Of nine tasks that name a thing which is there, three ask for the longer side. */
const KINDS: Episode['kind'][] = [
  'target',
  'longer side',
  'target',
  'shorter side',
  'longer side',
  'target',
  'absent',
  'longer side',
  'target',
  'target',
];
const START = { minM: 2, maxM: 7, maxTurnRad: 0.4, tries: 60 };
/** As shares of the picture, and of what would show of the thing alone in a wider one. A smaller look-alike is no rival. */
const IN_VIEW = { minShare: 0.005, minUnhiddenShare: 0.5, minRivalShare: 0.0005 };
const WAY = {
  spareM: 0.15,
  endM: 0.6,
  maxM: 12,
  minLongerM: 0.3,
  maxPassM: 3,
  maxOffLineM: 1.5,
  minPastM: 1,
  clearOfItM: 2,
};
export const ALLOWED_M = 0.8;

export type Setting = Pick<Episode, 'bodies' | 'light' | 'camera' | 'mount' | 'robotHeightM'> & {
  plan: FloorPlan;
  closed: Uint8Array;
};
type Task = Pick<Episode, 'sentence' | 'targets' | 'obstacle' | 'side'>;

export const isNamed = (body: Body): boolean => !body.kind.isFixture && body.kind.names.length > 0;

/** What the camera shows at the start. */
export class Start {
  readonly at: Vec3;
  readonly #setting: Setting;
  readonly #masks: Map<Body, number[]>;
  readonly #otherViews: () => Map<Body, number[]>[];
  readonly #cellsAlone: (body: Body) => number;
  readonly #cellCount: number;

  /** With `looksRound`, whatever shows as the robot turns on the spot may be taken for a name. */
  constructor(setting: Setting, pose: Episode['start'], looksRound = false) {
    const { bodies, camera, mount } = setting;
    const worldFromOptical = compose(rigidOf(pose), mountPose(mount));
    const raster = gridRasterOf(bodies, camera, worldFromOptical);
    this.at = [pose.x, pose.y, 0];
    this.#setting = setting;
    this.#masks = masksIn(raster, bodies);
    const turnedBy = (sixths: number): Rigid =>
      compose(rigidOf({ ...pose, yawRad: pose.yawRad + (sixths * Math.PI) / 3 }), mountPose(mount));
    this.#otherViews = once(() =>
      (looksRound ? [1, 2, 3, 4, 5] : []).map((sixths) =>
        masksIn(gridRasterOf(bodies, camera, turnedBy(sixths)), bodies),
      ),
    );
    this.#cellCount = raster.bodyAt.length;
    this.#cellsAlone = (body) => cellsAlone(body, raster, [3, 1]);
  }

  #shareOf(body: Body, masks = this.#masks): number {
    return (masks.get(body)?.length ?? 0) / this.#cellCount;
  }

  shows(body: Body): boolean {
    const share = this.#shareOf(body);
    return share > IN_VIEW.minShare && share * this.#cellCount > IN_VIEW.minUnhiddenShare * this.#cellsAlone(body);
  }

  /** A name for the body that fits nothing else in view, but for things that `mayShareIt`. */
  nameFor(body: Body, random: Random, mayShareIt = (_other: Body): boolean => false): string | undefined {
    const { names, color } = body.kind;
    const isRival = (other: Body): boolean =>
      other !== body &&
      [this.#masks, ...this.#otherViews()].some((masks) => this.#shareOf(other, masks) > IN_VIEW.minRivalShare) &&
      !mayShareIt(other);
    const name = pick(random, names);
    const rivals = this.#setting.bodies.filter((other) => fits(name, other) && isRival(other));
    if (rivals.length === 0) return color && random() < 0.3 ? `${color} ${name}` : name;
    return color && rivals.every((other) => (other.kind.color ?? color) !== color) ? `${color} ${name}` : undefined;
  }

  /** The shortest way to the target, which with an obstacle comes abreast of it on that side. */
  wayM(target: Body, obstacle?: Body, side?: PassingSide): number {
    const { plan, closed } = this.#setting;
    const isOffSide = (cell: number): boolean => {
      const { pastM, leftM } = fromObstacle(obstacle!, this.at, plan.pointOf(cell));
      const sideM = side === 'left' ? leftM : -leftM;
      return Math.abs(pastM) < 0.15 && (sideM < 0 || sideM > WAY.maxPassM);
    };
    const isClosed = (cell: number): boolean => closed[cell] === 1 || (obstacle !== undefined && isOffSide(cell));
    const isPast = (cell: number): boolean =>
      !obstacle || fromObstacle(obstacle, this.at, plan.pointOf(cell)).pastM > 0;
    const ends = plan.near([target], WAY.endM).map((isNear, cell) => Number(isNear === 1 && isPast(cell)));
    return plan.wayM(this.at, ends, isClosed, WAY.maxM);
  }
}

export const targetsFor = (name: string, target: Body, bodies: Body[]): Body[] =>
  bodies.filter(
    (body) =>
      body === target ||
      (isNamed(body) && [name, name.replace(`${body.kind.color} `, '')].some((one) => fits(one, body))),
  );

function taskWithObstacle(
  kind: Episode['kind'],
  target: Body,
  start: Start,
  bodies: Body[],
  random: Random,
): Omit<Task, 'targets'> | undefined {
  function isInTheWay(body: Body, slackM = 0): boolean {
    const { pastM, leftM } = fromObstacle(target, start.at, middleOf(body));
    return pastM < slackM - WAY.minPastM && Math.abs(leftM) < slackM + WAY.maxOffLineM;
  }
  const inTheWay = bodies.filter((body) => isNamed(body) && body.low[2] < 0.1 && isInTheWay(body) && start.shows(body));
  for (const obstacle of shuffled(random, inTheWay)) {
    const name = start.nameFor(obstacle, random, (other) => other !== target && !isInTheWay(other, WAY.clearOfItM));
    if (!name || fromObstacle(obstacle, start.at, middleOf(target)).pastM < WAY.minPastM) continue;
    const leftM = start.wayM(target, obstacle, 'left');
    const rightM = start.wayM(target, obstacle, 'right');
    const side = leftM > rightM === (kind === 'longer side') ? 'left' : 'right';
    if ({ left: leftM, right: rightM }[side] < Infinity && Math.abs(leftM - rightM) > WAY.minLongerM)
      return { sentence: `, passing ${side} of the ${name}`, obstacle, side };
  }
  return undefined;
}

export function taskOf(
  kind: Episode['kind'],
  target: Body,
  start: Start,
  bodies: Body[],
  random: Random,
): Task | undefined {
  const name = start.shows(target) ? start.nameFor(target, random) : undefined;
  if (!name || start.wayM(target) === Infinity) return undefined;
  if (kind === 'absent') return { sentence: `go to the ${pick(random, namesAbsentFrom(bodies))}`, targets: [] };
  const passing = kind === 'target' ? { sentence: '' } : taskWithObstacle(kind, target, start, bodies, random);
  return (
    passing && {
      ...passing,
      sentence: `go to the ${name}${passing.sentence}`,
      targets: targetsFor(name, target, bodies),
    }
  );
}

export function withBodies(setting: Omit<Setting, 'bodies' | 'plan' | 'closed'>, bodies: Body[]): Setting {
  const plan = new FloorPlan(bodies);
  return {
    ...setting,
    bodies,
    plan,
    closed: plan.near(bodies, ROBOT.radiusM + WAY.spareM, setting.robotHeightM + 0.1),
  };
}

export function settingOf(world: Body[], random: Random): Setting {
  const { bodies, light } = arranged(world, random);
  const { heightM, pitch, fieldOfViewDeg } = pick(random, ROBOT_MOUNTS);
  const camera = pinhole(640, 480, fieldOfViewDeg);
  return withBodies(
    { light, camera, mount: { position: [0.1, 0, heightM], pitch }, robotHeightM: heightM + 0.1 },
    bodies,
  );
}

export const odometryOf = (random: Random): Episode['odometry'] => ({
  distance: between(random, -0.02, 0.02),
  turn: between(random, -0.02, 0.02),
  radPerM: between(random, -0.01, 0.01),
});

export function generateEpisode(world: Body[], seed: number, kind = KINDS[seed % KINDS.length]): Episode {
  const random = seededRandom(seed);
  const odometry = odometryOf(random);
  for (let rooms = 0; rooms < START.tries; rooms++) {
    const setting = settingOf(world, random);
    const { bodies, plan, closed } = setting;
    for (let tries = 0; tries < START.tries; tries++) {
      const target = pick(random, bodies.filter(isNamed));
      const bearingRad = between(random, -Math.PI, Math.PI);
      const [x, y] = plus(middleOf(target), heading(bearingRad), -between(random, START.minM, START.maxM));
      if (closed[plan.cellAt(x, y)] !== 0) continue;
      const pose = { x, y, yawRad: bearingRad + between(random, -START.maxTurnRad, START.maxTurnRad) };
      const task = taskOf(kind, target, new Start(setting, pose), bodies, random);
      if (task)
        return {
          ...setting,
          ...task,
          id: `${seed}`,
          kind,
          start: pose,
          odometry,
          allowedM: ALLOWED_M,
          needsSearch: false,
        };
    }
  }
  throw new Error(
    `The world has no room for a task of the kind "${kind}"; it needs named furniture on a floor at height 0.`,
  );
}
