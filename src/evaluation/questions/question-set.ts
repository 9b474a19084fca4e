// The questions about a scene. Only clear cases are asked, and each kind has as many of one answer as of the other.
import { SIDE_QUESTIONS } from '../../core/contracts/index.ts';
import type { TrueScene } from '../dataset.ts';
import type { EvalQuestion, Measure } from '../question.ts';
import { afterMoves } from './action.ts';
import { bothWays, evenlySpaced, MAX_COUNT, pairsOf, type Tally } from './choosing.ts';
import { directionOf, inPicture, levelOne, nearer } from './level-one.ts';
import { levelTwo, sideWithoutPose } from './level-two.ts';
import { laterSides, sidesDecidedByMotion } from './motion.ts';

function variantsOf(asked: EvalQuestion[], scene: TrueScene): EvalQuestion[] {
  const sideways = asked.filter(({ measure, words }) => measure === 'direction' && words![0] === 'left');
  const fromBase = asked.filter(({ measure }) => measure === 'from the base');
  const flipped = (one: EvalQuestion): string => one.words!.find((word) => word !== one.truth)!;
  const swapped = asked.filter((one) => {
    const { subject } = one;
    if (subject.kind !== 'picture' || !scene.swapped || one.measure === 'in the picture') return false;
    const pair = [subject.a, subject.b].map((wanted) => scene.swapped!.things.find(({ name }) => name === wanted));
    return pair[0] && pair[1] && inPicture(scene.swapped, [pair[0], pair[1]], subject.axis)?.truth === flipped(one);
  });
  const styled = [sideways, fromBase].flatMap((group) => group.slice(0, MAX_COUNT.styled));
  return [
    ...(['bare', 'stated', 'first person', 'steps'] as const).flatMap((style) =>
      styled.map((of) => ({ ...of, variant: { of, style } })),
    ),
    ...[...sideways, ...fromBase].map((of) => ({ ...of, variant: { of, control: 'no picture' as const } })),
    ...sideways.map((of) => ({ ...of, truth: flipped(of), variant: { of, control: 'mirrored' as const } })),
    ...[...new Map(swapped.map((one) => [one.text, one])).values()].map((of) => ({
      ...of,
      truth: flipped(of),
      variant: { of, control: 'swapped' as const },
    })),
  ];
}

/** In the order that changes the picture least often. With `measures`, only those, and no controls or styles. */
export function questionsAbout(scene: TrueScene, tally: Tally, measures?: Measure[]): EvalQuestion[] {
  const ordered = bothWays(pairsOf(scene.things.slice(0, MAX_COUNT.ordered)));
  const hasHistory = scene.history.length > 0;
  const asked = [
    ...levelOne(scene, tally),
    ...levelTwo(scene, tally),
    ...ordered.flatMap((pair) =>
      [inPicture(scene, pair, 0, 'order'), nearer(scene, pair)].filter((one) => one !== undefined),
    ),
    ...afterMoves(scene),
    ...(hasHistory ? laterSides(scene, tally) : []),
  ];
  if (!measures) return [...asked, ...variantsOf(asked, scene)];
  const withoutPose = bothWays(evenlySpaced(pairsOf(scene.things), MAX_COUNT.pairs)).flatMap(
    (pair) => sideWithoutPose(scene, pair) ?? [],
  );
  const ownSides = SIDE_QUESTIONS.flatMap((kind) =>
    withoutPose.map(
      (one) => ({ ...one, measure: `own side, ${kind}`, subject: { ...one.subject, asked: kind } }) as EvalQuestion,
    ),
  );
  const motion = hasHistory ? sidesDecidedByMotion(scene) : [];
  return [...asked, ...withoutPose, ...ownSides, ...motion].filter(({ measure }) => measures.includes(measure));
}

/** For training. Each direction is asked in both orders, so that the text alone does not give the answer. */
export function trainingQuestionsAbout(scene: TrueScene, tally: Tally, measures: Measure[]): EvalQuestion[] {
  const pairs = measures.includes('direction') ? bothWays(evenlySpaced(pairsOf(scene.things), MAX_COUNT.pairs)) : [];
  const others = measures.filter((measure) => measure !== 'direction');
  return [...pairs.flatMap((pair) => directionOf(scene, pair) ?? []), ...questionsAbout(scene, tally, others)];
}
