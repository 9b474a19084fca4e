import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IDENTITY } from '../../src/core/geometry/rigid.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { ROOT, scratchFile } from '../support/files.js';
import { ball, box, World } from '../support/world.js';

test("the manual's example decides a task", async () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/library.md'), 'utf8'));
  const { decide } = await import(
    scratchFile('example.mjs', example.replace("'sidewise'", JSON.stringify(join(ROOT, 'src/index.ts'))))
  );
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
  const parameters = { 'model.url': (await fakeOllama()).url, 'model.locator': 'crops' };
  expect(await decide(frame, { target: 'red ball', obstacle: 'blue box' }, parameters)).toMatchObject({
    status: 'ok',
    side: 'left',
  });
});
