// Every parameter, declared once. The type, the ROS declarations, config/sidewise.yaml and the docs are built from it.
import { z } from 'zod';
import { BOX_FORMATS, RESIZINGS, SIDE_QUESTIONS } from '../../core/contracts/index.ts';
import { LOCATORS } from '../../core/grounding/index.ts';
import { DEFAULT_ENCODER, DEFAULT_MODEL } from '../../model/pins.ts';
import { FAMILY_NAMES } from '../../model/profiles.ts';

type Metadata = {
  description: string;
  /** Can be set only at start-up. */
  fixed?: boolean;
  /** For a number whose 0 has a meaning of its own: the least that any other value may be. */
  smallest?: number;
};

const text = (initial: string, metadata: Metadata): z.ZodDefault<z.ZodString> =>
  z.string().default(initial).meta(metadata);
const number = (initial: number, min: number, max: number, metadata: Metadata): z.ZodDefault<z.ZodNumber> =>
  z.number().min(min).max(max).default(initial).meta(metadata);
const oneOf = <const Words extends readonly [string, ...string[]]>(
  words: Words,
  metadata: Metadata,
): z.ZodType<Words[number]> =>
  z
    .enum(words)
    .default(words[0] as never)
    .meta(metadata);
const flag = (initial: boolean, metadata: Metadata): z.ZodDefault<z.ZodBoolean> =>
  z.boolean().default(initial).meta(metadata);

