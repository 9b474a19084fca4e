// The flags that several commands share. Each is a short way to set a parameter.
import { Option, type Command } from 'commander';
import { InputError } from '../core/contracts/index.ts';
import { MEASURES, type Measure } from '../evaluation/question.ts';
import type { GivenTopics } from '../io/bag/range-topics.ts';
import { checkParameters, merged, parseAssignment, type Source } from '../io/config/parameters.ts';
import { readParamsFile } from '../io/config/params-file.ts';
import { PARAMETERS, type Parameters } from '../io/config/schema.ts';
import { listOf, suggestion } from '../io/config/text-file.ts';
import { warn, warnWithoutRepeats } from './output.ts';

const TASK_FLAGS = {
  instruction: 'SENTENCE',
  target: 'T',
  obstacle: 'O',
  side: 'S',
  viewpoint: 'V',
  avoid: 'A',
  hint: 'H',
  standoff: 'M',
  destination: 'X,Y,FRAME',
};

export interface SharedFlags extends Partial<Record<keyof typeof TASK_FLAGS, string>> {
  robot?: string;
  model?: string;
  params?: string[];
  node?: string;
  set?: string[];
  json?: boolean;
  record?: string;
  replies?: string;
  question?: string[];
}

export type TopicFlags = SharedFlags & GivenTopics & { tf?: string };

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function withTaskFlags(command: Command): Command {
  for (const [flag, value] of Object.entries(TASK_FLAGS)) {
    command.option(`--${flag} <${value}>`, PARAMETERS.find(({ name }) => name === `task.${flag}`)!.description);
  }
  return command
    .option(
      '--question <TEXT>',
      'a question about the scene, such as "which side of the box is the ball on?"; may be repeated',
      collect,
    )
    .option('--record <DIR>', 'save each question, picture and reply')
    .option(
      '--replies <DIR>',
      'use saved replies in place of the model; with --record of the same folder, ask for the rest',
    );
}

export const withTopicFlags = (command: Command): Command =>
  command
    .option('--image <TOPIC>', 'the colour topic, if there are several')
    .option('--depth <TOPIC>', 'the depth topic, if there are several')
    .option('--scan <TOPIC>', 'the LaserScan topic, if there are several')
    .option('--points <TOPIC>', 'the PointCloud2 topic, if there are several')
    .option('--map <TOPIC>', 'the OccupancyGrid topic of the robot’s map, if it is not /map')
    .option('--detections <TOPIC>', 'a detector’s Detection2DArray topic, to find names with in place of the encoder')
    .option('--tf <TOPIC>', 'the TF topic, if it is not /tf');

export function withSharedFlags(command: Command, severalModels = false): Command {
  const model = new Option(
    '--model <NAME>',
    `a vision model of the server, or a SmolVLM’s folder${severalModels ? '; may be repeated' : ''}`,
  );
  return command
    .option('--robot <KIND>', 'mobile or arm')
    .addOption(severalModels ? model.argParser(collect) : model)
    .option('--params <FILE>', 'a ROS parameter file', collect)
    .option('--node <NAME>', 'the node whose parameters are read from --params, such as /robot1/sidewise')
    .option('--set <NAME=VALUE>', 'set any parameter; may be repeated', collect)
    .option('--json', 'print one message a line, with the ROS field names');
}

/** A flag that takes one value keeps the last that it is given. */
export function warnOfRepeats(command: Command): void {
  for (const option of command.options.filter(({ required, parseArg }) => required && !parseArg)) {
    let earlier: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      if (earlier !== undefined && earlier !== value)
        warn(`${option.long} is given twice; "${value}" is used, and "${earlier}" is not.`);
      earlier = value;
    });
  }
  command.commands.forEach(warnOfRepeats);
}

const PARAMETER_OF = {
  robot: 'robot.kind',
  model: 'model.name',
  record: 'model.record',
  replies: 'model.replies',
  ...Object.fromEntries(Object.keys(TASK_FLAGS).map((flag) => [flag, `task.${flag}`])),
};

/** What the command line itself sets: --set, then the named flags. */
export function typedSources(flags: TopicFlags): Source[] {
  return [
    ...(flags.set ?? []).map((assignment) => ({ place: '--set', values: parseAssignment(assignment) })),
    ...Object.entries(PARAMETER_OF).flatMap(([flag, name]) => {
      const value = flags[flag as keyof SharedFlags];
      return value === undefined ? [] : { place: `--${flag}`, values: { [name]: value } };
    }),
    ...(flags.detections ? [{ place: '--detections', values: { 'model.locator': 'detections' } }] : []),
  ];
}

/** --scan and --points take the place of depth, or go beside --depth. Parameters that choose a source come first. */
function impliedBy({ depth, scan, points }: GivenTopics, given: Record<string, unknown>): object {
  const isChosen = (given['lidar.source'] ?? 'none') !== 'none';
  const isBeside = depth && (given['depth.source'] ?? 'sensor') === 'sensor';
  if (!(scan ?? points) || isChosen) return {};
  return { [isBeside ? 'lidar.source' : 'depth.source']: scan ? 'scan' : 'points' };
}

/**
 * Files first, then --set, then the named flags. `unused` matches the parameters that the command has no use for.
 * A file may hold them, since it also serves the node.
 */
export function parametersOf(flags: TopicFlags, unused?: RegExp, warnOfParameter = warnWithoutRepeats()): Parameters {
  const node = flags.node?.replace(/^\/*/, '/');
  if (node && !flags.params)
    warnOfParameter('--node is not used, since it selects a node in a --params file and none is given.');
  const files = (flags.params ?? []).map((place) => ({
    place,
    values: readParamsFile(place, node, warnOfParameter),
    isFile: true,
  }));
  const typed = typedSources(flags);
  const given = merged([...files, ...typed], warnOfParameter);
  const parameters = checkParameters({ ...impliedBy(flags, given), ...given }, warnOfParameter);
  const ignored = typed.flatMap(({ values }) => Object.keys(values)).filter((name) => unused?.test(name));
  if (ignored.length > 0) warnOfParameter(`This command does not use ${listOf(ignored)}.`);
  return parameters;
}

export function secondsOf(flag: string, text: string): number {
  const seconds = Number(text);
  if (!(seconds >= 0 && seconds <= 86_400))
    throw new InputError(`${flag} must be a number of seconds from 0 to 86400, not "${text}".`);
  return seconds;
}

export function countOf(flag: string, text: string, min: number, max: number): number {
  const count = text.trim() === '' ? NaN : Number(text);
  if (Number.isInteger(count) && count >= min && count <= max) return count;
  throw new InputError(`${flag} must be a whole number from ${min} to ${max}, not "${text}".`);
}

export function shareOf(flag: string, text: string): number {
  const share = text.trim().endsWith('%') ? Number(text.trim().slice(0, -1)) / 100 : Number(text);
  if (text.trim() !== '' && share >= 0 && share <= 1) return share;
  throw new InputError(`${flag} must be a share from 0 to 1, not "${text}".`);
}

export function measuresOf(given?: string[]): Measure[] | undefined {
  const known = Object.keys(MEASURES);
  return given?.map((text) => {
    const name = text.trim().toLowerCase();
    if (known.includes(name)) return name as Measure;
    const meant = suggestion(name, known);
    throw new InputError(
      `There is no measure "${text}"; ${meant ? `did you mean "${meant}"?` : `use "${known.join('", "')}".`}`,
    );
  });
}
