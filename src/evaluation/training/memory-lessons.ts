// Lessons whose answers are in the memory block. Each has two opposite blocks for one picture, so that all else cancels.
import { heading, length, plus, scaled, shuffled, wrapAngle, yawOf } from '../../core/geometry/index.ts';
import type { Random, Vec3 } from '../../core/geometry/index.ts';
import { baseQuestionOf } from '../../core/prompts/index.ts';
import type { TrueScene, TrueThing } from '../dataset.ts';
import { blockFor, NOW_NS, uprightFor } from '../memory.ts';
import { readsMemory, type EvalQuestion } from '../question.ts';
import type { Tally } from '../questions/choosing.ts';
import { laterSides, sidesDecidedByMotion } from '../questions/motion.ts';
import { imaginedTracks, reversed, someThingsOf, withMovers } from './imagined-tracks.ts';
import { exerciseOf, type Exercise, type Lesson } from './lesson.ts';

/** The memory block is for an upright picture, and pictures are exported as the camera took them. */
const MAX_TURN_RAD = 0.3;
const MIN_SIDE_RAD = 0.04;
const MAX_TRIES = 30;
/**
 * A question that starts with the block's first thing is repeated. With both orders equally common, "moving left" goes
 * with either answer equally often, and training finds nothing to start from.
 */
const MOVER_FIRST_TIMES = 3;
const SHARES = { thirdThing: 0.4, passerBy: 0.2, still: 0.3 };

/** Where things will be in the picture. One pair may not pass each other, or "moving left" would always mean left. */
export function forecastsFrom(block: string, scene: TrueScene, tally: Tally): Exercise[] {
  const listed = { ...scene, things: scene.things.filter(({ name }) => block.includes(`\n${name}: `)) };
  const decided = sidesDecidedByMotion(listed).filter(({ measure }) => readsMemory(measure));
  const timesOf = ({ subject }: EvalQuestion): number =>
    block.split('\n')[1].startsWith(`${subject.a}: `) ? MOVER_FIRST_TIMES : 1;
  const repeated = decided.flatMap((one) => Array<EvalQuestion>(timesOf(one)).fill(one));
  const others = laterSides(listed, tally).filter(
    (one) => readsMemory(one.measure) && decided.every(({ text }) => text !== one.text),
  );
  return [...repeated, ...others.slice(0, 1)].map((question) => exerciseOf(scene, question, block));
}

export function imaginedForecasts(scene: TrueScene, tally: Tally, random: Random): Lesson[] {
  const { baseFromOptical } = scene;
  if (!baseFromOptical || Math.abs(uprightFor(baseFromOptical).turnRad) > MAX_TURN_RAD) return [];
  const count = random() < SHARES.thirdThing ? 3 : 2;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const things = withMovers(scene, someThingsOf(scene, count, random), random);
    if (sidesDecidedByMotion({ ...scene, things }).length === 0) continue;
    const exercises = [things, reversed(things)].flatMap((past) =>
      forecastsFrom(blockFor(baseFromOptical, imaginedTracks(past, random)), { ...scene, things: past }, tally),
    );
    return [{ scene, exercises }];
  }
  return [];
}

function nodeExerciseOf(things: TrueThing[], random: Random): Exercise[] {
  const [target, obstacle, ...memory] = imaginedTracks(things, random);
  const { isForecast, ...prompt } = baseQuestionOf({
    baseAt: [0, 0, 0],
    obstacleAt: things[1].position!,
    stampNs: NOW_NS,
    target,
    obstacle,
    memory,
  });
  const [targetRad, obstacleRad] = things.map(({ position, velocity }) =>
    yawOf(plus(position!, velocity ?? [0, 0, 0])),
  );
  const leftwardRad = wrapAngle(targetRad - obstacleRad);
  if (Math.abs(leftwardRad) < MIN_SIDE_RAD) return [];
  const measure = `own side, ${isForecast ? 'moving' : 'still'}`;
  const answer = leftwardRad > 0 ? 'Left' : 'Right';
  return [{ ...prompt, contextVaries: true, answer, measure, things: things.slice(0, 2) }];
}

/** The target as far to the other side of the obstacle. */
function mirrored([target, obstacle]: TrueThing[]): TrueThing[] {
  const [x, y, z] = target.position!;
  const [newX, newY] = scaled(heading(2 * yawOf(obstacle.position!) - yawOf(target.position!)), length([x, y, 0]));
  return [{ ...target, position: [newX, newY, z] as Vec3 }, obstacle];
}

/** The node's own side question, about two still things, or two that may pass each other. A third may go by. */
export function nodeLesson(scene: TrueScene, random: Random): Lesson[] {
  if (!scene.baseFromOptical) return [];
  const isStill = random() < SHARES.still;
  const count = random() < SHARES.passerBy ? 3 : 2;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const chosen = someThingsOf(scene, count, random).map((thing) => ({ ...thing, velocity: undefined }));
    if (chosen.length < 2) break;
    const passersBy = withMovers(scene, chosen.slice(2), random);
    const pair = isStill ? chosen.slice(0, 2) : shuffled(random, withMovers(scene, chosen.slice(0, 2), random));
    const opposite = isStill ? mirrored(pair) : reversed(pair);
    const exercises = [pair, opposite].flatMap((things) => nodeExerciseOf([...things, ...passersBy], random));
    if (new Set(exercises.map(({ answer }) => answer)).size === 2) return [{ scene, exercises }];
  }
  return [];
}
