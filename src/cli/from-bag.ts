// `sidewise synth --from-bag`: labelled frame folders from a recording.
import { join } from 'node:path';
import { InputError, isFault, type Progress } from '../core/contracts/index.ts';
import type { SearchQuestion, SearchReply } from '../core/contracts/index.ts';
import type { Frame } from '../core/perception/index.ts';
import { aboutOf } from '../core/prompts/index.ts';
import { momentsOf, scenesAmong, writeRecordedScene } from '../evaluation/recorded/scenes.ts';
import { folderName } from '../evaluation/synthesis.ts';
import { openBag } from '../io/bag/bag.ts';
import { settingsOf } from '../io/config/settings.ts';
import { openOracle } from '../runtime/answer.ts';
import { inputsOf } from '../runtime/inputs.ts';
import { replayInputs } from '../runtime/replay.ts';
import { chooseTopics } from './bag-topics.ts';
import { parametersOf, secondsOf, type TopicFlags } from './flags.ts';
import { warn, warnOnce } from './output.ts';

export interface BagFlags extends TopicFlags {
  fromBag?: string;
  every: string;
}

/** There is no task, and only the encoder is asked. */
const UNUSED = /^(model\.(?!encoder$|threads$|timeout$|record$|replies$)|(task|side|goal)\.|memory\.labels$)/;

export async function fromBag(
  path: string,
  out: string,
  count: number,
  flags: BagFlags,
  progress: Progress,
): Promise<number> {
  // The views are chosen here, so the engine need not look at any.
  const settings = settingsOf({ ...parametersOf(flags, UNUSED), 'memory.labels': false });
  const everyS = secondsOf('--every', flags.every);
  if (settings.depth.source !== 'sensor')
    throw new InputError(
      `--from-bag takes its labels from depth, and depth.source is ${settings.depth.source}; add --set depth.source=sensor if the recording has depth.`,
    );
  const bag = await openBag(path, warn);
  const oracle = openOracle(settings.model, progress, warnOnce());
  async function search(question: SearchQuestion, frame: Frame): Promise<SearchReply> {
    const reply = await oracle.answer({ ...question, ...aboutOf(frame), id: 0 });
    if (isFault(reply)) throw new InputError(reply.detail);
    return reply as SearchReply;
  }
  let written = 0;
  try {
    const { topics, tfTopics, notes } = chooseTopics(bag.topics, flags, settings);
    notes.forEach(warn);
    const inputs = inputsOf(bag, topics, tfTopics, (share) => progress('labelling', share, 1));
    const replay = replayInputs(inputs, { topics, settings, answer: oracle.answer, warn: warnOnce() });
    for await (const scene of scenesAmong(momentsOf(replay, settings.depth.unit), everyS, search)) {
      await writeRecordedScene(join(out, folderName(written)), scene);
      if (++written === count) break;
    }
  } finally {
    await Promise.all([oracle.close(), bag.close()]);
  }
  if (written === 0)
    throw new InputError(
      `No frame of ${path} shows two things that could be named; record everyday things for some seconds, and see \`sidewise replay --objects\`.`,
    );
  return written;
}
