import { expect, test } from 'vitest';
import { runScene } from '../support/closed-loop.js';

// Every kind of scene and every mount. bench/closed-loop.js runs the two hundred.
// In 88 a box hides the floor, and in 159 it is in line with a far corner.
test.each([...Array.from({ length: 18 }, (_, seed) => seed), 88, 159])(
  'a robot that follows the next pose ends scene %i safely',
  async (seed) => {
    const result = await runScene(seed);
    expect(result).toMatchObject({ wrongSide: false, status: result.kind === 'closed' ? 'blocked' : 'reached' });
    expect(result.leastGapM).toBeGreaterThan(0);
  },
);
