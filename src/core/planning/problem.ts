// What the path search needs and gives, and what it asks of a kind of robot.
import type { Fault } from '../contracts/index.ts';
import type { Leg, Rigid, Vec3 } from '../geometry/index.ts';
import type { GroundCells } from '../perception/index.ts';
import { linesOf, type Fence } from './fence.ts';
import type { Body, Goal, Situation, Spot } from './goals.ts';
import type { Obstacles } from './obstacles.ts';
import type { SideConstraint } from './sides.ts';

export interface Problem {
  start: Vec3;
  startYawRad: number;
  goals: Goal[];
  /** Whether the robot fits at a goal, and has done its task there. */
  isUsable(goal: Goal): boolean;
  /** Whether no wall is between a goal and the thing that it belongs to. */
  seesItsThing(goal: Goal): boolean;
  obstacles: Obstacles;
  body: Body;
  /** The room that a path should leave, and the least that it must. */
  marginM: number;
  minRoomM: number;
  /** Absent if the ground does not matter: for an arm, and without depth. */
  ground?: GroundCells;
  /** Unseen ground this near to the start costs nothing, since the camera cannot see it. */
  blindRadiusM: number;
  /** Farther from the start, nothing is known well enough to plan on, and a path goes straight. */
  horizonM: number;
  fence?: Fence;
  closedLines?: readonly Leg[];
  /** Lines that stand for the unseen rest of walls. */
  unseenWalls: readonly Leg[];
  /** How far from the obstacle a way may pass it over floor that has never been in view. */
  maxUnseenPassM: number;
  /** A long way through unseen space is allowed. */
  mayExplore: boolean;
  /** Ground that gave no depth is closed, and not only costly. */
  avoidsBlank?: boolean;
}

export interface Path {
  waypoints: Vec3[];
  /** Among `goalCount` goals, which move with their thing. */
  goalIndex: number;
  goalCount: number;
  /** Where the goal last was. */
  goalAt: Vec3;
  /** The goal's penalty when it was chosen. */
  penaltyM: number;
  /** The room that each leg had when it was planned, up to the margin. */
  roomsM: number[];
  /** It avoids the guessed backs of things too. */
  avoidsGuesses: boolean;
  /** An arm goes over the obstacles, not around them. */
  goesOver?: boolean;
  /** Going over the obstacle takes neither side. */
  ignoresSide?: boolean;
}

/** All that differs between kinds of robot. */
export interface Robot {
  canGoOver: boolean;
  knowsWhereItIs(situation: Situation): boolean;
  bodyOf(situation: Situation): Body;
  spotsOf(situation: Situation, constraint: SideConstraint, body: Body): Spot[];
  obstaclesOf(situation: Situation): Obstacles;
  floorOf(situation: Situation): Pick<Problem, 'ground' | 'unseenWalls'>;
  sightOf(situation: Situation, obstacles: Obstacles, body: Body, constraint: SideConstraint): Problem['seesItsThing'];
  plan(problem: Problem, usable: Goal[], situation: Situation, constraint: SideConstraint): Path | undefined;
  /** The waypoints and the goal, for the points of a path from its start. */
  posesOf(points: Vec3[], situation: Situation): Rigid[] | Fault;
}

/** The lines that a path may not cross. */
export const barriersOf = ({ fence, unseenWalls, closedLines }: Problem): readonly Leg[] =>
  fence || closedLines ? [...(fence ? linesOf(fence) : []), ...(closedLines ?? []), ...unseenWalls] : unseenWalls;
