// Has a model draw boxes around named things. Its reply is checked, whatever the server promised.
import { z } from 'zod';
import { fault } from '../contracts/fault.ts';
import type { Rgb } from '../contracts/images.ts';
import type { Profile } from '../contracts/profile.ts';
import type { Inquiry, PictureSpec } from '../contracts/question.ts';
import type { Pixel } from '../geometry/camera.ts';
import { layoutOf, toImage } from '../geometry/picture-layout.ts';
import type { Quad } from '../perception/from-box.ts';
import { areaOf, overlapOf } from '../perception/grid-regions.ts';
import { InquiryFailed } from './choice.ts';
import { nameOf, parseJson } from './words.ts';

interface BoxQuery {
  names: string[];
  image: Rgb;
  turnRad: number;
  context: string;
  profile: Profile;
}

const MAX_BOXES = 8;
const TOKENS_A_BOX = 64;
/** Models run a little over the edge of the picture. */
const SLACK = 0.03;

const Entries = z.array(z.looseObject({ label: z.string() })).max(4 * MAX_BOXES);
/** From a server that allows only an object at the root. */
const WrappedEntries = z
  .record(z.string(), Entries)
  .refine((lists) => Object.keys(lists).length === 1)
  .transform((lists) => Object.values(lists)[0]);
const Numbers = z.array(z.number()).length(4);

/** The boxes of each name, in image pixels. */
export function* askBoxes({ names, image, turnRad, context, profile }: BoxQuery): Inquiry<Map<string, Quad[]>> {
  const { boxKey, boxFormat } = profile;
  const picture: PictureSpec = { image, format: profile.picture, turnRad, mirror: false };
  const { width, height } = layoutOf(picture);
  const [order, scale] = boxFormat.split('_');
  const whole = scale === 'pixels' ? [width, height] : [Number(scale), Number(scale)];
  const fields = order === 'xyxy' ? 'x1, y1, x2, y2' : 'y1, x1, y2, x2';
  const text =
    `Locate every instance of these in the picture: ${names.map((name) => JSON.stringify(name)).join(', ')}. ` +
    `Answer with a JSON array of {"label": its name, "${boxKey}": [${fields}]}, with coordinates ${scale === 'pixels' ? 'in pixels' : `from 0 to ${scale}`}. ` +
    'Leave out what is not there.';
  // Written out: servers break on the `prefixItems` and `$ref` that a generated schema has.
  const numbers = { type: 'array', items: { type: scale === '1' ? 'number' : 'integer' }, minItems: 4, maxItems: 4 };
  const item = {
    type: 'object',
    properties: { [boxKey]: numbers, label: { type: 'string', enum: names } },
    required: [boxKey, 'label'],
    additionalProperties: false,
  };
  const schema = { type: 'array', items: item, maxItems: MAX_BOXES };

  const reply = yield { kind: 'model', context, text, picture, schema, maxTokens: MAX_BOXES * TOKENS_A_BOX };
  if (reply.kind === 'fault') throw new InquiryFailed(reply);
  const said = reply.kind === 'answer' ? reply.text : '';
  function reject(problem: string, fix = 'try another model, or set model.locator to crops'): never {
    throw new InquiryFailed(
      fault('bad_answer', `The model's reply ${JSON.stringify(said.trim().slice(0, 80))} ${problem}; ${fix}.`),
    );
  }
  const { data: entries } = Entries.or(WrappedEntries).safeParse(parseJson(said.trim().replace(/^```\w*|```$/g, '')));
  if (!entries) reject('is no list of labelled boxes');

  const found = new Map(names.map((name): [string, Quad[]] => [name, []]));
  for (const entry of entries) {
    const quads =
      found.get(entry.label) ?? found.get(nameOf(entry.label)) ?? reject('names something that was not asked for');
    const [a, b, c, d] = Numbers.safeParse(entry[boxKey]).data ?? reject(`lacks four numbers in ${boxKey}`);
    const shares = (order === 'xyxy' ? [a, b, c, d] : [b, a, d, c]).map((value, i) => value / whole[i % 2]);
    const [x0, y0, x1, y1] = shares.map((share, i) => share * (i % 2 === 0 ? width : height));
    const corners = (
      [
        [x0, y0],
        [x1, y0],
        [x1, y1],
        [x0, y1],
      ] as Pixel[]
    ).map((corner) => toImage(picture, corner));
    const [us, vs] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
    const box: Quad['box'] = [
      Math.max(0, Math.min(...us)),
      Math.max(0, Math.min(...vs)),
      Math.min(image.width, Math.max(...us)),
      Math.min(image.height, Math.max(...vs)),
    ];
    if (x1 <= x0 || y1 <= y0 || areaOf(box) < 4 || shares.some((share) => share < -SLACK || share > 1 + SLACK))
      reject('has a box that is empty or outside the picture', 'check model.box_format');
    if (quads.every((other) => overlapOf(other.box, box) < 0.7)) quads.push({ corners, box });
  }
  return found;
}
