// An image frame with a body's axes would swap the sides, so it gives none.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { BODY_FROM_OPTICAL, compose, invert, yawPose } from '../../../src/core/geometry/rigid.ts';
import { decodeColor } from '../../../src/io/sensors/color.ts';
import { writeFrameFolder } from '../../../src/io/frame-folder.ts';
import { scratch, sidewise } from '../../support/files.js';
import { byDoctor, byNode, byReplay } from '../../../sim/shells.ts';
import { scanIn, scanMessage, withLidar } from '../../../sim/lidars.ts';
import { ball, box, FORWARD, START_S, tfInput, World } from '../../../sim/world.ts';

const SCENE = [box('blue box', 2, 0), ball('red ball', 3.2, 1, 0.5)];
const TASK = { target: 'red ball', obstacle: 'blue box' };
const LASER = yawPose([0, 0, 0.2], 0);
const SOURCES = ['sensor', 'scan', 'floor', 'none'];

const bodyPoseOf = (world) => compose(world.baseFromOptical, invert(BODY_FROM_OPTICAL));

/** The images name `camera_frame`, which is x-forward. */
function filmed(source, { pitch = FORWARD.pitch, hasOpticalChild = false, parameters } = {}) {
  const world = new World({ mount: { ...FORWARD, pitch }, camera: pinhole(320, 240) });
  const shots = [0, 0.1].map((afterS) => {
    const shot = world.shoot(START_S + afterS, SCENE);
    for (const { header } of [shot.color, shot.depth, shot.info]) header.frame_id = 'camera_frame';
    shot.inputs[0] = tfInput('base_link', 'camera_frame', bodyPoseOf(world));
    if (hasOpticalChild) shot.inputs.unshift(tfInput('camera_frame', 'camera_optical_frame', BODY_FROM_OPTICAL));
    return source === 'scan' ? withLidar(shot, LASER, scanMessage(shot.seconds, scanIn(SCENE, LASER))) : shot;
  });
  return [shots, { task: TASK, answer: world.model, parameters: { 'depth.source': source, ...parameters } }];
}

async function expectRefused(film, cause) {
  const refusal = { status: 'bad_calibration', side: 'none', detail: expect.stringMatching(cause) };
  expect((await byReplay(...film)).decisions.at(-1)).toMatchObject(refusal);
  expect((await byNode(...film)).decisions.at(-1)).toMatchObject(refusal);
  expect(await byDoctor(...film)).toContainEqual(
    expect.objectContaining({ level: 'error', text: expect.stringMatching(cause) }),
  );
}

describe('an x-forward image frame', () => {
  test.each(SOURCES)('gives no side with depth.source %s', (source) => expectRefused(filmed(source), /frames.camera/));

  test('gives no side from a camera that is tilted far down', () =>
    expectRefused(filmed('floor', { pitch: 55 }), /frames.camera/));

  test('is told the optical frame that TF has', () =>
    expectRefused(filmed('scan', { hasOpticalChild: true }), /set frames.camera to camera_optical_frame/));

  test.each(SOURCES)('is overridden by frames.camera, with depth.source %s', async (source) => {
    const film = filmed(source, { hasOpticalChild: true, parameters: { 'frames.camera': 'camera_optical_frame' } });
    const { side, status } = (await byReplay(...film)).decisions.at(-1);
    expect(side).toBe('left');
    expect(status).toBe(source === 'none' ? 'no_depth' : 'ok');
    expect(await byDoctor(...film)).toEqual([]);
  });

  test.each(['floor', 'none'])('gives no side in a frame folder, with depth.source %s', async (source) => {
    const world = new World();
    const image = await decodeColor(world.shoot(START_S, SCENE).color);
    const folder = join(scratch(), 'frame');
    await writeFrameFolder(folder, { image, camera: world.camera, baseFromOptical: bodyPoseOf(world) });
    const flags = ['--target', TASK.target, '--obstacle', TASK.obstacle, '--set', `depth.source=${source}`, '--json'];
    const { messages } = await sidewise(['ask', folder, ...flags]);
    expect(messages).toMatchObject([{ status: 'bad_calibration', side: 'none' }]);
  });
});
