// Parameters as the program uses them: grouped, and with the defaults that depend on the kind of robot filled in.
import type { Profile } from '../../core/contracts/index.ts';
import { frameName, type Polygon } from '../../core/geometry/index.ts';
import type { Rectangle } from '../../core/perception/index.ts';
import type { ModelOptions } from '../../model/client.ts';
import { apiOf, nameFor } from '../../model/model.ts';
import { profileOf } from '../../model/profiles.ts';
import { outlineOf, rectangleOf } from './footprint.ts';
import { checkParameters, type Overrides } from './parameters.ts';
import { groupOf, PARAMETER_NAMES, type Group, type ParameterName, type Parameters } from './schema.ts';

type GroupName<Name = ParameterName> = Name extends `${infer First}.${string}` ? First : never;
type Groups = { [Name in Exclude<GroupName, 'task'>]: Group<Name> };

/** A task is no setting, since it can also come in a message. */
const GROUPED = PARAMETER_NAMES.filter((name) => name.includes('.') && !name.startsWith('task.'));
const GROUPS = [...new Set(GROUPED.map((name) => name.split('.')[0]))];

export type Settings = Omit<Groups, 'model'> & {
  robot: { outline?: Polygon; rectangle?: Rectangle };
  model: Omit<Groups['model'], 'profile' | 'api'> & { profile: Profile; api: ModelOptions['api'] };
  /** A camera with no robot. */
  autoBase: boolean;
};

/** The frame that `frames.base: auto` puts under the camera. */
const AUTO_FRAME = 'sidewise_base';
const DEFAULTS_BY_KIND = { mobile: { radius: 0.25, tolerance: 0.3 }, arm: { radius: 0.05, tolerance: 0.02 } };

export function settingsOf(parameters: Parameters): Settings {
  const given = Object.fromEntries(GROUPS.map((group) => [group, groupOf(parameters, group)])) as Groups;
  const { frames, robot, goal } = given;
  const autoBase = frames.base.toLowerCase() === 'auto';
  const base = autoBase ? AUTO_FRAME : frameName(frames.base);
  const fixed = autoBase ? base : frameName(frames.fixed) || (robot.kind === 'arm' ? base : 'odom');
  const tolerance = goal.tolerance || DEFAULTS_BY_KIND[robot.kind].tolerance;
  const rectangle = robot.kind === 'mobile' ? rectangleOf(robot.footprint) : undefined;
  const api = apiOf(given.model);
  return {
    ...given,
    autoBase,
    model: { ...given.model, api, name: nameFor(api, given.model.name), profile: profileOf({ ...given.model, api }) },
    frames: {
      base,
      fixed,
      camera: frameName(frames.camera),
      map: frameName(frames.map),
      tool: frameName(frames.tool),
      servo: frameName(frames.servo),
    },
    robot: {
      ...robot,
      rectangle,
      outline: rectangle && outlineOf(robot.footprint),
      radius: rectangle?.halfWidthM ?? (robot.radius || DEFAULTS_BY_KIND[robot.kind].radius),
    },
    goal: { ...goal, tolerance, min_change: goal.min_change || tolerance / 2 },
  };
}

/** From parameters by their dotted names; the others keep their defaults. */
export const settingsFrom = (overrides: Overrides = {}): Settings => settingsOf(checkParameters(overrides));
