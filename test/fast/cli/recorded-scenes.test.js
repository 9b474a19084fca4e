// A scripted encoder proves the rules by which things get their names. No accuracy figure comes from it.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pixelBoxOf, yawPose } from '../../../src/core/geometry/index.ts';
import { readScene } from '../../../src/evaluation/dataset.ts';
import { blockAbout, trackedMemory } from '../../../src/evaluation/memory.ts';
import { turnsRad, withBaseTurned, wrongPosesOf } from '../../../src/evaluation/poses.ts';
import { sideWithoutPose } from '../../../src/evaluation/questions/level-two.ts';
import { sidesDecidedByMotion } from '../../../src/evaluation/questions/motion.ts';
import { momentsOf, scenesAmong, writeRecordedScene } from '../../../src/evaluation/recorded/scenes.ts';
import { checkParameters } from '../../../src/io/config/parameters.ts';
import { ball, box, settingsWith, World } from '../../../sim/world.ts';
import { scratch } from '../../support/files.js';

/** `scoreOf` gives the log-odds of a thing's own kind, by its name and the number of the view. */
async function scenesOf(at, { seconds = 1.2, everyS = 0.5, scoreOf = () => 2 } = {}) {
  const world = new World();
  const shots = [...world.film(seconds, at)];
  let view = -1;
  async function search({ name, frame: { depth, image } }, { stampNs }) {
    const { things } = shots.find((shot) => Math.abs(shot.seconds - Number(stampNs) / 1e9) < 0.01);
    const kindOf = (thing) => thing.name.split(' ').at(-1);
    if (!name) view++;
    const regions = things
      .filter((thing) => kindOf(thing) === name)
      .map((thing) => {
        const pixelAt = (cell) =>
          (Math.floor(cell / depth.columns) * image.width + (cell % depth.columns)) * depth.stride;
        const cells = Int32Array.from(depth.depthM.keys()).filter((cell) => thing.shows(pixelAt(cell)));
        return { cells, box: pixelBoxOf(cells, depth, image), score: scoreOf(thing.name, view), resembles: name };
      });
    return { kind: 'regions', regions, things: things.map((thing) => ({ label: kindOf(thing), score: 0 })) };
  }
  const replay = world.replay(shots, {}, { parameters: { 'memory.labels': false } });
  return Array.fromAsync(scenesAmong(momentsOf(replay, 0.001), everyS, search));
}

async function namesAmong(solids, options) {
  const [scene] = await scenesOf(() => ({ solids }), options);
  return scene?.objects.map(({ name }) => name).sort();
}

async function saved(scene) {
  const folder = join(scratch(), 'scene');
  await writeRecordedScene(folder, scene);
  return readScene(folder, settingsWith());
}

const PAIR = [box('blue box', 2.5, 0), ball('red ball', 2.2, 0.9)];

test('things are named by their kind, and equal ones by their colour', async () => {
  expect(await namesAmong([...PAIR, box('green box', 2.5, -1)])).toEqual(['ball', 'blue box', 'green box']);
});

test('things that only their place tells apart get no name', async () => {
  const twin = { ...box('blue box', 2.5, -1), name: 'other blue box' };
  expect(await namesAmong([...PAIR, twin, box('yellow crate', 1.4, -0.2, [0.2, 0.2, 0.2])])).toEqual(['ball', 'crate']);
});

test('a thing that only one view is sure of gets no name, and one name makes no scene', async () => {
  const scoreOf = (name, view) => (name === 'red ball' && view > 0 ? -2 : 2);
  expect(await namesAmong(PAIR, { scoreOf })).toBeUndefined();
});

test('a still scene has places in the base frame, and no history', async () => {
  const scenes = await scenesOf(() => ({ solids: PAIR, pose: yawPose([0, 0.3, 0], 0) }));
  expect(scenes).toHaveLength(3);
  const { set, things, history } = await saved(scenes[0]);
  expect({ set, history }).toEqual({ set: 'self-labelled', history: [] });
  expect(Object.fromEntries(things.map(({ name, position }) => [name, position[1]]))).toEqual({
    box: expect.closeTo(-0.3, 1),
    ball: expect.closeTo(0.6, 1),
  });
});

test("a mover's history gives the motion questions, and the robot's own motion is not in the block", async () => {
  const at = (s) => ({
    solids: [box('blue box', 3.5, 0), ball('red ball', 2.2, 0.9 - 0.5 * s)],
    pose: yawPose([0.2 * s, 0, 0], 0),
  });
  const scene = await saved((await scenesOf(at, { seconds: 1.7 })).at(-1));
  const names = scene.things.map(({ name }) => name);
  expect(sidesDecidedByMotion(scene)[0]).toMatchObject({ subject: { a: 'ball', b: 'box' }, truth: 'right' });
  const memory = await trackedMemory(scene, checkParameters({}), names);
  expect(blockAbout(['box', 'ball'], memory, {})).toMatch(/\nball: .*moving right at 0.5.*\nbox: .*still$/);
  expect(blockAbout(['box', 'ball'], memory, { sideQuestion: 'from-base' })).toMatch(
    /I face where the ball will be\.\nbox: [\d.]+ ahead, [\d.]+ left; still\nball: .*in 1 s [\d.]+ ahead, 0\.0+ \w+$/,
  );
});

test('frames of a fixed camera get wrong poses, by which half of the sides are wrong', async () => {
  const [first] = await scenesOf(() => ({ solids: PAIR }));
  const scene = await saved(first);
  const twin = { ...scene };
  const lenders = new Map([
    [scene, twin],
    [twin, scene],
  ]);
  const sideIn = (one) => sideWithoutPose(one, one.things)?.truth;
  expect(new Set(wrongPosesOf([scene, twin], lenders).values().map(sideIn))).toEqual(new Set(['left', 'right']));
  const sides = turnsRad(4).map((turnRad) => sideIn(withBaseTurned(scene, turnRad)));
  expect(sides.sort((a, b) => a.localeCompare(b))).toEqual(['left', 'left', 'right', 'right']);
});
