// Questions about where a moving thing will be.
import { length, plus } from '../../core/geometry/index.ts';
import { sideInOneSecond } from '../../core/prompts/index.ts';
import { pixelOf, type TrueScene, type TrueThing } from '../dataset.ts';
import type { EvalQuestion } from '../question.ts';
import { balanced, bothWays, MARGINS, pairsOf, SIDES, type Pair, type Tally } from './choosing.ts';

const moves = ({ position, velocity }: TrueThing): boolean => !!position && !!velocity && length(velocity) > 0;

const withMover = ({ things }: TrueScene): Pair[] =>
  pairsOf([...things.filter(moves), ...things.filter((thing) => !moves(thing))]).filter(([first]) => moves(first));

/** Undefined if it is not clear. With `seconds` -1, it is the side that the opposite motion would lead to. */
function sideAfter(seconds: number, scene: TrueScene, pair: Pair): string | undefined {
  const [a, b] = pair.map((thing) =>
    moves(thing) ? pixelOf(scene, plus(thing.position!, thing.velocity!, seconds)) : thing.pixel,
  );
  const isClear = a && b && Math.abs(a[0] - b[0]) >= MARGINS.pictureShare * scene.camera.width;
  return isClear ? SIDES[Number(a[0] > b[0])] : undefined;
}

function inOneSecond(scene: TrueScene, [a, b]: Pair): EvalQuestion | undefined {
  const truth = sideAfter(1, scene, [a, b]);
  if (!truth) return undefined;
  const text = sideInOneSecond(a.name, b.name);
  return { measure: 'in 1 s', subject: { kind: 'later', a: a.name, b: b.name }, text, words: SIDES, truth };
}

/** A mover against each other thing. The picture alone often gives the answer, since most things are too far to pass. */
export function laterSides(scene: TrueScene, tally: Tally): EvalQuestion[] {
  const later = withMover(scene).flatMap((pair) => balanced(pair, (ordered) => inOneSecond(scene, ordered), tally));
  return [...later, ...later.map((one): EvalQuestion => ({ ...one, measure: 'in 1 s, with memory' }))];
}

/** Only those that the opposite motion would answer the other way, so that the picture alone says nothing. */
export function sidesDecidedByMotion(scene: TrueScene): EvalQuestion[] {
  const decided = bothWays(withMover(scene)).flatMap((pair) => {
    const question = inOneSecond(scene, pair);
    const otherwise = sideAfter(-1, scene, pair);
    return question && otherwise && otherwise !== question.truth ? question : [];
  });
  return (['motion, no memory', 'motion, with memory', 'motion, wrong memory'] as const).flatMap((measure) =>
    decided.map((question) => ({ ...question, measure })),
  );
}