export const ParameterSchema = z.object({
  autostart: flag(true, { description: 'Configure and activate the node.', fixed: true }),
  'frames.base': text('base_link', {
    description: 'The frame of goals; auto for a camera with no robot.',
    fixed: true,
  }),
  'frames.fixed': text('', {
    description: 'The frame of tracks, which must not jump. Empty means odom, or an arm’s base.',
    fixed: true,
  }),
  'frames.map': text('map', { description: 'The frame of routes, if TF has it; otherwise the fixed frame.' }),
  'frames.camera': text('', {
    description: 'The colour camera’s optical frame (z forward, x right, y down), if its images name another.',
    fixed: true,
  }),
  'frames.tool': text('', {
    description: 'Where an arm’s route starts. Empty means the base, and the status is never reached.',
  }),
  'frames.servo': text('', {
    description: 'The link that MoveIt Servo moves, if not frames.tool. ~/goal is then this link’s pose.',
  }),
  'robot.kind': oneOf(['mobile', 'arm'], { description: 'Goals are on the floor, or for a tool.', fixed: true }),
  'robot.radius': number(0, 0, 5, {
    description: 'In metres, at least 0.05 (arm: 0.005). 0 means 0.25 (arm: 0.05).',
    smallest: 0.005,
  }),
  'robot.footprint': text('', {
    description: 'An outline in place of robot.radius, as Nav2 writes it: "[[0.4, 0.2], [0.4, -0.2], [-0.3, 0.0]]".',
  }),
  'robot.height': number(1.5, 0.01, 10, {
    description: 'In metres, at least 0.05 for a mobile robot, which passes under anything higher.',
  }),
  'robot.speed': number(0.3, 0.01, 5, { description: 'In metres per second.' }),
  'robot.step_height': number(0, 0, 0.5, {
    description:
      'The highest step that it drives over, in metres. With 0, it avoids all that it can tell from the floor.',
  }),
  'robot.max_slope': number(6, 0, 30, { description: 'The steepest ramp that it drives on, in degrees.' }),
  'model.url': text('', {
    description:
      'The model server’s address; empty means the embedded model or Ollama. Another machine can be named only at start-up.',
  }),
  'model.api': oneOf(['auto', 'embedded', 'ollama', 'chat-completions'], {
    description:
      'auto is embedded for a SmolVLM if neither model.url nor OLLAMA_HOST is set, and otherwise ollama. A key is read from SIDEWISE_API_KEY.',
  }),
  'model.name': text(DEFAULT_MODEL, { description: 'A vision model on the server, or a SmolVLM’s hub id or folder.' }),
  'model.timeout': number(60, 0.05, 290, {
    description: 'Seconds for one answer. A server gets triple for the first, and after one that took over a third.',
  }),
  'model.threads': number(0, 0, 256, {
    description: 'The most threads for each embedded model. 0 is one for each core, up to 4.',
    smallest: 1,
  }),
  'model.profile': oneOf(['auto', ...FAMILY_NAMES], {
    description: 'Sets the defaults of the next five parameters. auto follows model.name.',
  }),
  'model.locator': oneOf(['auto', ...Object.keys(LOCATORS)], {
    description: 'What finds a name: the encoder, the model’s boxes, or a detector.',
  }),
  'model.side_question': oneOf(['auto', ...SIDE_QUESTIONS], {
    description: 'How the model is asked for a side. auto follows what it was fine-tuned on.',
  }),
  'model.box_format': oneOf(['auto', ...BOX_FORMATS], {
    description: 'The order and scale of the model’s box coordinates.',
  }),
  'model.picture_size': number(0, 0, 4096, {
    description: 'The root of the sent picture’s area, in pixels, at least 32. 0 follows the profile.',
    smallest: 32,
  }),
  'model.picture_grid': number(0, 0, 256, {
    description: 'Its sides are multiples of this many pixels. 0 follows the profile.',
  }),
  'model.encoder': text(DEFAULT_ENCODER, { description: 'A SigLIP or SigLIP 2: a hub id or a folder.' }),
  'model.record': text('', { description: 'A folder for each question, picture and reply.', fixed: true }),
  'model.replies': text('', { description: 'A folder of saved replies, in place of the model.' }),
  'detections.classes': text('', {
    description: 'For class numbers: coco (YOLO’s 80), coco91, or the names from 0 on, with commas.',
  }),
  'detections.size': text('', {
    description: 'The detector’s picture, such as 640x640. Empty means the colour image.',
  }),
  'detections.resize': oneOf(RESIZINGS, {
    description: 'How the image got that size. pad and crop are centred; pad-end pads the right or the bottom.',
  }),
  'side.source': oneOf(['checked', 'model', 'geometry'], {
    description: 'What decides the side. checked uses depth if that is clear, otherwise the model.',
  }),
  'side.rules': text('', { description: 'Standing rules, such as "pass people on the right; keep left".' }),
  'search.enabled': flag(false, { description: 'Turn and drive to look for a thing that is not in view.' }),
  'goal.rate': number(20, 0.1, 200, { description: 'The rate of ~/goal, in hertz.' }),
  'goal.tolerance': number(0, 0, 5, {
    description: 'Metres within which a goal is reached, at least 0.001. 0 means 0.3 (arm: 0.02).',
    smallest: 0.001,
  }),
  'goal.min_change': number(0, 0, 5, {
    description: 'Metres of change before ~/fixed_goal is sent again. 0 means half of goal.tolerance.',
  }),
  'nav2.mode': oneOf(['off', 'advise', 'drive'], {
    description: 'advise closes the other side for Nav2’s own plan. drive also sends the goal.',
    fixed: true,
  }),
  'moveit.scene': flag(false, {
    description: 'Keep the tracks, and a wall on the other side, in MoveIt’s planning scene.',
    fixed: true,
  }),
  'depth.source': oneOf(['sensor', 'scan', 'points', 'floor', 'none'], {
    description:
      'Ranges come from a depth image, a LaserScan, a PointCloud2, or where things meet the floor. none gives only sides.',
    fixed: true,
  }),
  'depth.if_published': flag(false, {
    description: 'With a lidar as depth.source, add the depth image once that is published.',
    fixed: true,
  }),
  'lidar.source': oneOf(['none', 'scan', 'points'], { description: 'A lidar beside the depth camera.', fixed: true }),
  'map.places': text('', {
    description: 'Names with x, y and perhaps degrees in frames.map, as in "kitchen: 4, 2.5; dock: 0, 0, 180".',
  }),
  'depth.max_range': number(8, 0.1, 50, { description: 'Metres beyond which depth is ignored.' }),
  'depth.unit': number(0.001, 1e-5, 0.1, { description: 'Metres per unit of a 16-bit depth image.' }),
  'input.timeout': number(2, 0.05, 600, {
    description: 'Seconds after which a frame or TF is stale, and the goal withdrawn.',
  }),
  'input.max_skew': number(0.05, 0, 2, { description: 'The most seconds between the stamps of colour and depth.' }),
  'input.lens': oneOf(['auto', 'raw', 'rectified'], {
    description: 'Whether images have lens distortion. With auto, a topic whose name contains "rect" has none.',
  }),
  'input.field_of_view': number(0, 0, 160, {
    description:
      'The colour camera’s horizontal angle in degrees, at least 5, in place of its calibration. 0 uses the calibration.',
    smallest: 5,
  }),
  'memory.duration': number(30, 1, 3600, { description: 'Seconds for which a still thing is remembered out of view.' }),
  'memory.coast': number(5, 0.1, 60, { description: 'Seconds for which a mover is taken to go on out of view.' }),
  'memory.labels': flag(true, { description: 'Let the idle encoder label each new view, to find things later.' }),
  'task.instruction': text('', { description: 'A sentence in place of the fields, such as "go to the sofa".' }),
  'task.target': text('', { description: 'What to go to: a description, or a track id such as id:7.' }),
  'task.obstacle': text('', { description: 'What to pass, or to go to a side of.' }),
  'task.side': text('', { description: 'left, right, front, behind or above.' }),
  'task.viewpoint': text('', { description: 'Whose side is meant: robot (the default), camera, or a TF frame.' }),
  'task.avoid': text('', { description: 'Pass on the side away from this object.' }),
  'task.hint': text('', { description: 'Free text from which the model chooses a side.' }),
  'task.standoff': number(0, 0, 100, {
    description: 'Metres from the robot’s edge to the object’s surface. 0 means 0.2 (arm: 0.05).',
  }),
  'task.destination': text('', {
    description: 'Where to go, after the obstacle if there is one: X,Y,FRAME or X,Y,Z,FRAME.',
  }),
});

