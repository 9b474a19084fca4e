// Converts an encoder's checkpoint into the form that `loadSiglip` reads.
import { existsSync } from 'node:fs';
import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { Embedding, Progress } from '../../core/contracts/index.ts';
import { VOCABULARY } from '../../core/grounding/index.ts';
import type { Recipe } from '../worker/checked-folder.ts';
import { recipeOf, WEIGHTS, type Conversion } from '../worker/conversion.ts';
import { writeSiglipGraphs } from './siglip-graphs.ts';
import { loadSiglip } from './siglip.ts';
import { checkConverted } from './soundness.ts';

/** Increase it when the graphs or the prompt change. */
const CONVERSION_VERSION = 1;
const TOKENIZER_FILES = ['tokenizer.json', 'tokenizer_config.json'];

const Config = z.object({
  model_type: z.literal('siglip'),
  vision_config: z.object({ num_attention_heads: z.number().default(12), num_hidden_layers: z.number().default(12) }),
});

async function writeVocabulary(folder: string, maxThreads: number, progress: Progress): Promise<void> {
  const encoder = await loadSiglip(folder, maxThreads);
  const embeddings: Embedding[] = [];
  for (const name of VOCABULARY)
    progress('embedding everyday names', embeddings.push(await encoder.embedName(name)), VOCABULARY.length);
  await writeFile(join(folder, 'vocabulary.f32'), embeddings);
}

export async function encoderRecipe(source: string, progress: Progress, maxThreads = 0): Promise<Recipe> {
  const conversion: Conversion = {
    kind: 'encoders',
    version: [CONVERSION_VERSION, VOCABULARY],
    tokenizerFiles: TOKENIZER_FILES,
    weightFilesFor(config) {
      if (Config.safeParse(config).success) return [WEIGHTS];
      throw new Error('its config.json is not that of a SigLIP with a fixed picture size');
    },
    async convert({ folder, config, tensor }, out) {
      const { num_attention_heads: heads, num_hidden_layers: depth } = Config.parse(config).vision_config;
      const shape = await writeSiglipGraphs(tensor, { heads, depth }, out);
      await writeFile(join(out, 'shape.json'), JSON.stringify(shape));
      for (const file of TOKENIZER_FILES) await copyFile(join(folder, file), join(out, file));
      await writeVocabulary(out, maxThreads, progress);
    },
  };
  const recipe = await recipeOf(source, conversion, progress);
  const hubId = existsSync(source) ? undefined : source;
  const checkWithoutList = async (): Promise<void> =>
    checkConverted(recipe.folder, await readVocabulary(recipe.folder), hubId);
  return { ...recipe, checkWithoutList };
}

export async function readVocabulary(folder: string): Promise<Embedding[]> {
  const values = new Float32Array(new Uint8Array(await readFile(join(folder, 'vocabulary.f32'))).buffer);
  const width = values.length / VOCABULARY.length;
  return VOCABULARY.map((_, i) => values.subarray(i * width, (i + 1) * width));
}
