import { expect, test } from 'vitest';
import { readCameraJson } from '../../../src/io/config/camera-json.ts';
import { readFrameFolder } from '../../../src/io/frame-folder.ts';
import { decodeCapture } from '../../../src/io/sensors/capture.ts';
import { frameFolder, scratchFile, sidewise } from '../../support/files.js';
import { box, settingsWith } from '../../../sim/world.ts';

const K = [230, 0, 159.5, 0, 230, 119.5, 0, 0, 1];
const D = [-0.25, 0, 0, 0, 0];
const POSE = { translation: [0.15, 0, 0.7], rotation: [-0.5, 0.5, -0.5, 0.5] };
const PLAIN = { width: 320, height: 240, k: K, d: D, base_from_optical: POSE };

function read(json, warn = (text) => expect.fail(text)) {
  return readCameraJson(scratchFile('camera.json', typeof json === 'string' ? json : JSON.stringify(json)), '', warn);
}

test.each([
  ['distortion_coefficients', { d: undefined, distortion_coefficients: D }],
  [
    'a ROS calibration file’s names',
    {
      width: undefined,
      height: undefined,
      k: undefined,
      d: undefined,
      image_width: 320,
      image_height: 240,
      camera_name: 'front',
      camera_matrix: { rows: 3, cols: 3, data: K },
      distortion_coefficients: { rows: 1, cols: 5, data: D },
    },
  ],
  ['ROS 1’s capitals', { k: undefined, d: undefined, K, D, header: { frame_id: 'optical' } }],
  ['OpenCV’s rows', { k: [K.slice(0, 3), K.slice(3, 6), K.slice(6)], d: [D] }],
  ['numbers in quotes', { width: '320', k: K.map(String) }],
  [
    'a pose as ROS prints it',
    { base_from_optical: { translation: { x: 0.15, y: 0, z: 0.7 }, rotation: { w: 0.5, x: -0.5, y: 0.5, z: -0.5 } } },
  ],
])('a camera.json with %s reads the same', (_, changes) => expect(read({ ...PLAIN, ...changes })).toEqual(read(PLAIN)));

test.each([
  ['terms under another name', { d: undefined, dist_coeffs: D }, /no field "dist_coeffs".*"d"/],
  ['terms one by one', { d: [], k1: -0.25 }, /no field "k1"/],
  ['two lenses', { distortion_coefficients: [0.1] }, /second, different value as "distortion_coefficients"/],
  ['k by columns', { k: [230, 0, 0, 0, 230, 0, 159.5, 119.5, 1] }, /column by column/],
  ['a decimal comma', { k: K.with(2, '159,5') }, /k.2 \("159,5" is not a plain number/],
  ['three angles', { base_from_optical: { ...POSE, rotation: [0, 0, 1] } }, /rotation \(it must have 4 numbers/],
  ['a pose with other names', { base_from_optical: { position: [0, 0, 1] } }, /not read "base_from_optical.position"/],
])('%s is refused by its cause', (_, changes, cause) => expect(() => read({ ...PLAIN, ...changes })).toThrow(cause));

test('a key that is there twice is refused', () =>
  expect(() => read(JSON.stringify(PLAIN).replace('{', '{"d": [],'))).toThrow(/"d" twice/));

test('ask names the keys that it does not read', async () => {
  const frame = await frameFolder([box('blue box', 2, 0)], { depth_scale: 5000, distortion: 'none' });
  const { code, stderr } = await sidewise(['ask', frame, '--target', 'id:1']);
  expect(code).toBe(0);
  expect(stderr).toMatch(/does not read "depth_scale", "distortion"/);
});

test('input.lens says whether a frame has the lens of its camera.json', async () => {
  const frame = await frameFolder([], {
    k: K,
    distortion_coefficients: D,
    p: [200, 0, 160, 0, 0, 200, 120, 0, 0, 0, 1, 0],
  });
  async function cameraWith(lens) {
    const { capture } = await readFrameFolder(frame, settingsWith({ 'input.lens': lens }));
    const { fx, lens: terms } = (await decodeCapture(capture, 0.001)).camera;
    return [fx, terms?.d[0]];
  }
  expect(await cameraWith('auto')).toEqual([230, -0.25]);
  expect(await cameraWith('rectified')).toEqual([200, undefined]);
});
