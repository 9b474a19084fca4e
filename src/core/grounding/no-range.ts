// Things that are in the picture but have no range.
import type { Inquiry, PixelBox } from '../contracts/index.ts';
import { cornersOf, directionFromBase, dot, level, middleOf, minus, planarDistance, plus } from '../geometry/index.ts';
import { rayThrough, rotate, uprightOf } from '../geometry/index.ts';
import type { Vec3 } from '../geometry/index.ts';
import { withArticle } from '../language/index.ts';
import type { Frame } from '../perception/index.ts';
import { askYesNo, forYesOrNo, memoryBlock, mostRelevant } from '../prompts/index.ts';
import type { Locator, Search, Sightings } from './locator.ts';
import { GROUNDING } from './thresholds.ts';

/** A likely position, towards the box or along the optical axis. Used to choose a side, never to place a goal. */
export function guessPosition(frame: Frame, box?: PixelBox): Vec3 {
  const { maxRangeM, onRobotM, shareToRobot } = GROUNDING.guess;
  const eye = frame.fixedFromOptical.translation;
  const base = frame.fixedFromBase.translation;
  const ray = box ? rayThrough(frame, middleOf(box)) : rotate(frame.fixedFromOptical, [0, 0, 1]);
  const toFloorM = (eye[2] - base[2]) / -ray[2];
  const toBaseM = dot(minus(base, eye), level(ray)) / Math.hypot(ray[0], ray[1]);
  const facesRobot = dot(level(ray), level(minus(base, eye))) > Math.SQRT1_2 && planarDistance(base, eye) > onRobotM;
  const limitsM = [toFloorM > 0 ? toFloorM : Infinity, facesRobot ? shareToRobot * toBaseM : Infinity];
  return plus(eye, ray, Math.min(maxRangeM, ...limitsM));
}

function* askPresence(name: string, { world, frame, image, profile, labels }: Search): Inquiry<Sightings> {
  const upright = uprightOf(frame.fixedFromOptical, directionFromBase(guessPosition(frame), frame.fixedFromBase));
  const others = forYesOrNo(mostRelevant([], world, labels), [name], 0);
  const shown = {
    context: memoryBlock(others, upright, frame.stampNs),
    contextVaries: true,
    picture: { image, format: profile.picture, turnRad: upright.turnRad, mirror: false },
  };
  const logOdds = yield* askYesNo(shown, `Is there ${withArticle(name)} in this picture?`);
  const box: PixelBox = [0, 0, image.width, image.height];
  return { regions: logOdds > 0 ? [{ box, corners: cornersOf(box), score: Infinity, isVague: true }] : [], others: [] };
}

/** Asks the VLM only whether the thing is in the picture at all, which is enough to ask for its side. */
export const presenceLocator: Locator = { lane: 'vlm', open: () => askPresence };
