// Things that are in the picture but have no range.
import type { PixelBox } from '../contracts/images.ts';
import type { Inquiry } from '../contracts/question.ts';
import { directionFromBase, planarDistance } from '../geometry/planar.ts';
import { dot, level, minus, plus, rotate, UP, type Vec3 } from '../geometry/rigid.ts';
import type { Frame } from '../perception/frame.ts';
import { middleOf, rayThrough } from '../perception/from-box.ts';
import { choose } from '../prompts/choice.ts';
import { memoryBlock } from '../prompts/memory-block.ts';
import { uprightOf } from '../prompts/upright.ts';
import { withArticle } from '../prompts/words.ts';
import { uprightForBoxes } from './boxes.ts';
import type { Located, Search } from './search.ts';

const GUESS = {
  maxRangeM: 4,
  /** A camera this near to the base is on the robot. */
  onRobotM: 0.6,
  /** A camera that faces the robot sees the obstacle at about this share of the way to it. */
  shareToRobot: 0.75,
};

/** A likely position along the ray through a box, or else along the optical axis. Good for a side, never for a goal. */
export function guessPosition(frame: Frame, box?: PixelBox): Vec3 {
  const [eye, base] = [frame.fixedFromOptical.translation, frame.fixedFromBase.translation];
  const ray = box ? rayThrough(frame, middleOf(box)) : rotate(frame.fixedFromOptical, UP);
  const toFloorM = (eye[2] - base[2]) / -ray[2];
  const toBaseM = dot(minus(base, eye), level(ray)) / Math.hypot(ray[0], ray[1]);
  const facesRobot =
    dot(level(ray), level(minus(base, eye))) > Math.SQRT1_2 && planarDistance(base, eye) > GUESS.onRobotM;
  const limitsM = [toFloorM > 0 ? toFloorM : Infinity, facesRobot ? GUESS.shareToRobot * toBaseM : Infinity];
  return plus(eye, ray, Math.min(GUESS.maxRangeM, ...limitsM));
}

/** For a camera without depth and a model that draws no boxes: asks whether the thing is in the picture at all. */
export function* locateByPresence(name: string, { world: { frame }, image, profile }: Search): Inquiry<Located> {
  const { turnRad } = uprightOf(frame.fixedFromOptical, directionFromBase(guessPosition(frame), frame.fixedFromBase));
  const question = {
    context: memoryBlock([], uprightForBoxes(frame), frame.stampNs),
    text: `Is there ${withArticle(name)} in this picture? Answer yes or no.`,
    picture: { image, format: profile.picture, turnRad, mirror: false },
  };
  const { logOdds } = yield* choose(question, ['yes', 'no']);
  return { ids: [], noRange: logOdds > 0 ? {} : undefined };
}
