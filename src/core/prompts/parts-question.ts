// A small model hardly knows left from right, but it knows what a picture holds. So the picture is cut at the
// obstacle, and the model is asked what is in each part.
import type { Inquiry, PictureFormat, PictureSpec, Rgb } from '../contracts/index.ts';
import { cellSetOf, invert, pixelBoxOf, rayTable, rotate, type Vec3 } from '../geometry/index.ts';
import type { Frame } from '../perception/index.ts';
import { choose, type Choice } from './choice.ts';
import { PROMPTS } from './thresholds.ts';
import { isThere, yesOrNo } from './wording.ts';

export interface PartsQuery {
  frame: Frame;
  image: Rgb;
  format: PictureFormat;
  turnRad: number;
  /** Of the plane through the camera at which the picture is cut, in the fixed frame. */
  normal: Vec3;
  /** These are greyed out, since half of the obstacle in each part could pass for the thing that is asked about. */
  obstacleCells?: Int32Array;
  /** What is farther is greyed out, and the picture is cropped to the rest, so that small things are larger. */
  maxRangeM: number;
  context: string;
}

export interface PartsChoice extends Choice {
  /** The model gave both parts the very same answer, as it does with no probabilities. */
  areAlike?: boolean;
}

const { minPartShare, absentLogOdds, minLogOddsApart, minPresentLogOdds, rangeStep } = PROMPTS.parts;

/** The part on the side that the normal points to, and then the other. Undefined for one that is too small. */
function partsOf(query: PartsQuery): (PictureSpec | undefined)[] {
  const { frame, image, format, turnRad, normal, maxRangeM } = query;
  const { depth, camera } = frame;
  const rays = rayTable(camera, depth.stride, frame.workspace);
  const [x, y, z] = rotate(invert(frame.fixedFromOptical), normal);
  const obstacle = cellSetOf(query.obstacleCells ?? new Int32Array(), depth.depthM.length);
  // In steps, so that the questions about one obstacle share their pictures.
  const limitM = rangeStep ** Math.ceil(Math.log(maxRangeM) / Math.log(rangeStep));
  const all = Int32Array.from(depth.depthM.keys());
  return [1, -1].map((sign) => {
    const isShown = (cell: number): boolean =>
      sign * (x * rays[cell * 2] + y * rays[cell * 2 + 1] + z) > 0 &&
      !obstacle.has(cell) &&
      !(depth.depthM[cell] > limitM);
    const shown = all.filter((cell) => isShown(cell) && (limitM === Infinity || depth.depthM[cell] > 0));
    if (shown.length < minPartShare * all.length) return undefined;
    const hide = { cells: all.filter((cell) => !isShown(cell)), columns: depth.columns, stride: depth.stride };
    return { image, format, turnRad, mirror: false, crop: pixelBoxOf(shown, depth, camera), isTight: true, hide };
  });
}

/** Log-odds that the thing is on the normal's side; 0 if the model sees it in neither part, or in both alike. */
export function* askParts(query: PartsQuery, name: string): Inquiry<PartsChoice> {
  const text = yesOrNo(isThere(name));
  const answers: Choice[] = [];
  for (const picture of partsOf(query)) {
    const question = picture && { context: query.context, text, picture };
    answers.push(question ? yield* choose(question, ['yes', 'no']) : { logOdds: absentLogOdds, isMeasured: true });
  }
  const [less, more] = answers.map(({ logOdds }) => logOdds).sort((a, b) => a - b);
  const isClear = more > minPresentLogOdds && more - less > minLogOddsApart;
  return {
    logOdds: isClear ? answers[0].logOdds - answers[1].logOdds : 0,
    isMeasured: answers.every(({ isMeasured }) => isMeasured),
    areAlike: more === less,
  };
}
