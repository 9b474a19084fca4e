// `sidewise model import`
import { join } from 'node:path';
import { InputError } from '../core/contracts/index.ts';
import { requireOwnFile } from '../io/own-file.ts';
import { checkSource, exportGguf, importModel, nameOfSource } from '../model/import/import.ts';
import { findServer } from '../model/server.ts';
import { parametersOf, typedSources, type SharedFlags } from './flags.ts';
import { print, progressBar } from './output.ts';

export interface ImportFlags extends SharedFlags {
  gguf?: string;
  replace?: boolean;
}

/** The first entry after the header. */
const GGUF_MARK = /^GGUF.{28}general\.quantized_by.{12}sidewise/s;

async function toGguf(source: string, folder: string, flags: ImportFlags, signal: AbortSignal): Promise<string> {
  parametersOf(flags, /./);
  function checkFolder(): void {
    for (const file of ['model.gguf', 'projector.gguf'])
      requireOwnFile(join(folder, file), GGUF_MARK, 'give --gguf another folder, or delete that file');
  }
  checkFolder();
  const [model, projector] = await exportGguf({ source, progress: progressBar(), signal }, folder, checkFolder);
  return flags.json ? JSON.stringify({ model, projector }) : `Wrote ${model} and ${projector}.`;
}

async function toOllama(source: string, flags: ImportFlags, signal: AbortSignal): Promise<string> {
  const parameters = parametersOf(flags, /^(?!model\.(name|url)$)/);
  // A parameter file names the robot's model, which is seldom the one that is imported.
  const isNamed = typedSources(flags).some(({ values }) => 'model.name' in values);
  const name = isNamed ? parameters['model.name'] : nameOfSource(source);
  const ifTaken = flags.replace ? 'replace' : 'refuse';
  const server = await findServer(parameters['model.url'], signal);
  try {
    await importModel({ source, name, ifTaken, server, progress: progressBar(), signal });
  } finally {
    await server.stop();
  }
  return flags.json ? JSON.stringify({ model: name }) : `Imported ${source}. Use it with --model ${name}`;
}

export async function modelImport(source: string, flags: ImportFlags): Promise<number> {
  checkSource(source);
  // The first signal lets the import remove what is unfinished.
  const interruption = new AbortController();
  const { signal } = interruption;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => interruption.abort());
  try {
    await print(await (flags.gguf ? toGguf(source, flags.gguf, flags, signal) : toOllama(source, flags, signal)));
  } catch (error) {
    throw signal.aborted ? new InputError('The import was interrupted; run it again to resume.') : error;
  }
  return 0;
}
