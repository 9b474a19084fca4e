// A side from the picture and the extrinsics alone, for when nothing can be placed.
import { isFault, type Fault } from '../contracts/fault.ts';
import type { Inquiry } from '../contracts/question.ts';
import { planarDistance } from '../geometry/planar.ts';
import { angleBetween, distance, dot, level, minus, plus, radians, rotate, UP, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import { askBoxes } from '../language/box-question.ts';
import { uprightForBoxes } from '../language/boxes.ts';
import { choose, pixelsOf } from '../language/choice.ts';
import { memoryBlock } from '../language/memory-block.ts';
import { askSide, sideOfBox, type Opinion } from '../language/side-question.ts';
import { uprightOf } from '../language/upright.ts';
import { withArticle } from '../language/words.ts';
import { middleOf, rayThrough } from '../scene/from-box.ts';
import type { Frame } from '../sensing/frame.ts';
import { notSeen } from './casting.ts';
import { THINKING } from './query-scheduler.ts';
import type { Faculties, Outcome } from './outcome.ts';
import type { Whereabouts } from './options.ts';
import { wayBy } from './pursuit.ts';
import { sideTowards } from './sides.ts';
import type { Order } from './task.ts';
import { givenWay, needsModel } from './ways.ts';

interface Glimpse {
  frame: Frame;
  line: Vec3;
  missing?: Fault;
  opinion?: Opinion;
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

function* glimpse(order: Order, frame: Frame, { options, sideClaims }: Faculties): Inquiry<Glimpse> {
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
  readonly #order: Order;
  readonly #with: Faculties;
  #last?: Glimpse;

  constructor(order: Order, faculties: Faculties) {
    [this.#order, this.#with] = [order, faculties];
  }

  /** `cause` is why there is no goal. */
  decide(frame: Frame, where: Whereabouts, nowNs: bigint, cause: Fault): Outcome {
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
