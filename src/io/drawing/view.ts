// All that a picture or a marker shows.
import { isFault, type Decision, type Fault, type TrackedObjects } from '../../core/contracts/index.ts';
import type { Engine } from '../../core/engine.ts';
import { apply, fromXyz, type Rigid, type Vec3 } from '../../core/geometry/index.ts';
import type { Contender } from '../../core/grounding/index.ts';
import type { WorldModel } from '../../core/mapping/index.ts';
import type { EngineOptions, RobotState } from '../../core/options.ts';

/** A decision with the world that it was made in. */
export interface DecisionView {
  decision: Decision;
  world: WorldModel;
  /** As of the world's frame. */
  objects: TrackedObjects;
  /** What the task's names may mean. */
  contenders: Contender[];
  /** The places of what is in the way, if the status is `blocked`. */
  blockers: Vec3[];
  fixedFromBase: Rigid;
  /** Where the route starts, in the fixed frame, and the robot's radius there. */
  start: Vec3;
  radiusM: number;
  robotKind: 'mobile' | 'arm';
}

/** Undefined while nothing has a position. Without `where`, the robot is where it was at the last frame. */
export function viewOf(
  decision: Decision,
  engine: Engine,
  { robot, frames }: EngineOptions,
  where?: RobotState | Fault,
): DecisionView | undefined {
  const { world, contenders, blockers } = engine;
  if (!world) return undefined;
  const state = isFault(where) ? undefined : where;
  const { fixedFromBase } = state ?? world.frame;
  return {
    decision,
    world,
    objects: engine.objects(world.frame.stampNs),
    contenders,
    blockers,
    fixedFromBase,
    start: (state?.fixedFrom.get(frames.tool) ?? fixedFromBase).translation,
    radiusM: robot.radius,
    robotKind: robot.kind,
  };
}

/** The start, the waypoints and the goal, in the fixed frame; empty without a goal. */
export function routeOf({ decision, fixedFromBase, start }: DecisionView): Vec3[] {
  if (decision.route.poses.length === 0) return [];
  return [start, ...[...decision.vias, decision.goal].map(({ position }) => apply(fixedFromBase, fromXyz(position)))];
}
