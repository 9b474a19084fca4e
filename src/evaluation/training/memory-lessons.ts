// Lessons whose answers are in the memory block.
import { shuffled, type Random } from '../../core/geometry/index.ts';
import { baseQuestionOf } from '../../core/prompts/index.ts';
import type { TrueScene, TrueThing } from '../dataset.ts';
import { blockFor, NOW_NS, uprightFor } from '../memory.ts';
import { MEMORY_GIVEN, type EvalQuestion } from '../question.ts';
import type { Tally } from '../questions/choosing.ts';
import { laterSides, sidesDecidedByMotion } from '../questions/motion.ts';
import { imaginedTracks, someThingsOf, withMovers } from './imagined-tracks.ts';
import { exerciseOf, leftwardRadOf, placeInOneSecond, type Exercise, type Lesson } from './lesson.ts';

/** The memory block is for an upright picture, and pictures are exported as the camera took them. */
const MAX_TURN_RAD = 0.3;
const MIN_SIDE_RAD = 0.04;
const MOST = { thingsInBlock: 3, decided: 4, others: 1, tries: 30 };
/**
 * Of the questions that do not start with the block's first thing. With both orders equally common, "moving left" goes
 * with either answer equally often, and training finds nothing to start from.
 */
const OTHER_ORDER_SHARE = 0.5;
const NO_RANGE_SHARE = 0.15;
const BYSTANDER_SHARE = 0.15;

const readsMemory = ({ measure }: EvalQuestion): boolean => MEMORY_GIVEN[measure] === 'own';

/** Where things will be in the picture, by this block. Without the others, "moving left" would always mean left. */
export function forecastsFrom(block: string, scene: TrueScene, tally: Tally, random: Random): Lesson {
  const listed = { ...scene, things: scene.things.filter(({ name }) => block.includes(`\n${name}: `)) };
  const isKept = ({ subject }: EvalQuestion): boolean =>
    block.split('\n')[1].startsWith(`${subject.a}: `) || random() < OTHER_ORDER_SHARE;
  const decided = shuffled(random, sidesDecidedByMotion(listed).filter(readsMemory)).filter(isKept);
  const others = laterSides(listed, tally).filter(
    (one) => readsMemory(one) && decided.every(({ text }) => text !== one.text),
  );
  const questions = [...decided.slice(0, MOST.decided), ...shuffled(random, others).slice(0, MOST.others)];
  return { scene, exercises: questions.map((question) => exerciseOf(scene, question, block)) };
}

export function imaginedForecasts(scene: TrueScene, tally: Tally, random: Random): Lesson[] {
  const { baseFromOptical } = scene;
  if (!baseFromOptical || Math.abs(uprightFor(baseFromOptical).turnRad) > MAX_TURN_RAD) return [];
  for (let tries = 0; tries < MOST.tries; tries++) {
    const moving = withMovers(scene, someThingsOf(scene, MOST.thingsInBlock, random), random);
    if (sidesDecidedByMotion(moving).length === 0) continue;
    const block = blockFor(baseFromOptical, shuffled(random, imaginedTracks(moving.things, random)));
    return [forecastsFrom(block, moving, tally, random)];
  }
  return [];
}

function nodeExerciseOf(things: TrueThing[], isTargetRanged: boolean, random: Random): Exercise[] {
  const [target, obstacle, ...memory] = imaginedTracks(things, random);
  const { isForecast, ...prompt } = baseQuestionOf({
    baseAt: [0, 0, 0],
    obstacleAt: things[1].position!,
    stampNs: NOW_NS,
    target: isTargetRanged ? target : { name: target.name },
    obstacle,
    memory,
  });
  const leftwardRad = leftwardRadOf(placeInOneSecond(things[0]), placeInOneSecond(things[1]));
  if (Math.abs(leftwardRad) < MIN_SIDE_RAD) return [];
  const measure = `own side, ${isForecast ? 'moving' : isTargetRanged ? 'still' : 'no range'}`;
  const answer = leftwardRad > 0 ? 'Left' : 'Right';
  return [{ ...prompt, contextVaries: true, answer, measure, things: things.slice(0, 2), leftwardRad }];
}

/** The node's own side question, about two still things and about two of which one moves. */
export function nodeLesson(scene: TrueScene, random: Random): Lesson[] {
  const still = someThingsOf(scene, 2, random).map((thing) => ({ ...thing, velocity: undefined }));
  if (!scene.baseFromOptical || still.length < 2) return [];
  const chosen = someThingsOf(scene, random() < BYSTANDER_SHARE ? 3 : 2, random);
  const [mover, other, ...bystanders] = withMovers(scene, chosen, random).things;
  const exercises = [
    ...nodeExerciseOf(still, random() > NO_RANGE_SHARE, random),
    ...nodeExerciseOf([...shuffled(random, [mover, other]), ...bystanders], true, random),
  ];
  return [{ scene, exercises }];
}
