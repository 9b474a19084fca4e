// Turns the frames of a recording into labelled scenes, holding only a few seconds of them at a time.
import { join } from 'node:path';
import { isFault } from '../../core/contracts/index.ts';
import { compose, invert, length, once, toSeconds } from '../../core/geometry/index.ts';
import type { WorldModel } from '../../core/mapping/index.ts';
import { filesOf, writeFrameFolder, type FrameFiles } from '../../io/frame-folder.ts';
import type { replayInputs } from '../../runtime/replay.ts';
import { FROM_DEPTH, withPairs, type LabelledObject } from '../labels.ts';
import { folderName } from '../synthesis.ts';
import { namedThingsIn } from './names.ts';
import { sightingsIn, type Searcher, type Sighting } from './sightings.ts';
import { RECORDED } from './thresholds.ts';

export interface Moment {
  world: WorldModel;
  files(this: void): Promise<FrameFiles>;
}

export interface RecordedScene {
  now: Moment;
  /** Oldest first. Empty if no named thing moves. */
  past: Moment[];
  objects: LabelledObject[];
}

/** A view is searched only if a scene needs it. */
interface Kept extends Moment {
  sightings?: () => Promise<Sighting[]>;
}

const { history, views } = RECORDED;

const secondsBetween = (earlier: Moment | undefined, later: Moment): number =>
  earlier ? toSeconds(later.world.frame.stampNs - earlier.world.frame.stampNs) : Infinity;

export async function* momentsOf(replay: ReturnType<typeof replayInputs>, depthUnitM: number): AsyncGenerator<Moment> {
  for await (const { capture, engine } of replay) {
    const { world } = engine;
    if (!isFault(capture) && world?.frame.stampNs === capture.stampNs)
      yield { world, files: () => filesOf(world.frame, capture, depthUnitM) };
  }
}

/** One scene in each `everyS` at most, and only those with two named things. */
export async function* scenesAmong(
  moments: AsyncIterable<Moment>,
  everyS: number,
  search: Searcher,
): AsyncGenerator<RecordedScene> {
  const viewStepS = Math.min(views.maxStepS, Math.max(views.minStepS, everyS));
  let kept: Kept[] = [];
  let due: Moment[] = [];
  let last: { scene?: Moment; view?: Moment } = {};
  let earlier: Sighting[][] = [];

  async function look({ world, files }: Moment): Promise<Sighting[]> {
    const sightings = await sightingsIn(world, { frame: world.frame, image: (await files()).image }, earlier, search);
    earlier = [...earlier, sightings].slice(-RECORDED.kinds.keptViews);
    return sightings;
  }

  async function* scenesAt(some: Moment[]): AsyncGenerator<RecordedScene> {
    for (const now of some) {
      const sightings: Sighting[] = [];
      for (const one of kept)
        if (one.sightings && Math.abs(secondsBetween(one, now)) <= views.reachS)
          sightings.push(...(await one.sightings()));
      const objects = namedThingsIn(now.world, sightings);
      const hasMover = objects.some(({ velocity_mps }) => length(velocity_mps!) > 0);
      const past = kept.filter((one) => secondsBetween(one, now) > 0 && secondsBetween(one, now) <= history.lengthS);
      if (objects.length > 1) yield { now, past: hasMover ? past : [], objects };
    }
  }

  for await (const moment of moments) {
    const stepS = secondsBetween(kept.at(-1), moment);
    if (stepS <= 0) {
      // The recording starts again, with other tracks and another fixed frame.
      yield* scenesAt(due);
      [kept, due, last] = [[], [], {}];
    } else if (stepS < Math.min(history.minStepS, everyS)) continue;
    const isView = secondsBetween(last.view, moment) >= viewStepS;
    kept.push({ ...moment, sightings: isView ? once(() => look(moment)) : undefined });
    if (isView) last.view = moment;
    // Stamps jitter, and a frame that is a little early would put off the scene by a whole frame.
    if (secondsBetween(last.scene, moment) >= everyS - history.minStepS / 4) due.push((last.scene = moment));
    yield* scenesAt(due.splice(0, due.filter((one) => secondsBetween(one, moment) >= views.reachS).length));
    kept = kept.filter((one) => secondsBetween(one, due.at(0) ?? moment) <= history.lengthS);
  }
  yield* scenesAt(due);
}

/** The history's poses are in the base frame of the scene, so that the robot's own motion is not taken for a thing's. */
export async function writeRecordedScene(folder: string, { now, past, objects }: RecordedScene): Promise<void> {
  const baseFromFixed = invert(now.world.frame.fixedFromBase);
  const placed = async ({ world, files }: Moment): Promise<FrameFiles> => ({
    ...(await files()),
    baseFromOptical: compose(baseFromFixed, world.frame.fixedFromOptical),
  });
  for (const [i, moment] of past.entries())
    await writeFrameFolder(join(folder, 'history', folderName(i)), await placed(moment));
  const history_s = Object.fromEntries(past.map((moment, i) => [folderName(i), secondsBetween(moment, now)]));
  await writeFrameFolder(
    folder,
    await placed(now),
    withPairs({ frame: 'base', source: FROM_DEPTH, history_s, objects }),
  );
}
