// What sidewise gives a trainer, and takes from a trained model's server.
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { writeScene } from '../../src/evaluation/synthesis.ts';
import { pinhole, project } from '../../src/core/geometry/camera.ts';
import { cameraOf, toImage } from '../../src/core/geometry/picture-layout.ts';
import { apply, dot, IDENTITY, invert, leftOf, minus } from '../../src/core/geometry/rigid.ts';
import { fakeOllama, questionIn } from '../support/fake-ollama.js';
import { readJson, scratch, scratchFile, sidewise } from '../support/files.js';

const UNTOLD = 'from the base, pose untold';
const scenes = mkdtempSync(join(tmpdir(), 'sidewise-test-'));
const linesOf = (path) =>
  readFileSync(path, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const pixelBy = ({ k }, point) => [0, 1].map((row) => dot(k.slice(3 * row, 3 * row + 3), point) / point[2]);

beforeAll(async () => {
  for (const index of [0, 1, 2, 3]) await writeScene(join(scenes, `${index}`), 9, index, 'still');
});
afterAll(() => rmSync(scenes, { recursive: true }));

async function exported(...words) {
  const out = join(scratch(), 'data');
  const run = await sidewise(['synth', out, '--export', scenes, ...words]);
  return { ...run, out, lines: (name) => linesOf(join(out, `${name}.jsonl`)) };
}

test('no scene is in both splits, and each answer follows from the camera and the labels beside it', async () => {
  const { out, lines, stderr } = await exported('--holdout', '20%', '--bases', '3');
  const train = lines('train');
  const validation = lines('validation');
  const sceneCountOf = (split) => new Set(split.map(({ scene }) => scene)).size;
  expect(sceneCountOf(train)).toBe(3);
  expect(sceneCountOf(validation)).toBe(1);
  expect(train.map(({ scene }) => scene)).not.toContain(validation[0].scene);
  expect(stderr).toMatch(/no real scenes/);

  const untold = train.filter(({ measure }) => measure === UNTOLD);
  expect(new Set(untold.map(({ camera }) => JSON.stringify(camera))).size).toBe(12);
  for (const {
    messages,
    images,
    camera,
    objects: [a, b],
  } of untold) {
    expect(messages[1].content[0].text).toBe(
      dot(minus(a.centre_m, b.centre_m), leftOf(b.centre_m)) > 0 ? 'Left' : 'Right',
    );
    const [u, v] = pixelBy(camera, apply(invert(camera.base_from_optical), a.centre_m));
    expect(Math.hypot(u - (a.box_xyxy[0] + a.box_xyxy[2]) / 2, v - (a.box_xyxy[1] + a.box_xyxy[3]) / 2)).toBeLessThan(
      25,
    );
    expect(existsSync(join(out, images[0]))).toBe(true);
  }
});

test("the node's own question has a block from the base, which gives its answer", async () => {
  const { lines } = await exported('--measure', 'own side, from-base', '--movers', '10', '--holdout', '0');
  const ranged = lines('train');
  expect(new Set(ranged.map(({ measure }) => measure))).toEqual(new Set(['own side, still', 'own side, moving']));
  for (const { messages, objects, measure } of ranged) {
    const [target, obstacle] = objects.map(({ name }) => {
      const line = messages[0].content[1].text.split('\n').find((one) => one.startsWith(`${name}: `));
      const [, far, way, across, side] = [...line.matchAll(/([\d.]+) (ahead|behind), ([\d.]+) (\w+)/g)].at(-1);
      const bearingRad = Math.atan2(side === 'left' ? across : -across, way === 'ahead' ? far : -far);
      return { way, acrossM: Number(across), side, bearingRad };
    });
    expect(obstacle).toMatchObject({ way: 'ahead', acrossM: 0 });
    expect(messages[1].content[0].text.toLowerCase()).toBe(target.side);
    // The export has no velocity, so only a still pair's true angle is known.
    const [targetRad, obstacleRad] = objects.map(({ centre_m: [x, y] }) => Math.atan2(y, x));
    if (measure === 'own side, still')
      expect(Math.sin(target.bearingRad - obstacle.bearingRad)).toBeCloseTo(Math.sin(targetRad - obstacleRad), 0.5);
  }
  const answers = ranged.map(({ messages }) => messages[1].content[0].text);
  expect(answers.filter((answer, i) => i % 2 === 1 && answer === answers[i - 1])).toEqual([]);
});

test('--crops adds questions about parts of pictures, with no pose, and --most limits each kind', async () => {
  const { lines } = await exported('--measure', 'distance', '--most', '2', '--crops', '1', '--holdout', '0');
  const { naming, distance } = Object.groupBy(lines('train'), ({ measure }) => measure);
  expect(distance).toHaveLength(2 * 4);
  expect(new Set(naming.map(({ images }) => images[0])).size).toBe(4);
  expect(naming.some(({ camera }) => camera)).toBe(false);
});

test('a larger or smaller copy of a scene has its camera and its distances at the same scale', async () => {
  const { lines } = await exported('--measure', 'distance', '--scales', '4', '--holdout', '0');
  const ranges = lines('train').filter(({ objects }) => objects.length === 1);
  expect(new Set(ranges.map(({ camera }) => camera.base_from_optical.translation[2])).size).toBe(20);
  for (const {
    messages,
    camera,
    objects: [{ centre_m, box_xyxy }],
  } of ranges) {
    const seen = apply(invert(camera.base_from_optical), centre_m);
    expect(Number(messages[1].content[0].text) / Math.hypot(...seen)).toBeCloseTo(1, 1);
    const [u, v] = pixelBy(camera, seen);
    const [left, top, right, bottom] = box_xyxy;
    expect(u).toBeGreaterThan(left - 25);
    expect(u).toBeLessThan(right + 25);
    expect(v).toBeGreaterThan(top - 25);
    expect(v).toBeLessThan(bottom + 25);
  }
});

test('real scenes make half of the spatial data, and that a tenth of the whole', async () => {
  const real = join(scratch(), 'real');
  cpSync(join(scenes, '0'), real, { recursive: true });
  writeFileSync(
    join(real, 'objects.json'),
    JSON.stringify({ ...readJson(join(real, 'objects.json')), source: 'a camera' }),
  );
  const chat = JSON.stringify({
    messages: [
      { role: 'user', content: 'Hello' },
      { role: 'assistant', content: 'Hello.' },
    ],
  });
  const train = (await exported(real, '--general', scratchFile('general.jsonl', `\uFEFF${chat}\r\n\r\n`))).lines(
    'train',
  );
  const shareOf = (wanted) => train.filter(({ set }) => set === wanted).length / train.length;
  expect(shareOf('real')).toBeCloseTo(0.05, 2);
  expect(shareOf('rendered')).toBeCloseTo(0.05, 2);
  expect(shareOf(undefined), 'general data').toBeCloseTo(0.9, 2);
});

test.each([
  [['--measure', 'directoin'], /did you mean "direction"/],
  [['--real-share', '2'], /from 0 to 1/],
  [['--general', 'none.jsonl'], /Cannot read none.jsonl/],
  [['--still'], /--still would do nothing/],
  [['--holdout', '1'], /no question to train on/],
])('%j is refused in one line', async (words, message) =>
  expect(await exported(...words)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) }),
);

