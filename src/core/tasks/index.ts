// Runs one task, and reports on it.
export { searchOf, startSearch, type EngineContext } from './context.ts';
export { LidarTrial } from './lidar-trial.ts';
export { turnOnTheSpot } from './lookout.ts';
export { decisionMessage, objectAt, objectsMessage, withdrawn, type Outcome } from './report.ts';
export { noTracks, type NeededTracks } from './executor.ts';
export { readRequest, type Request } from './request.ts';
export { PAUSED, Sequence } from './sequence.ts';
export { EMPTY_TASK, referenceOf } from './task-spec.ts';
export { TASKS } from './thresholds.ts';
export { Surveyor } from './surveyor.ts';
export { forwardOf } from './given-side.ts';
export { failureOf } from './refusals.ts';
export { isInFullView } from './role-search.ts';
export { sideByModel } from './side-asker.ts';
export { placed } from './situation.ts';
export type { Thing } from './thing.ts';
