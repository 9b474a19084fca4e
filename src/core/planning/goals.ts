// Where a task may end. The list keeps its order from frame to frame, so a chosen goal follows its object.
import { pointOffBox, topOf } from '../geometry/planar.ts';
import {
  atHeight,
  dot,
  heading,
  leftOf,
  plus,
  radians,
  scaled,
  yawOf,
  type Rigid,
  type Vec3,
} from '../geometry/rigid.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { stands, surfaceZ } from '../perception/plane.ts';
import type { Body } from './obstacles.ts';
import type { EngineOptions, RobotState } from '../options.ts';
import type { Goal } from './corner-search.ts';
import type { Placed } from './sides.ts';

/** What a task says about where it ends. */
export interface GoalSpec {
  /** `side`: on a side of the obstacle. `placement`: likewise, with room for the target, which an arm carries there. */
  end: 'target' | 'side' | 'placement' | 'past-obstacle' | 'destination';
  destination?: { frame: string; pose: Rigid };
  standoffM: number;
}

/** Everything that a path depends on, at one time and in the fixed frame. */
export interface Situation extends RobotState {
  spec: GoalSpec;
  options: EngineOptions;
  world: WorldModel;
  /** An arm's tool, if TF has it. Progress is measured there, or else at the base. */
  tool?: Vec3;
  target?: Placed;
  obstacle?: Placed;
  avoid?: Placed;
  destination?: Rigid;
  /** A point on the bearing of a target that has no range. */
  lookAt?: Vec3;
}

/** The side of such a task says where it ends. That of any other says how to pass the obstacle. */
export const endsBesideObstacle = ({ end }: Pick<GoalSpec, 'end'>): boolean => end === 'side' || end === 'placement';

const RING_POINTS = 24;
/** For a thing on furniture or a wall: how much further out a goal may be, and the turns from a wall's normal. */
const FURTHER_OUT_M = [0, 0.15, 0.3, 0.5, 0.75, 1, 1.5];
const WALL_TURNS_DEG = [0, 15, -15, 30, -30, 45, -45, 60, -60];
/** In metres of driving: for each metre further out, each degree of turn, and floor that has not been seen. */
const PENALTIES = { perM: 6, perDeg: 0.03, unseen: 2 };

export function bodyOf({ spec, options: { robot }, target }: Situation): Body {
  if (robot.kind === 'mobile') return { radiusM: robot.radius, halfHeightM: Infinity, speed: robot.speed };
  if (spec.end !== 'placement') return { radiusM: robot.radius, halfHeightM: robot.radius, speed: robot.speed };
  const [length, width, height] = target!.box.size;
  return { radiusM: Math.hypot(length, width) / 2, halfHeightM: height / 2, speed: robot.speed };
}

/** `axis` is frozen, and `direction` points from the obstacle to the side in question. */
export function goalsOf(situation: Situation, axis: Vec3, direction: Vec3): Goal[] {
  const { spec, options, world, target, obstacle, destination } = situation;
  const body = bodyOf(situation);
  const gapM = body.radiusM + spec.standoffM;
  const isArm = options.robot.kind === 'arm';
  const floorZ = situation.fixedFromBase.translation[2];

  function beside({ box }: Placed, bearing: Vec3, extraM: number, penaltyM: number): Goal {
    const point = pointOffBox(box, bearing, gapM + extraM);
    if (!isArm) return { position: atHeight(point, floorZ), penaltyM };
    const lowestZ = surfaceZ(world.support, point) + body.halfHeightM;
    if (spec.end !== 'placement') return { position: atHeight(point, Math.max(lowestZ, box.centre[2])), penaltyM };
    // A thing is put down only where there is seen to be something to put it on.
    const supported = [0, 1, 2, 3].every(
      (i) => world.groundAt(plus(point, heading((i * Math.PI) / 2), body.radiusM / 2)) === 'seen',
    );
    return { position: atHeight(point, lowestZ), penaltyM: supported ? penaltyM : Infinity };
  }
  const above = ({ box }: Placed, penaltyM: number): Goal => ({
    position: atHeight(box.centre, topOf(box) + body.halfHeightM + spec.standoffM),
    penaltyM,
  });
  /** Straight out from the obstacle if there is room, else turned or further out. */
  const fan = (middle: Vec3, turnsDeg: number[]): Goal[] =>
    [0, 1, 2].flatMap((out) =>
      turnsDeg.map((turn) =>
        beside(
          obstacle!,
          heading(yawOf(middle) + radians(turn)),
          out * body.radiusM,
          (Math.abs(turn) / 4 + 6 * out) * body.radiusM,
        ),
      ),
    );

  if (endsBesideObstacle(spec)) {
    return direction[2] > 0.5 ? [above(obstacle!, 0)] : fan(direction, [0, 15, -15, 30, -30, 40, -40]);
  }
  if (spec.end !== 'target') {
    if (destination) {
      const { translation } = destination;
      const z = isArm ? Math.max(translation[2], surfaceZ(world.support, translation) + body.halfHeightM) : floorZ;
      return [{ position: atHeight(translation, z), penaltyM: 0 }];
    }
    const towardsSide = Math.sign(dot(direction, leftOf(axis)));
    return fan(
      axis,
      [0, 15, 30].map((turn) => turn * towardsSide),
    );
  }
  const facing = yawOf(scaled(axis, -1));
  const bearings = Array.from({ length: RING_POINTS }, (_, i) => heading(facing + (2 * Math.PI * i) / RING_POINTS));
  /** The nearest free floor wins, since the planner passes over the goals that are not free. */
  const outwards = (bearing: Vec3, penaltyM: number): Goal[] =>
    FURTHER_OUT_M.map((extraM) => {
      const { position } = beside(target!, bearing, extraM, 0);
      const unseenM = world.groundAt(position) === 'seen' ? 0 : PENALTIES.unseen;
      return { position, penaltyM: penaltyM + PENALTIES.perM * extraM + unseenM };
    });
  const { wallNormal, isEnclosed, box } = target!;
  if (!isArm && wallNormal)
    return WALL_TURNS_DEG.flatMap((turn) =>
      outwards(heading(yawOf(wallNormal) + radians(turn)), PENALTIES.perDeg * Math.abs(turn)),
    );
  if (!isArm && (isEnclosed || !stands(box, world.support))) return bearings.flatMap((bearing) => outwards(bearing, 0));
  const ring = bearings.map((bearing) => beside(target!, bearing, 0, 0));
  return isArm ? [...ring, above(target!, target!.box.size[2] < body.radiusM ? 0 : 6 * body.radiusM)] : ring;
}
