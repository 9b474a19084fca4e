// `sidewise model fetch`
import { InputError } from '../core/contracts/index.ts';
import { settingsOf, type Settings } from '../io/config/settings.ts';
import { openEncoder } from '../model/encoder/client.ts';
import { cacheFolder } from '../model/hub.ts';
import { openModel } from '../model/model.ts';
import { usesEncoder } from '../runtime/answer.ts';
import { parametersOf, type SharedFlags } from './flags.ts';
import { print, progressBar, warn } from './output.ts';

/** Each model is loaded too, so that one which is ready has been seen to start. */
export async function fetchModels(
  options: Settings['model'],
  onReady: (model: string, place: string) => Promise<void>,
): Promise<void> {
  if (usesEncoder(options)) {
    const encoder = openEncoder(options, progressBar(), warn);
    await encoder.prepare();
    encoder.close();
    const problem = encoder.fault();
    if (problem) throw new InputError(problem.detail);
    await onReady(options.encoder, cacheFolder());
  }
  const model = openModel(options, progressBar(), warn);
  const problem = await model.prepare().finally(() => model.close());
  if (problem) throw new InputError(problem.detail);
  await onReady(options.name, options.api === 'embedded' ? cacheFolder() : options.url || 'Ollama');
}

export async function modelFetch(flags: SharedFlags): Promise<number> {
  await fetchModels(settingsOf(parametersOf(flags)).model, (model, place) =>
    print(flags.json ? JSON.stringify({ model, place }) : `${model} is ready in ${place}`),
  );
  return 0;
}
