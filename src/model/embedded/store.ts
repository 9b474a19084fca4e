// Converts a SmolVLM's checkpoint into the form that `loadSmolVlm` reads.
import { writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Progress } from '../../core/contracts/index.ts';
import type { Listing } from '../client.ts';
import { DEFAULT_LORA, DEFAULT_MODEL, knownSourceOf } from '../pins.ts';
import { EmbeddableConfig } from '../smolvlm-config.ts';
import { revisionOf, type Recipe } from '../worker/checked-folder.ts';
import { newestOf, readJson, recipeOf, WEIGHTS, type Conversion } from '../worker/conversion.ts';
import { chatTokenizer, type Vocabulary } from './chat-tokens.ts';
import { changesOf, holdsLora, readLora, Training, type Lora } from './lora.ts';
import { poseFileOf, writePoseGraph, type PoseInput } from './pose.ts';
import { writeSmolVlmGraphs } from './smolvlm-graphs.ts';

const Config = EmbeddableConfig.and(Training);

const smolVlmWith = (lora?: Lora): Conversion => ({
  kind: 'vlms',
  version: [4],
  tokenizerFiles: ['tokenizer.json'],
  weightFilesFor(config) {
    const { data } = Config.safeParse(config);
    if (!data)
      throw new Error('its config.json is not that of a SmolVLM-256M or -500M, and any other model needs a server');
    return [WEIGHTS, ...poseFileOf(data.sidewise_pose ?? 'none')];
  },
  async convert({ folder, config: given, tensor }, out) {
    const config = Config.parse(given);
    const training = Training.parse(lora ?? config);
    const vocabulary = (await readJson(folder, 'tokenizer.json')) as Vocabulary;
    const changes = lora && (await changesOf(lora, tensor));
    const pose = { input: training.sidewise_pose ?? 'none', isWired: training.sidewise_pointing_heads.length > 0 };
    await writePoseGraph(pose, lora?.folder ?? folder, config.text_config.hidden_size, out);
    const shape = await writeSmolVlmGraphs(tensor, config, chatTokenizer(vocabulary).firstToken, out, changes);
    for (const [name, contents] of Object.entries({ shape, tokenizer: vocabulary, training }))
      await writeFile(join(out, `${name}.json`), JSON.stringify(contents));
  },
});

export async function vlmRecipe(name: string, progress: Progress): Promise<Recipe> {
  const source = name === DEFAULT_MODEL ? DEFAULT_LORA : (knownSourceOf(name) ?? name);
  if (!holdsLora(source)) return recipeOf(source, smolVlmWith(), progress);
  const lora = await readLora(source);
  const conversion = smolVlmWith(lora);
  const base = await recipeOf(lora.base, conversion, progress);
  // The default's place in the cache must not depend on where sidewise is installed.
  const model = name === DEFAULT_MODEL ? name : resolve(source);
  return { ...base, ...newestOf(model, [basename(base.folder), lora.digests], conversion.kind) };
}

function sideQuestionOf(measures: string[], poseInput: PoseInput): Listing['sideQuestion'] {
  if (poseInput !== 'none' && measures.includes('from the base, pose untold')) return 'from-base';
  return measures.includes('direction') ? 'left-right' : undefined;
}

/** Of a converted model. */
export async function describe(folder: string): Promise<{ poseInput: PoseInput; listing: Listing }> {
  const { sidewise_pose, sidewise_taught } = Training.parse(await readJson(folder, 'training.json'));
  const poseInput = sidewise_pose ?? 'none';
  const listing = {
    extraFields: poseInput === 'none' ? [] : ['camera'],
    revision: await revisionOf(folder),
    sideQuestion: sideQuestionOf(sidewise_taught, poseInput),
  };
  return { poseInput, listing };
}
