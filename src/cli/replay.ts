// `sidewise replay`: a task, or just the tracks, over a recording.
import { InputError, isFault } from '../core/contracts/index.ts';
import { toNs, toSeconds } from '../core/geometry/index.ts';
import { EMPTY_TASK, readRequest } from '../core/tasks/index.ts';
import { openBag } from '../io/bag/bag.ts';
import { settingsOf, type Settings } from '../io/config/settings.ts';
import { taskOf } from '../io/config/tasks.ts';
import { requireEmptyFolder } from '../io/own-file.ts';
import { filesOf, writeFrameFolder } from '../io/frame-folder.ts';
import { openOracle, settingsFor } from '../runtime/answer.ts';
import { inputsOf } from '../runtime/inputs.ts';
import { replayInputs } from '../runtime/replay.ts';
import { chooseTopics, ignoredDepthNote } from './bag-topics.ts';
import { parametersOf, secondsOf, type TopicFlags } from './flags.ts';
import { decisionLine, describeAnswer, objectsLine, print, progressBar, warn, warnOnce } from './output.ts';
import { animationFile, mcapFile, type ReplayFile } from './replay-files.ts';

export interface ReplayFlags extends TopicFlags {
  delay?: string;
  at?: string;
  objects?: boolean;
  saveFrame?: string;
  out?: string;
  picture?: string;
}

/** Why `--objects` will list nothing, if that is known beforehand. */
function noObjectsNote({ depth }: Settings, hasTask: boolean): string | undefined {
  if (depth.source === 'none') return 'With depth.source none nothing has a position, so --objects lists nothing.';
  if (depth.source !== 'floor' || hasTask) return undefined;
  return 'With depth.source floor, --objects lists only what a task names; give --target or --obstacle.';
}

export async function replay(path: string, flags: ReplayFlags): Promise<number> {
  const parameters = parametersOf(flags);
  const settings = settingsOf(parameters);
  const task = taskOf(parameters);
  const delayNs = toNs(secondsOf('--delay', flags.delay ?? '0'));
  const { steps } = readRequest(task, settings);
  if (isFault(steps) && steps.status === 'bad_task') throw new InputError(steps.detail);
  const askAfterS = flags.at === undefined ? Infinity : secondsOf('--at', flags.at);
  if (flags.at !== undefined && !flags.question) warn('--at is the time of a --question, and there is none.');
  const questions = [...(flags.question ?? [])];
  const printing = task !== EMPTY_TASK || flags.objects;
  if (flags.saveFrame) requireEmptyFolder(flags.saveFrame);
  const toOpen = [
    ...(flags.out === undefined ? [] : [mcapFile(flags.out, settings)]),
    ...(flags.picture === undefined ? [] : [animationFile(flags.picture, settings)]),
  ];
  const files: ReplayFile[] = [];
  const needsAllFrames = printing || toOpen.length > 0;
  const progress = progressBar();
  const bag = await openBag(path, warn);
  const model = openOracle(settings.model, progress, warnOnce());
  try {
    const { topics, tfTopics, notes } = chooseTopics(bag.topics, flags, settings);
    const replies = await model.replies;
    if (isFault(replies)) throw new InputError(replies.detail);
    if (!needsAllFrames && !flags.saveFrame && !flags.question)
      throw new InputError(
        'There is no task; give --instruction, --target, --obstacle or --question, or ask for --objects.',
      );
    const noObjects = flags.objects && noObjectsNote(settings, task !== EMPTY_TASK);
    for (const note of [...notes, ignoredDepthNote(flags, settings), noObjects]) if (note) warn(note);
    for (const open of toOpen) files.push(await open());
    const inputs = inputsOf(bag, topics, tfTopics, (share) => progress('replaying', share, 1));
    let { saveFrame } = flags;
    let firstNs: bigint | undefined;
    let askQuestions = (): Promise<void> => Promise.resolve();
    let allAreAnswered = true;
    for await (const replayed of replayInputs(inputs, {
      topics,
      settings: task === EMPTY_TASK && !flags.question ? settings : await settingsFor(model, settings),
      task,
      delayNs,
      answer: model.answer,
      taskFromNs: replies?.firstStampNs,
      watchers: files,
      warn: warnOnce(),
    })) {
      const { capture, decision, engine, answerTo } = replayed;
      for (const file of files) await file.onFrame(replayed);
      firstNs ??= capture.stampNs;
      const frame = settings.depth.source === 'sensor' ? engine.world?.frame : engine.frame;
      if (saveFrame && !isFault(capture) && frame?.stampNs === capture.stampNs) {
        await writeFrameFolder(saveFrame, await filesOf(frame, capture, settings.depth.unit));
        warn(`The frame is in ${saveFrame}.`);
        saveFrame = undefined;
        if (!needsAllFrames && !flags.question) break;
      }
      const objects = flags.objects ? engine.objects(capture.stampNs) : undefined;
      const time = `${toSeconds(capture.stampNs - firstNs)
        .toFixed(2)
        .padStart(7)} s  `;
      if (printing)
        await print(
          flags.json
            ? JSON.stringify(objects ?? decision)
            : time + (objects ? objectsLine(objects) : decisionLine(decision)),
        );
      askQuestions = async () => {
        for (const text of questions.splice(0)) {
          const answered = await answerTo(text);
          allAreAnswered &&= answered.status === 'ok';
          await print(flags.json ? JSON.stringify(answered) : time + describeAnswer(answered));
        }
      };
      if (toSeconds(capture.stampNs - firstNs) < askAfterS) continue;
      await askQuestions();
      if (!needsAllFrames && !saveFrame) break;
    }
    if (askAfterS < Infinity && questions.length > 0)
      warn('The recording ends before --at, so its last frame is asked about.');
    await askQuestions();
    if (firstNs === undefined)
      throw new InputError(`${path} has no readable image on ${topics.color}; choose another with --image.`);
    if (saveFrame)
      throw new InputError(`No frame of ${path} could be used, so none was saved; \`sidewise doctor\` says why.`);
    return allAreAnswered ? 0 : 1;
  } finally {
    await Promise.all([model.close(), bag.close(), ...files.map((file) => file.close())]);
  }
}
