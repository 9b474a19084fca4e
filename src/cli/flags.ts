// The flags that several commands share. Each is a short way to set a parameter.
import { Option, type Command } from 'commander';
import { checkParameters, parseAssignment, type Overrides } from '../config/parameters.ts';
import { readParamsFile } from '../config/params-file.ts';
import { PARAMETERS, type Parameters } from '../config/schema.ts';
import { suggestion } from '../config/text-file.ts';
import { InputError } from '../contracts/fault.ts';
import { MEASURES, type Measure } from '../evaluation/question.ts';

const TASK_FLAGS = {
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
  set?: string[];
  json?: boolean;
  record?: string;
  replies?: string;
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function withTaskFlags(command: Command): Command {
  for (const [flag, value] of Object.entries(TASK_FLAGS)) {
    command.option(`--${flag} <${value}>`, PARAMETERS.find(({ name }) => name === `task.${flag}`)!.description);
  }
  return command
    .option('--record <DIR>', 'save each question, picture and reply')
    .option('--replies <DIR>', 'use saved replies in place of the model');
}

export function withSharedFlags(command: Command, severalModels = false): Command {
  const model = new Option('--model <NAME>', `a vision model of the server${severalModels ? '; may be repeated' : ''}`);
  return command
    .option('--robot <KIND>', 'mobile or arm')
    .addOption(severalModels ? model.argParser(collect) : model)
    .option('--params <FILE>', 'a ROS parameter file', collect)
    .option('--set <NAME=VALUE>', 'set any parameter; may be repeated', collect)
    .option('--json', 'print one message a line, with the ROS field names');
}

/** Files first, then --set, then the named flags. */
export function parametersOf(flags: SharedFlags): Parameters {
  const named = Object.entries({
    'robot.kind': flags.robot,
    'model.name': flags.model,
    'model.record': flags.record,
    'model.replies': flags.replies,
    ...Object.fromEntries(
      Object.keys(TASK_FLAGS).map((flag) => [`task.${flag}`, flags[flag as keyof typeof TASK_FLAGS]]),
    ),
  }).filter(([, value]) => value !== undefined);
  const sources = [
    ...(flags.params ?? []).map((path) => readParamsFile(path)),
    ...(flags.set ?? []).map(parseAssignment),
    Object.fromEntries(named),
  ];
  return checkParameters(Object.assign({}, ...sources) as Overrides);
}

export interface CameraFlags extends SharedFlags {
  image?: string;
  depth?: string;
}

export function secondsOf(flag: string, text: string): number {
  const seconds = Number(text);
  if (!(seconds >= 0 && seconds <= 86_400))
    throw new InputError(`${flag} must be a number of seconds from 0 to 86400, not "${text}".`);
  return seconds;
}

export function countOf(flag: string, text: string, least: number, most: number): number {
  const count = text.trim() === '' ? NaN : Number(text);
  if (Number.isInteger(count) && count >= least && count <= most) return count;
  throw new InputError(`${flag} must be a whole number from ${least} to ${most}, not "${text}".`);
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
