// Static questions: direction in the picture, distance, occlusion and size.
import { distance } from '../../core/geometry/index.ts';
import { sideInPicture } from '../../core/prompts/index.ts';
import type { TrueScene, TrueThing } from '../dataset.ts';
import { levelOf, LEVELS, PICTURE_WORDS, type EvalQuestion, type Measure } from '../question.ts';
import { balanced, cameraPositionOf, either, evenlySpaced, MARGINS, MAX_COUNT, pairsOf } from './choosing.ts';
import type { Pair, Tally } from './choosing.ts';

export function inPicture(
  { camera }: TrueScene,
  [a, b]: Pair,
  axis: 0 | 1,
  measure: Measure = 'direction',
): EvalQuestion | undefined {
  const offset = a.pixel[axis] - b.pixel[axis];
  const across = a.pixel[1 - axis] - b.pixel[1 - axis];
  if (Math.abs(offset) < Math.max(MARGINS.pictureShare * camera.width, 0.5 * Math.abs(across))) return undefined;
  const text =
    axis === 0 ? sideInPicture(a.name, b.name) : `Is the ${a.name} above or below the ${b.name} in the picture?`;
  return either(measure, { kind: 'picture', axis, a: a.name, b: b.name }, text, PICTURE_WORDS[axis], offset < 0);
}

/** Left or right where that is clear, and else above or below. */
export const directionOf = (scene: TrueScene, pair: Pair, measure?: Measure): EvalQuestion | undefined =>
  inPicture(scene, pair, 0, measure) ?? inPicture(scene, pair, 1, measure);

export function nearer(scene: TrueScene, [a, b]: Pair): EvalQuestion | undefined {
  const [first, second] = [a, b].map(({ position }) => (position ? distance(position, cameraPositionOf(scene)) : NaN));
  if (!(Math.abs(first - second) > MARGINS.rangeShare * Math.min(first, second))) return undefined;
  const text = `Is the ${a.name} closer to the camera or farther from it than the ${b.name}?`;
  return either('order', { kind: 'nearer', a: a.name, b: b.name }, text, ['closer', 'farther'], first < second);
}

function taller([a, b]: Pair): EvalQuestion | undefined {
  const ratio = (a.size?.[2] ?? NaN) / (b.size?.[2] ?? NaN);
  if (!(Math.max(ratio, 1 / ratio) > MARGINS.ratio)) return undefined;
  const text = `Is the ${a.name} taller or shorter than the ${b.name}?`;
  return either('relative size', { kind: 'taller', a: a.name, b: b.name }, text, ['taller', 'shorter'], ratio > 1);
}

function ranges(scene: TrueScene, { name: a, position }: TrueThing): EvalQuestion[] {
  if (!position) return [];
  const rangeM = distance(position, cameraPositionOf(scene));
  const howFar = `How many metres is the ${a} from the camera?`;
  const metres: EvalQuestion = { measure: 'distance', subject: { kind: 'range', a }, text: howFar, truth: rangeM };
  if (levelOf(0.9 * rangeM) !== levelOf(1.1 * rangeM)) return [metres];
  const [nearM, farM] = LEVELS.endsM;
  const text = `Is the ${a} near (under ${nearM} m), medium (${nearM} to ${farM} m) or far (over ${farM} m) from the camera?`;
  const subject = { kind: 'range level', a } as const;
  return [metres, { measure: 'distance level', subject, text, words: LEVELS.words, truth: levelOf(rangeM) }];
}

function gap([a, b]: Pair): EvalQuestion[] {
  if (!a.position || !b.position) return [];
  const text = `How many metres is the ${a.name} from the ${b.name}, centre to centre?`;
  const truth = distance(a.position, b.position);
  return [{ measure: 'distance', subject: { kind: 'apart', a: a.name, b: b.name }, text, truth }];
}

function occlusions(things: TrueThing[]): EvalQuestion[] {
  const hidden = things.filter(({ occludedShare = NaN }) => occludedShare > 0.15);
  const open = things.filter(({ occludedShare }) => occludedShare === 0);
  return [...hidden.slice(0, open.length), ...open.slice(0, hidden.length)].map((thing) => {
    const text = `Is the ${thing.name} partly hidden behind another object, yes or no?`;
    return either('occlusion', { kind: 'hidden', a: thing.name }, text, ['yes', 'no'], hidden.includes(thing));
  });
}

export function levelOne(scene: TrueScene, tally: Tally): EvalQuestion[] {
  const { things } = scene;
  const pairs = evenlySpaced(pairsOf(things), MAX_COUNT.pairs);
  return [
    ...pairs.flatMap((pair) => balanced(pair, (ordered) => directionOf(scene, ordered), tally)),
    ...things.flatMap((thing) => ranges(scene, thing)),
    ...evenlySpaced(pairs, things.length).flatMap(gap),
    ...occlusions(things),
    ...pairs.flatMap((pair) => balanced(pair, taller, tally)),
  ];
}
