// `sidewise synth --export`: labelled frame folders as training data.
import { settingsOf } from '../io/config/settings.ts';
import { findScenes, readScene, type TrueScene } from '../evaluation/dataset.ts';
import { readGeneral } from '../evaluation/training/general-data.ts';
import { writeTrainingData } from '../evaluation/training/training-data.ts';
import { countOf, measuresOf, parametersOf, shareOf, type SharedFlags } from './flags.ts';
import { print, progressBar, warn, warnOnce } from './output.ts';

export interface ExportFlags extends SharedFlags {
  export?: string[];
  measure?: string[];
  bases: string;
  movers: string;
  scales: string;
  most: string;
  crops: string;
  realShare: string;
  general?: string;
  spatialShare: string;
  holdout: string;
}

/** An export reads frames, and sizes the pictures for a model. */
const UNUSED = /^(?!(depth|input)\.|model\.(name|profile|picture_))/;

export async function exportScenes(paths: string[], out: string, seed: number, flags: ExportFlags): Promise<number> {
  const parameters = parametersOf(flags, UNUSED);
  const progress = progressBar();
  const options = {
    measures: measuresOf(flags.measure),
    bases: countOf('--bases', flags.bases, 0, 100),
    scales: countOf('--scales', flags.scales, 0, 100),
    movers: countOf('--movers', flags.movers, 0, 100),
    most: countOf('--most', flags.most, 1, 1000),
    crops: shareOf('--crops', flags.crops),
    realShare: shareOf('--real-share', flags.realShare),
    spatialShare: shareOf('--spatial-share', flags.spatialShare),
    holdout: shareOf('--holdout', flags.holdout),
    general: flags.general === undefined ? [] : await readGeneral(flags.general),
  };
  const folders = findScenes(paths);
  const scenes = [] as TrueScene[];
  const warnOfScene = warnOnce();
  for (const folder of folders)
    progress('reading', scenes.push(await readScene(folder, settingsOf(parameters), warnOfScene)), folders.length);

  const counts = await writeTrainingData({ ...options, scenes, parameters, out, seed, progress });
  if (counts.real === 0)
    warn(
      'There are no real scenes, and a model that learns from rendered ones alone is known to fail on real ones; add some.',
    );
  if (counts.validation === 0 && options.holdout > 0)
    warn('Nothing is kept for validation, since there are few scenes; add some, or raise --holdout.');
  const { rendered, real, general, validation } = counts;
  await print(
    flags.json
      ? JSON.stringify({ folder: out, ...counts })
      : `Wrote ${rendered} rendered, ${real} real and ${general} general examples to ${out}, and ${validation} for validation. Go on with: ./run train wire ${out} LORA`,
  );
  return 0;
}
