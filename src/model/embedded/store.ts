// Converts a SmolVLM's checkpoint into the form that `loadSmolVlm` reads.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { Progress } from '../../core/contracts/index.ts';
import type { Listing } from '../client.ts';
import { EmbeddableConfig } from '../smolvlm-config.ts';
import { revisionOf, type Recipe } from '../worker/checked-folder.ts';
import { readJson, recipeOf, WEIGHTS, type Conversion } from '../worker/conversion.ts';
import { chatTokenizer, type Vocabulary } from './chat-tokens.ts';
import { POSE_INPUTS, poseFileOf, writePoseGraph, type PoseInput } from './pose.ts';
import { writeSmolVlmGraphs } from './smolvlm-graphs.ts';

/** What `./run train` adds to a configuration. */
const Training = z.object({
  sidewise_pose: z.enum(POSE_INPUTS).nullish(),
  /** The measures of the questions that it was fine-tuned on. */
  sidewise_taught: z.array(z.string()).default([]),
});
const Config = EmbeddableConfig.and(Training);

const SMOLVLM: Conversion = {
  kind: 'vlms',
  version: [2],
  tokenizerFiles: ['tokenizer.json'],
  weightFilesFor(config) {
    const { data } = Config.safeParse(config);
    if (!data)
      throw new Error('its config.json is not that of a SmolVLM-256M or -500M, and any other model needs a server');
    return [WEIGHTS, ...poseFileOf(data.sidewise_pose ?? 'none')];
  },
  async convert({ folder, config: given, tensor }, out) {
    const config = Config.parse(given);
    const vocabulary = (await readJson(folder, 'tokenizer.json')) as Vocabulary;
    await writePoseGraph(config.sidewise_pose ?? 'none', folder, config.text_config.hidden_size, out);
    const shape = await writeSmolVlmGraphs(tensor, config, chatTokenizer(vocabulary).firstToken, out);
    for (const [name, contents] of Object.entries({ shape, tokenizer: vocabulary, training: Training.parse(config) }))
      await writeFile(join(out, `${name}.json`), JSON.stringify(contents));
  },
};

export const vlmRecipe = (source: string, progress: Progress): Promise<Recipe> => recipeOf(source, SMOLVLM, progress);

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
