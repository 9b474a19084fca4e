// The manual's example, as it is today and as each release printed it.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IDENTITY } from '../../src/core/geometry/rigid.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { ROOT, scratch } from '../support/files.js';
import { released } from '../support/surface.js';
import { ball, box, World } from '../../sim/world.ts';

const [, TODAY] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/library.md'), 'utf8'));

/** Imports a program from a project in which `sidewise` is this checkout. */
function importProgram(source) {
  const project = scratch();
  const installed = join(project, 'node_modules/sidewise');
  mkdirSync(installed, { recursive: true });
  writeFileSync(join(installed, 'package.json'), '{"type": "module", "exports": "./index.js"}');
  writeFileSync(join(installed, 'index.js'), `export * from ${JSON.stringify(join(ROOT, 'src/index.ts'))};`);
  writeFileSync(join(project, 'program.mjs'), source);
  return import(join(project, 'program.mjs'));
}

test.each([
  ['this manual', TODAY],
  ['4179d28', readFileSync(released('4179d28/library.mjs'), 'utf8')],
  ['e512b9e', readFileSync(released('e512b9e/library.mjs'), 'utf8')],
])('the example of %s decides a task, unchanged', async (_, source) => {
  const { decide } = await importProgram(source);
  const world = new World();
  const { color, depth } = world.shoot(1, [box('blue box', 2, 0), ball('red ball', 3, 0.9, 0.5)]);
  const frame = {
    stampNs: 10n ** 9n,
    camera: world.camera,
    color,
    depth: { depthM: new Float32Array(depth.data.buffer), columns: 160, rows: 120, stride: 1 },
    fixedFromOptical: world.baseFromOptical,
    fixedFromBase: IDENTITY,
    body: [],
  };
  const parameters = { 'model.url': (await fakeOllama()).url };
  expect(await decide(frame, { target: 'red ball', obstacle: 'blue box' }, parameters)).toMatchObject({
    status: 'ok',
    side: 'left',
  });
});
