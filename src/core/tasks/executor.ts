import type { WorldModel } from '../mapping/index.ts';
import type { RobotState } from '../options.ts';
import type { Situation } from '../planning/index.ts';
import type { Outcome } from './report.ts';

/** The tracks that a task needs. Predicted positions are used to avoid a thing, never to place a goal. */
export interface NeededTracks {
  inUse: Set<number>;
  predicted: Set<number>;
}

/** Carries out one step of a task. */
export interface Executor {
  /** Whether a picture without depth can give this step a side. */
  readonly canUsePicture: boolean;
  readonly retention: NeededTracks;
  step(world: WorldModel, robot: RobotState, nowNs: bigint): Outcome;
  /** The first call fixes what is relative to the robot. It must not wait for a frame, since the robot may move meanwhile. */
  placeDestination(robot: RobotState): void;
  /** For a new model, or a new way to choose the side. */
  forgetAnswers(): void;
  /** Called when the odometry or the clock has jumped. */
  forgetPositions(): void;
}

export type Motion = Omit<Outcome, 'task' | 'failure'>;

/** What a step does once its things are found, in place of choosing a side and passing an obstacle. */
export interface Manoeuvre {
  /** The one track that it needs, even while that moves out of view. */
  readonly followedId?: number;
  /** Once it is, the task's names are no longer searched for or checked. */
  isOnItsOwn?(world: WorldModel): boolean;
  step(now: Situation, nowNs: bigint): Motion;
  forgetPositions?(): void;
}

export const noTracks = (): NeededTracks => ({ inUse: new Set(), predicted: new Set() });
