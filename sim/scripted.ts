// Scripted models, for faults and logic. No figure for a model's accuracy comes from them.
import { fault, isFault } from '../src/core/contracts/fault.ts';
import type { PixelBox } from '../src/core/contracts/images.ts';
import type {
  Answer,
  ModelQuestion,
  PictureSpec,
  Reply,
  SearchQuestion,
  SearchReply,
} from '../src/core/contracts/question.ts';
import { layoutOf } from '../src/core/geometry/picture-layout.ts';
import { overlapOf } from '../src/core/geometry/pixels.ts';
import { singularOf } from '../src/core/language/index.ts';
import type { Asked } from '../src/core/prompts/index.ts';
import { decodeColor } from '../src/io/sensors/color.ts';
import type { Answerer } from '../src/runtime/answer.ts';

/** The truth about a thing in one frame. */
export interface ShownThing {
  name: string;
  /** It has none if it is out of view. */
  box?: PixelBox;
  rangeM: number;
  /** Without it, the thing fills its box. */
  shows?: (pixel: number) => boolean;
}

type InView = ShownThing & { box: PixelBox };

export type Search = (question: SearchQuestion, things: ShownThing[]) => Reply | Promise<Reply>;
export type SideWord = (question: ModelQuestion) => string;
export type ScriptedModel = Answerer & { asked: (Asked & ModelQuestion)[] };

const inView = (things: ShownThing[]): InView[] => things.filter((thing): thing is InView => Boolean(thing.box));

/** Without a rival, the answer has no log-probabilities. */
export function say(word: string, rival?: string, logprobs = [-0.01, -6]): Answer {
  if (!rival) return { kind: 'answer', text: word, tokens: [] };
  const top = [word, rival].map((token, i) => ({ token, logprob: logprobs[i] }));
  return { kind: 'answer', text: word, tokens: [{ token: word, top }] };
}

const sayWhether = (isSo: boolean, yes = 'Yes', no = 'No'): Answer => (isSo ? say(yes, no) : say(no, yes));

/** True boxes, as Qwen3-VL writes them, for a picture that is turned by quarters. */
function boxesFor({ schema, picture }: ModelQuestion, things: InView[]): object[] {
  const labels = (schema as { items: { properties: { label: { enum: string[] } } } }).items.properties.label.enum;
  const { width, height, scale } = layoutOf(picture);
  const cos = Math.cos(picture.turnRad);
  const sin = Math.sin(picture.turnRad);
  function shown(u: number, v: number): number[] {
    const x = u - picture.image.width / 2;
    const y = v - picture.image.height / 2;
    return [
      500 + (1000 * (x * cos - y * sin) * scale[0]) / width,
      500 + (1000 * (x * sin + y * cos) * scale[1]) / height,
    ];
  }
  return things
    .flatMap(({ name, box }) =>
      labels.filter((label) => ` ${name}`.endsWith(` ${label}`)).map((label) => ({ label, box })),
    )
    .map(({ label, box }) => {
      const a = shown(box[0], box[1]);
      const b = shown(box[2], box[3]);
      return {
        label,
        bbox_2d: [Math.min, Math.max].flatMap((end) => [0, 1].map((axis) => Math.round(end(a[axis], b[axis])))),
      };
    });
}

/** Where a box's centre is across the picture as the model gets it. */
function shownX([x0, y0, x1, y1]: PixelBox, { turnRad, mirror }: PictureSpec): number {
  return (((x0 + x1) / 2) * Math.cos(turnRad) - ((y0 + y1) / 2) * Math.sin(turnRad)) * (mirror ? -1 : 1);
}

function isShown([x0, y0, x1, y1]: PixelBox, { hide }: PictureSpec): boolean {
  const { cells, columns, stride } = hide!;
  return !cells.includes(Math.round((y0 + y1) / 2 / stride) * columns + Math.round((x0 + x1) / 2 / stride));
}

function isCropOf(name: string, crop: PixelBox, things: InView[]): boolean {
  const shown = things.toSorted((a, b) => overlapOf(b.box, crop) - overlapOf(a.box, crop)).at(0);
  return shown !== undefined && shown.name.endsWith(name) && overlapOf(shown.box, crop) > 0.3;
}

function compare({ text, picture }: ModelQuestion, things: InView[]): Answer {
  const [, ...names] = /Is the (.*?) (?:to the left .* of|closer .* than) the (.*)\? /.exec(text)!;
  const [a, b] = names.map((wanted) => things.find(({ name }) => name === wanted));
  if (!a || !b) return say('left', 'right');
  if (text.includes('closer')) return sayWhether(a.rangeM < b.rangeM, 'closer', 'farther');
  return sayWhether(shownX(a.box, picture) < shownX(b.box, picture), 'left', 'right');
}

