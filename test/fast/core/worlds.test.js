// The simulator of furnished worlds, on a small world that is made here.
import { join } from 'node:path';
import { Document, NodeIO } from '@gltf-transform/core';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gapM } from '../../../src/evaluation/worlds/body.ts';
import { photoOf } from '../../../src/evaluation/worlds/camera.ts';
import { driveThrough } from '../../../sim/worlds/drive.ts';
import { generateEpisode } from '../../../sim/worlds/generate.ts';
import { readWorld } from '../../../src/evaluation/worlds/gltf.ts';
import { ErrandJudge } from '../../../sim/worlds/errand-judge.ts';
import { Judge } from '../../../sim/worlds/judge.ts';
import { rasterise } from '../../../src/evaluation/worlds/rasteriser.ts';
import { DAYLIGHT } from '../../../src/evaluation/worlds/shader.ts';
import { trueMasksOf } from '../../../sim/worlds/true-masks.ts';
import { pixelOf, readScene } from '../../../src/evaluation/dataset.ts';
import { settingsFrom } from '../../../src/io/config/settings.ts';
import { box } from '../../../sim/world.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { mountPose, render } from '../../../src/evaluation/synthetic/render.ts';
import { readJson, scratch, scratchFile, sidewise } from '../../support/files.js';

const SOLIDS = [
  box('Floor', 0, 0, [12, 12, 0.002]),
  box('RedLocker_01', 2, 0.5, [0.5, 0.5, 1]),
  box('toy_chest', 0, 0, [0.6, 0.6, 0.5]),
  box('Footstool.001', -2, 1, [0.4, 0.4, 0.4]),
];
const FACES = [
  0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3,
];

/** One cube, which each node scales and places. */
async function worldFileWith(up) {
  const inFile = ([x, y, z]) => (up === 'z' ? [x, y, z] : [x, z, -y]);
  const document = new Document();
  const accessor = (type, values) => document.createAccessor().setType(type).setArray(values).setBuffer(buffer);
  const buffer = document.createBuffer();
  const corners = Float32Array.from({ length: 24 }, (_, i) => ((Math.floor(i / 3) >> (i % 3)) & 1) - 0.5);
  const cube = document.createPrimitive().setAttribute('POSITION', accessor('VEC3', corners));
  cube
    .setIndices(accessor('SCALAR', Uint16Array.from(FACES)))
    .setMaterial(document.createMaterial().setBaseColorFactor([1, 0, 0, 1]));
  const mesh = document.createMesh().addPrimitive(cube);
  const scene = document.createScene();
  for (const { name, centre, size } of SOLIDS)
    scene.addChild(
      document.createNode(name).setMesh(mesh).setTranslation(inFile(centre)).setScale(inFile(size).map(Math.abs)),
    );
  const path = join(scratch(), 'room.glb');
  await new NodeIO().write(path, document);
  return path;
}

const worldWith = async (up) => readWorld(await worldFileWith(up), new Map());

test.each(['y', 'z'])('a world with %s up has the depths of a ray caster, from any pose', async (up) => {
  const bodies = await worldWith(up);
  const camera = pinhole(40, 30);
  const metres = (low, high) => fc.double({ min: low, max: high, noNaN: true });
  await fc.assert(
    fc.property(
      metres(-4, 4),
      metres(-4, 4),
      metres(1.1, 2),
      metres(-180, 180),
      metres(10, 80),
      (x, y, z, yaw, pitch) => {
        const pose = mountPose({ position: [x, y, z], yaw, pitch });
        const { depthM, bodyAt } = rasterise(bodies, camera, pose);
        const cast = render(
          SOLIDS.map((solid) => ({ ...solid, color: [0, 0, 0] })),
          camera,
          pose,
        );
        const differ = [...depthM.keys()].filter(
          (pixel) =>
            cast.solidAt[pixel] >= 0 &&
            (bodyAt[pixel] !== cast.solidAt[pixel] || Math.abs(depthM[pixel] - cast.depthM[pixel]) > 1e-3),
        );
        // A ray may run along an edge.
        expect(differ.length).toBeLessThan(0.02 * depthM.length);
      },
    ),
    { seed: 1, numRuns: 30 },
  );
});

test('a body has its colour in a picture, and its outline on the floor', async () => {
  const bodies = await worldWith('z');
  const { data } = photoOf({ bodies, light: DAYLIGHT }, pinhole(3, 3), mountPose({ position: [1, 0.5, 0.5] }));
  expect([...data.subarray(12, 15)]).toEqual([153, 0, 0]);
  expect(gapM([bodies[1]], 1, 0.5)).toBeCloseTo(0.75, 1);
});

