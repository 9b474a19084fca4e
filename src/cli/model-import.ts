// `sidewise model import`
import { join } from 'node:path';
import { checkSource, exportGguf, importModel, nameOfSource } from '../model/import/import.ts';
import { findServer } from '../model/server.ts';
import { requireOwnFile } from '../io/own-file.ts';
import { parametersOf, typedSources, type SharedFlags } from './flags.ts';
import { print, progressBar } from './output.ts';

export async function modelImport(source: string, flags: SharedFlags & { gguf?: string }): Promise<number> {
  checkSource(source);
  const parameters = parametersOf(flags, flags.gguf ? /./ : /^(?!model\.(name|url)$)/);
  // A parameter file names the robot's model, which an import must not overwrite by accident.
  const isNamed = typedSources(flags).some(({ values }) => 'model.name' in values);
  const name = isNamed ? parameters['model.name'] : nameOfSource(source);
  const { signal } = new AbortController();
  if (flags.gguf) {
    for (const file of ['model.gguf', 'projector.gguf'])
      requireOwnFile(
        join(flags.gguf, file),
        /quantized_by.{12}sidewise/s,
        'give --gguf another folder, or delete that file',
      );
    const [model, projector] = await exportGguf({ source, name, progress: progressBar(), signal }, flags.gguf);
    await print(flags.json ? JSON.stringify({ model, projector }) : `Wrote ${model} and ${projector}.`);
    return 0;
  }
  const server = await findServer(parameters['model.url'], signal);
  try {
    await importModel({ source, name, serverUrl: server.url, progress: progressBar(), signal });
  } finally {
    await server.stop();
  }
  await print(flags.json ? JSON.stringify({ model: name }) : `Imported ${source}. Use it with --model ${name}`);
  return 0;
}
