// A side from the picture and the extrinsics alone, for when nothing can be placed.
import { isFault, type Fault } from '../contracts/fault.ts';
import type { Inquiry } from '../contracts/question.ts';
import { planarDistance } from '../geometry/planar.ts';
import { angleBetween, distance, dot, level, minus, plus, radians, rotate, UP, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import { askBoxes } from '../prompts/box-question.ts';
import { uprightForBoxes } from '../grounding/boxes.ts';
import { choose, pixelsOf } from '../prompts/choice.ts';
import { memoryBlock } from '../prompts/memory-block.ts';
import { askSide, sideOfBox, type SideAnswer } from '../prompts/side-question.ts';
import { uprightOf } from '../prompts/upright.ts';
import { withArticle } from '../prompts/words.ts';
import { middleOf, rayThrough } from '../perception/from-box.ts';
import type { Frame } from '../perception/frame.ts';
import { notSeen } from './role-binder.ts';
import { THINKING } from '../prompts/query-scheduler.ts';
import type { EngineContext, Outcome } from './context.ts';
import type { RobotState } from '../options.ts';
import { wayBy } from '../planning/replanner.ts';
import { sideTowards } from '../planning/sides.ts';
import type { TaskSpec } from './task-spec.ts';
import { givenWay, needsModel } from './side-rules.ts';

interface Glimpse {
  frame: Frame;
  line: Vec3;
  missing?: Fault;
  opinion?: SideAnswer;
}

const FARTHEST_M = 4;
/** A camera this near to the base rides on the robot. */
const NEAR_BASE_M = 0.6;
/** Nothing follows the things between two looks. */
const FRESH = { ns: toNs(10), movedM: 0.5, turnedRad: radians(20) };

/** Where a ray meets the ground, or a few metres along it. What a camera shows of the robot's way lies short of the robot. */
function pointAlong(
  ray: Vec3,
  { fixedFromOptical: { translation: eye }, fixedFromBase: { translation: base } }: Frame,
): Vec3 {
  const toGroundM = (eye[2] - base[2]) / -ray[2];
  const toBaseM = dot(minus(base, eye), level(ray)) / Math.hypot(ray[0], ray[1]);
  const facesRobot = dot(level(ray), level(minus(base, eye))) > Math.SQRT1_2 && planarDistance(base, eye) > NEAR_BASE_M;
  return plus(
    eye,
    ray,
    Math.min(FARTHEST_M, toGroundM > 0 ? toGroundM : Infinity, facesRobot ? 0.75 * toBaseM : Infinity),
  );
}

function* glimpse(order: TaskSpec, frame: Frame, { options, sideClaims }: EngineContext): Inquiry<Glimpse> {
  const { profile } = options.model;
  const image = yield* pixelsOf(frame);
  const [target, obstacle] = (['target', 'obstacle'] as const).map(
    (role) => order.things.get(role) as string | undefined,
  );
  const names = [...order.things.values()] as string[];
  const forBoxes = uprightForBoxes(frame);
  const context = memoryBlock([], forBoxes, frame.stampNs);
  const boxes =
    profile.locator === 'boxes'
      ? yield* askBoxes({ names, image, turnRad: forBoxes.turnRad, context, profile })
      : undefined;
  const [targetBox, obstacleBox] = [target, obstacle].map((name) =>
    boxes?.get(name!)?.length === 1 ? boxes.get(name!)![0].box : undefined,
  );

  // Without a box, the obstacle is taken to be where the camera looks.
  const obstacleAt = pointAlong(
    obstacleBox ? rayThrough(frame, middleOf(obstacleBox)) : rotate(frame.fixedFromOptical, UP),
    frame,
  );
  const fromBase = minus(obstacleAt, frame.fixedFromBase.translation);
  const line = level(Math.hypot(fromBase[0], fromBase[1]) > 0.05 ? fromBase : rotate(frame.fixedFromBase, [1, 0, 0]));
  const picture = {
    image,
    format: profile.picture,
    turnRad: uprightOf(frame.fixedFromOptical, line).turnRad,
    mirror: false,
  };
  for (const name of names) {
    const text = `Is there ${withArticle(name)} in this picture? Answer yes or no.`;
    const present = boxes
      ? boxes.get(name)!.length > 0
      : (yield* choose({ context, text, picture }, ['yes', 'no'])).logOdds > 0;
    if (!present) return { frame, line, missing: notSeen(name) };
  }
  if (!needsModel(order, { ...options, side: { source: 'model' } })) return { frame, line };
  const about = target ? { name: target } : { hint: order.hint };
  const query = {
    frame,
    image,
    format: profile.picture,
    line,
    obstacleAt,
    obstacle: { name: obstacle! },
    about,
    others: [],
  };
  return {
    frame,
    line,
    opinion: (targetBox && obstacleBox && sideOfBox(query, targetBox)) ?? (yield* askSide(query, sideClaims)),
  };
}

export class Glance {
  readonly #order: TaskSpec;
  readonly #with: EngineContext;
  #last?: Glimpse;

  constructor(order: TaskSpec, faculties: EngineContext) {
    [this.#order, this.#with] = [order, faculties];
  }

  /** `cause` is why there is no goal. */
  decide(frame: Frame, where: RobotState, nowNs: bigint, cause: Fault): Outcome {
    const order = this.#order;
    const { scheduler } = this.#with;
    const hasSide = order.side !== undefined || order.kind === 'find-side' || order.hint !== '';
    if (!hasSide || [...order.things.values()].some((reference) => typeof reference === 'number'))
      return { result: cause };
    if (this.#isStale(frame) && scheduler.mayStart(nowNs)) scheduler.start(this.#look(frame), frame, nowNs);
    if (!this.#last || scheduler.failure) return { result: scheduler.failure ?? THINKING };

    const { line, missing, opinion } = this.#last;
    if (missing) return { result: missing };
    const way = order.side ? givenWay(order, frame, where, line) : opinion?.modelSide && wayBy(opinion.modelSide, line);
    if (isFault(way)) return { result: way };
    return {
      result: cause,
      opinion,
      side: way && { name: way.keepTo ?? sideTowards(way.direction, line), direction: way.direction },
    };
  }

  #isStale({ stampNs, fixedFromOptical }: Frame): boolean {
    const then = this.#last?.frame;
    return (
      !then ||
      stampNs - then.stampNs > FRESH.ns ||
      distance(then.fixedFromOptical.translation, fixedFromOptical.translation) > FRESH.movedM ||
      angleBetween(then.fixedFromOptical, fixedFromOptical) > FRESH.turnedRad
    );
  }

  *#look(frame: Frame): Inquiry<void> {
    this.#last = yield* glimpse(this.#order, frame, this.#with);
  }
}
