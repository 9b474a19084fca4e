// `./run node bench/sentences.js [SET...]`: how many sentences are read rightly. The sets are in bench/sentences.
import { readSet } from '../test/support/sentences.js';

for (const set of process.argv.length > 2 ? process.argv.slice(2) : ['tuned', 'held-out']) {
  const results = readSet(set);
  const { right = [], refused = [], misread = [] } = Object.groupBy(results, ({ verdict }) => verdict);
  for (const { verdict, say, read } of [...refused, ...misread])
    console.log(`${verdict}: ${say}\n  ${JSON.stringify(read)}`);
  console.log(
    `${set}: ${right.length} of ${results.length} right, ${refused.length} refused, ${misread.length} misread`,
  );
}
