// `sidewise synth`: labelled frame folders, rendered or from a recording.
import { join } from 'node:path';
import { InputError } from '../core/contracts/index.ts';
import { folderName, writeScene } from '../evaluation/synthesis.ts';
import { readWorld } from '../evaluation/worlds/gltf.ts';
import { readKinds } from '../evaluation/worlds/kinds.ts';
import { writeWorldScene } from '../evaluation/worlds/scenes.ts';
import { requireEmptyFolder } from '../io/own-file.ts';
import { exportScenes, type ExportFlags } from './export.ts';
import { countOf, parametersOf } from './flags.ts';
import { fromBag, type BagFlags } from './from-bag.ts';
import { print, progressBar } from './output.ts';

export interface SynthFlags extends BagFlags, ExportFlags {
  still?: boolean;
  motion?: boolean;
  world?: string;
  names?: string;
  count: string;
  seed?: string;
}

const FLAGS_OF = {
  '--export': [
    'measure',
    'bases',
    'scales',
    'movers',
    'most',
    'crops',
    'realShare',
    'general',
    'spatialShare',
    'holdout',
    'seed',
  ],
  '--from-bag': ['fromBag', 'every', 'image', 'depth', 'tf', 'count'],
  'rendered scenes': ['still', 'motion', 'count', 'seed'],
  '--world': ['world', 'names', 'still', 'count', 'seed'],
};

function checkFlags(flags: SynthFlags, isGiven: (flag: string) => boolean): void {
  const rendered = flags.world ? '--world' : 'rendered scenes';
  const own = FLAGS_OF[flags.export ? '--export' : flags.fromBag ? '--from-bag' : rendered];
  for (const [job, names] of Object.entries(FLAGS_OF)) {
    const stray = names
      .find((name) => isGiven(name) && !own.includes(name))
      ?.replace(/[A-Z]/, '-$&')
      .toLowerCase();
    if (stray) throw new InputError(`--${stray} would do nothing here, since it is for ${job}; leave it out.`);
  }
}

async function rendererOf(flags: SynthFlags, seed: number): Promise<(folder: string, index: number) => Promise<void>> {
  const { world: path, names, motion, still: isStill = false } = flags;
  if (!path) return (folder, index) => writeScene(folder, seed, index, motion ? 'motion' : isStill ? 'still' : 'full');
  const world = await readWorld(path, names ? readKinds(names) : new Map());
  return (folder, index) => writeWorldScene(folder, world, { seed, index, isStill });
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
  const render = await rendererOf(flags, seed);
  const count = flags.fromBag ? await fromBag(flags.fromBag, out, wanted, flags, progress) : wanted;
  for (let index = 0; index < count && !flags.fromBag; index++) {
    await render(join(out, folderName(index)), index);
    progress('rendering', index + 1, count);
  }
  await print(
    flags.json
      ? JSON.stringify({ folder: out, scenes: count })
      : `Wrote ${count} scene${count === 1 ? '' : 's'} to ${out}. Measure a model with: sidewise eval ${out}`,
  );
  return 0;
}
