// Usage: collect.ts STAGE WORLD.glb FOLDER. Writes the examples of one stage and one world, as lines of JSON.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { getOrCreate } from '../../src/core/geometry/arrays.ts';
import { seededRandom } from '../../src/core/geometry/random.ts';
import { Vocabulary } from '../../src/core/grounding/embedding/wording.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { loadSiglip } from '../../src/model/encoder/siglip.ts';
import { encoderRecipe, readVocabulary } from '../../src/model/encoder/store.ts';
import { ensureFolder } from '../../src/model/worker/checked-folder.ts';
import { openOracle } from '../../src/runtime/answer.ts';
import { readWorld } from '../../src/evaluation/worlds/gltf.ts';
import { KINDS } from '../../sim/worlds/kinds.ts';
import { searchOf, STAGES } from './examples.ts';
import { savedEncoder } from './saved-encoder.ts';
import { namesIn, truthOf } from './truth.ts';
import { viewOf } from './views.ts';

const [stage, path, folder] = process.argv.slice(2);
const { examplesOf, views } = STAGES[stage];
const world = basename(path).replace(/\.\w+$/, '');
const bodies = await readWorld(path, KINDS);

// Each world has a process of its own.
const { model } = settingsFrom({ 'model.threads': 1 });
const progress = (): void => {};
const recipe = await encoderRecipe(model.encoder, progress);
await ensureFolder(recipe, { progress, warn: console.error });
mkdirSync(join(folder, 'encoded'), { recursive: true });
const encoder = savedEncoder(await loadSiglip(recipe.folder, model.threads), join(folder, 'encoded'));
const oracle = openOracle(model, progress, console.error);
const models = {
  encoder,
  vocabulary: new Vocabulary(encoder, await readVocabulary(recipe.folder)),
  answer: oracle.answer,
};

const tables = new Map<string, string[]>();
for (let seed = 0; seed < views; seed++) {
  const view = viewOf(bodies, seed);
  const search = searchOf(view);
  if (!search) continue;
  const random = seededRandom(seed);
  const names = new Map(
    namesIn(view, random)
      .entries()
      .map(([name, things]) => [name, truthOf(things, view)]),
  );
  for await (const { table, query, features } of examplesOf({ view, search, names, random }, models)) {
    const rounded = Object.entries(features).map(([name, value]) => [name, Math.round(value * 1000) / 1000]);
    getOrCreate(tables, table, () => []).push(JSON.stringify({ view: seed, query, ...Object.fromEntries(rounded) }));
  }
}
await oracle.close();
for (const [table, lines] of tables) writeFileSync(join(folder, `${world}.${table}.jsonl`), lines.join('\n'));
