import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { noShared } from './sim/shared.ts';

// Tests start hundreds of processes, and each would spend half a second on stripping types and compiling.
process.env.NODE_COMPILE_CACHE ??= join(import.meta.dirname, 'node_modules/.cache/node');

// Only the tests of real models may use the real encoder, whatever this machine has in its cache.
const withColorEncoder = (name) => ({
  env: { HF_ENDPOINT: 'http://127.0.0.1:1', SIDEWISE_CACHE: join(tmpdir(), `sidewise-test-${name}-${process.pid}`) },
  globalSetup: ['test/support/encoder-cache.js'],
});

// The projects run one after another. The model wants the machine to itself.
const project = (name, groupOrder, test) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.js`],
    sequence: { groupOrder },
    execArgv: ['--disable-warning=ExperimentalWarning'],
    ...(name !== 'model' && withColorEncoder(name)),
    ...test,
  },
});

if (noShared) console.log('Skipping the tests that read recordings: there is no folder "shared" beside the checkout.');

export default defineConfig({
  test: {
    // Node runs the TypeScript itself, as it does for users; going through Vite makes the hot loops several times slower.
    server: { deps: { external: [/\/(src|sim)\/.*\.ts$/] } },
    projects: [
      project('fast', 0, { testTimeout: 60_000, isolate: false, maxWorkers: 2 }),
      project('long', 1, { testTimeout: 120_000, maxWorkers: 2 }),
      project('ros', 2, { testTimeout: 120_000, hookTimeout: 60_000, maxWorkers: 2 }),
      project('model', 3, { testTimeout: 900_000, hookTimeout: 900_000, fileParallelism: false }),
    ].map((each) => ({ ...each, extends: true })),
  },
});
