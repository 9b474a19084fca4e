// The training questions about one picture. Rendering and encoding it is costly, but the robot's place, the size of
// the world and the past do not show in it, so they can be varied for nothing.
import { atHeight, between, distance, heading, plus, scaled, shuffled } from '../../core/geometry/index.ts';
import type { Random } from '../../core/geometry/index.ts';
import type { TrueScene } from '../dataset.ts';
import { middleOfThings, withBaseAt } from '../poses.ts';
import { readsMemory, type Measure } from '../question.ts';
import type { Tally } from '../questions/choosing.ts';
import { trainingQuestionsAbout } from '../questions/question-set.ts';
import { exerciseOf, type Lesson } from './lesson.ts';
import { forecastsFrom, imaginedForecasts, nodeLesson } from './memory-lessons.ts';

export interface Syllabus {
  measures: Measure[];
  /** Each scene is also asked about from this many random robot poses, at this many sizes, and with this many movers. */
  bases: number;
  scales: number;
  movers: number;
  /** Questions of one kind in a lesson. */
  most: number;
}

const MAX_SCALE = 1.7;
/** Of the camera's height. */
const MAX_HEIGHT_SHARE = 0.4;
const NODES_QUESTION = 'own side, from-base';

const times = <Item>(count: number, make: (index: number) => Item[]): Item[] =>
  Array.from({ length: count }, (_, index) => make(index)).flat();

/** The same picture with the robot standing elsewhere, so that the pose cannot be guessed from the picture. */
function withRandomBase(scene: TrueScene, random: Random): TrueScene[] {
  if (!scene.baseFromOptical) return [];
  // The pose says where a ray meets the ground, which is far beyond a high thing.
  const maxHeightM = MAX_HEIGHT_SHARE * scene.baseFromOptical.translation[2];
  const low = { ...scene, things: scene.things.filter(({ position }) => position && position[2] < maxHeightM) };
  if (low.things.length < 2) return [];
  const middle = atHeight(middleOfThings(low), 0);
  const awayM = between(random, 0.6, 1.3) * distance(middle, scene.baseFromOptical.translation);
  const towardsRad = between(random, -Math.PI, Math.PI);
  // A robot mostly faces its work, but may have it at its side or behind it.
  const yawRad = towardsRad + Math.PI * between(random, -1, 1) ** 3;
  return [withBaseAt(low, plus(middle, heading(towardsRad), -awayM), yawRad)];
}

/** The same picture of a larger or smaller world, so that a distance can come only from the camera's pose. */
function withRandomScale(scene: TrueScene, random: Random): TrueScene[] {
  const { baseFromOptical: pose } = scene;
  if (!pose) return [];
  const scale = MAX_SCALE ** between(random, -1, 1);
  const things = scene.things.map((thing) => ({ ...thing, position: thing.position && scaled(thing.position, scale) }));
  return [{ ...scene, things, baseFromOptical: { ...pose, translation: scaled(pose.translation, scale) } }];
}

/** `tracked` is the block that the real tracker makes of the scene's history, if it has one and that is wanted. */
export function lessonsAbout(
  scene: TrueScene,
  { measures, bases, scales, movers, most }: Syllabus,
  { tally, random, tracked }: { tally: Tally; random: Random; tracked?: string },
): Lesson[] {
  const fromPicture = measures.filter((measure) => !readsMemory(measure) && measure !== NODES_QUESTION);
  function lessonOf(about: TrueScene, kinds: string[]): Lesson {
    const wanted = fromPicture.filter((measure) => kinds.some((kind) => measure.startsWith(kind)));
    const questions = trainingQuestionsAbout({ ...about, things: shuffled(random, about.things) }, tally, wanted);
    const byMeasure = Map.groupBy(shuffled(random, questions), ({ measure }) => measure).values();
    const chosen = [...byMeasure].flatMap((some) => some.slice(0, most));
    return { scene: about, exercises: chosen.map((question) => exerciseOf(about, question)) };
  }
  function variedLesson(index: number): Lesson[] {
    const [moved] = index < bases ? withRandomBase(scene, random) : [];
    const resized = index < scales ? withRandomScale(moved ?? scene, random) : [moved ?? scene];
    const kinds = [...(moved ? ['from the base', 'direction'] : []), ...(index < scales ? ['distance'] : [])];
    return resized.map((one) => lessonOf(one, kinds));
  }
  function moverLesson(): Lesson[] {
    const kinds = [
      ...(measures.some(readsMemory) ? [() => imaginedForecasts(scene, tally, random)] : []),
      ...(measures.includes(NODES_QUESTION) ? [() => nodeLesson(anyPose(), random)] : []),
    ];
    return shuffled(random, kinds).at(0)?.() ?? [];
  }
  const anyPose = (): TrueScene => (bases > 0 && random() < 0.5 && withRandomBase(scene, random)[0]) || scene;
  return [
    lessonOf(scene, ['']),
    ...times(Math.max(bases, scales), variedLesson),
    ...times(movers, moverLesson),
    ...(tracked ? [{ scene, exercises: forecastsFrom(tracked, scene, tally) }] : []),
  ].filter(({ exercises }) => exercises.length > 0);
}
