// Shows the model a part of the picture, and asks whether it is a named thing.
import type { PixelBox } from '../contracts/images.ts';
import type { Inquiry, PictureSpec } from '../contracts/question.ts';
import { level, minus, type Vec3 } from '../geometry/rigid.ts';
import type { Palette } from '../scene/colors.ts';
import type { Segment } from '../scene/segment.ts';
import type { Track } from '../scene/track.ts';
import { leadingColor, shareOfColor } from './candidates.ts';
import { choose } from './choice.ts';
import { memoryBlock } from './memory-block.ts';
import type { Scores } from './names.ts';
import type { Search } from './search.ts';
import { uprightOf } from './upright.ts';
import { withArticle } from './words.ts';

export interface Crop {
  box: PixelBox;
  at: Vec3;
  palette: Palette;
  track?: Track;
  /** Other things, which are greyed out. */
  hidden: Segment[];
  scores: Scores;
}

export interface CropSearch extends Search {
  /** Asked about every crop that is shown: a second question costs a fortieth of a second picture. */
  alsoAsk: string[];
  /** The name has been looked for in vain before, and something new has come into view. */
  again: boolean;
}

/** Log-odds of "yes": 0.85 and 0.97. */
export const MATCH = 1.7;
export const SURE = 3.5;
/** A thing with less of a colour than this is not called by it. */
const LEAST_COLOR = 0.2;

/** Puts the log-odds for `name`, and for the other names of the search, into the crop's scores. */
export function* judgeCrop(
  { box, at, palette, track, hidden, scores }: Crop,
  name: string,
  search: CropSearch,
): Inquiry<void> {
  const { frame } = search.scene;
  const upright = uprightOf(frame.fixedFromOptical, level(minus(at, frame.fixedFromBase.translation)));
  // Not its label: the model would take our word for it.
  const context = memoryBlock([{ name: 'this object', track }], upright, frame.stampNs);
  const { columns, stride } = frame.depth;
  const hide = { cells: Int32Array.from(hidden.flatMap(({ cells }) => [...cells])), columns, stride };
  const picture: PictureSpec = {
    image: search.image,
    format: search.profile.picture,
    turnRad: upright.turnRad,
    mirror: false,
    crop: box,
    hide,
  };
  function* isIt(what: string): Inquiry<number> {
    return (yield* choose({ context, picture, text: `Is this ${withArticle(what)}? Answer yes or no.` }, ['yes', 'no']))
      .logOdds;
  }
  function lacksColor(what: string): boolean {
    const color = leadingColor(what);
    return color !== undefined && shareOfColor(palette, color, 1) < LEAST_COLOR;
  }

  if (lacksColor(name)) return void scores.set(name, -SURE);
  for (const each of new Set([name, ...search.alsoAsk])) {
    if (scores.has(each) || lacksColor(each)) continue;
    let score = yield* isIt(each);
    // The colour alone gets a yellow cup a yes for "yellow bottle", and a shade gets a red bowl a no. So the noun
    // must hold without the colour, and counts for half where the pixels themselves have that colour.
    const color = leadingColor(each);
    const colorHolds = color !== undefined && palette[color] > 0.5;
    if (color && (colorHolds || score >= MATCH)) {
      const noun = yield* isIt(each.slice(each.indexOf(' ') + 1));
      score = noun < MATCH ? noun : Math.min((score + noun) / 2, colorHolds ? Infinity : score);
    }
    scores.set(each, score);
  }
}
