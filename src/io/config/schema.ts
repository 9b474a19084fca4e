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
  autostart: flag(true, { description: 'Configure and activate the node at start-up.', fixed: true }),
  'frames.base': text('base_link', {
    description: 'Goals are given in this frame. Use auto for a camera with no robot.',
    fixed: true,
  }),
  'frames.fixed': text('', {
    description:
      'Objects are tracked in this frame, which must not jump. Empty means odom, or the base frame for an arm.',
    fixed: true,
  }),
  'frames.map': text('map', {
    description: 'Routes are given in this frame if TF has it, otherwise in the fixed frame.',
  }),
  'frames.camera': text('', {
    description:
      'The colour camera’s optical frame (z forward, x right, y down), if its images name another. Empty means the images’ own frame id.',
    fixed: true,
  }),
  'frames.tool': text('', {
    description:
      'The frame where an arm’s route starts and its progress is measured. If empty, the base is used and the status is never reached.',
  }),
  'frames.servo': text('', {
    description:
      'The link that MoveIt Servo moves, if it is not frames.tool. ~/goal is then the pose of this link that puts the tool at the goal.',
  }),
  'robot.kind': oneOf(['mobile', 'arm'], {
    description: 'Goals are poses on the floor (mobile), or poses for a tool (arm).',
    fixed: true,
  }),
  'robot.radius': number(0, 0, 5, {
    description: 'The robot’s radius in metres, at least 0.05, or 0.005 for an arm. 0 means 0.25, or 0.05 for an arm.',
    smallest: 0.005,
  }),
  'robot.footprint': text('', {
    description:
      'A mobile robot’s outline as Nav2 writes it, such as "[[0.4, 0.2], [0.4, -0.2], [-0.3, -0.2], [-0.3, 0.2]]". It takes the place of robot.radius.',
  }),
  'robot.height': number(1.5, 0.01, 10, {
    description: 'The robot’s height in metres, at least 0.05 for a mobile robot, which passes under anything higher.',
  }),
  'robot.speed': number(0.3, 0.01, 5, {
    description: 'The robot’s speed in metres per second, used to predict whether it can avoid a moving object.',
  }),
  'robot.step_height': number(0, 0, 0.5, {
    description:
      'The highest sill or step that the robot drives over, in metres. With 0, it avoids all that its sensor can tell from the floor.',
  }),
  'robot.max_slope': number(6, 0, 30, { description: 'The steepest ramp that the robot drives on, in degrees.' }),
  'model.url': text('', {
    description:
      'The model server’s address. If it is empty and the model is not embedded, Ollama is used at OLLAMA_HOST or its default port, or is started if none answers. Another machine can be named only at start-up.',
  }),
  'model.api': oneOf(['auto', 'embedded', 'ollama', 'chat-completions'], {
    description:
      'Where the model runs: in sidewise (embedded), or in a server with that API. auto is embedded for a SmolVLM if neither model.url nor OLLAMA_HOST is set, and otherwise ollama. An API key is read from SIDEWISE_API_KEY.',
  }),
  'model.name': text(DEFAULT_MODEL, {
    description:
      'The name of a vision model on the server, or a SmolVLM’s hub id or folder. For a server, the default means smolvlm-500m-instruct.',
  }),
  'model.timeout': number(60, 0.05, 290, {
    description:
      'Seconds to wait for one answer. For a server it is tripled for the first question, and after an answer that took over a third of this time.',
  }),
  'model.threads': number(0, 0, 256, {
    description:
      'The most threads that the encoder and the embedded model each compute with. 0 is one for each core, up to 4.',
    smallest: 1,
  }),
  'model.profile': oneOf(['auto', ...FAMILY_NAMES], {
    description:
      'The model’s family, which sets the defaults of the next five parameters. auto chooses it from model.name.',
  }),
  'model.locator': oneOf(['auto', ...Object.keys(LOCATORS)], {
    description:
      'What finds a named object: the encoder (embedding), the model (boxes), or a detector’s topic (detections).',
  }),
  'model.side_question': oneOf(['auto', ...SIDE_QUESTIONS], {
    description:
      'How the model is asked for a side: what is in each part of the picture (parts), left or right in the picture (left-right), or as the robot sees it (from-base), for a model fine-tuned with the camera’s pose. auto follows what the model was fine-tuned on.',
  }),
  'model.box_format': oneOf(['auto', ...BOX_FORMATS], {
    description: 'The order and the scale of the coordinates in the model’s bounding boxes.',
  }),
  'model.picture_size': number(0, 0, 4096, {
    description:
      'The size of the picture sent to the model, in pixels: the side of a square with the same area, at least 32. 0 uses the profile’s value.',
    smallest: 32,
  }),
  'model.picture_grid': number(0, 0, 256, {
    description: 'The picture’s width and height are multiples of this number of pixels. 0 uses the profile’s value.',
  }),
  'model.encoder': text(DEFAULT_ENCODER, {
    description:
      'The SigLIP or SigLIP 2 model for the embedding locator: a Hugging Face id, or the folder of a checkpoint.',
  }),
  'model.record': text('', { description: 'A folder in which to save each question, picture and reply.', fixed: true }),
  'model.replies': text('', {
    description:
      'A folder of saved replies, to use in place of the model. If it is model.record too, the model is asked for what is missing, and that is added.',
  }),
  'detections.classes': text('', {
    description:
      'For a detector that sends class numbers: coco (YOLO’s 80), coco91, or its names from 0 on, with commas.',
  }),
  'detections.size': text('', {
    description: 'The picture that the detector’s boxes are in, such as 640x640. Empty means the colour image.',
  }),
  'detections.resize': oneOf(RESIZINGS, {
    description: 'How the image got that size. pad and crop are centred; pad-end pads the right or the bottom.',
  }),
  'side.source': oneOf(['checked', 'model', 'geometry'], {
    description: 'What decides the side. checked uses depth when it gives a clear answer, otherwise the model.',
  }),
  'side.rules': text('', {
    description: 'Standing rules for a side that the task leaves open, such as "pass people on the right; keep left".',
  }),
  'search.enabled': flag(false, {
    description:
      'Look for a thing that is not in view, by turning on the spot, passing the named obstacle, and going nearer to an unsure target.',
  }),
  'goal.rate': number(20, 0.1, 200, { description: 'How often ~/goal is published, in hertz.' }),
  'goal.tolerance': number(0, 0, 5, {
    description:
      'The goal is reached within this distance, in metres, at least 0.001. 0 means 0.3, or 0.02 for an arm.',
    smallest: 0.001,
  }),
  'goal.min_change': number(0, 0, 5, {
    description: 'Metres that the pose must move before ~/fixed_goal is sent again. 0 means half of goal.tolerance.',
  }),
  'nav2.mode': oneOf(['off', 'advise', 'drive'], {
    description:
      'advise reads Nav2’s own plan and only closes the other side, with ~/keepout. drive also sends Nav2 the task’s goal.',
    fixed: true,
  }),
  'moveit.scene': flag(false, {
    description: 'Keep the tracked objects, and a wall on the other side, in MoveIt’s planning scene.',
    fixed: true,
  }),
  'depth.source': oneOf(['sensor', 'scan', 'points', 'floor', 'none'], {
    description:
      'Where ranges come from: a depth image (sensor), a LaserScan (scan), a PointCloud2 (points), or where things meet the floor (floor). none gives only sides.',
    fixed: true,
  }),
  'depth.if_published': flag(false, {
    description:
      'With a lidar as depth.source, the node takes the depth image once that is published, and keeps the lidar beside it.',
    fixed: true,
  }),
  'lidar.source': oneOf(['none', 'scan', 'points'], {
    description: 'A lidar beside the depth camera: a LaserScan (scan), or a PointCloud2 (points).',
    fixed: true,
  }),
  'map.places': text('', {
    description:
      'Places that a task can go to by name, in frames.map: NAME: X, Y and perhaps a heading in degrees, as in "kitchen: 4, 2.5; dock: 0, 0, 180".',
  }),
  'depth.max_range': number(8, 0.1, 50, { description: 'Depth beyond this distance, in metres, is ignored.' }),
  'depth.unit': number(0.001, 1e-5, 0.1, { description: 'Metres per unit of a 16-bit depth image.' }),
  'input.timeout': number(2, 0.05, 600, {
    description: 'Seconds after which a frame or TF is stale, and the goal is withdrawn.',
  }),
  'input.max_skew': number(0.05, 0, 2, { description: 'Seconds by which the stamps of colour and depth may differ.' }),
  'input.lens': oneOf(['auto', 'raw', 'rectified'], {
    description:
      'Whether images still have lens distortion. auto treats a topic as rectified if its name contains "rect".',
  }),
  'input.field_of_view': number(0, 0, 160, {
    description:
      'The colour camera’s horizontal field of view in degrees, at least 5, used in place of its calibration. With 0, the camera must have a calibration of its own.',
    smallest: 5,
  }),
  'memory.duration': number(30, 1, 3600, {
    description: 'Seconds for which a stationary object is remembered after it leaves the view.',
  }),
  'memory.coast': number(5, 0.1, 60, {
    description: 'Seconds for which a moving object is assumed to keep moving after it leaves the view.',
  }),
  'memory.labels': flag(true, {
    description: 'Let the idle encoder look at each new view, to label objects and to find them later.',
  }),
  'task.instruction': text('', {
    description: 'A task as a sentence, in place of its fields, such as "go to the sofa, passing left of the chair".',
  }),
  'task.target': text('', { description: 'What to go to: a description, or a track id such as id:7.' }),
  'task.obstacle': text('', { description: 'What to pass, or to go to a side of.' }),
  'task.side': text('', { description: 'left, right, front, behind or above.' }),
  'task.viewpoint': text('', {
    description: 'The viewpoint that defines the side: robot (the default), camera, or a TF frame.',
  }),
  'task.avoid': text('', { description: 'Pass on the side away from this object.' }),
  'task.hint': text('', { description: 'Free text from which the model chooses a side.' }),
  'task.standoff': number(0, 0, 100, {
    description: 'Metres from the robot’s edge to the object’s surface. 0 means 0.2, or 0.05 for an arm.',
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
