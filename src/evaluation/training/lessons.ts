// The training questions about one picture. Rendering and encoding it is costly, but the robot's place, the size of
// the world and the past do not show in it, so they can be varied for nothing.
import { apply, atHeight, between, compose, distance, heading, invert, plus } from '../../core/geometry/index.ts';
import { rotate, scaled, shuffled, toNs, yawOf, yawPose } from '../../core/geometry/index.ts';
import type { Random, Vec3 } from '../../core/geometry/index.ts';
import type { Remembered } from '../../core/prompts/index.ts';
import { TRACKING, type Motion } from '../../core/tracking/index.ts';
import type { TrueScene } from '../dataset.ts';
import { blockFor, NOW_NS, uprightFor } from '../memory.ts';
import { MEMORY_GIVEN, type EvalQuestion, type Measure } from '../question.ts';
import { cameraPositionOf, type Tally } from '../questions/choosing.ts';
import { laterSides, sidesDecidedByMotion } from '../questions/motion.ts';
import { trainingQuestionsAbout } from '../questions/question-set.ts';

/** Questions about one picture with one camera pose. A trainer can share the picture among them. */
export interface Lesson {
  scene: TrueScene;
  asked: { question: EvalQuestion; memory?: string }[];
}

export interface Syllabus {
  measures: Measure[];
  /** Each scene is also asked about from this many random robot poses, at this many sizes, and with this many movers. */
  bases: number;
  scales: number;
  movers: number;
}

const MAX_SCALE = 1.7;
/** An imagined mover goes roughly across the picture, at this share of its range in a second. */
const MOVER = { minShare: 0.08, maxShare: 0.3, maxTurnRad: 0.5, tries: 30, minSeenS: 1.2, maxSeenS: 2.4 };
/** The memory block is for an upright picture, and pictures are exported as the camera took them. */
const MAX_TURN_RAD = 0.3;
/**
 * A question that names the mover first is repeated. With both orders equally common, "moving left" goes with either
 * answer equally often, and training finds nothing to start from.
 */
const MOVER_FIRST_TIMES = 3;

const readsMemory = (measure: Measure): boolean => MEMORY_GIVEN[measure] === 'own';

const times = <Item>(count: number, make: () => Item[]): Item[] => Array.from({ length: count }, make).flat();

/** The same picture with the robot standing elsewhere, so that the pose cannot be guessed from the picture. */
function withRandomBase(scene: TrueScene, random: Random): TrueScene[] {
  const places = scene.things.flatMap(({ position }) => (position ? [position] : []));
  if (!scene.baseFromOptical || places.length < 2) return [];
  const middle = atHeight(
    places.reduce<Vec3>((sum, place) => plus(sum, place, 1 / places.length), [0, 0, 0]),
    0,
  );
  const awayM = between(random, 0.6, 1.3) * distance(middle, scene.baseFromOptical.translation);
  const towardsRad = between(random, -Math.PI, Math.PI);
  // A robot mostly faces its work, but may have it at its side or behind it.
  const yawRad = towardsRad + Math.PI * between(random, -1, 1) ** 3;
  const newFromOld = invert(yawPose(plus(middle, heading(towardsRad), -awayM), yawRad));
  const things = scene.things.map((thing) => ({
    ...thing,
    position: thing.position && apply(newFromOld, thing.position),
  }));
  return [
    {
      ...scene,
      things,
      baseFromOptical: compose(newFromOld, scene.baseFromOptical),
      gripperYawRad: scene.gripperYawRad - yawRad,
    },
  ];
}

/** The same picture of a larger or smaller world, so that a distance can come only from the camera's pose. */
function withRandomScale(scene: TrueScene, random: Random): TrueScene[] {
  const { baseFromOptical: pose } = scene;
  if (!pose) return [];
  const scale = MAX_SCALE ** between(random, -1, 1);
  const things = scene.things.map((thing) => ({ ...thing, position: thing.position && scaled(thing.position, scale) }));
  return [{ ...scene, things, baseFromOptical: { ...pose, translation: scaled(pose.translation, scale) } }];
}

