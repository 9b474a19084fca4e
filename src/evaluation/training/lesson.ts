// Questions about one picture with one camera pose. A trainer can share the picture among them.
import { apply, invert, plus, wrapAngle, yawOf, type Vec3 } from '../../core/geometry/index.ts';
import { capitalised } from '../../core/language/index.ts';
import type { Prompt } from '../../model/client.ts';
import type { TrueScene, TrueThing } from '../dataset.ts';
import { promptOf } from '../model-alone.ts';
import { namesIn, type EvalQuestion } from '../question.ts';

export interface Exercise extends Pick<Prompt, 'context' | 'contextVaries' | 'text'> {
  answer: string;
  measure: string;
  things: TrueThing[];
  /** For a side: the angle by which the first thing is left of the second. It tells a trainer far more than the word. */
  leftwardRad?: number;
}

export interface Lesson {
  scene: TrueScene;
  exercises: Exercise[];
}

export const placeInOneSecond = ({ position, velocity }: TrueThing): Vec3 => plus(position!, velocity ?? [0, 0, 0]);

/** As the robot sees two places. */
export const leftwardRadOf = (a: Vec3, b: Vec3): number => wrapAngle(yawOf(a) - yawOf(b));

function leftwardRadIn(scene: TrueScene, { subject }: EvalQuestion, [a, b]: TrueThing[]): number | undefined {
  if (subject.kind === 'picture' && subject.axis === 0) return (b.pixel[0] - a.pixel[0]) / scene.camera.fx;
  if (subject.kind === 'side' && subject.from === 'base') return leftwardRadOf(a.position!, b.position!);
  if (subject.kind !== 'later') return undefined;
  const [first, second] = [a, b].map((thing) => apply(invert(scene.baseFromOptical!), placeInOneSecond(thing)));
  return Math.atan2(second[0], second[2]) - Math.atan2(first[0], first[2]);
}

export function exerciseOf(scene: TrueScene, question: EvalQuestion, context = ''): Exercise {
  const { truth, measure, subject } = question;
  const things = namesIn(subject).map((wanted) => scene.things.find(({ name }) => name === wanted)!);
  return {
    context,
    contextVaries: true,
    text: promptOf(question),
    answer: typeof truth === 'number' ? String(Number(truth.toPrecision(2))) : capitalised(truth),
    measure,
    things,
    leftwardRad: leftwardRadIn(scene, question, things),
  };
}
