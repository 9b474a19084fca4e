// `sidewise synth`: labelled frame folders, rendered or from a recording.
import { join } from 'node:path';
import { fault, InputError, isFault, type Fault, type Progress } from '../core/contracts/index.ts';
import { toNs } from '../core/geometry/index.ts';
import { folderName, labelsOf, writeScene } from '../evaluation/synthesis.ts';
import { openBag } from '../io/bag/bag.ts';
import { settingsOf } from '../io/config/settings.ts';
import { requireEmptyFolder } from '../io/own-file.ts';
import { filesOf, writeFrameFolder } from '../io/frame-folder.ts';
import { inputsOf } from '../runtime/inputs.ts';
import { replayInputs } from '../runtime/replay.ts';
import { chooseTopics } from './bag-topics.ts';
import { exportScenes, type ExportFlags } from './export.ts';
import { countOf, parametersOf, secondsOf, type TopicFlags } from './flags.ts';
import { print, progressBar, warn, warnOnce } from './output.ts';

export interface SynthFlags extends TopicFlags, ExportFlags {
  still?: boolean;
  motion?: boolean;
  count: string;
  seed?: string;
  fromBag?: string;
  every: string;
}

async function fromBag(
  path: string,
  out: string,
  count: number,
  flags: SynthFlags,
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

const FLAGS_OF = {
  '--export': ['measure', 'bases', 'scales', 'movers', 'realShare', 'general', 'spatialShare', 'holdout', 'seed'],
  '--from-bag': ['fromBag', 'every', 'image', 'depth', 'tf', 'count'],
  'rendered scenes': ['still', 'motion', 'count', 'seed'],
};

function checkFlags(flags: SynthFlags, isGiven: (flag: string) => boolean): void {
  const own = FLAGS_OF[flags.export ? '--export' : flags.fromBag ? '--from-bag' : 'rendered scenes'];
  for (const [job, names] of Object.entries(FLAGS_OF)) {
    const stray = names
      .find((name) => isGiven(name) && !own.includes(name))
      ?.replace(/[A-Z]/, '-$&')
      .toLowerCase();
    if (stray) throw new InputError(`--${stray} would do nothing here, since it is for ${job}; leave it out.`);
  }
}

export async function synth(out: string, flags: SynthFlags, isGiven: (flag: string) => boolean): Promise<number> {
  checkFlags(flags, isGiven);
  const wanted = countOf('--count', flags.count, 1, 100_000);
  const seed = countOf('--seed', flags.seed ?? (flags.still ? '1' : '0'), 0, 40_000);
  // It may hold labels that someone has corrected.
  requireEmptyFolder(out);
  if (flags.export) return exportScenes(flags.export, out, seed, flags);
  // Rendering uses no parameter. They are still checked, and a warning lists those on the command line.
  if (!flags.fromBag) parametersOf(flags, /./);
  const progress = progressBar();
  const kind = flags.motion ? 'motion' : flags.still ? 'still' : 'full';
  const count = flags.fromBag ? await fromBag(flags.fromBag, out, wanted, flags, progress) : wanted;
  for (let index = 0; index < count && !flags.fromBag; index++) {
    await writeScene(join(out, folderName(index)), seed, index, kind);
    progress('rendering', index + 1, count);
  }
  await print(
    flags.json
      ? JSON.stringify({ folder: out, scenes: count })
      : `Wrote ${count} scene${count === 1 ? '' : 's'} to ${out}. Measure a model with: sidewise eval ${out}`,
  );
  return 0;
}
