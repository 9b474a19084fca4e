// `sidewise synth --from-bag`: labelled frame folders from a recording.
import { join } from 'node:path';
import { fault, InputError, isFault, type Fault, type Progress } from '../core/contracts/index.ts';
import { toNs } from '../core/geometry/index.ts';
import { labelsOf } from '../evaluation/self-labels.ts';
import { folderName } from '../evaluation/synthesis.ts';
import { openBag } from '../io/bag/bag.ts';
import { settingsOf } from '../io/config/settings.ts';
import { filesOf, writeFrameFolder } from '../io/frame-folder.ts';
import { inputsOf } from '../runtime/inputs.ts';
import { replayInputs } from '../runtime/replay.ts';
import { chooseTopics } from './bag-topics.ts';
import { parametersOf, secondsOf, type TopicFlags } from './flags.ts';
import { warn, warnOnce } from './output.ts';

export interface BagFlags extends TopicFlags {
  fromBag?: string;
  every: string;
}

export async function fromBag(
  path: string,
  out: string,
  count: number,
  flags: BagFlags,
  progress: Progress,
): Promise<number> {
  const settings = settingsOf(parametersOf(flags, /^(model|task|side|goal)\./));
  const everyNs = toNs(secondsOf('--every', flags.every));
  if (settings.depth.source !== 'sensor')
    throw new InputError(
      `--from-bag takes its labels from depth, and depth.source is ${settings.depth.source}; add --set depth.source=sensor if the recording has depth.`,
    );
  const bag = await openBag(path, warn);
  let written = 0;
  let lastNs = -everyNs;
  try {
    const { topics, tfTopics, notes } = chooseTopics(bag.topics, flags, settings);
    notes.forEach(warn);
    const inputs = inputsOf(bag, topics, tfTopics, (share) => progress('labelling', share, 1));
    const answer = (): Promise<Fault> => Promise.resolve(fault('model_unavailable', 'Labelling needs no model.'));
    for await (const { capture, engine } of replayInputs(inputs, { topics, settings, answer, warn: warnOnce() })) {
      const { world } = engine;
      if (
        isFault(capture) ||
        world?.frame.stampNs !== capture.stampNs ||
        (capture.stampNs > lastNs && capture.stampNs - lastNs < everyNs)
      )
        continue;
      const files = await filesOf(world.frame, capture, settings.depth.unit);
      const { objects, json } = labelsOf(world, files);
      if (objects < 2) continue;
      await writeFrameFolder(
        join(out, folderName(written)),
        { ...files, baseFromOptical: files.baseFromOptical ?? world.frame.fixedFromOptical },
        json,
      );
      lastNs = capture.stampNs;
      if (++written === count) break;
    }
  } finally {
    await bag.close();
  }
  if (written === 0)
    throw new InputError(
      `No frame of ${path} shows two things of different colours; see \`sidewise replay --objects\`.`,
    );
  return written;
}
