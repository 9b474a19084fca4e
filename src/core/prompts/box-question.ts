// Asks a model to draw boxes around named things. The reply is checked, since a server may ignore the schema.
import { z } from 'zod';
import { fault, type Inquiry, type PictureSpec, type Profile, type Rgb } from '../contracts/index.ts';
import { areaOf, clippedTo, cornersOf, layoutOf, overlapOf, toImage } from '../geometry/index.ts';
import { nameOf, parseJson } from '../language/index.ts';
import type { Region } from '../perception/index.ts';
import { answerTo, InquiryFailed } from './choice.ts';
import { PROMPTS } from './thresholds.ts';

interface BoxQuery {
  names: string[];
  image: Rgb;
  turnRad: number;
  context: string;
  profile: Profile;
}

/** The boxes of each name, in image pixels. */
export type Boxes = Map<string, Region[]>;

const { maxCount, tokensPerBox, minAreaPx, maxOutsideShare, duplicateIou } = PROMPTS.boxes;

const Entries = z.array(z.looseObject({ label: z.string() })).max(4 * maxCount);
/** From a server that allows only an object at the root. */
const WrappedEntries = z
  .record(z.string(), Entries)
  .refine((lists) => Object.keys(lists).length === 1)
  .transform((lists) => Object.values(lists)[0]);
const Numbers = z.array(z.number()).length(4);

/** Converts the model's four numbers to image pixels. Undefined if the box is empty or outside the picture. */
function regionOf([a, b, c, d]: number[], picture: PictureSpec, { boxFormat }: Profile): Region | undefined {
  const { width, height } = layoutOf(picture);
  const [order, scale] = boxFormat.split('_');
  const size = [width, height, width, height];
  const numbers = order === 'xyxy' ? [a, b, c, d] : [b, a, d, c];
  const shares = numbers.map((value, i) => value / (scale === 'pixels' ? size[i] : Number(scale)));
  if (shares.some((share) => share < -maxOutsideShare || share > 1 + maxOutsideShare)) return undefined;
  const [x0, y0, x1, y1] = shares.map((share, i) => share * size[i]);
  const corners = cornersOf([x0, y0, x1, y1]).map((corner) => toImage(picture, corner));
  const [us, vs] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const box = clippedTo(picture.image, [Math.min(...us), Math.min(...vs), Math.max(...us), Math.max(...vs)]);
  return x1 <= x0 || y1 <= y0 || areaOf(box) < minAreaPx ? undefined : { corners, box };
}

export function* askBoxes({ names, image, turnRad, context, profile }: BoxQuery): Inquiry<Boxes> {
  const { boxKey, boxFormat } = profile;
  const picture = { image, format: profile.picture, turnRad, mirror: false };
  const [order, scale] = boxFormat.split('_');
  const fields = order === 'xyxy' ? 'x1, y1, x2, y2' : 'y1, x1, y2, x2';
  const units = scale === 'pixels' ? 'in pixels' : `from 0 to ${scale}`;
  const text =
    `Locate every instance of these in the picture: ${names.map((name) => JSON.stringify(name)).join(', ')}. ` +
    `Answer with a JSON array of {"label": its name, "${boxKey}": [${fields}]}, with coordinates ${units}. ` +
    'Leave out what is not there.';
  // Written by hand, since servers fail on the `prefixItems` and `$ref` of a generated schema.
  const numbers = { type: 'array', items: { type: scale === '1' ? 'number' : 'integer' }, minItems: 4, maxItems: 4 };
  const properties = { [boxKey]: numbers, label: { type: 'string', enum: names } };
  const item = { type: 'object', properties, required: [boxKey, 'label'], additionalProperties: false };
  const schema = { type: 'array', items: item, maxItems: maxCount };

  const said = (yield* answerTo({ context, text, picture, schema, maxTokens: maxCount * tokensPerBox })).text.trim();
  function reject(problem: string, fix = 'try another model, or set model.locator to embedding'): never {
    const detail = `The model's reply ${JSON.stringify(said.slice(0, 80))} ${problem}; ${fix}.`;
    throw new InquiryFailed(fault('bad_answer', detail));
  }
  const { data: entries } = Entries.or(WrappedEntries).safeParse(parseJson(said.replace(/^```\w*|```$/g, '')));
  if (!entries) reject('has no list of labelled boxes');

  const found: Boxes = new Map(names.map((name) => [name, []]));
  for (const entry of entries) {
    const regions = found.get(entry.label) ?? found.get(nameOf(entry.label));
    if (!regions) reject('names something that was not asked for');
    const values = Numbers.safeParse(entry[boxKey]).data ?? reject(`lacks four numbers in ${boxKey}`);
    const region = regionOf(values, picture, profile);
    if (!region) reject('has a box that is empty or outside the picture', 'check model.box_format');
    if (regions.every(({ box }) => overlapOf(box, region.box) < duplicateIou)) regions.push(region);
  }
  return found;
}
