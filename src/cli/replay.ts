// `sidewise replay`: a task, or just the tracks, over a recording.
import { openBag } from '../bag/bag.ts';
import { findCamera } from '../bag/camera-topics.ts';
import { settingsOf } from '../config/settings.ts';
import { taskOf } from '../config/tasks.ts';
import { InputError, isFault } from '../contracts/fault.ts';
import { EMPTY_TASK, readTask } from '../decision/task.ts';
import { toNs, toSeconds } from '../geometry/time.ts';
import { openOracle } from '../pipeline/answer.ts';
import { filesOf, writeFrameFolder } from '../pipeline/frame-folder.ts';
import { inputsOf } from '../pipeline/inputs.ts';
import { replayInputs } from '../pipeline/replay.ts';
import { parametersOf, secondsOf, type CameraFlags } from './flags.ts';
import { decisionLine, objectsLine, print, progressBar, warn, warnOnce } from './output.ts';

export interface ReplayFlags extends CameraFlags {
  delay?: string;
  objects?: boolean;
  saveFrame?: string;
}

export async function replay(path: string, flags: ReplayFlags): Promise<number> {
  const parameters = parametersOf(flags);
  const [settings, task, delayNs] = [
    settingsOf(parameters),
    taskOf(parameters),
    toNs(secondsOf('--delay', flags.delay ?? '0')),
  ];
  const order = readTask(task, settings.robot.kind);
  if (isFault(order) && order.status === 'bad_task') throw new InputError(order.detail);
  const printing = task !== EMPTY_TASK || flags.objects;
  const progress = progressBar();
  const bag = await openBag(path, warn);
  const model = openOracle(settings.model, progress, warnOnce());
  try {
    const topics = findCamera(bag.topics, flags, settings.depth.source === 'sensor');
    const replies = await model.replies;
    if (isFault(replies)) throw new InputError(replies.detail);
    if (!printing && !flags.saveFrame)
      throw new InputError('There is no task; give --target or --obstacle, or ask for --objects.');
    const inputs = inputsOf(bag, topics, (share) => progress('replaying', share, 1));
    let { saveFrame } = flags;
    let firstNs: bigint | undefined;
    for await (const { capture, decision, engine } of replayInputs(inputs, {
      topics,
      settings,
      task,
      delayNs,
      answer: model.answer,
      taskFromNs: replies?.firstStampNs,
      warn: warnOnce(),
    })) {
      firstNs ??= capture.stampNs;
      if (saveFrame && !isFault(capture) && engine.scene?.frame.stampNs === capture.stampNs) {
        await writeFrameFolder(saveFrame, await filesOf(engine.scene.frame, capture, settings.depth.unit));
        warn(`The frame is in ${saveFrame}.`);
        saveFrame = undefined;
        if (!printing) break;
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
    }
    if (firstNs === undefined)
      throw new InputError(`${path} has no readable image on ${topics.color}; choose another with --image.`);
    if (saveFrame)
      throw new InputError(`No frame of ${path} could be used, so none was saved; \`sidewise doctor\` says why.`);
    return 0;
  } finally {
    await Promise.all([model.close(), bag.close()]);
  }
}
