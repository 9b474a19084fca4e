// `./run node bench/closed-loop.js [COUNT] [FIRST_SEED]`: the closed loop over seeded scenes, with a scripted model.
import { runScene, wentWell } from '../test/support/closed-loop.js';

const [count = 200, first = 0] = process.argv.slice(2).map(Number);
const results = [];
for (let seed = first; seed < first + count; seed++) {
  const result = await runScene(seed);
  results.push(result);
  if (!wentWell(result)) console.log(JSON.stringify(result));
}

const share = (some, status) => `${some.filter((result) => result.status === status).length} of ${some.length}`;
const { closed = [], solvable = [] } = Object.groupBy(results, ({ kind }) =>
  kind === 'closed' ? 'closed' : 'solvable',
);
console.log(`collisions: ${results.filter(({ leastGapM }) => leastGapM <= 0).length}`);
console.log(`least gap: ${Math.min(...results.map(({ leastGapM }) => leastGapM)).toFixed(3)} m`);
console.log(`wrong sides: ${results.filter(({ wrongSide }) => wrongSide).length}`);
console.log(`solvable scenes reached: ${share(solvable, 'reached')}`);
console.log(`closed scenes blocked: ${share(closed, 'blocked')}`);
