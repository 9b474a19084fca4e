// Chooses where the VLM runs: in a worker of this process, or in a server.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Progress } from '../core/contracts/index.ts';
import type { Model, ModelOptions } from './client.ts';
import { embeddedModel } from './embedded/client.ts';
import { holdsLora } from './embedded/lora.ts';
import { DEFAULT_MODEL, knownSourceOf, PLAIN_MODEL } from './pins.ts';
import { servedModel } from './served-model.ts';
import { EmbeddableConfig } from './smolvlm-config.ts';

function holdsSmolVlm(folder: string): boolean {
  try {
    return EmbeddableConfig.safeParse(JSON.parse(readFileSync(join(folder, 'config.json'), 'utf8'))).success;
  } catch {
    return false;
  }
}

/** Also a misspelt one, which must not be pulled. A bare name may be that of a folder's import into Ollama. */
const isPath = (name: string): boolean => /^[./~]/.test(name) || (name.includes('/') && existsSync(dirname(name)));

const isKnown = (name: string): boolean => name === DEFAULT_MODEL || knownSourceOf(name) !== undefined;

export function apiOf(given: { api: ModelOptions['api'] | 'auto'; url: string; name: string }): ModelOptions['api'] {
  if (given.api !== 'auto') return given.api;
  const namesServer = Boolean(given.url || process.env.OLLAMA_HOST);
  const isEmbedded = [isKnown, isPath, holdsSmolVlm, holdsLora].some((test) => test(given.name));
  return isEmbedded && !namesServer ? 'embedded' : 'ollama';
}

/** A server has the plain model in place of the default, whose LoRA needs the camera's pose. */
export const nameFor = (api: ModelOptions['api'], name: string): string =>
  api !== 'embedded' && name === DEFAULT_MODEL ? PLAIN_MODEL : name;

/** Only a server of chat completions, or a checkpoint of the user's, can tell of a fine-tuning. */
export const mayBeFineTuned = ({ api, name }: ModelOptions): boolean =>
  api === 'embedded' ? !isKnown(name) : api === 'chat-completions';

/** Nothing is started until it is needed. */
export const openModel = (options: ModelOptions, progress: Progress, warn: (text: string) => void): Model =>
  options.api === 'embedded' ? embeddedModel(options, { progress, warn }) : servedModel(options, progress);
