// What fine-tuning teaches, asked of the model alone: sides, distances, and motion from the memory block.
import { mkdtemp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { progressBar } from '../../src/cli/output.ts';
import { readScene, thingsOf, type TrueScene } from '../../src/evaluation/dataset.ts';
import type { Result } from '../../src/evaluation/evaluate-scene.ts';
import { readLabels } from '../../src/evaluation/labels.ts';
import { turnsRad, withBaseTurned } from '../../src/evaluation/poses.ts';
import { namesIn, type EvalQuestion, type Measure } from '../../src/evaluation/question.ts';
import { balanced, bothWays, pairsOf, SIDES, type Tally } from '../../src/evaluation/questions/choosing.ts';
import { directionOf } from '../../src/evaluation/questions/level-one.ts';
import { sideWithoutPose } from '../../src/evaluation/questions/level-two.ts';
import { questionsAbout } from '../../src/evaluation/questions/question-set.ts';
import { score, type Figure } from '../../src/evaluation/report/scores.ts';
import { cellOf, numberOf } from '../../src/evaluation/report/table.ts';
import { evaluate } from '../../src/evaluation/run.ts';
import { readWorld } from '../../src/evaluation/worlds/gltf.ts';
import { writeWorldScene } from '../../src/evaluation/worlds/scenes.ts';
import { checkParameters } from '../../src/io/config/parameters.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { shared } from '../../sim/shared.ts';
import { KINDS } from '../../sim/worlds/kinds.ts';
import type { Line, Workbench } from '../workbench.ts';
import { sampleOf } from './cases.ts';
import { peopleScenes } from './people-scenes.ts';
import { FRAMES } from './real-frames.ts';

/** Its halves, if it has any, are reported apart and together. */
interface Place {
  name: string;
  halves: Record<string, TrueScene[]>;
}

interface Target {
  text: string;
  isMet(figure: Figure): boolean;
}

type Asked = Map<TrueScene, EvalQuestion[]>;

const FROM_BASE = 'from the base, pose untold';
const MOTION: Record<string, Measure> = {
  'with the block': 'motion, with memory',
  'without it': 'motion, no memory',
  "with another's": 'motion, wrong memory',
};
const MIN_MOTION_QUESTIONS = 100;
const TURNS = 4;
/** No training data may have this seed. */
const WORLD = { seed: 39_999, stillScenes: 10, movingScenes: 12 };

const atLeast = (share: number, minCount = 1): Target => ({
  text: `at least ${100 * share}%${minCount > 1 ? ` of ${minCount} or more` : ''}`,
  isMet: ({ value, unanswered, n }) => value * (1 - unanswered) >= share && n >= minCount,
});
const atMost = (share: number): Target => ({ text: `at most ${100 * share}%`, isMet: ({ value }) => value <= share });
const CHANCE: Target = {
  text: 'chance',
  isMet: ({ interval: [low, high], chance }) => low <= chance && chance <= high,
};

/** The tote's things are thin or clear, so their positions are those of its floor. That is good enough for a side. */
async function realScene(frame: string, { parameters }: Workbench): Promise<TrueScene> {
  const scene = await readScene(shared('real', frame), settingsFrom(parameters));
  if (!frame.startsWith('tote')) return scene;
  const labels = readLabels(join(scene.folder, 'objects.json'));
  const objects = labels.objects.map((object) => ({ ...object, note: undefined }));
  return { ...scene, things: thingsOf({ ...labels, objects }, scene.baseFromOptical) };
}

async function realPlace(name: string, folders: RegExp, workbench: Workbench): Promise<Place> {
  const scenesOf = (half: 'tuned' | 'heldOut'): Promise<TrueScene[]> => {
    const frames = [...FRAMES.tables[half], ...FRAMES.rooms[half]].filter((frame) => folders.test(frame));
    return Promise.all(sampleOf(frames, workbench.flags.count).map((frame) => realScene(frame, workbench)));
  };
  return { name, halves: { tuned: await scenesOf('tuned'), 'held out': await scenesOf('heldOut') } };
}

/** One for each --world. */
async function renderedPlaces(part: string, { flags, scratch, parameters }: Workbench): Promise<Place[] | undefined> {
  if (!flags.world) return undefined;
  const isStill = part !== 'motion';
  const places: Place[] = [];
  for (const path of flags.world) {
    const world = await readWorld(path, KINDS);
    const scenes: TrueScene[] = [];
    for (let index = 0; index < (flags.count ?? (isStill ? WORLD.stillScenes : WORLD.movingScenes)); index++) {
      const folder = await mkdtemp(join(scratch, part));
      await writeWorldScene(folder, world, { seed: WORLD.seed, index, isStill });
      scenes.push(await readScene(folder, settingsFrom(parameters)));
    }
    places.push({ name: basename(path), halves: { all: scenes } });
  }
  return places;
}

const scenesIn = (places: Place[]): TrueScene[] => places.flatMap(({ halves }) => Object.values(halves).flat());

function askedIn(scenes: TrueScene[], questionsOf: (scene: TrueScene, tally: Tally) => EvalQuestion[]): Asked {
  const tally: Tally = new Map();
  return new Map(scenes.map((scene) => [scene, questionsOf(scene, tally)]));
}

/** A prompt that comes twice is asked once. */
async function answersTo(questions: Asked, { parameters, scratch }: Workbench): Promise<Result[]> {
  const sheets = await evaluate({
    scenes: [...questions.keys()],
    questions,
    models: [checkParameters(parameters)],
    out: await mkdtemp(join(scratch, 'replies')),
    parallel: 1,
    alone: true,
    progress: progressBar(),
    warn: console.error,
  });
  return sheets.flatMap(({ results }) => results);
}

/** All poses of one picture count as one scene, since their answers are correlated. */
function figureOf(results: Result[], measure: Measure, scenes: TrueScene[]): Figure | undefined {
  const own = results.flatMap((result) => {
    const scene = scenes.find(({ folder }) => folder === result.scene.folder);
    return scene && result.question.measure === measure ? { ...result, scene } : [];
  });
  return score(own).at(0)?.model;
}

function lineOf(what: string, place: Place, results: Result[], measure: Measure, target: Target): Line {
  const unit = measure === 'distance' ? 'error' : 'accuracy';
  function textOf(figure?: Figure): string {
    if (!figure) return 'no questions';
    return `${cellOf(figure, unit)} of ${figure.n}${unit === 'error' ? `, chance ${numberOf(figure.chance, unit)}` : ''}`;
  }
  const whole = figureOf(results, measure, scenesIn([place]));
  const halves = Object.entries(place.halves).map(
    ([half, some]) => `${half} ${textOf(figureOf(results, measure, some))}`,
  );
  return {
    what: `${place.name}: ${what}`,
    measured: [textOf(whole), ...(halves.length > 1 ? halves : [])].join('; '),
    target: target.text,
    held: whole !== undefined && target.isMet(whole),
  };
}

const everyPairIn = (scene: TrueScene, tally: Tally): EvalQuestion[] => [
  ...bothWays(pairsOf(scene.things)).flatMap((pair) => sideWithoutPose(scene, pair) ?? []),
  ...pairsOf(scene.things).flatMap((pair) => balanced(pair, (ordered) => directionOf(scene, ordered), tally)),
];

/**
 * The robot is taken round the things, and the model gets its new pose. Scored for the new place, that pose is true.
 * Scored for the real place, the same answers are those to a wrong pose.
 */
function roundTheThings(scenes: TrueScene[]): { moved: Asked; misled: Asked } {
  const [moved, misled]: Asked[] = [new Map(), new Map()];
  const real = askedIn(scenes, (scene, tally) =>
    pairsOf(scene.things).flatMap((pair) => balanced(pair, (ordered) => sideWithoutPose(scene, ordered), tally)),
  );
  for (const [scene, questions] of real)
    for (const turned of turnsRad(TURNS).map((turnRad) => withBaseTurned(scene, turnRad))) {
      const clear = bothWays(pairsOf(turned.things)).flatMap((pair) => sideWithoutPose(turned, pair) ?? []);
      moved.set(
        turned,
        clear.filter(({ text }) => questions.some((one) => one.text === text)),
      );
      misled.set({ ...scene, baseFromOptical: turned.baseFromOptical }, questions);
    }
  return { moved, misled };
}

export async function* taughtSides(workbench: Workbench): AsyncGenerator<Line> {
  const worlds = await renderedPlaces('sides', workbench);
  const tables = worlds ?? [await realPlace('Franka and tote', /^(franka|tote)/, workbench)];
  const rooms = worlds ? [] : [await realPlace('real rooms', /^rooms/, workbench)];
  const franka = worlds ? [] : [await realPlace('Franka', /^franka/, workbench)];
  const real = askedIn(scenesIn([...tables, ...rooms]), everyPairIn);
  const { moved, misled } = roundTheThings(scenesIn(tables));
  // In the order of their pictures, so that each is encoded once.
  const all = [...real, ...moved, ...misled].sort(([a], [b]) => a.folder.localeCompare(b.folder));
  const results = await answersTo(new Map(all), workbench);
  const to = (asked: Asked): Result[] => results.filter(({ scene }) => asked.has(scene));
  for (const place of tables) {
    yield lineOf('from the base, with its pose', place, to(real), FROM_BASE, atLeast(0.85));
    yield lineOf(`from ${TURNS} other bases, with their poses`, place, to(moved), FROM_BASE, atLeast(0.85));
    yield lineOf('from the base, with a wrong pose', place, to(misled), FROM_BASE, CHANCE);
  }
  for (const place of [...franka, ...rooms])
    yield lineOf('from the base, with its pose', place, to(real), FROM_BASE, atLeast(0.85));
  for (const place of worlds ?? [...franka, ...rooms])
    yield lineOf('direction in the picture', place, to(real), 'direction', atLeast(0.9));
}

export async function* taughtDistances(workbench: Workbench): AsyncGenerator<Line> {
  const places = (await renderedPlaces('distances', workbench)) ?? [await realPlace('real rooms', /^rooms/, workbench)];
  const asked = askedIn(scenesIn(places), (scene, tally) => questionsAbout(scene, tally, ['distance']));
  const results = await answersTo(asked, workbench);
  for (const place of places) yield lineOf('median distance error', place, results, 'distance', atMost(0.3));
}

/** The tangent of a thing's bearing to the left, by the last place in its line, which for a mover is that in 1 s. */
function forecastIn(prompt: string, name: string): number {
  const line = prompt.split('\n').find((one) => one.startsWith(`${name}: `)) ?? '';
  const places = [...line.matchAll(/([\d.]+) ahead, ([\d.]+) (left|right)/g)];
  const [, ahead, across, side] = places.at(line.includes('in 1 s') ? -1 : 0) ?? [];
  return ((side === 'left' ? 1 : -1) * Number(across)) / Number(ahead);
}

/** What a reader who makes no mistake would answer from the block. */
function byForecast(result: Result): Result {
  const { a, b } = result.question.subject as { a: string; b: string };
  const leftward = forecastIn(result.prompt!, a) - forecastIn(result.prompt!, b);
  return { ...result, answer: Number.isNaN(leftward) ? undefined : SIDES[Number(leftward < 0)] };
}

/** In half of them the two things pass each other, or the side that the picture shows would beat chance. */
function motionQuestionsIn(scenes: TrueScene[]): Asked {
  const all = scenes.flatMap((scene) =>
    questionsAbout(scene, new Map(), ['motion, no memory']).map((question) => {
      const [a, b] = namesIn(question.subject).map((name) => scene.things.find((thing) => thing.name === name)!);
      return { scene, question, passes: SIDES[Number(a.pixel[0] > b.pixel[0])] !== question.truth };
    }),
  );
  const [fewer, more] = [true, false]
    .map((passes) => all.filter((one) => one.passes === passes))
    .sort((a, b) => a.length - b.length);
  // A further picture costs as much as many questions.
  const isAskedAbout = ({ scene }: { scene: TrueScene }): number => Number(fewer.some((one) => one.scene === scene));
  const chosen = [...fewer, ...more.toSorted((a, b) => isAskedAbout(b) - isAskedAbout(a)).slice(0, fewer.length)];
  return askedIn([...new Set(chosen.map(({ scene }) => scene))], (scene) =>
    Object.values(MOTION).flatMap((measure) =>
      chosen.filter((one) => one.scene === scene).map(({ question }) => ({ ...question, measure })),
    ),
  );
}

export async function* taughtMotion(workbench: Workbench): AsyncGenerator<Line> {
  const { flags, scratch } = workbench;
  const places = (await renderedPlaces('motion', workbench)) ?? [
    {
      name: 'people',
      halves: { all: sampleOf(await peopleScenes(await mkdtemp(join(scratch, 'people'))), flags.count) },
    },
  ];
  const results = await answersTo(
    new Map(places.flatMap((place) => [...motionQuestionsIn(scenesIn([place]))])),
    workbench,
  );
  const skilled = atLeast(0.9, flags.count || flags.world ? 1 : MIN_MOTION_QUESTIONS);
  for (const place of places) {
    for (const [how, measure] of Object.entries(MOTION))
      yield lineOf(`in 1 s, ${how}`, place, results, measure, measure === 'motion, with memory' ? skilled : CHANCE);
    const what = "in 1 s, the block's own forecast, which is the ceiling";
    yield lineOf(what, place, results.map(byForecast), 'motion, with memory', skilled);
  }
}

export async function* taught(workbench: Workbench): AsyncGenerator<Line> {
  for (const part of [taughtSides, taughtDistances, taughtMotion]) yield* part(workbench);
}
