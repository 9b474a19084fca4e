// One scene, one model: every question, by the model alone and through the engine.
import type { Answer, PictureSpec, Profile } from '../core/contracts/index.ts';
import { cameraOf } from '../core/geometry/index.ts';
import type { Parameters } from '../io/config/schema.ts';
import { settingsOf } from '../io/config/settings.ts';
import { renderPicture } from '../io/drawing/model-picture.ts';
import { readFrameFolder } from '../io/frame-folder.ts';
import type { Prompt } from '../model/client.ts';
import type { Answerer } from '../runtime/answer.ts';
import { attentionOverlapOf, type AttentionOverlap } from './attention.ts';
import type { TrueScene } from './dataset.ts';
import { blockAbout, trackedMemory, type TrackedMemory } from './memory.ts';
import { askAlone, type Response } from './model-alone.ts';
import { isForEngineOnly, MEMORY_GIVEN, namesIn, type EvalQuestion } from './question.ts';
import { answererWithEngine } from './with-engine.ts';

export interface ModelUnderTest {
  parameters: Parameters;
  /** With the side question that the model was fine-tuned on. */
  profile: Profile;
  /** Asks the model without the engine. Undefined for a reply that cannot be used. */
  alone(prompt: Prompt, question: EvalQuestion): Promise<Answer | undefined>;
  /** Absent if only the model alone is wanted. */
  forEngine?: Answerer;
}

export interface Result extends Response {
  by: 'model' | 'sidewise';
  scene: TrueScene;
  question: EvalQuestion;
  overlap?: AttentionOverlap;
}

/** The picture that goes with a question; none for the control without one. */
export async function pictureFor(
  { variant }: Pick<EvalQuestion, 'variant'>,
  scene: TrueScene,
  parameters: Parameters,
): Promise<{ spec: PictureSpec; jpeg: Uint8Array } | undefined> {
  if (variant?.control === 'no picture') return undefined;
  const settings = settingsOf(parameters);
  const { image } = await readFrameFolder((variant?.control === 'swapped' ? scene.swapped! : scene).folder, settings);
  const spec = { image, format: settings.model.profile.picture, turnRad: 0, mirror: variant?.control === 'mirrored' };
  return { spec, jpeg: await renderPicture(spec) };
}

/** The scenes whose camera pose and whose memory the model gets, in the controls that give it a wrong one. */
interface Lenders {
  pose?: TrueScene;
  memory?: TrueScene;
}

export async function evaluateScene(
  scene: TrueScene,
  questions: EvalQuestion[],
  tested: ModelUnderTest,
  onAnswer: () => void,
  { pose: posedAs = scene, memory: lender }: Lenders = {},
): Promise<Result[]> {
  if (questions.length === 0) return [];
  const names = scene.things.map(({ name }) => name);
  const engine = tested.forEngine && (await answererWithEngine(scene, names, tested.parameters, tested.forEngine));
  const results: Result[] = [];
  for (const question of questions)
    if (engine && !question.variant) {
      results.push({ by: 'sidewise', scene, question, ...(await engine(question.subject)) });
      if (isForEngineOnly(question)) onAnswer();
    }

  const rememberedIn = ({ measure }: EvalQuestion): TrueScene | undefined =>
    MEMORY_GIVEN[measure] && { own: scene, other: lender }[MEMORY_GIVEN[measure]];
  const memories = new Map<TrueScene | undefined, TrackedMemory | undefined>();
  for (const source of new Set(questions.map(rememberedIn)))
    if (source) memories.set(source, await trackedMemory(source, tested.parameters, names));

  for (const sharingPicture of Map.groupBy(
    questions.filter((one) => !isForEngineOnly(one)),
    ({ variant }) => variant?.control,
  ).values()) {
    const picture = await pictureFor(sharingPicture[0], scene, tested.parameters);
    const camera = picture && posedAs.baseFromOptical && cameraOf(picture.spec, scene.camera, posedAs.baseFromOptical);
    for (const question of sharingPicture) {
      const memory = memories.get(rememberedIn(question));
      const context = memory ? blockAbout(namesIn(question.subject), memory, tested.profile) : '';
      const given = { context, contextVaries: true, picture: picture?.jpeg, camera, attention: !question.variant };
      const response = await askAlone(question, given, (prompt) => tested.alone(prompt, question));
      const overlap =
        picture && response.attention && attentionOverlapOf(response.attention, picture.spec, question, scene);
      results.push({ by: 'model', scene, question, ...response, overlap });
      onAnswer();
    }
  }
  return results;
}
