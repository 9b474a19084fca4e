// A whole evaluation. Every reply is saved as it comes, so a run that was interrupted resumes.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, isFault, reasonOf } from '../core/contracts/index.ts';
import type { Answer, Fault, Progress, SearchQuestion, SearchReply } from '../core/contracts/index.ts';
import { seededRandom, shuffled } from '../core/geometry/index.ts';
import type { Parameters } from '../io/config/schema.ts';
import { settingsOf } from '../io/config/settings.ts';
import type { Model, Prompt } from '../model/client.ts';
import { openEncoder } from '../model/encoder/client.ts';
import { openModel } from '../model/model.ts';
import { answererOf, withSideQuestion } from '../runtime/answer.ts';
import { readReplies, record, Replies, sentWith } from '../runtime/recording.ts';
import type { TrueScene } from './dataset.ts';
import { evaluateScene, type ModelUnderTest, type Result } from './evaluate-scene.ts';
import { wrongPosesOf } from './poses.ts';
import { isForEngineOnly, MEMORY_GIVEN, type EvalQuestion, type Measure } from './question.ts';
import type { Tally } from './questions/choosing.ts';
import { questionsAbout } from './questions/question-set.ts';
import { score, type Row } from './report/scores.ts';

interface Evaluation {
  scenes: TrueScene[];
  /** One set for each model. */
  models: Parameters[];
  out: string;
  /** How many scenes are asked about at once. */
  parallel: number;
  /** Only these, with no controls or styles. */
  measures?: Measure[];
  /** For these scenes, in place of the usual ones. */
  questions?: Map<TrueScene, EvalQuestion[]>;
  /** Leave the engine out. */
  alone?: boolean;
  /** Give a model that takes a camera the pose of another scene. */
  shufflePoses?: boolean;
  /** The user vouches that the model is the one of the last run. */
  resume?: boolean;
  progress: Progress;
  warn(text: string): void;
}

/** One model on one set of scenes. */
export interface Sheet {
  parameters: Parameters;
  set: TrueScene['set'];
  scenes: number;
  shuffledPoses?: boolean;
  rows: Row[];
  results: Result[];
}

/** The replies of earlier runs, and the revision that this run's replies are saved under and must have. */
async function prepareToResume(
  model: Model,
  name: string,
  folder: string,
  job: Evaluation,
): Promise<{ saved: Replies; revision: string; isReachable: boolean }> {
  const isReachable = !(await model.prepare());
  const { extraFields, revision: listed } = model.listing();
  const takesCamera = extraFields.includes('camera');
  if (isReachable && !takesCamera && job.measures?.includes('own side, from-base'))
    throw new InputError(`${name} takes no camera pose; leave out --measure "own side, from-base".`);
  const saved = existsSync(join(folder, 'replies.jsonl'))
    ? await readReplies(folder, (text) => job.warn(text))
    : new Replies(folder);
  const last = saved.listing?.revision;
  // If the server cannot tell whether its model has changed, each run counts as another model.
  const revision = listed ?? (job.resume && last ? last : `run-${randomUUID()}`);
  if (revision === last) job.warn(`Resuming with the replies in ${folder}.`);
  else if (last && !listed)
    job.warn(`The replies in ${folder} are not used, since the model may have changed; if it has not, add --resume.`);
  return { saved, revision, isReachable };
}

