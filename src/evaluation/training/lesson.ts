// Questions about one picture with one camera pose. A trainer can share the picture among them.
import { capitalised } from '../../core/language/index.ts';
import type { Prompt } from '../../model/client.ts';
import type { TrueScene, TrueThing } from '../dataset.ts';
import { promptOf } from '../model-alone.ts';
import { namesIn, type EvalQuestion } from '../question.ts';

export interface Exercise extends Pick<Prompt, 'context' | 'contextVaries' | 'text'> {
  answer: string;
  measure: string;
  things: TrueThing[];
}

export interface Lesson {
  scene: TrueScene;
  exercises: Exercise[];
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
  };
}