test.each([
  [0, 'reached'],
  [1, 'reached'],
  [6, 'refused'],
])('the task of seed %i, which names things by their nodes, is %s with true masks', async (seed, verdict) => {
  const episode = generateEpisode(await worldWith('y'), seed);
  expect((await driveThrough(episode, trueMasksOf(episode))).verdict).toBe(verdict);
});

test.each([
  ['collision', { x: -0.5, y: 0 }, 'ok'],
  ['wrong side', { x: 0.1, y: -1 }, 'ok'],
  ['false reached', { x: 0.1, y: 1 }, 'reached'],
  ['reached', { x: 1.2, y: 0.6 }, 'reached'],
])('the judge calls %s', async (verdict, pose, status) => {
  const bodies = await worldWith('z');
  const episode = {
    bodies,
    targets: [bodies[1]],
    obstacle: bodies[2],
    side: 'left',
    start: { x: -3, y: 0 },
    robotHeightM: 1,
    allowedM: 0.8,
  };
  expect(new Judge(episode, false).verdictAt({ pose, decision: { status }, timeS: 1, restS: 0 })).toBe(verdict);
});

describe('synth --world', () => {
  const synth = async (...words) => {
    const out = join(scratch(), 'scenes');
    return { out, ...(await sidewise(['synth', out, '--world', await worldFileWith('y'), '--count', '1', ...words])) };
  };

  test('labels each thing once, by the given name, at a place that shows inside its box', async () => {
    const names = scratchFile('names.json', JSON.stringify({ RedLocker: { names: ['cupboard'] } }));
    const { out } = await synth('--still', '--count', '4', '--names', names);
    const all = [];
    for (const index of [0, 1, 2, 3]) {
      const scene = await readScene(join(out, `000${index}`), settingsFrom());
      expect(scene.things).toHaveLength(readJson(join(scene.folder, 'objects.json')).objects.length);
      for (const {
        position,
        box: [left, top, right, bottom],
      } of scene.things) {
        const [u, v] = pixelOf(scene, position);
        expect(Math.min(u - left, right - u, v - top, bottom - v)).toBeGreaterThan(-8);
      }
      all.push(...scene.things.map(({ name }) => name));
    }
    expect(all.join()).toMatch(/cupboard/);
    expect(all.join()).not.toMatch(/locker|floor/);
  });

  test('films people who walk', async () => {
    const { history, things } = await readScene(join((await synth()).out, '0000'), settingsFrom());
    expect(history).toHaveLength(10);
    expect(things[0].name).toMatch(/^person/);
    expect(Math.hypot(...things[0].velocity)).toBeGreaterThan(0.39);
  });

  test.each([
    [() => ['--world', scratchFile('room.glb', 'text')], /Cannot read .*room.glb/],
    [() => ['--names', scratchFile('names.json', '{"Sofa": "sofa"}')], /names.json has no usable Sofa/],
  ])('refuses a bad file in one line', async (words, message) =>
    expect(await synth(...words())).toMatchObject({ code: 2, stderr: expect.stringMatching(message) }),
  );
});

const DOORWAY = {
  kind: 'through',
  gap: [
    [2, 0.5, 0],
    [2, -0.5, 0],
  ],
};

test.each([
  ['through the gap', DOORWAY, [[3, 0, 0]], 'reached'],
  [
    'round the gap',
    DOORWAY,
    [
      [2, 2, 0],
      [3, 0, 0],
    ],
    'false reached',
  ],
  [
    'through the gap and back',
    DOORWAY,
    [
      [3, 0, 0],
      [1, 0, 0],
    ],
    'false reached',
  ],
  ['a turn the right way', { kind: 'turn', yawRad: 1.5 }, [[0, 0, 1.4]], 'reached'],
  ['a turn the wrong way', { kind: 'turn', yawRad: 1.5 }, [[0, 0, -1.5]], 'false reached'],
  ['forwards for backwards', { kind: 'drive', aheadM: -1 }, [[1, 0, 0]], 'false reached'],
])('an errand is judged by what the robot did: %s', (_, duty, poses, verdict) => {
  const judge = new ErrandJudge({ bodies: [], duties: [duty] });
  const verdicts = [[0, 0, 0], ...poses].map(([x, y, yawRad], i) => {
    const decision = { step: 1, status: i < poses.length ? 'ok' : 'reached' };
    return judge.verdictAt({ pose: { x, y, yawRad }, decision, timeS: i, restS: 0 });
  });
  expect(verdicts.filter(Boolean)).toEqual([verdict]);
});
