// Where a task may end. The list keeps its order from frame to frame, so a chosen goal follows its object.
import { dot, leftOf, radians, scaled, yawOf, type Leg, type Rigid, type Vec3 } from '../geometry/index.ts';
import type { Part } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { EngineOptions, RobotState } from '../options.ts';
import type { Rectangle } from '../perception/index.ts';
import type { PassingAxis, Placed, SideConstraint } from './sides.ts';
import { PLANNING } from './thresholds.ts';

/** The robot as an upright cylinder that moves along the path. */
export interface Body {
  radiusM: number;
  halfHeightM: number;
  speed: number;
  /** For a robot with a footprint. `radiusM` is then half its width. */
  rectangle?: Rectangle;
}

export interface Goal {
  /** Its place in the list. */
  index: number;
  position: Vec3;
  /** Added to a path's length when goals are compared. */
  penaltyM: number;
  /** The goals that are nearer to the target on the same bearing. */
  nearer?: Vec3[];
}

export type Spot = Omit<Goal, 'index'>;

/** What a task says about where it ends. */
export interface GoalSpec {
  /** `side`: on a side of the obstacle. `placement`: the same, with room for the target that an arm carries. */
  end: 'target' | 'side' | 'placement' | 'past-obstacle' | 'destination';
  destination?: { frame: string; pose: Rigid };
  standoffM: number;
  /** Of a mobile robot's target. */
  part?: Part;
}

/** Everything that a path depends on, at one time and in the fixed frame. */
export interface Situation extends RobotState {
  spec: GoalSpec;
  options: EngineOptions;
  world: WorldModel;
  /** An arm's tool, if TF has it. Its path starts there, or else over the base. */
  tool?: Vec3;
  target?: Placed;
  obstacle?: Placed;
  avoid?: Placed;
  destination?: Rigid;
  /** A point on the bearing of a target that has no range. */
  lookAt?: Vec3;
  /** For a step that works out its own goals. */
  spots?: Spot[];
  /** A thing that an arm reaches in or onto, and so avoids by its measured points and not by its box. */
  hollow?: { id: number; points: Vec3[] };
  /** An arm's tool keeps this. */
  toolRotation?: Rigid['rotation'];
  /** No path may cross these, so that it goes through a gap and not round, or round a table and not under. */
  closedLines?: Leg[];
}

/** If true, the task's side says where to stop. If false, it says how to pass the obstacle. */
export const endsBesideObstacle = ({ end }: Pick<GoalSpec, 'end'>): boolean => end === 'side' || end === 'placement';

export const endOf = ({ destination, target }: Situation): Vec3 | undefined =>
  destination?.translation ?? target?.box.centre;

/** The centre of the thing that the goal is beside. */
export const subjectOf = ({ spec, obstacle, target }: Situation): Vec3 | undefined =>
  (endsBesideObstacle(spec) ? obstacle : target)?.box.centre;

/** A direction from a thing in which a goal may lie, `extraM` beyond the standoff. */
export interface Spoke {
  yawRad: number;
  extraM: number;
  penaltyM: number;
}

/** Beside the obstacle, or just past it on the chosen side. */
export function fanOf(spec: GoalSpec, { axis, direction }: SideConstraint, radiusM: number): Spoke[] {
  const { besideDeg, pastDeg, stepsRadii } = PLANNING.goals.fan;
  const { perDeg, perStep } = PLANNING.goals.fanPenaltyRadii;
  const sign = Math.sign(dot(direction, leftOf(axis)));
  const middleRad = yawOf(endsBesideObstacle(spec) ? direction : axis);
  const turnsDeg = endsBesideObstacle(spec) ? besideDeg : pastDeg.map((turn) => turn * sign);
  return stepsRadii.flatMap((step) =>
    turnsDeg.map((turn) => ({
      yawRad: middleRad + radians(turn),
      extraM: step * radiusM,
      penaltyM: (perDeg * Math.abs(turn) + perStep * step) * radiusM,
    })),
  );
}

/** The yaws all round a target, starting on the robot's side of it. */
export function ringOf(axis: PassingAxis): number[] {
  const { ringPoints } = PLANNING.goals;
  return Array.from({ length: ringPoints }, (_, i) => yawOf(scaled(axis, -1)) + (2 * Math.PI * i) / ringPoints);
}
