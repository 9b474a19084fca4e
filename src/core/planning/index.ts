// From a situation and a side to a route, or to the reason why there is none.
export type { Blocked } from './blocked.ts';
export { isAlongside, progressPast } from './fence.ts';
export { endOf, endsBesideObstacle, type GoalSpec, type Situation } from './goals.ts';
export type { KeepoutZone } from './keepout.ts';
export { predictionTime } from './obstacles.ts';
export { hasSide } from './people.ts';
export { Replanner, type Route } from './replanner.ts';
export { firstInTheWay, openSides, roomierSide } from './side-room.ts';
export { directionOf, keepTo, measureSide, nameOfSide, SIDES } from './sides.ts';
export type { MeasuredSide, NamedSide, PassingAxis, Placed, SideConstraint } from './sides.ts';
export { cellsOf, gapOf } from './mobile/goals.ts';
export { canTurn } from './mobile/mobile.ts';
export { RestWatch } from './rest.ts';
export { HORIZON_M, REST } from './thresholds.ts';
export type { Spot } from './goals.ts';
export { carriedBodyOf, spotOnSupport, spotsToPut, surfacePointsOf, type PlaceRelation } from './placement.ts';
