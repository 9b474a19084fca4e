// Every parameter, declared once. The type, the ROS declarations, config/sidewise.yaml and the docs follow from this.
import { z } from 'zod';
import { BOX_FORMATS } from '../../core/contracts/profile.ts';
import { DEFAULT_ENCODER } from '../../model/pins.ts';
import { DEFAULT_MODEL } from '../../model/model.ts';
import { FAMILY_NAMES } from '../../model/profiles.ts';

interface About {
  description: string;
  /** Can be set only at start-up. */
  fixed?: boolean;
}

const text = (initial: string, about: About): z.ZodDefault<z.ZodString> =>
  z
    .string()
    .default(initial)
    .meta({ ...about });
const number = (initial: number, least: number, most: number, about: About): z.ZodDefault<z.ZodNumber> =>
  z
    .number()
    .min(least)
    .max(most)
    .default(initial)
    .meta({ ...about });
const oneOf = <const Words extends readonly [string, ...string[]]>(
  words: Words,
  about: About,
): z.ZodType<Words[number]> =>
  z
    .enum(words)
    .default(words[0] as never)
    .meta({ ...about });

export const ParameterSchema = z.object({
  autostart: z
    .boolean()
    .default(true)
    .meta({ description: 'Configure and activate the node at start-up.', fixed: true }),
  'frames.base': text('base_link', {
    description: 'Goals are given in this frame. auto: a camera with no robot.',
    fixed: true,
  }),
  'frames.fixed': text('', {
    description: 'Memory is kept in this frame, which must not jump. Empty: odom; for an arm, the base.',
    fixed: true,
  }),
  'frames.map': text('map', { description: 'Routes are given in this frame when TF has it, else in the fixed frame.' }),
  'frames.tool': text('', {
    description: 'Where an arm’s route starts and its progress is measured. Empty: the base, and never reached.',
  }),
  'robot.kind': oneOf(['mobile', 'arm'], { description: 'Poses on the floor, or poses for a tool.', fixed: true }),
  'robot.radius': number(0, 0, 5, { description: 'Metres. 0: 0.25; for an arm, 0.05.' }),
  'robot.height': number(1.5, 0.01, 10, { description: 'Metres. A mobile robot passes under anything higher.' }),
  'robot.speed': number(0.3, 0.01, 5, {
    description: 'Metres a second, to judge whether it gets out of a moving thing’s way.',
  }),
  'model.url': text('', {
    description: 'The model server. Empty: an Ollama at OLLAMA_HOST or the usual port, else one is started.',
  }),
  'model.api': oneOf(['ollama', 'chat-completions'], {
    description: 'What the server speaks. A key is read from SIDEWISE_API_KEY.',
  }),
  'model.name': text(DEFAULT_MODEL, { description: 'A vision model of that server.' }),
  'model.timeout': number(60, 0.05, 290, {
    description:
      'Seconds for one question; three times that for the first, and after one that took over a third of it.',
  }),
  'model.profile': oneOf(['auto', ...FAMILY_NAMES], {
    description: 'The model’s family, which sets the next four. auto: by its name.',
  }),
  'model.locator': oneOf(['auto', 'embedding', 'crops', 'boxes'], {
    description: 'How a name is found: by the encoder, by showing the model one thing at a time, or by its boxes.',
  }),
  'model.box_format': oneOf(['auto', ...BOX_FORMATS], {
    description: 'The order and the scale of the numbers in its boxes.',
  }),
  'model.picture_size': number(0, 0, 4096, {
    description: 'Pixels: the side of a square with the picture’s area. 0: the profile’s.',
  }),
  'model.picture_grid': number(0, 0, 256, {
    description: 'Pixels: the picture’s sides are multiples of this. 0: the profile’s.',
  }),
  'model.encoder': text(DEFAULT_ENCODER, {
    description: 'The SigLIP or SigLIP 2 of the embedding locator: a hub id, or the folder of a checkpoint.',
  }),
  'model.record': text('', { description: 'A folder in which to save each question, picture and reply.' }),
  'model.replies': text('', { description: 'A folder of saved replies, to use in place of the model.' }),
  'side.source': oneOf(['checked', 'model', 'geometry'], {
    description: 'Who decides the side. checked: depth when it is sure, else the model.',
  }),
  'goal.rate': number(20, 0.1, 200, { description: 'Hertz, of ~/goal.' }),
  'goal.tolerance': number(0, 0, 5, {
    description: 'Metres within which the goal is reached. 0: 0.3; for an arm, 0.02.',
  }),
  'goal.min_change': number(0, 0, 5, {
    description: 'Metres that the pose must move before ~/fixed_goal is sent again. 0: half the tolerance.',
  }),
  'depth.source': oneOf(['sensor', 'floor', 'none'], {
    description: 'floor: no depth image; things are placed by where their boxes meet the floor. none: sides only.',
    fixed: true,
  }),
  'depth.max_range': number(8, 0.1, 50, { description: 'Metres. Depth beyond this is ignored.' }),
  'depth.unit': number(0.001, 1e-5, 0.1, { description: 'Metres for each count of a 16-bit depth image.' }),
  'input.timeout': number(2, 0.05, 600, {
    description: 'Seconds after which a frame or TF is stale, and the goal is withdrawn.',
  }),
  'input.max_skew': number(0.05, 0, 2, { description: 'Seconds by which the stamps of colour and depth may differ.' }),
  'input.lens': oneOf(['auto', 'raw', 'rectified'], {
    description: 'Whether images still have lens distortion. auto: not if the topic’s name has "rect".',
  }),
  'input.field_of_view': number(0, 0, 160, {
    description: 'Degrees across the image, for a camera with no calibration. 0: such a camera is refused.',
  }),
  'memory.duration': number(30, 1, 3600, { description: 'Seconds for which a still thing out of view is remembered.' }),
  'memory.coast': number(5, 0.1, 60, {
    description: 'Seconds for which a moving thing out of view is assumed to carry on.',
  }),
  'task.target': text('', { description: 'What to go to: a description, or a track id such as id:7.' }),
  'task.obstacle': text('', { description: 'What to pass, or to go to a side of.' }),
  'task.side': text('', { description: 'left, right, front, behind or above.' }),
  'task.viewpoint': text('', { description: 'Whose left the side is: robot (the default), camera, or a TF frame.' }),
  'task.avoid': text('', { description: 'Pass on the side away from this.' }),
  'task.hint': text('', { description: 'Free text from which the model chooses a side.' }),
  'task.standoff': number(0, 0, 100, {
    description: 'Metres from the robot’s edge to the surface. 0: 0.2; for an arm, 0.05.',
  }),
  'task.destination': text('', { description: 'Where to go after the obstacle: X,Y,FRAME or X,Y,Z,FRAME.' }),
});

export type Parameters = z.infer<typeof ParameterSchema>;
export type ParameterName = keyof Parameters;

export interface ParameterInfo extends About {
  name: ParameterName;
  initial: string | number | boolean;
  /** The allowed values, in words; empty if any will do. */
  allowed: string;
}

type Property = About & { default: ParameterInfo['initial']; enum?: string[]; minimum?: number; maximum?: number };

export const PARAMETERS: ParameterInfo[] = Object.entries(
  z.toJSONSchema(ParameterSchema).properties as Record<string, unknown>,
).map(([name, json]) => {
  const { description, fixed, default: initial, enum: words, minimum, maximum } = json as Property;
  const allowed = words?.join(', ') ?? (minimum === undefined ? '' : `${minimum} to ${maximum}`);
  return { name: name as ParameterName, description, fixed, initial, allowed };
});
