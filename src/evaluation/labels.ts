// objects.json: the ground truth of a frame folder.
import { z } from 'zod';
import { InputError } from '../core/contracts/index.ts';
import { degrees, length, middleOf, minus, yawOf } from '../core/geometry/index.ts';
import { readJson } from '../io/config/json.ts';

export const FROM_DEPTH = 'depth and TF';

const vector = z.tuple([z.number(), z.number(), z.number()]);

const LabelledObject = z.object({
  name: z.string().trim().min(1).max(200),
  box_xyxy: z.tuple([z.number(), z.number(), z.number(), z.number()]),
  centre_m: vector.nullish(),
  /** The middle of its visible surface. Used if `centre_m` is not given. */
  surface_m: vector.nullish(),
  /** Any point of its surface. Used if neither of those is given. */
  point_m: vector.nullish(),
  size_m: vector.nullish(),
  velocity_mps: vector.nullish(),
  visible_pixels: z.number().nullish(),
  /** The share of it that other things hide. */
  occluded_share: z.number().nullish(),
  /** Marks a doubtful entry, which is not asked about. */
  note: z.string().nullish(),
});

const Labels = z.object({
  format: z.literal(1).default(1),
  frame: z.enum(['base', 'optical']).default('base'),
  source: z.string().optional(),
  mount: z.string().optional(),
  gripper_yaw_deg: z.number().optional(),
  /** Seconds before this frame of each folder in history/, by name. */
  history_s: z.record(z.string().regex(/^\w+$/), z.number().positive()).default({}),
  objects: z.array(LabelledObject).max(1000),
});

export type LabelledObject = z.infer<typeof LabelledObject>;
export type Labels = z.infer<typeof Labels>;

export function readLabels(path: string): Labels {
  const json = readJson(path, 'label the frame, or make one with `sidewise synth`');
  const { data, error } = Labels.safeParse(json);
  if (data) return data;
  throw new InputError(
    `${path} has no usable ${error.issues[0].path.join('.') || 'labels'} (${error.issues[0].message}); correct it.`,
  );
}

const HISTORY_FRAMES = 10;

/** `history_s` for frames that are evenly spaced over so many seconds. */
export const historyOf = (seconds: number): Labels['history_s'] =>
  Object.fromEntries(
    Array.from({ length: seconds > 0 ? HISTORY_FRAMES : 0 }, (_, i) => [`0${i}`, seconds * (1 - i / HISTORY_FRAMES)]),
  );

/** For JSON.stringify: to a tenth of a millimetre. */
export const rounded = (_: string, value: unknown): unknown =>
  typeof value === 'number' ? Number(value.toFixed(4)) : value;

/** Distances and angles, for other tools. Angles go anticlockwise, from the picture's right and the base's x. */
export function pairOf(from: LabelledObject, to: LabelledObject, inBase = true): object {
  const [u0, v0] = middleOf(from.box_xyxy);
  const [u1, v1] = middleOf(to.box_xyxy);
  const offset = from.centre_m && to.centre_m ? minus(to.centre_m, from.centre_m) : undefined;
  return {
    from: from.name,
    to: to.name,
    distance_m: offset && length(offset),
    distance_px: Math.hypot(u1 - u0, v1 - v0),
    base_angle_deg: offset && inBase ? degrees(yawOf(offset)) : undefined,
    image_angle_deg: degrees(Math.atan2(v0 - v1, u1 - u0)),
  };
}

export function withPairs(labels: Omit<Labels, 'format'>): object {
  const pairs = labels.objects.flatMap((from, i) => labels.objects.slice(i + 1).map((to) => pairOf(from, to)));
  return JSON.parse(JSON.stringify({ format: 1, ...labels, pairs }, rounded)) as object;
}
