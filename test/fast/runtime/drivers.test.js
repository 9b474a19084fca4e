// What particular drivers publish by default.
import { describe, expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { yawPose } from '../../../src/core/geometry/rigid.ts';
import { TYPES } from '../../../src/io/bag/cdr.ts';
import { findTopics } from '../../../src/io/bag/range-topics.ts';
import { settingsFrom } from '../../../src/io/config/settings.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { byDoctor, byNode, byReplay } from '../../../sim/shells.ts';
import { cloudMessage, withLidar } from '../../../sim/lidars.ts';
import { ball, START_S, World } from '../../../sim/world.ts';
import { infoOf } from '../../../sim/camera-messages.ts';

describe('a calibration that is not the camera’s', () => {
  const camera = pinhole(640, 480, 55);
  const SAMPLE = { ...camera, fx: 438.783367, cx: 305.593336, fy: 437.302876, cy: 243.738352 };
  const world = new World({ camera });
  const shot = world.shoot(START_S, [ball('red ball', 2.5, 0.6, 0.5)]);

  function filmed(published, fieldOfViewDeg = 0) {
    const info = infoOf(published, shot.info.header);
    const inputs = shot.inputs.map((input) => (input.kind === 'info' ? { ...input, info } : input));
    const parameters = { 'depth.source': 'floor', 'input.field_of_view': fieldOfViewDeg };
    return [[{ ...shot, inputs }], { task: { target: 'red ball' }, answer: world.model, parameters }];
  }

  test('usb_cam’s sample gives no goal, and doctor names it', async () => {
    const { decisions } = await byReplay(...filmed(SAMPLE));
    expect(decisions).toMatchObject([{ status: 'bad_calibration', detail: expect.stringMatching(/usb_cam/) }]);
    expect(await byDoctor(...filmed(SAMPLE))).toContainEqual(
      expect.objectContaining({ level: 'error', text: expect.stringMatching(/usb_cam.*input.field_of_view/) }),
    );
  });

  test.each([
    ['usb_cam’s sample', SAMPLE, []],
    ['another calibration, with a warning', pinhole(640, 480, 90), [expect.stringMatching(/55°.*in place of.*90°/)]],
  ])('a field of view that is set wins over %s', async (_, published, warnings) => {
    const calibrated = await byReplay(...filmed(camera));
    const { decisions, said } = await byReplay(...filmed(published, 55));
    expect(decisions[0].status).toBe('ok');
    expect(decisions).toEqual(calibrated.decisions);
    expect(said).toEqual(warnings);
  });
});

describe('a 3D lidar', () => {
  const job = { task: { destination: parseDestination('4,0,base_link') }, parameters: { 'depth.source': 'points' } };
  const filmed = (messageAt) =>
    [0, 0.4, 0.8, 1.2].map((afterS) => {
      const shot = new World({ camera: pinhole(32, 24) }).shoot(START_S + afterS, []);
      return withLidar(shot, yawPose([0, 0, 0.5], 0), messageAt(afterS));
    });

  async function expectAllToSay(shots, advice) {
    expect((await byReplay(shots, job)).decisions.at(-1).detail).toMatch(advice);
    expect((await byNode(shots, job)).decisions.at(-1).detail).toMatch(advice);
    expect((await byDoctor(shots, job)).map(({ text }) => text)).toContainEqual(expect.stringMatching(advice));
  }

  test.each([5, 5000])('on its own clock, at %d s, is told to use ROS time', (startS) =>
    expectAllToSay(
      filmed((afterS) => cloudMessage(startS + afterS, [[2, 0, 0]])),
      /TIME_FROM_ROS_TIME/,
    ),
  );

  test('that sends no cloud is told of Livox’s setting', () =>
    expectAllToSay(
      filmed(() => undefined),
      /xfer_format 0/,
    ));

  test('that sends Livox’s own message is named', () => {
    const topics = [
      { name: '/camera/image_raw', type: TYPES.image },
      { name: '/camera/camera_info', type: TYPES.info },
      { name: '/livox/lidar', type: 'livox_ros_driver2/msg/CustomMsg' },
    ];
    expect(() => findTopics(topics, {}, settingsFrom({ 'depth.source': 'points' }))).toThrow(
      /\/livox\/lidar .*xfer_format 0/,
    );
  });

  test('whose cloud has rows but no points gives no_depth', async () => {
    const shots = filmed((afterS) => ({ ...cloudMessage(START_S + afterS, []), width: 0, height: 2 ** 32 - 1 }));
    expect((await byReplay(shots, job)).decisions.at(-1).status).toBe('no_depth');
    await expectAllToSay(shots, /has no points/);
  });
});