export type Parameters = z.infer<typeof ParameterSchema>;
export type ParameterName = keyof Parameters;

/** The parameters `name.*`, by the last parts of their names. */
export type Group<Name extends string> = {
  [Key in ParameterName as Key extends `${Name}.${infer Leaf}` ? Leaf : never]: Parameters[Key];
};

export function groupOf<Name extends string>(parameters: Parameters, group: Name): Group<Name> {
  const own = Object.entries(parameters).filter(([name]) => name.startsWith(`${group}.`));
  return Object.fromEntries(own.map(([name, value]) => [name.slice(group.length + 1), value])) as Group<Name>;
}

export interface ParameterInfo extends Metadata {
  name: ParameterName;
  initial: string | number | boolean;
  /** The allowed values, in words; empty if any value is allowed. */
  allowed: string;
}

type Property = Metadata & { default: ParameterInfo['initial']; enum?: string[]; minimum?: number; maximum?: number };

export const PARAMETERS: ParameterInfo[] = Object.entries(
  z.toJSONSchema(ParameterSchema).properties as Record<string, unknown>,
).map(([name, json]) => {
  const { description, fixed, smallest, default: initial, enum: words, minimum, maximum } = json as Property;
  const allowed = words?.join(', ') ?? (minimum === undefined ? '' : `${minimum} to ${maximum}`);
  return { name: name as ParameterName, description, fixed, smallest, initial, allowed };
});

export const PARAMETER_NAMES = PARAMETERS.map(({ name }) => name);
