// Scripted models, for faults and logic. No accuracy figure comes from them.
import { layoutOf } from '../../src/core/geometry/picture-layout.ts';
import { singularOf } from '../../src/core/language/phrases.ts';
import { overlapOf as overlap } from '../../src/core/perception/grid-regions.ts';
import { decodeColor } from '../../src/io/sensors/color.ts';

export const say = (word, rival, logprobs = [-0.01, -6]) => ({
  kind: 'answer',
  text: word,
  tokens: rival
    ? [
        {
          token: word,
          top: [
            { token: word, logprob: logprobs[0] },
            { token: rival, logprob: logprobs[1] },
          ],
        },
      ]
    : [],
});

/** True boxes, as Qwen3-VL writes them, for a picture that is turned by quarters. */
function boxesFor({ schema, picture }, things) {
  const { width, height, scale } = layoutOf(picture);
  const [cos, sin] = [Math.cos(picture.turnRad), Math.sin(picture.turnRad)];
  function shown(u, v) {
    const [x, y] = [u - picture.image.width / 2, v - picture.image.height / 2];
    return [
      500 + (1000 * (x * cos - y * sin) * scale[0]) / width,
      500 + (1000 * (x * sin + y * cos) * scale[1]) / height,
    ];
  }
  return things
    .filter(({ name }) => schema.items.properties.label.enum.includes(name))
    .map(({ name, box }) => {
      const [a, b] = [shown(box[0], box[1]), shown(box[2], box[3])];
      return {
        label: name,
        bbox_2d: [Math.min, Math.max].flatMap((end) => [0, 1].map((axis) => Math.round(end(a[axis], b[axis])))),
      };
    });
}

/** Where a box's centre is across the picture as the model gets it. */
function shownX([x0, y0, x1, y1], { turnRad, mirror }) {
  return (((x0 + x1) / 2) * Math.cos(turnRad) - ((y0 + y1) / 2) * Math.sin(turnRad)) * (mirror ? -1 : 1);
}

function isShown([x0, y0, x1, y1], { hide: { cells, columns, stride } }) {
  return !cells.includes(Math.round((y0 + y1) / 2 / stride) * columns + Math.round((x0 + x1) / 2 / stride));
}

/**
 * A model that is right about the picture. `thingsIn(question)` lists { name, box, rangeM } for the frame asked about.
 * `sideWord(question)` replaces its answers about sides, and `search(question, things)` is its encoder. The questions that it got are in `.asked`.
 */
export function scriptedModel(thingsIn, sideWord, search = scriptedEncoder()) {
  async function answer(question) {
    if (question.kind === 'decode') return { kind: 'pixels', image: await decodeColor(question.image) };
    if (question.kind === 'search') return search(question, thingsIn(question));
    answer.asked.push(question);
    const things = thingsIn(question).filter(({ box }) => box);
    const { text, picture } = question;
    if (question.schema) return say(JSON.stringify(boxesFor(question, things)));
    const [, anywhere] = /^Is there an? (.*) in this picture/.exec(text) ?? [];
    if (picture.isTight) {
      // A scripted side word is for the left-or-right question, which is asked when the parts tell nothing.
      const [, wanted] = /^(?:Is there an?|Are there any) (.*) in this picture/.exec(text);
      const isThere = things.some(({ name, box }) => name.endsWith(singularOf(wanted)) && isShown(box, picture));
      return isThere && !sideWord ? say('Yes', 'No') : say('No', 'Yes');
    }
    if (anywhere) return things.some((thing) => thing.name === anywhere) ? say('Yes', 'No') : say('No', 'Yes');
    const [, name] = /^Is this an? (.*)\? /.exec(text) ?? [];
    if (name) {
      const [shown] = things.toSorted((a, b) => overlap(b.box, picture.crop) - overlap(a.box, picture.crop));
      return shown?.name.endsWith(name) && overlap(shown.box, picture.crop) > 0.3 ? say('Yes', 'No') : say('No', 'Yes');
    }
    if (sideWord) return say(sideWord(question));
    const [, first, second] = /Is the (.*?) (?:to the left .* of|closer .* than) the (.*)\? /.exec(text);
    const [a, b] = [first, second].map((wanted) => things.find((thing) => thing.name === wanted));
    if (!a || !b) return say('left', 'right');
    if (text.includes('closer')) return a.rangeM < b.rangeM ? say('closer', 'farther') : say('farther', 'closer');
    return shownX(a.box, picture) < shownX(b.box, picture) ? say('left', 'right') : say('right', 'left');
  }
  answer.asked = [];
  return answer;
}

/** An encoder that outlines things exactly, or by their box if that is all they have. `scoreOf(name, thing)` is how well a name fits one. */
export function scriptedEncoder(scoreOf = (name, thing) => (thing.name === name ? 6 : -6)) {
  function search({ name, frame: { depth, image } }, things) {
    search.names.push(name);
    const pixelOf = (cell) => (Math.floor(cell / depth.columns) * image.width + (cell % depth.columns)) * depth.stride;
    function shows(thing, pixel) {
      if (thing.shows) return thing.shows(pixel);
      const [x0, y0, x1, y1] = thing.box;
      const u = pixel % image.width;
      const v = Math.floor(pixel / image.width);
      return u >= x0 && u < x1 && v >= y0 && v < y1;
    }
    const regions = things
      .filter(({ box }) => box)
      .map((thing) => ({
        cells: Int32Array.from(depth.depthM.keys()).filter((cell) => shows(thing, pixelOf(cell))),
        box: thing.box,
        score: scoreOf(name, thing),
        resembles: thing.name,
      }));
    return { kind: 'regions', regions: regions.sort((a, b) => b.score - a.score).slice(0, 3) };
  }
  search.names = [];
  return search;
}

/** An encoder that is unsure of every thing, so that the VLM is asked about each. */
export const doubtfulEncoder = () => scriptedEncoder(() => 0);

/** How many different pictures a model was shown. */
export const picturesIn = (questions) =>
  new Set(questions.map(({ frameStampNs, picture }) => [frameStampNs, picture.crop, picture.mirror].join())).size;
