// Vitest's global setup. The tests' own cache gets an encoder that knows three colours in the place of the default one,
// so commands and nodes run the default locator and its worker with no download. No accuracy figure comes from it.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { encoderRecipe } from '../../src/model/encoder/store.ts';
import { DEFAULT_ENCODER } from '../../src/model/pins.ts';
import { ensureFolder } from '../../src/model/worker/checked-folder.ts';
import { colorSiglipFiles, folderWith } from './checkpoints.js';

const ignore = () => {};

export async function setup({ config }) {
  const cache = config.env.SIDEWISE_CACHE;
  const checkpoint = join(cache, 'checkpoint');
  mkdirSync(checkpoint, { recursive: true });
  folderWith(colorSiglipFiles(), checkpoint);

  // The cache of whoever runs the tests must be back in place for the project with the real models.
  const { env } = process;
  process.env = { ...env, SIDEWISE_CACHE: cache };
  const { folder } = await encoderRecipe(DEFAULT_ENCODER, ignore);
  process.env = env;

  await ensureFolder({ ...(await encoderRecipe(checkpoint, ignore)), folder }, { progress: ignore, warn: ignore });
  return () => rmSync(cache, { recursive: true });
}
