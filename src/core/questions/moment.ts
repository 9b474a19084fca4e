import type { WorldModel } from '../mapping/index.ts';
import type { RobotState } from '../options.ts';
import type { Outcome } from '../tasks/index.ts';

/** What the engine knows at one time. `task` is absent while it is idle. */
export interface Moment {
  world: WorldModel;
  robot: RobotState;
  task?: Pick<Outcome, 'things' | 'constraint'> & { inUse: Set<number> };
}
