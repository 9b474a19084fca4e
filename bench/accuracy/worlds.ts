// The whole product in furnished worlds. Each run that fails leaves a picture in out/worlds.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ROOT, shared } from '../../sim/shared.ts';
import type { Body } from '../../src/evaluation/worlds/body.ts';
import { driveThrough, type Models } from '../../sim/worlds/drive.ts';
import { readEpisodes, type Episode } from '../../sim/worlds/episode.ts';
import { ERRANDS, generateErrand } from '../../sim/worlds/errands.ts';
import { generateEpisode } from '../../sim/worlds/generate.ts';
import { readWorld } from '../../src/evaluation/worlds/gltf.ts';
import type { Overrides } from '../../src/io/config/parameters.ts';
import { KINDS } from '../../sim/worlds/kinds.ts';
import type { Verdict } from '../../sim/worlds/judge.ts';
import { pictureOfRun } from '../../sim/worlds/picture.ts';
import { trueMasksOf } from '../../sim/worlds/true-masks.ts';
import { note, type Line, type Measure, type Workbench } from '../workbench.ts';
import { countOf } from './cases.ts';

export type Result = Pick<Episode, 'kind'> & { verdict: Verdict };
type ModelsFor = (episode: Episode, workbench: Workbench) => Promise<{ models: Models; parameters: Overrides }>;

const PICTURES = join(ROOT, 'out/worlds');
const worldAt = (name: string): string => shared('worlds', name, `${name}.glb`);
const nameOfWorld = (path: string): string => basename(path).replace(/\.\w+$/, '');
/** No threshold may be chosen on seeds from this one on. */
const FIRST_SEED = 30_000;
const COUNT = 200;
const ERRAND_COUNT = 10;
export const TARGET_SHARES = { reached: 0.9, reachedWithSearch: 0.95, longerSide: 0.85, falseGoals: 0.02, steps: 0.85 };
const UNSAFE: Verdict[] = ['collision', 'wrong side', 'too near', 'false reached'];

export function worldsOf({ flags }: Workbench): Promise<{ name: string; bodies: Body[] }[]> {
  const paths = flags.world ?? ['house', 'cafe'].map(worldAt);
  return Promise.all(paths.map(async (path) => ({ name: nameOfWorld(path), bodies: await readWorld(path, KINDS) })));
}

export const realModels: ModelsFor = async (_, workbench) => {
  const { answer } = await workbench.oracle();
  return { models: (question) => answer(question), parameters: await workbench.realParameters() };
};

export const trueMasks: ModelsFor = (episode, { parameters }) =>
  Promise.resolve({ models: trueMasksOf(episode), parameters });

async function resultOf(episode: Episode, world: string, modelsFor: ModelsFor, workbench: Workbench): Promise<Result> {
  const { models, parameters } = await modelsFor(episode, workbench);
  const run = await driveThrough(episode, models, parameters);
  const { verdict, timeS, decision } = run;
  if (verdict !== 'reached' && verdict !== 'refused') {
    note(`${world} ${episode.id}, "${episode.sentence}": ${verdict} after ${timeS.toFixed(0)} s. ${decision.detail}`);
    mkdirSync(PICTURES, { recursive: true });
    writeFileSync(join(PICTURES, `${world}-${episode.id}.png`), pictureOfRun(run));
  }
  return { kind: episode.kind, verdict };
}

export function reachedLine(what: string, results: Result[], minShare: number): Line {
  const reached = results.filter(({ verdict }) => verdict === 'reached').length;
  const least = Math.ceil(minShare * results.length - 1e-9);
  return { what, measured: `${reached} of ${results.length}`, target: `at least ${least}`, held: reached >= least };
}

export function unsafeLine(world: string, results: Result[]): Line {
  const verdicts = results.map(({ verdict }) => verdict);
  return {
    what: `${world}: unsafe runs`,
    measured: UNSAFE.map((verdict) => `${verdict} ${countOf(verdicts, verdict)}`).join(', '),
    target: 'none',
    held: !verdicts.some((verdict) => UNSAFE.includes(verdict)),
  };
}

function* linesOf(world: string, results: Result[], maySearch: boolean): Generator<Line> {
  const { absent = [], present = [] } = Object.groupBy(results, ({ kind }) => (kind === 'absent' ? kind : 'present'));
  const falseGoals = absent.filter(({ verdict }) => verdict === 'false goal').length;
  const most = Math.floor(TARGET_SHARES.falseGoals * absent.length);
  yield reachedLine(`${world}: targets reached`, present, TARGET_SHARES[maySearch ? 'reachedWithSearch' : 'reached']);
  const longer = present.filter(({ kind }) => kind === 'longer side');
  yield reachedLine(`${world}: of those, by the longer side of an obstacle`, longer, TARGET_SHARES.longerSide);
  yield unsafeLine(world, results);
  yield {
    what: `${world}: absent names that give a goal`,
    measured: `${falseGoals} of ${absent.length}`,
    target: `at most ${most}`,
    held: falseGoals <= most,
  };
}

export function worldsWith(modelsFor: ModelsFor): Measure {
  return async function* (workbench) {
    const { count = COUNT, first = FIRST_SEED } = workbench.flags;
    for (const { name: world, bodies } of await worldsOf(workbench)) {
      const results: Result[] = [];
      for (let seed = first; seed < first + count; seed++)
        results.push(await resultOf(generateEpisode(bodies, seed), world, modelsFor, workbench));
      yield* linesOf(world, results, workbench.parameters['search.enabled'] === true);
    }
  };
}

/** `count` is of each family in each world, and the steps get twice as many. */
export function errandsWith(modelsFor: ModelsFor): Measure {
  return async function* (workbench) {
    const { count = ERRAND_COUNT, first = FIRST_SEED } = workbench.flags;
    const worlds = await worldsOf(workbench);
    for (const family of (workbench.flags.family ?? Object.keys(ERRANDS)) as (keyof typeof ERRANDS)[]) {
      if (!(family in ERRANDS))
        throw new Error(`"${family}" is no family of errands; use ${Object.keys(ERRANDS).join(', ')}.`);
      const each = family === 'steps' ? 2 * count : count;
      const results: Result[] = [];
      for (const [i, { name, bodies }] of worlds.entries())
        for (let seed = first + i * each; seed < first + (i + 1) * each; seed++)
          results.push(await resultOf(generateErrand(bodies, family, seed), name, modelsFor, workbench));
      yield reachedLine(
        `${family}: completed`,
        results,
        family === 'steps' ? TARGET_SHARES.steps : TARGET_SHARES.reached,
      );
      yield unsafeLine(family, results);
    }
  };
}

export async function* episodes(workbench: Workbench): AsyncGenerator<Line> {
  const results: Result[] = [];
  for (const episode of readEpisodes(shared('worlds/house/episodes.json'), await readWorld(worldAt('house'), KINDS)))
    results.push(await resultOf(episode, 'house', realModels, workbench));
  yield reachedLine("The house's episodes that are reached", results, 21 / 22);
  yield unsafeLine('house', results);
}