/** The block that the tracker would give, had it watched these things for `seenS`. */
function imaginedMemory(scene: TrueScene, seenS: number, random: Random): string {
  const { stepNs } = TRACKING.trajectory;
  const steps = Number(toNs(seenS) / stepNs);
  const things = scene.things.flatMap(({ name, position: centre, velocity = [0, 0, 0] }): Remembered<Motion>[] => {
    if (!centre) return [];
    const trajectory = Array.from({ length: steps + 1 }, (_, i) => {
      const agoS = seenS * (1 - i / Math.max(1, steps));
      return { stampNs: NOW_NS - toNs(agoS), centre: plus(centre, velocity, -agoS) };
    });
    const seen = { firstSeenNs: NOW_NS - toNs(seenS), lastSeenNs: NOW_NS };
    return [{ name, track: { box: { centre, size: [0, 0, 0], yawRad: 0 }, velocity, trajectory, ...seen } }];
  });
  return blockFor(scene.baseFromOptical!, shuffled(random, things));
}

/** Two opposite pasts for the same picture, so that the answers can come only from the memory block. */
function motionLesson(scene: TrueScene, tally: Tally, random: Random): Lesson[] {
  const placed = scene.things.filter(({ position }) => position);
  if (!scene.baseFromOptical || placed.length < 2 || Math.abs(uprightFor(scene.baseFromOptical).turnRad) > MAX_TURN_RAD)
    return [];
  const acrossRad = yawOf(rotate(scene.baseFromOptical, [1, 0, 0]));
  for (let tries = 0; tries < MOVER.tries; tries++) {
    const [mover] = shuffled(random, placed);
    const speedMps =
      between(random, MOVER.minShare, MOVER.maxShare) * distance(mover.position!, cameraPositionOf(scene));
    const way = heading(acrossRad + MOVER.maxTurnRad * between(random, -1, 1));
    const pasts = [speedMps, -speedMps].map((speed) => ({
      ...scene,
      things: scene.things.map((thing) => ({ ...thing, velocity: scaled(way, thing === mover ? speed : 0) })),
    }));
    if (sidesDecidedByMotion(pasts[0]).length === 0) continue;
    const seenS = between(random, MOVER.minSeenS, MOVER.maxSeenS);
    const asked = pasts.flatMap((past) => {
      const decided = sidesDecidedByMotion(past);
      const memory = imaginedMemory(past, seenS, random);
      // One that it does not pass, or the model would learn that a thing which moves left is left of everything.
      const other = laterSides(past, tally).find(
        ({ measure, text }) => readsMemory(measure) && decided.every((one) => one.text !== text),
      );
      const repeated = decided.flatMap((one) =>
        times(one.subject.a === mover.name ? MOVER_FIRST_TIMES : 1, () => [one]),
      );
      return [...repeated, ...(other ? [other] : [])]
        .filter(({ measure }) => readsMemory(measure))
        .map((question) => ({ question, memory }));
    });
    return [{ scene, asked }];
  }
  return [];
}

export function lessonsAbout(scene: TrueScene, syllabus: Syllabus, tally: Tally, random: Random): Lesson[] {
  function lesson(about: TrueScene, isWanted: (measure: Measure) => boolean, memory?: string): Lesson {
    const measures = syllabus.measures.filter(isWanted);
    const questions = trainingQuestionsAbout(about, tally, measures);
    return { scene: about, asked: questions.map((question) => ({ question, memory })) };
  }
  // The node sends the memory block with a side question, and `eval` does not, so a model must know both.
  const sometimesMemory = (posed: TrueScene): string | undefined =>
    random() < 0.5 ? imaginedMemory(posed, random() < 0.5 ? 0 : MOVER.minSeenS, random) : undefined;
  return [
    lesson(scene, (measure) => !readsMemory(measure)),
    ...times(syllabus.bases, () => withRandomBase(scene, random)).map((posed) =>
      lesson(posed, (measure) => measure.startsWith('from the base'), sometimesMemory(posed)),
    ),
    ...times(syllabus.scales, () => withRandomScale(scene, random)).map((resized) =>
      lesson(resized, (measure) => measure.startsWith('distance')),
    ),
    ...times(syllabus.measures.some(readsMemory) ? syllabus.movers : 0, () => motionLesson(scene, tally, random)),
  ].filter(({ asked }) => asked.length > 0);
}
