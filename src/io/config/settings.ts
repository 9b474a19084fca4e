// Parameters as the program uses them: grouped, and with the defaults that depend on the kind of robot filled in.
import type { Profile } from '../../core/contracts/index.ts';
import { frameName } from '../../core/geometry/index.ts';
import { profileOf } from '../../model/profiles.ts';
import { checkParameters, type Overrides } from './parameters.ts';
import type { Parameters } from './schema.ts';

type Group<Name extends string> = {
  [Key in keyof Parameters as Key extends `${Name}.${infer Leaf}` ? Leaf : never]: Parameters[Key];
};

const GROUPS = [
  'frames',
  'robot',
  'model',
  'side',
  'search',
  'goal',
  'nav2',
  'moveit',
  'depth',
  'input',
  'memory',
] as const;

type Groups = { [Name in (typeof GROUPS)[number]]: Group<Name> };

export type Settings = Omit<Groups, 'model'> & {
  model: Omit<Groups['model'], 'profile'> & { profile: Profile };
  /** A camera with no robot. */
  autoBase: boolean;
};

/** The frame that `frames.base: auto` puts under the camera. */
const AUTO_FRAME = 'sidewise_base';
const DEFAULTS_BY_KIND = { mobile: { radius: 0.25, tolerance: 0.3 }, arm: { radius: 0.05, tolerance: 0.02 } };

export function settingsOf(parameters: Parameters): Settings {
  const leavesOf = (group: string): [string, unknown][] =>
    Object.entries(parameters).flatMap(([name, value]): [string, unknown][] =>
      name.startsWith(`${group}.`) ? [[name.slice(group.length + 1), value]] : [],
    );
  const given = Object.fromEntries(
    GROUPS.map((group) => [group, Object.fromEntries(leavesOf(group))]),
  ) as unknown as Groups;
  const { frames, robot, goal } = given;
  const autoBase = frames.base.toLowerCase() === 'auto';
  const base = autoBase ? AUTO_FRAME : frameName(frames.base);
  const fixed = autoBase ? base : frameName(frames.fixed) || (robot.kind === 'arm' ? base : 'odom');
  const tolerance = goal.tolerance || DEFAULTS_BY_KIND[robot.kind].tolerance;
  return {
    ...given,
    autoBase,
    model: { ...given.model, profile: profileOf(given.model) },
    frames: {
      base,
      fixed,
      camera: frameName(frames.camera),
      map: frameName(frames.map),
      tool: frameName(frames.tool),
      servo: frameName(frames.servo),
    },
    robot: { ...robot, radius: robot.radius || DEFAULTS_BY_KIND[robot.kind].radius },
    goal: { ...goal, tolerance, min_change: goal.min_change || tolerance / 2 },
  };
}

/** From parameters by their dotted names; the others keep their defaults. */
export const settingsFrom = (overrides: Overrides = {}): Settings => settingsOf(checkParameters(overrides));
