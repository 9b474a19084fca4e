// What a sentence can mean. The grammar gives these, and the tasks and the questions take them.
// A name is as a task's `target`: lower case, with no article, and perhaps with a place ("second door on the left").
import type { PassingSide, Task } from '../contracts/index.ts';
import type { Vec3 } from '../geometry/index.ts';
import type { EngineOptions } from '../options.ts';
import type { StandingRule } from './rules.ts';

export type LanguageOptions = Pick<EngineOptions, 'frames' | 'robot' | 'map'>;
export type TaskFields = Partial<Omit<Task, 'id' | 'instruction'>>;

/** One step of a task. A direction is the robot's when the step starts. */
export type Command = Act & {
  /** If its thing is "behind you": the same step for a robot that has made half a turn. */
  afterTurningRound?: Command;
};

type Act =
  /**
   * All that the fields of one task can hold; "go 2 m ahead" and "back up a foot" are destinations in the base frame.
   * `otherwise` is a second reading of the same words, and the scene must rule one of the two out.
   */
  | { kind: 'go'; fields: TaskFields; otherwise?: TaskFields; rules?: StandingRule[] }
  /** On the spot, and positive to the left. It may be more than half a turn. */
  | { kind: 'turn'; yawRad: number }
  | { kind: 'face'; name: string }
  /** Straight ahead, until the thing is level with the robot on that side. */
  | { kind: 'abreast'; name: string; side: PassingSide }
  /** The names are equal for "between the chairs". With `passes` the robot ends beyond the gap, and otherwise in it. */
  | { kind: 'between'; names: [string, string]; passes: boolean }
  /** `name` is a door, a doorway, a gap or the like. */
  | { kind: 'through'; name: string }
  | { kind: 'follow'; name: string; standoffM?: number }
  /** An arm puts a thing down. `anchors` has two names for `between`, and otherwise one. */
  | { kind: 'put'; name: string; relation: 'in' | 'on' | 'next to' | 'between'; anchors: string[] }
  /** An arm moves a thing, or else its tool, by an offset in the base frame. */
  | { kind: 'shift'; name?: string; offsetM: Vec3 };

/** `viewpoint` is as a task's: `robot`, `camera` or a TF frame. */
export type SceneQuestion =
  /** "Which side of the anchor is the thing on?" With no anchor: of the viewpoint itself. `asked` makes it yes or no. */
  | { kind: 'side'; name: string; anchor?: string; viewpoint: string; asked?: 'left' | 'right' | 'front' | 'behind' }
  /** With no anchor: from the robot. */
  | { kind: 'distance'; name: string; anchor?: string }
  | { kind: 'where'; name: string }
  /** With `asksIfAny`: "is there a chair?". */
  | { kind: 'count'; name: string; asksIfAny?: boolean }
  | { kind: 'motion'; name: string }
  | { kind: 'future'; name: string; afterS: number };

export type Utterance =
  | { kind: 'commands'; commands: Command[] }
  | { kind: 'question'; question: SceneQuestion }
  /** A `remark`, such as "thank you", surely asks for nothing. What may be a stop or a correction is never one. */
  | { kind: 'stop' | 'wait' | 'continue' | 'remark' };
