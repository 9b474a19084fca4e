// `sidewise eval`: how well models answer questions about space, alone and through the engine.
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, reasonOf } from '../core/contracts/index.ts';
import { findScenes, readScene, type TrueScene } from '../evaluation/dataset.ts';
import { pageOf } from '../evaluation/report/page.ts';
import { jsonOf, summaryOf, tableOf } from '../evaluation/report/table.ts';
import { evaluate } from '../evaluation/run.ts';
import { folderName, writeScene } from '../evaluation/synthesis.ts';
import { settingsOf } from '../io/config/settings.ts';
import { requireEmptyFolder, requireOwnFile } from '../io/own-file.ts';
import { countOf, measuresOf, parametersOf, type SharedFlags } from './flags.ts';
import { print, progressBar, warn, warnOnce, warnWithoutRepeats } from './output.ts';

export interface EvalFlags extends Omit<SharedFlags, 'model'> {
  model?: string[];
  out: string;
  parallel: string;
  measure?: string[];
  alone?: boolean;
  shufflePoses?: boolean;
  resume?: boolean;
}

/** Two cores evaluate this many scenes in a few minutes. */
const FIRST_SCENES = 2;
/** `eval` sets these itself: it runs the engine as an arm, makes its own tasks, and saves replies under --out. */
const UNUSED = /^(robot\.kind|frames\..*|task\..*|model\.(record|replies))$/;
/** These identify the report of an earlier run, which may be overwritten. */
const REPORT_MARKS = {
  'report.json': /^\{"format":\d+,"sheets":/,
  'report.html': /^<!doctype html>.{0,300}<title>sidewise eval</is,
};

function requireOwnReports(folder: string): void {
  for (const [name, mark] of Object.entries(REPORT_MARKS))
    requireOwnFile(join(folder, name), mark, 'give --out another folder');
}

/** Renders into a temporary folder, so that an interrupted run leaves no incomplete scene and can resume. */
async function renderScene(folder: string, index: number): Promise<void> {
  requireEmptyFolder(folder);
  await mkdir(dirname(folder), { recursive: true });
  const unfinished = await mkdtemp(join(dirname(folder), '.unfinished-'));
  await writeScene(join(unfinished, 'scene'), 0, index);
  await rename(join(unfinished, 'scene'), folder);
  await rmdir(unfinished);
}

export async function evalModels(paths: string[], flags: EvalFlags): Promise<number> {
  const names = [...new Set(flags.model?.flatMap((given) => given.split(',')) ?? [undefined])];
  const warnOfParameter = warnWithoutRepeats();
  const models = names.map((model) => parametersOf({ ...flags, model }, UNUSED, warnOfParameter));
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
  requireOwnReports(flags.out);
  await mkdir(flags.out, { recursive: true }).catch(unwritable);

  const scenes = [] as TrueScene[];
  const warnOfScene = warnOnce();
  for (const [index, folder] of folders.entries()) {
    if (!existsSync(join(folder, 'objects.json'))) await renderScene(folder, index);
    scenes.push(await readScene(folder, settingsOf(models[0]), warnOfScene));
    progress('reading', scenes.length, folders.length);
  }
  const sheets = await evaluate({ ...flags, scenes, models, parallel, measures, progress, warn });

  for (const sheet of sheets) await print(flags.json ? JSON.stringify(summaryOf(sheet)) : `${tableOf(sheet)}\n`);
  const page = await pageOf(sheets);
  // Hours may have passed since the first check.
  requireOwnReports(flags.out);
  await writeFile(join(flags.out, 'report.json'), JSON.stringify(jsonOf(sheets))).catch(unwritable);
  await writeFile(join(flags.out, 'report.html'), page).catch(unwritable);
  warn(`The report is ${join(flags.out, 'report.html')}, with report.json beside it.`);
  if (paths.length === 0)
    warn(
      `${FIRST_SCENES} scenes give only a first impression; for more, run \`sidewise synth scenes\` and \`sidewise eval scenes\`.`,
    );
  return 0;
}
