// Converts and validates the parameter values that the user wrote.
import { isDeepStrictEqual } from 'node:util';
import { InputError, isFault } from '../../core/contracts/index.ts';
import { isNoFootprint, rectangleOf } from './footprint.ts';
import { readPlaces, readRules } from '../../core/language/index.ts';
import { withoutSecrets } from '../../model/secrets.ts';
import { serverUrl } from '../../model/server.ts';
import { pictureSizeOf } from '../sensors/detections.ts';
import { conflictsIn } from './conflicts.ts';
import { PARAMETER_NAMES, PARAMETERS, ParameterSchema, type ParameterInfo, type Parameters } from './schema.ts';
import { parseDestination } from './tasks.ts';
import { decimalOf, suggestion } from './text-file.ts';

/** Values by dotted name, as written: `1` for `1.0`, `Arm` for `arm` and `"0.3"` for `0.3` are all fine. */
export type Overrides = Record<string, unknown>;

/** Every ROS node has these. */
export const belongsToRos = (name: string): boolean =>
  /^(use_sim_time|start_type_description_service|qos_overrides\..*)$/.test(name);

export const parameterNamed = (name: string): ParameterInfo | undefined =>
  PARAMETERS.find((parameter) => parameter.name === name);

/** The parameter of which this name may be a misspelling. */
export const parameterLike = (name: string): string | undefined => suggestion(name, PARAMETER_NAMES);

export const isTrue = (value: unknown): boolean => /^(true|yes|y|on|1)$/i.test(String(value).trim());

function coerce(value: unknown, { initial, allowed }: ParameterInfo): unknown {
  if (value === null) return initial;
  if (typeof value === 'object') return value;
  const written = String(value as string).trim();
  if (typeof initial === 'number') return decimalOf(written);
  if (typeof initial === 'boolean') return isTrue(written) || (/^(false|no|n|off|0)$/i.test(written) ? false : value);
  return allowed ? written.toLowerCase() : written;
}

/** Whether two values, as written, mean different things for a parameter. */
export function differ(name: string, a: unknown, b: unknown): boolean {
  const info = parameterNamed(name);
  return info ? !isDeepStrictEqual(coerce(a, info), coerce(b, info)) : !isDeepStrictEqual(a, b);
}

/** Parameters, and where the user wrote them. */
export interface Source {
  /** A file's path, or a flag. */
  place: string;
  values: Overrides;
  isFile?: boolean;
}

/** A later source overrides an earlier one, with a warning unless the earlier value is a default written in a file. */
export function merged(sources: Source[], warn: (text: string) => void): Overrides {
  const chosen = new Map<string, { source: Source; value: unknown }>();
  const shown = (value: unknown): string =>
    withoutSecrets(JSON.stringify(value))
      .replace(/^"([\w.:-]+)"$/, '$1')
      .slice(0, 60);
  for (const source of sources) {
    for (const [name, value] of Object.entries(source.values)) {
      const earlier = chosen.get(name);
      if (
        earlier &&
        differ(name, earlier.value, value) &&
        (!earlier.source.isFile || differ(name, earlier.value, null))
      )
        warn(
          `${name} is ${shown(value)} from ${source.place}, not ${shown(earlier.value)} from ${earlier.source.place}.`,
        );
      chosen.set(name, { source, value });
    }
  }
  return Object.fromEntries(chosen.entries().map(([name, { value }]) => [name, value]));
}

function problemWith(name: string, value: unknown): string | undefined {
  const info = parameterNamed(name);
  if (!info) {
    const meant = parameterLike(name);
    return `there is no parameter "${name}"${meant ? ` (did you mean ${meant}?)` : ' (config/sidewise.yaml lists them)'}`;
  }
  const coerced = coerce(value, info);
  if (!ParameterSchema.shape[info.name].safeParse(coerced).success) {
    const kind = { number: `a number from ${info.allowed}`, boolean: 'true or false' }[typeof info.initial as string];
    return `${name} must be ${kind ?? (info.allowed ? `one of ${info.allowed}` : 'text')}, not ${JSON.stringify(typeof value === 'bigint' ? Number(value) : value)?.slice(0, 60)}`;
  }
  if (info.smallest && coerced !== 0 && (coerced as number) < info.smallest)
    return `${name} must be 0, or at least ${info.smallest}, not ${coerced as number}`;
  if (coerced === '' && (name === 'frames.base' || name === 'model.name')) return `${name} must not be empty`;
  const rules = name === 'side.rules' && readRules(coerced as string);
  if (isFault(rules)) return `${name}: ${rules.detail}`;
  if (name === 'robot.footprint' && !isNoFootprint(coerced as string) && !rectangleOf(coerced as string))
    return `${name} must be three or more corners round the base, within 5 m of it and at least 0.1 m wide, as in "[[0.4, 0.2], [0.4, -0.2], [-0.3, -0.2], [-0.3, 0.2]]"`;
  if (name === 'detections.size' && coerced && !pictureSizeOf(coerced as string))
    return `${name} must be a width and a height in pixels, as in 640x480`;
  const places = name === 'map.places' && readPlaces(coerced as string);
  if (isFault(places)) return `${name}: ${places.detail}`;
  try {
    if (name === 'model.url' && coerced) serverUrl(coerced as string);
    if (name === 'task.destination') parseDestination(coerced as string);
  } catch (error) {
    return `${name}: ${(error as Error).message.replace(/\.$/, '')}`;
  }
  return undefined;
}

/** Parameter files of release 0.1.0 may name a locator that is gone. */
function withoutCrops(overrides: Overrides, warn: (text: string) => void): Overrides {
  if (differ('model.locator', overrides['model.locator'], 'crops')) return overrides;
  warn('model.locator crops is gone, so embedding is used; write that, or leave the parameter out.');
  return { ...overrides, 'model.locator': 'embedding' };
}

/** Lists every problem at once. */
export function checkParameters(
  given: Overrides,
  warn = (text: string): void => process.emitWarning(text),
): Parameters {
  const overrides = withoutCrops(given, warn);
  const ours = Object.entries(overrides).filter(([name]) => !belongsToRos(name));
  const problems = ours.flatMap(([name, value]) => problemWith(name, value) ?? []);
  if (problems.length > 0) throw new InputError(`Bad parameters: ${problems.join('; ')}.`);
  const named = PARAMETERS.filter(({ name }) => name in overrides);
  const parameters = ParameterSchema.parse(
    Object.fromEntries(named.map((info) => [info.name, coerce(overrides[info.name], info)])),
  );
  const conflicts = conflictsIn(parameters);
  if (conflicts.length > 0) throw new InputError(`Bad parameters: ${conflicts.join('; ')}.`);
  return parameters;
}

/** NAME=VALUE, or NAME:=VALUE as in ROS. */
export function parseAssignment(assignment: string): Overrides {
  const [, name, value] = /^(.+?):?=(.*)$/s.exec(assignment) ?? [];
  if (!name) throw new InputError(`"${assignment}" sets nothing; write NAME=VALUE, as in robot.radius=0.3.`);
  return { [name.trim()]: value.replace(/^(['"])(.*)\1$/s, '$2') };
}
