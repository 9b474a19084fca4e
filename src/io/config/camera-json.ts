// A frame folder's camera.json: the fields of a sensor_msgs/CameraInfo, and the camera's pose.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { InputError } from '../../core/contracts/index.ts';
import { jsonNumber, readJson } from './json.ts';
import { listOf, suggestion } from './text-file.ts';

/** A list, a list of rows, or the `{rows, cols, data}` of a ROS calibration file. */
function flattened(value: unknown): unknown {
  const list = (value as { data?: unknown } | null)?.data ?? value;
  return Array.isArray(list) ? list.flat() : list;
}

const numbers = (count: number): z.ZodArray<typeof jsonNumber> =>
  z.array(jsonNumber, `it must be a list of ${count} numbers`).length(count, `it must have ${count} numbers`);

/** A list, or the object that ROS prints. */
const vector = (axes: string[]): z.ZodType<number[]> =>
  z.preprocess(
    (value) =>
      isDeepStrictEqual(Object.keys(value ?? {}).sort(), axes.toSorted())
        ? axes.map((axis) => (value as Record<string, unknown>)[axis])
        : value,
    numbers(axes.length),
  );

const numberOrZero = jsonNumber.default(0);
const Pose = z.object({ translation: vector(['x', 'y', 'z']), rotation: vector(['x', 'y', 'z', 'w']) });
const CameraJson = z.object({
  width: jsonNumber,
  height: jsonNumber,
  k: z.preprocess(flattened, numbers(9)).optional(),
  distortion_model: z.string().trim().toLowerCase().default('plumb_bob'),
  d: z.preprocess(flattened, z.array(jsonNumber)).default([]),
  p: z.preprocess(flattened, z.array(jsonNumber)).default([]),
  binning_x: numberOrZero,
  binning_y: numberOrZero,
  roi: z
    .object({ x_offset: numberOrZero, y_offset: numberOrZero, width: numberOrZero, height: numberOrZero })
    .prefault({}),
  base_from_optical: Pose.optional(),
});
export type CameraJson = z.infer<typeof CameraJson>;

/** The names of the same fields in a ROS calibration file. */
const ALIASES = new Map([
  ['image_width', 'width'],
  ['image_height', 'height'],
  ['camera_matrix', 'k'],
  ['distortion_coefficients', 'd'],
  ['projection_matrix', 'p'],
]);
/** These calibration fields have no effect on one image with registered depth. */
const IGNORED_FIELDS = ['header', 'camera_name', 'r', 'rectification_matrix'];
const FIELDS_ADVICE =
  'it needs width, height, nine numbers in k, and optionally base_from_optical with translation [x, y, z] and rotation [x, y, z, w]';

/** Splits a file's keys into known fields, under their standard names, and all others. */
function fieldsOf(path: string, json: object): { fields: Record<string, unknown>; others: Map<string, unknown> } {
  const fields = {} as Record<string, unknown>;
  const others = new Map<string, unknown>();
  for (const [key, value] of Object.entries(json).filter(([, given]) => given !== null)) {
    const word = key.trim().toLowerCase();
    const name = ALIASES.get(word) ?? word;
    if (!Object.hasOwn(CameraJson.shape, name)) {
      if (!IGNORED_FIELDS.includes(name)) others.set(key, value);
    } else if (name in fields && !isDeepStrictEqual(flattened(fields[name]), flattened(value)))
      throw new InputError(`${path} gives ${name} a second, different value as "${key}"; keep one.`);
    else fields[name] = value;
  }
  return { fields, others };
}

/** Ignoring a misnamed pose or lens distortion would put the goal in the wrong place. */
function refuseMisnamed(path: string, key: string, value: unknown, fields: Record<string, unknown>): void {
  const meant = suggestion(key, ['base_from_optical', 'distortion_model', 'width', 'height']);
  const hasTerms = (terms: unknown): boolean => /[1-9]/.test(JSON.stringify(terms ?? '').replace(/"[a-z].*?"/gi, ''));
  const problem = `${path} has no field "${key.slice(0, 60)}"`;
  if (/dist(?!ance)|coef|^[kp]\d$/i.test(key) && hasTerms(value) && !hasTerms(fields.d))
    throw new InputError(`${problem}; give the lens's distortion terms as a list in "d".`);
  if (meant && !(meant in fields)) throw new InputError(`${problem}; did you mean "${meant}"?`);
}

export function readCameraJson(path: string, advice: string, warn: (text: string) => void): CameraJson {
  const json = readJson(path, advice);
  if (typeof json !== 'object' || !json || Array.isArray(json))
    throw new InputError(`${path} holds no object in braces; ${FIELDS_ADVICE}.`);
  const { fields, others } = fieldsOf(path, json);
  for (const [key, value] of others) refuseMisnamed(path, key, value, fields);
  const inPose = Object.keys(fields.base_from_optical ?? {}).filter((key) => !Object.hasOwn(Pose.shape, key));
  const unused = [...others.keys(), ...inPose.map((key) => `base_from_optical.${key}`)].map((key) => `"${key}"`);

  const { data, error } = CameraJson.safeParse(fields);
  if (error) {
    const [{ path: keys, message }] = error.issues;
    const unknown = unused.length > 0 ? `, and sidewise does not read ${listOf(unused)}` : '';
    throw new InputError(`${path} has no usable ${keys.join('.')} (${message})${unknown}; ${FIELDS_ADVICE}.`);
  }
  const { k, base_from_optical: pose } = data;
  if (k && (k[6] !== 0 || k[7] !== 0))
    throw new InputError(`${path} has k column by column; give it row by row, as [fx, 0, cx, 0, fy, cy, 0, 0, 1].`);
  if (pose && Math.abs(Math.hypot(...pose.rotation) - 1) > 0.05)
    throw new InputError(`${path} has a rotation that is not a unit quaternion; give it as [x, y, z, w].`);
  if (unused.length > 0) warn(`${path}: sidewise does not read ${listOf(unused)}; docs/cameras.md lists the fields.`);
  return data;
}
