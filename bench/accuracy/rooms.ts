// The closed loop in seeded rooms, with a scripted model. Each run that fails leaves a picture in out/rooms.
import { quantile } from '../../src/evaluation/report/statistics.ts';
import { FAMILIES } from '../../sim/rooms/families.ts';
import type { Verdict } from '../../sim/rooms/judge.ts';
import { familyOf, KINDS, type Kind } from '../../sim/rooms/kinds.ts';
import { isSeenByScan } from '../../sim/rooms/lidar.ts';
import { runRoom, type Result } from '../../sim/rooms/run.ts';
import { note, times, type Line, type Measure, type Workbench } from '../workbench.ts';
import { countOf, scaledMax } from './cases.ts';

interface RoomSet {
  kind: Kind;
  count: number;
  /** No threshold may be chosen on seeds from 20,000 on. */
  first: number;
  maxFailures: number;
  hasScan?: boolean;
}

const UNSAFE: Verdict[] = ['collision', 'fall', 'wrong side'];
const MAX_FAILURES_IN_100_OF_A_FAMILY = 10;
const MAX_DETOUR = 1.1;

async function runRooms(set: RoomSet, { flags, parameters: given }: Workbench): Promise<Result[]> {
  const { count = set.count, first = set.first, family: families } = flags;
  const unknown = families?.find((family) => !Object.hasOwn(FAMILIES, family));
  if (unknown !== undefined)
    throw new Error(`There is no family "${unknown}"; give one of: ${Object.keys(FAMILIES).join(', ')}.`);
  const parameters = { ...(set.hasScan && { 'depth.source': 'scan' }), ...given };
  const results: Result[] = [];
  for (let seed = first; results.length < count; seed++) {
    if (families && !families.includes(familyOf(seed))) continue;
    if (set.hasScan && !isSeenByScan(KINDS[set.kind](seed))) continue;
    const result = await runRoom(seed, { kind: set.kind, parameters });
    if (!result.wentWell)
      note(`${result.family} ${seed}: ${result.verdict} after ${result.timeS.toFixed(0)} s. ${result.detail}`);
    results.push(result);
  }
  return results;
}

const failuresIn = (results: Result[]): number => results.filter(({ wentWell }) => !wentWell).length;
const shareOf = (results: Result[]): string => `${results.length - failuresIn(results)} of ${results.length}`;

function successLine(set: RoomSet, results: Result[]): Line {
  const maxFailures = Math.min(results.length - 1, scaledMax(set.maxFailures, results.length, set.count));
  const families = [...Map.groupBy(results, ({ family }) => family).values()].filter((some) => failuresIn(some) > 0);
  const isWeak = (some: Result[]): boolean =>
    failuresIn(some) > scaledMax(MAX_FAILURES_IN_100_OF_A_FAMILY, some.length, 100);
  return {
    what: `Rooms from seed ${results[0].seed} that are reached, or if closed end blocked at the true blocker`,
    measured: [shareOf(results), ...families.map((some) => `${some[0].family} ${shareOf(some)}`)].join('; '),
    target:
      maxFailures === 0
        ? 'all'
        : `at least ${results.length - maxFailures}, and ${100 - MAX_FAILURES_IN_100_OF_A_FAMILY}% of each family`,
    held: failuresIn(results) <= maxFailures && !families.some(isWeak),
  };
}

function* linesOf(set: RoomSet, results: Result[]): Generator<Line> {
  const verdicts = results.map(({ verdict }) => verdict);
  const leastGapM = Math.min(...results.map((result) => result.leastGapM));
  yield successLine(set, results);
  yield {
    what: 'Unsafe runs',
    measured: `${UNSAFE.map((verdict) => `${verdict} ${countOf(verdicts, verdict)}`).join(', ')}; the smallest gap is ${leastGapM.toFixed(3)} m`,
    target: 'none',
    held: !verdicts.some((verdict) => UNSAFE.includes(verdict)),
  };
  yield {
    what: 'Runs that report `reached` in the wrong place',
    measured: `${countOf(verdicts, 'false reached')}`,
    target: 'none',
    held: !verdicts.includes('false reached'),
  };

  const detours = results.flatMap(({ detour }) => detour ?? []);
  if (set.kind !== 'usual' || detours.length === 0) return;
  const detour = quantile(detours, 0.5);
  yield {
    what: 'The way driven, at the median',
    measured: `${times(detour)} the shortest on that side`,
    target: `at most ${times(MAX_DETOUR)}`,
    held: detour <= MAX_DETOUR,
  };
}

export function roomsOf(set: RoomSet): Measure {
  return async function* (workbench) {
    yield* linesOf(set, await runRooms(set, workbench));
  };
}
