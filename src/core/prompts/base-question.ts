// One question for the robot's own left or right, for a model that has learnt to read the pose and the memory.
import type { ModelQuestion } from '../contracts/index.ts';
import { leftOf, level, minus, toNs, type Vec3 } from '../geometry/index.ts';
import { boxAt, isMoving, type Motion } from '../tracking/index.ts';
import { blockUnder, type Remembered } from './memory-block.ts';
import { sideInOneSecond, sideSeenBy, STYLES } from './wording.ts';

export interface BaseQuery {
  /** In the fixed frame. */
  baseAt: Vec3;
  obstacleAt: Vec3;
  stampNs: bigint;
  target: Remembered<Motion>;
  obstacle: Remembered<Motion>;
  memory: Remembered<Motion>[];
}

export interface BaseQuestion extends Pick<ModelQuestion, 'context' | 'text'> {
  /** One of the two things moves, so the question is about one second from now. */
  isForecast: boolean;
}

const moves = ({ track, isLost }: Remembered<Motion>): boolean => track !== undefined && !isLost && isMoving(track);

/** The block is from the base too, so that the model converts no frames. It has the two things, and what else moves. */
export function baseQuestionOf({ baseAt, obstacleAt, stampNs, target, obstacle, memory }: BaseQuery): BaseQuestion {
  const pair = [target, obstacle];
  const others = memory.filter((thing) => moves(thing) && pair.every(({ track }) => track !== thing.track));
  // Facing the obstacle at the time that is asked about, the target's own place is the answer.
  const facedAt = moves(obstacle) ? boxAt(obstacle.track!, stampNs + toNs(1)).centre : obstacleAt;
  const faced = moves(obstacle) ? `where the ${obstacle.name} will be` : `the ${obstacle.name}`;
  const ahead = level(minus(facedAt, baseAt));
  const heading = `Distances are in metres from me. I face ${faced}.`;
  const context = blockUnder(heading, [...pair, ...others], { eye: baseAt, ahead, left: leftOf(ahead) }, stampNs);
  const isForecast = pair.some(moves);
  const question = isForecast
    ? sideInOneSecond(target.name, obstacle.name)
    : sideSeenBy('the robot', target.name, obstacle.name);
  return { context, text: STYLES.bare(question, 'one word'), isForecast };
}