async function openModelUnderTest(
  parameters: Parameters,
  job: Evaluation,
): Promise<ModelUnderTest & { close(): Promise<void> }> {
  const settings = settingsOf(parameters);
  const options = settings.model;
  // A llama-server answers to any name, so its address is needed to identify the model.
  const identity = [options.name, options.url, job.shufflePoses && 'shuffled'].filter(Boolean).join('@');
  const folder = join(job.out, 'replies', encodeURIComponent(identity).replaceAll('.', '%2E'));
  const model = openModel(options, job.progress, (text) => job.warn(text));
  const { saved, revision, isReachable } = await prepareToResume(model, options.name, folder, job).catch(
    async (error: unknown) => {
      await model.close();
      throw error;
    },
  );
  const encoder = openEncoder(options, job.progress, (text) => job.warn(text));
  const { signal } = new AbortController();
  const sideQuestion = (isReachable ? model.listing() : saved.listing)?.sideQuestion;
  function sentOf(prompt: Prompt): Record<string, unknown> {
    const listing = isReachable ? model.listing() : { extraFields: ['camera', 'attention'] };
    return { revision, ...sentWith(prompt, options, listing) };
  }

  async function ask(prompt: Prompt): Promise<Answer | Fault> {
    const known = saved.exactAnswer(prompt, sentOf(prompt));
    const reply = known ?? (await model.ask(prompt, signal));
    // A server that is down says nothing about the model.
    if (isFault(reply) && reply.status !== 'bad_answer')
      throw new InputError(`${reply.detail} Run this again with --resume.`);
    if (known || isFault(reply)) return reply;
    const exchange = await record(folder, options.name, prompt, 0n, reply, sentOf(prompt)).catch((error: unknown) => {
      throw new InputError(`Cannot write to ${folder} (${reasonOf(error)}); give --out a writable folder.`);
    });
    saved.add(exchange);
    return reply;
  }
  async function search(question: SearchQuestion, cancel: AbortSignal): Promise<SearchReply | Fault> {
    const reply = await encoder.search(question, cancel);
    // Scored as wrong answers, a broken encoder would be blamed on the model.
    if (isFault(reply) && reply.status === 'model_unavailable') throw new InputError(reply.detail);
    return reply;
  }
  return {
    parameters,
    profile: withSideQuestion(settings, sideQuestion).model.profile,
    alone: (prompt) => ask(prompt).then((reply) => (isFault(reply) ? undefined : reply)),
    forEngine: job.alone ? undefined : answererOf(ask, search),
    close() {
      encoder.close();
      return model.close();
    },
  };
}

/** For each scene another one, at random; empty for fewer than two. */
function lendersAmong(scenes: TrueScene[]): Map<TrueScene, TrueScene> {
  const ring = scenes.length > 1 ? shuffled(seededRandom(1), scenes) : [];
  return new Map(ring.map((scene, i) => [scene, ring[(i + 1) % ring.length]]));
}

export async function evaluate(job: Evaluation): Promise<Sheet[]> {
  const tally: Tally = new Map();
  const posed = job.scenes.filter(({ baseFromOptical }) => job.shufflePoses && baseFromOptical);
  const poseLenders = wrongPosesOf(posed, lendersAmong(posed));
  const memoryLenders = lendersAmong(job.scenes.filter(({ history }) => history.length > 0));
  if (job.shufflePoses && poseLenders.size === 0)
    job.warn('--shuffle-poses changes nothing, since no scene has a camera pose.');
  const questionSets = job.scenes.map((scene) => ({
    scene,
    lenders: { pose: poseLenders.get(scene), memory: memoryLenders.get(scene) },
    questions: (job.questions?.get(scene) ?? questionsAbout(scene, tally, job.measures))
      .filter((one) => !job.alone || !isForEngineOnly(one))
      .filter(({ measure }) => MEMORY_GIVEN[measure] !== 'other' || memoryLenders.has(scene)),
  }));
  const total = job.models.length * questionSets.reduce((sum, { questions }) => sum + questions.length, 0);
  if (total === 0)
    throw new InputError('These frames give no question; label at least two things in each, with different names.');
  let done = 0;
  const onAnswer = (): void => job.progress('asking', ++done, total);
  const sheets: Sheet[] = [];
  for (const parameters of job.models) {
    const tested = await openModelUnderTest(parameters, job);
    const answers: Result[][] = [];
    const waiting = questionSets.entries();
    async function work(): Promise<void> {
      for (const [i, { scene, questions, lenders }] of waiting)
        answers[i] = await evaluateScene(scene, questions, tested, onAnswer, lenders);
    }
    await Promise.all(Array.from({ length: job.parallel }, work)).finally(() => tested.close());
    for (const [set, results] of Map.groupBy(answers.flat(), ({ scene }) => scene.set))
      sheets.push({
        parameters,
        set,
        scenes: new Set(results.map(({ scene }) => scene)).size,
        shuffledPoses: job.shufflePoses,
        rows: score(results),
        results,
      });
  }
  return sheets;
}
