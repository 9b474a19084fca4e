// The pictures of decisions, and animations of them.
import { createCanvas } from '@napi-rs/canvas';
import * as fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { scriptedEncoder } from '../../../sim/scripted.ts';
import { ball, box, settingsWith, START_S, World } from '../../../sim/world.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { overlapOf, sharedArea } from '../../../src/core/geometry/pixels.ts';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { Animation } from '../../../src/io/drawing/animation.ts';
import { evidenceOf } from '../../../src/io/drawing/decision-picture.ts';
import { drawLabels } from '../../../src/io/drawing/labels.ts';
import { outlinesOf } from '../../../src/io/drawing/photo.ts';
import { viewOf } from '../../../src/io/drawing/view.ts';

describe('labels', () => {
  const PANEL = [320, 240];
  const context = createCanvas(...PANEL).getContext('2d');
  const somewhere = fc.tuple(fc.integer({ min: -50, max: 370 }), fc.integer({ min: -50, max: 290 }));
  const label = fc.record({
    text: fc.string({ maxLength: 70, size: 'max' }),
    color: fc.constant('red'),
    at: fc.oneof(somewhere, fc.constant([160, 0])),
    isBelow: fc.boolean(),
  });

  test('never cover each other or leave the panel, and the first is always drawn', () =>
    fc.assert(
      fc.property(fc.array(label, { minLength: 1, maxLength: 40, size: 'max' }), (labels) => {
        const drawn = drawLabels(context, labels, PANEL);
        const boxes = drawn.map((one) => one.box);
        expect(drawn[0]).toMatchObject(labels[0]);
        expect(boxes.filter(([x0, y0, x1, y1]) => x0 < 0 || y0 < 0 || x1 > PANEL[0] || y1 > PANEL[1])).toEqual([]);
        expect(boxes.filter((a, i) => boxes.slice(0, i).some((b) => sharedArea(a, b) > 0))).toEqual([]);
      }),
      { seed: 1, numRuns: 60 },
    ));

  test('leave the robot in sight', () => {
    const [{ box }] = drawLabels(context, [{ text: 'box', color: 'red', at: [100, 100] }], PANEL, [[100, 90]]);
    expect(sharedArea(box, [90, 80, 110, 100])).toBe(0);
  });

  test('twenty at one point all find a place', () => {
    const labels = Array.from({ length: 20 }, (_, i) => ({ text: `id:${i}`, color: 'red', at: [100, 3] }));
    expect(drawLabels(context, labels, PANEL)).toHaveLength(20);
  });
});

describe('the outlines in the photo', () => {
  const SOLIDS = [box('blue box', 2.4, 0), ball('red ball', 3, 0.9), ball('red globe', 3, -0.9)];

  /** For the last of the shots. `scores` are the encoder's, for the name "red ball". */
  async function outlined(scores, task, shotsOf = (world) => [world.shoot(START_S, SOLIDS)]) {
    const scoreOf = (name, thing) => (name === 'red ball' ? (scores[thing.name] ?? -6) : name === thing.name ? 6 : -6);
    const world = new World({ camera: pinhole(320, 240), encoder: scriptedEncoder(scoreOf) });
    const shots = [...shotsOf(world)];
    let view;
    for await (const { decision, engine } of world.replay(shots, task)) view = viewOf(decision, engine, settingsWith());
    const thingIn = (box) => shots.at(-1).things.find((thing) => thing.box && overlapOf(thing.box, box) > 0.6)?.name;
    const outlines = outlinesOf(view).map(({ text, box, isDashed = false }) => [thingIn(box), text, isDashed]);
    return { outlines, decision: view.decision };
  }

  test('give the confidence of each named thing and of its rival, and the caption says what chose the side', async () => {
    const task = { target: 'red ball', obstacle: 'blue box' };
    const { outlines, decision } = await outlined({ 'red ball': 3, 'red globe': -1 }, task);
    expect(outlines.toSorted(([a], [b]) => a.localeCompare(b))).toEqual([
      ['blue box', 'obstacle: blue box 99%', false],
      ['red ball', 'target: red ball 95%', false],
      ['red globe', 'red ball? 27%', true],
    ]);
    expect(evidenceOf(decision)).toMatch(/^side chosen by depth; /);
  });

  test('give the ids of things that fit a name equally well', async () => {
    const twins = (world) => [world.shoot(START_S, SOLIDS.with(2, ball('red ball', 3, -0.9)))];
    const { outlines, decision } = await outlined({ 'red ball': 6 }, { target: 'red ball' }, twins);
    expect(decision.status).toBe('ambiguous');
    const texts = outlines.slice(0, 2).map(([, text]) => text);
    expect(new Set(texts)).toEqual(new Set(decision.objects.map(({ id }) => `id:${id} red ball? 99%`)));
  });

  test.each([
    ['the robot turns', (s) => ({ solids: SOLIDS, pose: yawPose([0, 0, 0], -0.08 * s) })],
    ['it moves', (s) => ({ solids: SOLIDS.with(2, ball('red globe', 3 - 0.5 * s, -0.9)) })],
  ])('stay on a rival while %s', async (_, at) => {
    const scores = { 'red ball': 3, 'red globe': -1 };
    const { outlines } = await outlined(scores, { target: 'red ball' }, (world) => world.film(1.5, at));
    expect(outlines.filter(([, , isDashed]) => isDashed)).toEqual([
      ['red globe', expect.stringMatching(/red ball\? 27%$/), true],
    ]);
  });
});

describe.each(['gif', 'webp'])('an animation as %s', (format) => {
  /** Each frame has another grey than those before it, and the last is white. */
  async function animated(count, periodMs) {
    const animation = new Animation();
    let drawn = 0;
    for (let i = 0; i < count; i++)
      await animation.add(i * periodMs, () => {
        const canvas = createCanvas(16, 16);
        const context = canvas.getContext('2d');
        const level = i === count - 1 ? 255 : (37 * drawn++) % 200;
        context.fillStyle = `rgb(${level}, ${level}, ${level})`;
        context.fillRect(0, 0, 16, 16);
        return canvas;
      });
    const bytes = await animation.encode(format);
    const { pages = 1, delay } = await sharp(bytes).metadata();
    const [lastLevel] = await sharp(bytes, { page: pages - 1 })
      .raw()
      .toBuffer();
    return { pages, delay, drawn, lastLevel };
  }

  test('keeps the pace of a short recording, and may have one frame', async () => {
    expect((await animated(3, 200)).delay).toEqual([200, 200, 2000]);
    expect((await animated(1, 200)).pages).toBe(1);
  });

  test('of a long one has at most 200 frames, draws few more, and ends with the last', async () => {
    const { pages, drawn, lastLevel } = await animated(5000, 33);
    expect(pages).toBeGreaterThanOrEqual(100);
    expect(pages).toBeLessThanOrEqual(200);
    expect(drawn).toBeLessThan(700);
    expect(lastLevel).toBeGreaterThan(250);
  });
});
