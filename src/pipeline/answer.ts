// Carries out the engine's questions.
import { isFault } from '../contracts/fault.ts';
import type { PictureSpec, Question, Reply } from '../contracts/question.ts';
import type { Engine, Step } from '../decision/engine.ts';
import { renderPicture } from '../drawing/model-picture.ts';
import type { Model } from '../model/model.ts';
import { decodeColor } from '../sensing/color.ts';

export type Answerer = (question: Question, signal?: AbortSignal) => Promise<Reply>;

export function answererOf(model: Pick<Model, 'ask'>): Answerer {
  const pictures = new WeakMap<PictureSpec, Uint8Array>();
  return async (question, signal = new AbortController().signal) => {
    if (question.kind === 'decode') {
      const image = await decodeColor(question.image);
      return isFault(image) ? image : { kind: 'pixels', image };
    }
    const picture = pictures.get(question.picture) ?? (await renderPicture(question.picture));
    pictures.set(question.picture, picture);
    return model.ask(
      { context: question.context, text: question.text, picture, maxTokens: question.maxTokens },
      signal,
    );
  };
}

/** Answers until the engine has no more questions. Time stands still meanwhile. */
export async function settle(engine: Engine, step: Step, answer: Answerer, atNs: bigint): Promise<Step> {
  while (step.ask) step = engine.step({ kind: 'replied', atNs, id: step.ask.id, reply: await answer(step.ask) });
  return step;
}
