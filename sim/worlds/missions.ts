// A goal that a robot's own mission gives Nav2, past an obstacle whose longer side is asked for.
import { planarDistance } from '../../src/core/geometry/planar.ts';
import { leftOf, level, minus, plus, yawOf, type Vec3 } from '../../src/core/geometry/rigid.ts';
import type { FloorPose } from '../rooms/robot.ts';
import { bodyOf, middleOf, type Body } from '../../src/evaluation/worlds/body.ts';
import type { Episode } from './episode.ts';
import { generateEpisode, withBodies } from './generate.ts';
import { fromObstacle } from './judge.ts';
import { slab } from '../../src/evaluation/worlds/shapes.ts';

export interface Mission extends Episode {
  goal: FloorPose;
  obstacleName: string;
  /** Those of the bodies that the camera does not see. */
  glass: Body[];
}

const GOAL = { nearTargetM: 0.9, minPastM: 0.6, maxWayM: 14 };
const BARRIER = { lengthM: 20, thickM: 0.06, heightM: 0.5 };
const NEXT_SEED = 1000;

/** From the obstacle outwards on the asked side, to beyond the walls. */
function barrierOf({ obstacle, side, start }: Episode): Body {
  const { lengthM, thickM, heightM } = BARRIER;
  const [x, y] = middleOf(obstacle!);
  const ahead = level(minus([x, y, 0], [start.x, start.y, 0]));
  const middle = plus([x, y, heightM / 2], leftOf(ahead), (side === 'left' ? lengthM : -lengthM) / 2);
  return bodyOf('barrier_wall', [slab(middle, [thickM, lengthM, heightM], yawOf(ahead), [0.8, 0.8, 0.75])]);
}

/** The free place by the target that is nearest to the start, if there is a way to it. */
function goalOf(episode: Episode): FloorPose | undefined {
  const { plan, closed } = withBodies(episode, episode.bodies);
  const start: Vec3 = [episode.start.x, episode.start.y, 0];
  const isNear = plan.near(episode.targets, GOAL.nearTargetM);
  const [goal] = [...isNear.keys()]
    .filter((cell) => isNear[cell] && !closed[cell])
    .map((cell) => plan.pointOf(cell))
    .filter((point) => fromObstacle(episode.obstacle!, start, point).pastM > GOAL.minPastM)
    .toSorted((a, b) => planarDistance(a, start) - planarDistance(b, start));
  if (!goal) return undefined;
  const ends = closed.map((_, cell) => Number(cell === plan.cellAt(goal[0], goal[1])));
  const hasWay = plan.wayM(start, ends, (cell) => closed[cell] === 1, GOAL.maxWayM) < Infinity;
  return hasWay ? { x: goal[0], y: goal[1], yawRad: yawOf(minus(goal, start)) } : undefined;
}

/** With `isClosed`, a barrier that is not in the map closes the asked side. For odd seeds it is of glass. */
export function generateMission(world: Body[], seed: number, isClosed: boolean): Mission {
  for (let drawn = seed; ; drawn += NEXT_SEED) {
    const open = generateEpisode(world, drawn, 'longer side');
    const barriers = isClosed ? [barrierOf(open)] : [];
    const episode = { ...open, id: `${seed}`, bodies: [...open.bodies, ...barriers] };
    const goal = goalOf(episode);
    const [, obstacleName] = open.sentence.split(/, passing \w+ of the /);
    if (goal) return { ...episode, goal, obstacleName, glass: seed % 2 === 1 ? barriers : [] };
  }
}
