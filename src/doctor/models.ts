// Whether the VLM and the encoder can be used. Nothing is downloaded.
import { existsSync } from 'node:fs';
import { isFault, reasonOf } from '../core/contracts/index.ts';
import type { Settings } from '../io/config/settings.ts';
import type { ModelOptions } from '../model/client.ts';
import { vlmRecipe } from '../model/embedded/store.ts';
import { encoderRecipe } from '../model/encoder/store.ts';
import { openModel } from '../model/model.ts';
import { loadRuntime } from '../model/onnx/runtime.ts';
import { knownSourceOf } from '../model/pins.ts';
import { clientOf, pullAdvice } from '../model/served-model.ts';
import { findServer, type Server } from '../model/server.ts';
import { problemIn, type Recipe } from '../model/worker/checked-folder.ts';
import { usesEncoder } from '../runtime/answer.ts';
import { finding, type Finding } from '../runtime/checks/finding.ts';

const SERVER_LIMIT_MS = 30_000;

const quietly = (): void => {};

async function cacheFinding(check: string, name: string, recipeFor: () => Promise<Recipe>): Promise<Finding> {
  try {
    loadRuntime();
    const recipe = await recipeFor();
    const problem = await problemIn(recipe);
    if (!problem) return finding('ok', check, `The cache has ${name}.`);
    const state = existsSync(recipe.folder)
      ? `The cached copy of ${name} is not sound (${problem})`
      : `${name} is not in the cache yet`;
    return finding('warning', check, `${state}. It is prepared on first use, or now with \`sidewise model fetch\`.`);
  } catch (error) {
    return finding('error', check, `${name} cannot be used: ${reasonOf(error)}.`);
  }
}

async function serverFinding(options: ModelOptions): Promise<Finding> {
  const { url, name } = options;
  const signal = AbortSignal.timeout(SERVER_LIMIT_MS);
  let server: Server | undefined;
  try {
    server = await findServer(url, signal);
    const client = clientOf(server, options);
    const state = await client.check(signal);
    if (isFault(state)) return finding('error', 'model', state.detail);
    if (state === 'present') return finding('ok', 'model', `The server has ${name}.`);
    if (state === 'unlisted') {
      const reply = await client.ask({ context: '', text: 'Say yes.', maxTokens: 1 }, signal);
      return isFault(reply) ? finding('error', 'model', reply.detail) : finding('ok', 'model', `${name} answers.`);
    }
    const source = knownSourceOf(name);
    if (!source && !server.isPrivate) return finding('error', 'model', pullAdvice(server.url, name));
    const how = source
      ? `It is downloaded on first use, or now with \`sidewise model import ${source}\`.`
      : 'It is fetched on first use, if its library has it.';
    return finding('warning', 'model', `Ollama has no ${name} yet. ${how}`);
  } catch (error) {
    return finding('error', 'model', reasonOf(error));
  } finally {
    await server?.stop();
  }
}

async function embeddedFinding(options: ModelOptions): Promise<Finding> {
  const { name } = options;
  const cached = await cacheFinding('model', name, () => vlmRecipe(name, quietly));
  if (cached.level !== 'ok') return cached;
  const model = openModel(options, quietly, quietly);
  const problem = await model.prepare().finally(() => model.close());
  return problem ? finding('error', 'model', problem.detail) : cached;
}

export async function modelFindings({ model }: Settings): Promise<Finding[]> {
  const { api, encoder } = model;
  const ofVlm = await (api === 'embedded' ? embeddedFinding(model) : serverFinding(model));
  if (!usesEncoder(model)) return [ofVlm];
  return [ofVlm, await cacheFinding('encoder', encoder, () => encoderRecipe(encoder, quietly))];
}