function answerAbout(question: ModelQuestion, things: InView[], sideWord?: SideWord): Answer {
  const { text, picture } = question;
  if (question.schema) return say(JSON.stringify(boxesFor(question, things)));
  if (picture.isTight) {
    const [, wanted] = /^(?:Is there an?|Are there any) (.*) in this picture/.exec(text)!;
    const isThere = things.some(({ name, box }) => name.endsWith(singularOf(wanted)) && isShown(box, picture));
    // A scripted side word is for the left-or-right question, which is asked when the parts tell nothing.
    return sayWhether(isThere && !sideWord);
  }
  const [, anywhere] = /^Is there an? (.*) in this picture/.exec(text) ?? [];
  if (anywhere) return sayWhether(things.some(({ name }) => name === anywhere));
  const [, counted] = /^How many (.*) are in this picture/.exec(text) ?? [];
  if (counted) return say(String(things.filter(({ name }) => name.endsWith(singularOf(counted))).length));
  const [, first, second] = /^Is this an? (.*) or an? (.*)\? /.exec(text) ?? [];
  if (first) return sayWhether(isCropOf(first, picture.crop!, things), first, second);
  const [, cropped] = /^Is this an? (.*)\? /.exec(text) ?? [];
  if (cropped) return sayWhether(isCropOf(cropped, picture.crop!, things));
  return sideWord ? say(sideWord(question)) : compare(question, things);
}

/**
 * A model that is right about the picture. `thingsIn` gives the truth about the frame asked about, `sideWord` replaces
 * its answers about sides, and `search` is its encoder. The questions that it got are in `.asked`.
 */
export function scriptedModel(
  thingsIn: (question: Asked) => ShownThing[],
  sideWord?: SideWord,
  search: Search = scriptedEncoder(),
): ScriptedModel {
  const asked: ScriptedModel['asked'] = [];
  async function answer(question: Asked): Promise<Reply> {
    if (question.kind === 'decode') {
      const image = await decodeColor(question.image);
      return isFault(image) ? image : { kind: 'pixels', image };
    }
    if (question.kind === 'search') return search(question, thingsIn(question));
    asked.push(question);
    return answerAbout(question, inView(thingsIn(question)), sideWord);
  }
  return Object.assign(answer, { asked });
}

/** For a run that should need no model. */
export const noModel: Answerer = () => Promise.resolve(fault('model_unavailable', 'No model was given.'));

function shows(thing: InView, pixel: number, width: number): boolean {
  if (thing.shows) return thing.shows(pixel);
  const [x0, y0, x1, y1] = thing.box;
  const u = pixel % width;
  const v = Math.floor(pixel / width);
  return u >= x0 && u < x1 && v >= y0 && v < y1;
}

/** An encoder that outlines things exactly. `scoreOf` is how well a name fits one. The names that it got are in `.names`. */
export function scriptedEncoder(
  scoreOf = (name: string, thing: ShownThing): number => (thing.name === name ? 6 : -6),
): Search & { names: string[] } {
  const names: string[] = [];
  function search({ name, frame: { depth, image } }: SearchQuestion, things: ShownThing[]): Reply {
    if (!name) return { kind: 'regions', regions: [] };
    names.push(name);
    const pixelOf = (cell: number): number =>
      (Math.floor(cell / depth.columns) * image.width + (cell % depth.columns)) * depth.stride;
    const regions = inView(things).map((thing) => ({
      cells: Int32Array.from(depth.depthM.keys()).filter((cell) => shows(thing, pixelOf(cell), image.width)),
      box: thing.box,
      score: scoreOf(name, thing),
      resembles: thing.name,
    }));
    return { kind: 'regions', regions: regions.sort((a, b) => b.score - a.score).slice(0, 3) };
  }
  return Object.assign(search, { names });
}

/** An exact encoder that also says what things each frame shows. The embedding of a name is its letters. */
export function labellingEncoder(): Search {
  const search = scriptedEncoder((name, thing) => (thing.name === name ? 6 : -6));
  function embeddingOf(name: string): Float32Array {
    const counts = Float32Array.from('abcdefghijklmnopqrstuvwxyz', (letter) => name.split(letter).length - 1);
    return counts.map((count) => count / Math.hypot(...counts));
  }
  return (question, shown) => {
    const { regions } = search({ ...question, name: question.name || 'anything' }, shown) as SearchReply;
    const things = regions.map(({ cells, resembles }) => ({
      cells,
      label: resembles,
      score: 2,
      embedding: embeddingOf(resembles),
    }));
    return {
      kind: 'regions',
      regions: question.name ? regions : [],
      things,
      nameEmbedding: question.name ? embeddingOf(question.name) : undefined,
    };
  };
}

/** An encoder that is unsure of every thing, so that the VLM is asked about each. */
export const doubtfulEncoder = (): Search => scriptedEncoder(() => 0);

/** How many different pictures a model was shown. */
export const picturesIn = (questions: ScriptedModel['asked']): number =>
  new Set(questions.map(({ frameStampNs, picture }) => [frameStampNs, picture.crop, picture.mirror].join())).size;
