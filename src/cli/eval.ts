// `sidewise eval`: how well models answer questions about space, alone and through the engine.
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { settingsOf } from '../config/settings.ts';
import { InputError, reasonOf } from '../contracts/fault.ts';
import { findScenes, readScene, type TrueScene } from '../evaluation/dataset.ts';
import { pageOf } from '../evaluation/page.ts';
import { evaluate } from '../evaluation/run.ts';
import { folderName, writeScene } from '../evaluation/synthesis.ts';
import { jsonOf, summaryOf, tableOf } from '../evaluation/table.ts';
import { countOf, measuresOf, parametersOf, type SharedFlags } from './flags.ts';
import { print, progressBar, warn } from './output.ts';

export interface EvalFlags extends Omit<SharedFlags, 'model'> {
  model?: string[];
  out: string;
  parallel: string;
  measure?: string[];
  alone?: boolean;
  shufflePoses?: boolean;
}

/** As many as two cores get through in a few minutes. */
const FIRST_SCENES = 2;

export async function evalModels(paths: string[], flags: EvalFlags): Promise<number> {
  const names = [...new Set(flags.model?.flatMap((given) => given.split(',')) ?? [undefined])];
  const models = names.map((model) => parametersOf({ ...flags, model }));
  const parallel = countOf('--parallel', flags.parallel, 1, 256);
  const measures = measuresOf(flags.measure);
  const progress = progressBar();
  const unwritable = (error: unknown): never => {
    throw new InputError(`Cannot write to ${flags.out} (${reasonOf(error)}); give --out a writable folder.`);
  };
  const folders =
    paths.length > 0
      ? findScenes(paths)
      : Array.from({ length: FIRST_SCENES }, (_, i) => join(flags.out, 'first-impression', folderName(i)));
  await mkdir(flags.out, { recursive: true }).catch(unwritable);

  const scenes: TrueScene[] = [];
  for (const [index, folder] of folders.entries()) {
    if (!existsSync(join(folder, 'objects.json'))) await writeScene(folder, 0, index);
    scenes.push(await readScene(folder, settingsOf(models[0])));
    progress('reading', scenes.length, folders.length);
  }
  const sheets = await evaluate({
    scenes,
    models,
    out: flags.out,
    parallel,
    measures,
    alone: flags.alone,
    shufflePoses: flags.shufflePoses,
    progress,
    warn,
  });

  for (const sheet of sheets) await print(flags.json ? JSON.stringify(summaryOf(sheet)) : `${tableOf(sheet)}\n`);
  await writeFile(join(flags.out, 'report.json'), JSON.stringify(jsonOf(sheets))).catch(unwritable);
  await writeFile(join(flags.out, 'report.html'), await pageOf(sheets)).catch(unwritable);
  warn(`The report is ${join(flags.out, 'report.html')}, with report.json beside it.`);
  if (paths.length === 0)
    warn(
      `${FIRST_SCENES} scenes give only a first impression; for more, run \`sidewise synth scenes\` and \`sidewise eval scenes\`.`,
    );
  return 0;
}
