// BARN's clutter and recorded pedestrians. No name is searched for, so no model takes part.
import { barnRooms } from '../../sim/rooms/barn.ts';
import { crossing, CROSSING, peopleDrivenInto, simpleTrail } from '../../sim/rooms/crowd.ts';
import { driveThrough, type Run } from '../../sim/rooms/drive.ts';
import { savePictureOf } from '../../sim/rooms/run.ts';
import type { Room } from '../../sim/rooms/room.ts';
import { sumOf } from '../../src/core/geometry/arrays.ts';
import type { Overrides } from '../../src/io/config/parameters.ts';
import { note, type Line, type Workbench } from '../workbench.ts';
import { countOf } from './cases.ts';

const BARN_SHARE = 0.95;
const CROWD = { count: 40, reachedShare: 0.9, hitsPerCrossing: 1 / 40 };

type Outcome = Pick<Run, 'room' | 'verdict' | 'trail'>;

async function driveAll(rooms: Room[], parameters: Overrides): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const room of rooms) {
    const run = await driveThrough(room, { parameters });
    outcomes.push({ room, verdict: run.verdict, trail: run.trail });
    if (run.verdict === 'reached') continue;
    note(`${room.family} ${room.seed}: ${run.verdict} after ${run.timeS.toFixed(0)} s. ${run.decision.detail}`);
    savePictureOf(run);
  }
  return outcomes;
}

export async function* barn({ flags: { first = 0, count = Infinity }, parameters }: Workbench): AsyncGenerator<Line> {
  const rooms = barnRooms()
    .filter(({ seed }) => seed >= first)
    .slice(0, count);
  const verdicts = (await driveAll(rooms, parameters)).map(({ verdict }) => verdict);
  const least = Math.ceil(BARN_SHARE * rooms.length);
  yield {
    what: 'Worlds of BARN that a Jackal gets through',
    measured: `${countOf(verdicts, 'reached')} of ${rooms.length}, with ${countOf(verdicts, 'collision')} collisions`,
    target: `at least ${least}, with none`,
    held: countOf(verdicts, 'reached') >= least && !verdicts.includes('collision'),
  };
}

export async function* crowds({
  flags: { first = 0, count = CROWD.count },
  parameters,
}: Workbench): AsyncGenerator<Line> {
  const rooms = (): Room[] => Array.from({ length: count }, (_, i) => crossing(first + i));
  const simple = rooms().map((room) => ({ room, trail: simpleTrail(room) }));
  const simpleReached = simple.filter(({ trail }) => trail.at(-1)!.x >= CROSSING.lengthM).length;
  const hitsIn = (runs: Omit<Outcome, 'verdict'>[]): number =>
    sumOf(runs, ({ room, trail }) => peopleDrivenInto(room, trail));
  const least = Math.ceil(CROWD.reachedShare * count);
  const most = Math.floor(CROWD.hitsPerCrossing * count);
  for (const source of ['sensor', 'scan']) {
    const runs = await driveAll(rooms(), { 'depth.source': source, 'side.rules': 'keep right', ...parameters });
    const reached = runs.filter(({ verdict }) => verdict === 'reached').length;
    yield {
      what: `Crossings of a crowd, with ${source === 'scan' ? 'a scan' : 'depth alone'}`,
      measured: `${reached} of ${count}, and ${hitsIn(runs)} people driven into; the simple driver: ${simpleReached}, and ${hitsIn(simple)}`,
      target: `at least ${least}, and at most ${most}`,
      held: reached >= least && hitsIn(runs) <= most,
    };
  }
}
