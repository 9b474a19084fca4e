// `./run node bench/rooms.js [--count N] [--first SEED] [--kind NAME] [--family NAME] [--set NAME=VALUE]`: the closed loop
// in seeded rooms, with a scripted model. Each run that fails leaves a picture in out/rooms.
import { parseArgs } from 'node:util';
import { parseAssignment } from '../src/io/config/parameters.ts';
import { quantile } from '../src/evaluation/report/statistics.ts';
import { isSeenByScan, KINDS, roomOf } from '../test/support/rooms/drive.js';
import { FAMILIES } from '../test/support/rooms/families.js';
import { runRoom } from '../test/support/rooms/run.js';

const { values } = parseArgs({
  options: {
    count: { type: 'string', default: '130' },
    first: { type: 'string', default: '0' },
    kind: { type: 'string' },
    family: { type: 'string', multiple: true },
    set: { type: 'string', multiple: true, default: [] },
  },
});
if (values.kind && !KINDS[values.kind]) throw new Error(`--kind is one of: ${Object.keys(KINDS).join(', ')}`);
const parameters = Object.assign({}, ...values.set.map(parseAssignment));
const names = Object.keys(FAMILIES);
const results = [];
for (let seed = Number(values.first); results.length < Number(values.count); seed++) {
  if (values.family && !values.family.some((name) => names[seed % names.length].startsWith(name))) continue;
  if (parameters['depth.source'] === 'scan' && !isSeenByScan(roomOf(seed, values.kind))) continue;
  const result = await runRoom(seed, { kind: values.kind, parameters });
  results.push(result);
  if (!result.wentWell)
    console.log(`${result.family} ${seed}: ${result.verdict} after ${result.timeS.toFixed(0)} s. ${result.detail}`);
}

const share = (some) => `${some.filter(({ wentWell }) => wentWell).length} of ${some.length}`;
for (const [family, some] of Map.groupBy(results, (result) => result.family)) console.log(`${family}: ${share(some)}`);
const verdicts = [...Map.groupBy(results, ({ verdict }) => verdict)].map(
  ([verdict, some]) => `${verdict} ${some.length}`,
);
console.log(`all: ${share(results)} (${verdicts.join(', ')})`);
const detours = results.flatMap(({ detour }) => detour ?? []);
if (detours.length > 0) console.log(`way driven over the shortest, median: ${quantile(detours, 0.5).toFixed(2)}`);
const stepsMs = results.flatMap((result) => result.stepsMs);
console.log(
  `a step of the engine: median ${quantile(stepsMs, 0.5).toFixed(1)} ms, 99th percentile ${quantile(stepsMs, 0.99).toFixed(1)} ms`,
);
