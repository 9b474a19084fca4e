// `sidewise ask`: tasks and questions about one frame folder.
import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { Canvas } from '@napi-rs/canvas';
import { InputError } from '../core/contracts/index.ts';
import { Engine } from '../core/engine.ts';
import { TfBuffer } from '../core/geometry/index.ts';
import { EMPTY_TASK } from '../core/tasks/index.ts';
import { conflictsIn } from '../io/config/conflicts.ts';
import { settingsOf } from '../io/config/settings.ts';
import { readTasks, taskOf } from '../io/config/tasks.ts';
import { sharpOf } from '../io/drawing/animation.ts';
import { drawDecision, drawPhotoOnly } from '../io/drawing/decision-picture.ts';
import { viewOf } from '../io/drawing/view.ts';
import { readFrameFolder } from '../io/frame-folder.ts';
import { OutputFile } from '../io/own-file.ts';
import { answerQuestion, openOracle, settingsFor, settle, type Answerer } from '../runtime/answer.ts';
import { InputChecks } from '../runtime/checks/input-checks.ts';
import { eventOf, Observer } from '../runtime/observer.ts';
import { parametersOf, type SharedFlags } from './flags.ts';
import { describeAnswer, describeDecision, print, progressBar, readingOf, warn, warnOnce } from './output.ts';
import { readPhoto, type PhotoFlags } from './photo.ts';

export interface AskFlags extends SharedFlags, PhotoFlags {
  tasks?: string;
  picture?: string;
}

const FILES = { color: 'color.png', depth: 'depth.png', colorInfo: 'camera.json', depthInfo: 'camera.json' };

/** Goes into a picture's metadata, so that a later run may replace it. */
const SOFTWARE = 'sidewise ask';
/** The words alone are not enough: a script or a note may hold them too. */
const PICTURE_MARK = new RegExp(`^(?:\x89PNG.*eXIf|\xff\xd8.*Exif).*${SOFTWARE}\\0`, 's');

function pictureFiles(path: string, count: number): OutputFile[] {
  const extension = extname(path);
  const numbered = (index: number): string =>
    `${path.slice(0, -extension.length || undefined)}-${index + 1}${extension}`;
  const paths = count === 1 ? [path] : Array.from({ length: count }, (_, index) => numbered(index));
  return paths.map((each) => new OutputFile(each, '--picture', PICTURE_MARK));
}

async function savePicture(path: string, canvas: Canvas): Promise<void> {
  const picture = sharpOf(canvas).withExif({ IFD0: { Software: SOFTWARE } });
  await writeFile(path, await (/\.jpe?g$/i.test(path) ? picture.jpeg({ quality: 90 }) : picture.png()).toBuffer());
}

export async function ask(folder: string, flags: AskFlags): Promise<number> {
  const isPhoto = statSync(folder, { throwIfNoEntry: false })?.isFile();
  const parameters = parametersOf(flags, /^frames\.(fixed|map|camera|tool)$/);
  if (isPhoto && parameters['depth.source'] === 'sensor') parameters['depth.source'] = 'floor';
  if (isPhoto && parameters['frames.base'].toLowerCase() === 'auto') parameters['frames.base'] = 'base_link';
  if (['scan', 'points'].includes(parameters['depth.source']))
    throw new InputError('One frame has no scan or cloud; replay a bag, or set depth.source to floor.');
  const [conflict] = conflictsIn(parameters);
  if (isPhoto && conflict) throw new InputError(`A photo has no depth, and ${conflict}.`);
  if (!isPhoto && (flags.fieldOfView ?? flags.height ?? flags.tilt))
    warn('--field-of-view, --height and --tilt are for a photo; a folder has them in its camera.json.');
  const tasks = [
    ...[taskOf(parameters)].filter((task) => task !== EMPTY_TASK),
    ...(flags.tasks ? readTasks(flags.tasks) : []).map((task) => ({
      ...task,
      standoff: task.standoff || parameters['task.standoff'],
      viewpoint: task.viewpoint || parameters['task.viewpoint'],
    })),
  ];
  const { capture, image } = isPhoto
    ? await readPhoto(folder, flags, parameters['input.field_of_view'])
    : await readFrameFolder(folder, settingsOf(parameters), warn);
  if (tasks.length === 0 && !flags.question)
    throw new InputError('There is no task; give --instruction, --target, --obstacle, --tasks or --question.');
  if (tasks.length === 0 && flags.picture) warn('--picture draws the decision of a task, and there is none.');
  const pictures = flags.picture && pictureFiles(flags.picture, tasks.length);
  // One frame has no odometry, so the base is also the fixed frame.
  const base = capture.placement ? parameters['frames.base'] : 'auto';
  const settings = settingsOf({ ...parameters, 'frames.base': base, 'frames.fixed': base });
  if (!capture.placement && !/^(auto|base_link)$/i.test(parameters['frames.base']))
    warn(
      `${folder} has no base_from_optical in its camera.json, so frames.base is auto, not ${parameters['frames.base']}.`,
    );
  if (!capture.depth && settings.depth.source === 'sensor')
    warn(`${folder} has no depth.png, so there can be a side but no goal; add one, or set depth.source to floor.`);

  const engine = new Engine(settings);
  const seen = await new Observer(undefined, new InputChecks(FILES, new TfBuffer(), () => {})).observe(
    settings.autoBase ? { ...capture, placement: undefined } : capture,
    settings,
  );
  engine.step({ ...eventOf(seen), atNs: 0n });

  const progress = progressBar();
  const model = openOracle(settings.model, progress, warnOnce());
  engine.step({ kind: 'options', atNs: 0n, options: await settingsFor(model, settings) });
  let questions = 0;
  let allSucceed = true;
  const answer: Answerer = (question) =>
    model.answer(question).finally(() => progress('questions to the model', ++questions, 0));
  try {
    for (const [index, task] of tasks.entries()) {
      // Or "wait" and a remark would be about the task before.
      engine.step({ kind: 'task', atNs: 0n, task: EMPTY_TASK });
      const first = engine.step({ kind: 'task', atNs: 0n, task });
      const { decision } = await settle(engine, first, answer, 0n);
      allSucceed &&= decision.route.poses.length > 0;
      const title = tasks.length > 1 ? `[${decision.task.id}] ` : '';
      if (task.instruction && !flags.json && decision.status !== 'bad_task') await print(title + readingOf(decision));
      await print(flags.json ? JSON.stringify(decision) : title + describeDecision(decision));
      if (!pictures) continue;
      const view = viewOf(decision, engine, settings);
      const canvas = view ? drawDecision(view, image) : drawPhotoOnly(decision, image);
      await pictures[index].create((path) => savePicture(path, canvas));
    }
    for (const text of flags.question ?? []) {
      const answered = await answerQuestion(engine, text, answer, 0n);
      allSucceed &&= answered.status === 'ok';
      await print(flags.json ? JSON.stringify(answered) : describeAnswer(answered));
    }
  } finally {
    await model.close();
  }
  return allSucceed ? 0 : 1;
}
