// The real Nav2 with its stock parameters, the real node and the real models, in furnished worlds.
// Each run leaves a picture and its log in out/nav2.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { missingNav2Packages } from '../../sim/ros/nav2.ts';
import { inOwnDomain } from '../../sim/ros/processes.ts';
import { ROOT } from '../../sim/shared.ts';
import type { Body } from '../../src/evaluation/worlds/body.ts';
import type { Episode } from '../../sim/worlds/episode.ts';
import { generateErrand } from '../../sim/worlds/errands.ts';
import { generateEpisode } from '../../sim/worlds/generate.ts';
import { Judge } from '../../sim/worlds/judge.ts';
import { generateMission, type Mission } from '../../sim/worlds/missions.ts';
import { driveWithNav2, runMission, type Navigation } from '../../sim/worlds/navigate.ts';
import { pictureOfRun } from '../../sim/worlds/picture.ts';
import type { Rcl } from '../../src/ros/client/rcl.ts';
import { note, type Line, type Workbench } from '../workbench.ts';
import { reachedLine, TARGET_SHARES, unsafeLine, worldsOf, type Result } from './worlds.ts';

/** One of a family's cases. The worlds take turns in pairs of seeds. */
interface Case {
  seed: number;
  world: Body[];
  /** Saves the run, and names it if it failed. */
  report(this: void, run: Navigation, variant?: string): Result;
}

type Family = (rcl: Rcl, cases: Case[], workbench: Workbench) => AsyncGenerator<Line>;

const FOLDER = join(ROOT, 'out/nav2');
/** No fault may be sought on seeds from this one on. */
const FIRST_SEED = 50_000;

function driving(what: string, share: number, generate: (world: Body[], seed: number) => Episode): Family {
  return async function* (rcl, cases, { parameters }) {
    const results: Result[] = [];
    for (const { seed, world, report } of cases)
      results.push(report(await driveWithNav2(rcl, generate(world, seed), world, parameters)));
    const line = reachedLine(`drive, ${what}: completed`, results, share);
    const longer = results.filter(({ kind }) => kind === 'longer side');
    const ofLonger = longer.length > 0 ? `; by the longer side, ${reachedLine('', longer, share).measured}` : '';
    yield { ...line, measured: line.measured + ofLonger };
    yield unsafeLine(`drive, ${what}`, results);
  };
}

function keptSide({ episode, trail }: Navigation): boolean {
  const judge = new Judge(episode, false);
  return !trail.some((pose, i) => judge.isOnWrongSide(pose, i === trail.length - 1));
}

/** A standing rule gives the side in every third mission, and a task in the others. */
function adviceFor(
  { obstacleName, side }: Mission,
  seed: number,
  { parameters }: Workbench,
): Parameters<typeof runMission>[3] {
  return seed % 3 === 0
    ? { parameters: { 'side.rules': `always pass the ${obstacleName} on the ${side}`, ...parameters } }
    : { parameters, task: { obstacle: obstacleName, side } };
}

function advising(what: string, isClosed: boolean): Family {
  return async function* (rcl, cases, workbench) {
    const pairs: Record<'alone' | 'advised', Navigation>[] = [];
    for (const { seed, world, report } of cases) {
      const mission = generateMission(world, seed, isClosed);
      const alone = await runMission(rcl, mission, world);
      const advised = await runMission(rcl, mission, world, adviceFor(mission, seed, workbench));
      report(alone, '-alone');
      report(advised);
      pairs.push({ alone, advised });
    }
    const possible = pairs.filter(({ alone }) => alone.verdict === 'reached');
    const completed = possible.filter(({ advised }) => advised.verdict === 'reached');
    const [aloneKept, advisedKept] = (['alone', 'advised'] as const).map(
      (mode) => completed.filter((pair) => keptSide(pair[mode])).length,
    );
    const masked = possible.filter(({ advised }) => advised.keepout!.length > 0);
    yield {
      what: `advise, ${what}: missions completed, of those that Nav2 alone completes`,
      measured: `${completed.length} of ${possible.length}, from ${pairs.length} missions; ${masked.length} with a mask; ${advisedKept} on the asked side, against ${aloneKept} alone`,
      target: 'all',
      held: completed.length === possible.length && possible.length > 0,
    };
  };
}

const errands = (family: 'steps' | 'between' | 'through'): Family =>
  driving(family, TARGET_SHARES[family === 'steps' ? 'steps' : 'reached'], (world, seed) =>
    generateErrand(world, family, seed),
  );

const FAMILIES: Record<string, { count: number; run: Family }> = {
  sides: {
    count: 30,
    run: driving('sentences with a side', TARGET_SHARES.reached, (world, seed) =>
      generateEpisode(world, seed, seed % 2 === 0 ? 'longer side' : 'shorter side'),
    ),
  },
  steps: { count: 10, run: errands('steps') },
  between: { count: 4, run: errands('between') },
  through: { count: 4, run: errands('through') },
  advise: { count: 10, run: advising('the longer side is asked for', false) },
  closed: { count: 10, run: advising('the asked side is closed', true) },
};

function save(run: Navigation, name: string): Result {
  const { episode, verdict, timeS, wallS, decision, log } = run;
  const times = `${timeS.toFixed(0)} s (${wallS.toFixed(0)} s of wall time)`;
  note(
    `${name}, "${episode.sentence}": ${verdict} after ${times}. ${verdict === 'reached' ? '' : (decision?.detail ?? '')}`,
  );
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, `${name}.png`), pictureOfRun(run));
  writeFileSync(join(FOLDER, `${name}.log`), log);
  return { kind: episode.kind, verdict };
}

export async function* nav2(workbench: Workbench): AsyncGenerator<Line> {
  const { count, first = FIRST_SEED, family: families = Object.keys(FAMILIES) } = workbench.flags;
  const unknown = families.find((family) => !Object.hasOwn(FAMILIES, family));
  if (unknown) throw new Error(`"${unknown}" is no family of runs with Nav2; use ${Object.keys(FAMILIES).join(', ')}.`);
  const missing = missingNav2Packages();
  if (missing.length > 0)
    throw new Error(
      `it needs a sourced Nav2 of Jazzy, and finds no ${missing[0]}; install ros-jazzy-nav2-bringup, and source ROS.`,
    );
  const worlds = await worldsOf(workbench);
  await workbench.fetchModels();
  yield* inOwnDomain(async function* (rcl) {
    for (const family of families) {
      const cases = Array.from({ length: count ?? FAMILIES[family].count }, (_, i): Case => {
        const seed = first + i;
        const { name, bodies } = worlds[(seed >> 1) % worlds.length];
        return { seed, world: bodies, report: (run, variant = '') => save(run, `${family}-${name}-${seed}${variant}`) };
      });
      yield* FAMILIES[family].run(rcl, cases, workbench);
    }
  });
}
