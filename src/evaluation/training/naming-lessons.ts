// The node's yes-or-no questions about a part of a picture. A trainer keeps the model's answers to them as they were.
import type { PictureSpec, PixelBox } from '../../core/contracts/index.ts';
import { pick, shuffled, type Random } from '../../core/geometry/index.ts';
import { VOCABULARY } from '../../core/grounding/index.ts';
import { capitalised } from '../../core/language/index.ts';
import { eitherOr, isThere, isThis, yesOrNo } from '../../core/prompts/index.ts';
import type { TrueScene } from '../dataset.ts';
import { blockFor } from '../memory.ts';
import { imaginedTracks, someThingsOf } from './imagined-tracks.ts';
import type { Exercise } from './lesson.ts';

export interface NamingLesson {
  view: Pick<PictureSpec, 'crop' | 'isTight'>;
  exercises: Exercise[];
}

const ABSENT_NAMES = 3;

/** One thing's crop, as for a second opinion; or what is to one side of it, as for a hint. */
export function namingLesson(scene: TrueScene, random: Random): NamingLesson | undefined {
  const things = someThingsOf(scene, 3, random);
  if (!scene.baseFromOptical || things.length < 2) return undefined;
  const [thing] = things;
  const isAbsent = (name: string): boolean => scene.things.every((one) => !one.name.includes(name));
  const absent = shuffled(random, VOCABULARY.filter(isAbsent)).slice(0, ABSENT_NAMES);
  const [track] = imaginedTracks([thing], random);
  function lessonOf(view: NamingLesson['view'], name: string, asked: string[][]): NamingLesson {
    const context = blockFor(scene.baseFromOptical!, [{ ...track, name }]);
    return {
      view,
      exercises: asked.map(([text, answer]) => ({ context, text, answer, measure: 'naming', things: [] })),
    };
  }

  if (random() < 0.5) {
    const noun = thing.name.replace(/ in .*/, '').replace(/.* /, '');
    return lessonOf({ crop: thing.box }, 'this object', [
      [yesOrNo(isThis(thing.name)), 'Yes'],
      ...absent.map((name) => [yesOrNo(isThis(name)), 'No']),
      [eitherOr(noun, absent[0]), capitalised(noun)],
      [eitherOr(absent[1], noun), capitalised(noun)],
    ]);
  }
  const { width, height } = scene.camera;
  const [{ pixel }] = things.slice(1);
  const crop: PixelBox =
    pixel[0] < thing.pixel[0] ? [0, 0, thing.pixel[0], height] : [thing.pixel[0], 0, width, height];
  const isShown = ({ box }: typeof thing): boolean => box[2] > crop[0] && box[0] < crop[2];
  return lessonOf({ crop, isTight: true }, pick(random, [thing.name, 'another object']), [
    ...things.slice(1).map((other) => [yesOrNo(isThere(other.name)), isShown(other) ? 'Yes' : 'No']),
    ...absent.map((name) => [yesOrNo(isThere(name)), 'No']),
  ]);
}
