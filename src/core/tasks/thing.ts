// What a task knows of the thing that has one of its roles.
import type { Fault, PixelBox, Role } from '../contracts/index.ts';
import type { Closest } from '../grounding/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { Track } from '../tracking/index.ts';

export interface GroundingFailure extends Fault {
  /** The tracks that an ambiguous name fits. */
  candidates?: number[];
  closest?: Closest;
}

/** It is in the picture but has no range, and so no track. The box is absent if it is not known where. */
export type Bearing = { state: 'bearing'; seenIn: WorldModel; box?: PixelBox; cause: Fault };

export type Thing =
  | { state: 'searching' }
  /** `searchedIn` is absent for an id, which no search can find. */
  | { state: 'missing'; failure: GroundingFailure; searchedIn?: WorldModel }
  | Bearing
  | { state: 'tracked'; id: number }
  /** It has no track, but the robot has come so far that the task goes on without one. */
  | { state: 'passed' };

export type Things = ReadonlyMap<Role, Thing>;

export function allIn<State extends Thing['state']>(state: State, things: Things): (Thing & { state: State })[] {
  return [...things.values()].filter((thing): thing is Thing & { state: State } => thing.state === state);
}

export const idOf = (thing?: Thing): number | undefined => (thing?.state === 'tracked' ? thing.id : undefined);

export const bearingOf = (thing?: Thing): Bearing | undefined => (thing?.state === 'bearing' ? thing : undefined);

export const trackOf = (thing: Thing | undefined, { tracks }: WorldModel): Track | undefined =>
  tracks.find(({ id }) => id === idOf(thing));
