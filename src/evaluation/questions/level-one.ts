// Static questions: direction in the picture, distance, occlusion and size.
import { distance } from '../../core/geometry/rigid.ts';
import { sideInPicture } from '../../core/prompts/index.ts';
import type { TrueScene } from '../dataset.ts';
import { levelOf, LEVELS, PICTURE_WORDS, type EvalQuestion } from '../question.ts';
import {
  type Pair,
  type Tally,
  MAX_COUNT,
  MARGINS,
  pairsOf,
  evenlySpaced,
  cameraPositionOf,
  balanced,
} from './choosing.ts';

export function inPicture(
  { camera }: TrueScene,
  [a, b]: Pair,
  axis: 0 | 1,
  measure: EvalQuestion['measure'] = 'direction',
): EvalQuestion | undefined {
  const offset = a.pixel[axis] - b.pixel[axis];
  if (
    Math.abs(offset) <
    Math.max(MARGINS.pictureShare * camera.width, 0.5 * Math.abs(a.pixel[1 - axis] - b.pixel[1 - axis]))
  )
    return undefined;
  const text =
    axis === 0 ? sideInPicture(a.name, b.name) : `Is the ${a.name} above or below the ${b.name} in the picture?`;
  return {
    measure,
    subject: { kind: 'picture', axis, a: a.name, b: b.name },
    text,
    words: PICTURE_WORDS[axis],
    truth: PICTURE_WORDS[axis][Number(offset > 0)],
  };
}

export function nearer(scene: TrueScene, [a, b]: Pair): EvalQuestion | undefined {
  const [first, second] = [a, b].map(({ position }) => (position ? distance(position, cameraPositionOf(scene)) : NaN));
  if (!(Math.abs(first - second) > MARGINS.rangeShare * Math.min(first, second))) return undefined;
  const text = `Is the ${a.name} closer to the camera or farther from it than the ${b.name}?`;
  return {
    measure: 'order',
    subject: { kind: 'nearer', a: a.name, b: b.name },
    text,
    words: ['closer', 'farther'],
    truth: first < second ? 'closer' : 'farther',
  };
}

function taller([a, b]: Pair): EvalQuestion | undefined {
  const ratio = (a.size?.[2] ?? NaN) / (b.size?.[2] ?? NaN);
  if (!(Math.max(ratio, 1 / ratio) > MARGINS.ratio)) return undefined;
  const text = `Is the ${a.name} taller or shorter than the ${b.name}?`;
  return {
    measure: 'relative size',
    subject: { kind: 'taller', a: a.name, b: b.name },
    text,
    words: ['taller', 'shorter'],
    truth: ratio > 1 ? 'taller' : 'shorter',
  };
}

export function levelOne(scene: TrueScene, tally: Tally): EvalQuestion[] {
  const { things } = scene;
  const pairs = evenlySpaced(pairsOf(things), MAX_COUNT.pairs);
  const eitherWay = (ask: (pair: Pair) => EvalQuestion | undefined): EvalQuestion[] =>
    pairs.flatMap(([a, b]) => balanced([ask([a, b]), ask([b, a])], tally));
  const ranges = things.flatMap(({ name: a, position }): EvalQuestion[] => {
    if (!position) return [];
    const rangeM = distance(position, cameraPositionOf(scene));
    const [nearM, farM] = LEVELS.endsM;
    const text = `Is the ${a} near (under ${nearM} m), medium (${nearM} to ${farM} m) or far (over ${farM} m) from the camera?`;
    const clearLevel = levelOf(0.9 * rangeM) === levelOf(1.1 * rangeM);
    return [
      {
        measure: 'distance',
        subject: { kind: 'range', a },
        text: `How many metres is the ${a} from the camera?`,
        truth: rangeM,
      },
      ...(clearLevel
        ? [
            {
              measure: 'distance level',
              subject: { kind: 'range level', a },
              text,
              words: LEVELS.words,
              truth: levelOf(rangeM),
            } as const,
          ]
        : []),
    ];
  });
  const gaps = evenlySpaced(pairs, things.length).flatMap(([a, b]): EvalQuestion[] => {
    const text = `How many metres is the ${a.name} from the ${b.name}, centre to centre?`;
    return a.position && b.position
      ? [
          {
            measure: 'distance',
            subject: { kind: 'apart', a: a.name, b: b.name },
            text,
            truth: distance(a.position, b.position),
          },
        ]
      : [];
  });
  const [hidden, open] = [
    things.filter(({ occludedShare = NaN }) => occludedShare > 0.15),
    things.filter(({ occludedShare }) => occludedShare === 0),
  ];
  const occlusion = [hidden.slice(0, open.length), open.slice(0, hidden.length)].flatMap((chosen, i) =>
    chosen.map(({ name: a }): EvalQuestion => ({
      measure: 'occlusion',
      subject: { kind: 'hidden', a },
      text: `Is the ${a} partly hidden behind another object, yes or no?`,
      words: ['yes', 'no'],
      truth: i === 0 ? 'yes' : 'no',
    })),
  );
  return [
    ...eitherWay((pair) => inPicture(scene, pair, 0) ?? inPicture(scene, pair, 1)),
    ...ranges,
    ...gaps,
    ...occlusion,
    ...eitherWay(taller),
  ];
}
