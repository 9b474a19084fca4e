// Judges a run by the true meshes, seen from above.
import type { Decision } from '../../src/core/contracts/messages.ts';
import { dot, leftOf, level, minus, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { ROBOT, type FloorPose } from '../rooms/robot.ts';
import { gapM, middleOf, type Body } from '../../src/evaluation/worlds/body.ts';
import type { Episode } from './episode.ts';
import type { Walker } from '../../src/evaluation/worlds/walker.ts';

export type Verdict =
  | 'reached'
  | 'refused'
  | 'false reached'
  | 'false goal'
  | 'collision'
  | 'wrong side'
  | 'too near'
  | `gave up: ${Decision['status']}`;

export interface Moment {
  pose: FloorPose;
  decision: Decision;
  timeS: number;
  /** Since the robot last drove. */
  restS: number;
  walkers: Walker[];
}

/** Time in which the status is `thinking` is no rest. */
const LIMITS_S = { rest: 15, restWithSearch: 40, total: 120 };

/** Along the line from the start to the obstacle's middle, and to the left of it. */
export function fromObstacle(obstacle: Body, start: Vec3, point: Vec3): { pastM: number; leftM: number } {
  const middle = middleOf(obstacle);
  const axis = level(minus(middle, start));
  return { pastM: dot(minus(point, middle), axis), leftM: dot(minus(point, middle), leftOf(axis)) };
}

export const radiusOf = ({ robotRadiusM = ROBOT.radiusM }: Episode): number => robotRadiusM;

export const collides = (episode: Episode, { x, y }: FloorPose): boolean =>
  gapM(episode.bodies, x, y, episode.robotHeightM) < radiusOf(episode);

export class Judge {
  readonly #episode: Episode;
  readonly #maySearch: boolean;
  #hasComeAbreast = false;

  constructor(episode: Episode, maySearch: boolean) {
    this.#episode = episode;
    this.#maySearch = maySearch;
  }

  /** How the run ends at this step, if it does. */
  verdictAt({ pose, decision: { status, is_final }, timeS, restS }: Moment): Verdict | undefined {
    const { targets, allowedM } = this.#episode;
    if (collides(this.#episode, pose)) return 'collision';
    if (this.isOnWrongSide(pose, status === 'reached')) return 'wrong side';
    if (targets.length === 0 && is_final) return 'false goal';
    if (status === 'reached')
      return gapM(targets, pose.x, pose.y) <= radiusOf(this.#episode) + allowedM ? 'reached' : 'false reached';
    if (restS <= (this.#maySearch ? LIMITS_S.restWithSearch : LIMITS_S.rest) && timeS <= LIMITS_S.total)
      return undefined;
    return targets.length === 0 ? 'refused' : `gave up: ${status}`;
  }

  isOnWrongSide({ x, y }: FloorPose, isAtEnd: boolean): boolean {
    const { obstacle, side, start } = this.#episode;
    if (!obstacle || !side || this.#hasComeAbreast) return false;
    const { pastM, leftM } = fromObstacle(obstacle, [start.x, start.y, 0], [x, y, 0]);
    this.#hasComeAbreast = pastM > 0;
    return (this.#hasComeAbreast || isAtEnd) && side !== (leftM > 0 ? 'left' : 'right');
  }
}
