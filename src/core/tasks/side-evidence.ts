// What a side is chosen from.
import { fault, type Fault } from '../contracts/index.ts';
import type { StandingRule } from '../language/index.ts';
import type { MeasuredSide, PassingAxis, Situation } from '../planning/index.ts';
import type { Track } from '../tracking/index.ts';
import type { ModelSide } from './side-asker.ts';
import type { TaskSpec } from './task-spec.ts';

export interface Evidence {
  spec: TaskSpec;
  now: Situation;
  axis: PassingAxis;
  /** The target's side of the obstacle, if both have a position. */
  depth?: MeasuredSide;
  model: ModelSide;
  /** Why a thing of the task has no range, if one has none. */
  noRange?: Fault;
  /** The standing rule for the obstacle; a fault while that is being found. */
  rule?: StandingRule | Fault;
  /** Whether a track is of the named kind; a fault while that is being found. */
  isOfKind(track: Track, name: string): boolean | Fault;
}

export const ambiguous = (cause: string, fix = 'give the task a side, or move the robot'): Fault =>
  fault('ambiguous', `${cause}; ${fix}.`);