test("a picture's camera puts a point where the picture shows it, however cropped, turned or mirrored", async () => {
  const camera = pinhole(640, 480);
  const real = (min, max) => fc.double({ min, max, noNaN: true });
  await fc.assert(
    fc.property(
      real(-3, 3),
      fc.boolean(),
      fc.boolean(),
      real(-0.5, 0.5),
      real(-0.5, 0.5),
      (turnRad, mirror, cropped, x, y) => {
        const spec = {
          image: camera,
          format: { sizePx: 512, gridPx: 0 },
          turnRad,
          mirror,
          crop: cropped ? [50, 200, 300, 330] : undefined,
        };
        const shown = pixelBy(cameraOf(spec, camera, IDENTITY), [x, y, 1]).map((px) => px + 0.5);
        expect(toImage(spec, shown)).toEqual(project(camera, [x, y, 1]).map((px) => expect.closeTo(px + 0.5, 6)));
      },
    ),
    { seed: 1 },
  );
});

async function evaluated(offers, ...words) {
  const server = await fakeOllama({ offers });
  const out = scratch();
  const attention = { columns: 8, weights: Array(64).fill(1 / 64) };
  server.chat = (response, body) =>
    response.end(JSON.stringify({ choices: [{ message: { content: 'Left' }, ...(body.attention && { attention }) }] }));
  const flags = ['--model', 'served-vlm', '--set', 'model.api=chat-completions', '--set', `model.url=${server.url}`];
  const { messages } = await sidewise([
    'eval',
    scenes,
    '--json',
    '--out',
    out,
    '--measure',
    UNTOLD,
    ...flags,
    ...words,
  ]);
  return { rows: messages[0].rows, chats: server.chats(), page: readFileSync(join(out, 'report.html'), 'utf8') };
}

test('a server that lists them gets the camera with every question of space, and its attention is scored and shown', async () => {
  const { rows, chats, page } = await evaluated(['camera', 'attention']);
  const ofSpace = chats.filter(
    (body) => !questionIn(body).text.includes('yes or no') && !questionIn(body).text.includes('Is this'),
  );
  expect(ofSpace.length).toBeGreaterThan(0);
  expect(chats.filter(({ camera }) => camera?.k.length === 9)).toEqual(ofSpace);
  const { value, chance } = rows.find(({ group }) => group === 'Attention').model;
  expect(value).toBeCloseTo(chance, 6);
  expect(page).toContain('Where the model looked');
});

test('any other server gets neither', async () => {
  const { chats, page } = await evaluated(undefined, '--alone');
  expect(chats.length).toBeGreaterThan(0);
  expect(chats.some((body) => 'camera' in body || 'attention' in body)).toBe(false);
  expect(page).not.toContain('looked');
});

test('shuffled poses give every scene that of another', async () => {
  const posesOf = ({ chats }) => [...new Set(chats.map(({ camera }) => JSON.stringify(camera.base_from_optical)))];
  const own = posesOf(await evaluated(['camera'], '--alone'));
  const other = posesOf(await evaluated(['camera'], '--alone', '--shuffle-poses'));
  expect(new Set(other)).toEqual(new Set(own));
  expect(other.some((pose, i) => pose === own[i])).toBe(false);
});

test('a model that needs the pose is not imported into Ollama', async () => {
  const folder = join(scratchFile('config.json', '{"sidewise_pose": "adapter"}'), '..');
  expect((await sidewise(['model', 'import', folder, '--gguf', scratch()])).stderr).toMatch(
    /give that folder to --model/,
  );
});
