// `sidewise model import`
import { checkSource, exportGguf, importModel, nameOfSource } from '../model/import.ts';
import { findServer } from '../model/server.ts';
import { parametersOf, type SharedFlags } from './flags.ts';
import { print, progressBar } from './output.ts';

export async function modelImport(source: string, flags: SharedFlags & { gguf?: string }): Promise<number> {
  checkSource(source);
  const name = flags.model ?? nameOfSource(source);
  const { signal } = new AbortController();
  if (flags.gguf) {
    const [model, projector] = await exportGguf({ source, name, progress: progressBar(), signal }, flags.gguf);
    await print(flags.json ? JSON.stringify({ model, projector }) : `Wrote ${model} and ${projector}.`);
    return 0;
  }
  const server = await findServer(parametersOf(flags)['model.url'], signal);
  try {
    await importModel({ source, name, serverUrl: server.url, progress: progressBar(), signal });
  } finally {
    await server.stop();
  }
  await print(flags.json ? JSON.stringify({ model: name }) : `Imported ${source}. Use it with --model ${name}`);
  return 0;
}
