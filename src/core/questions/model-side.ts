// The model's own side, which an answer gives beside depth's.
import { opposite, type Inquiry, type PassingSide } from '../contracts/index.ts';
import { planarDistance, type Vec3 } from '../geometry/index.ts';
import { guessPosition } from '../grounding/index.ts';
import { mostRelevant, remembered, type Remembered } from '../prompts/index.ts';
import { sideByModel, type Thing } from '../tasks/index.ts';
import { isInView, type Lookup, type Searcher } from './lookup.ts';
import { axisTo, type Viewpoint } from './viewpoint.ts';

/** Undefined if the model is unsure, or the picture does not show both. */
export function* modelSideOf(
  [thing, anchor]: Lookup[],
  viewpoint: Viewpoint,
  { search, context }: Searcher,
): Inquiry<PassingSide | undefined> {
  const { world, frame, labels } = search;
  const pair = [thing, anchor];
  if (!pair.every(({ things, noRange }) => noRange ?? (things.length === 1 && isInView(things[0])))) return undefined;
  const placeOf = ({ things, noRange }: Lookup): Vec3 =>
    things[0]?.track.box.centre ?? guessPosition(frame, noRange?.box);
  const rangeM = (one: Lookup): number => (one.noRange ? Number.MAX_VALUE : planarDistance(placeOf(one), viewpoint.at));
  // It is asked about the farther thing, whichever the user named first, so that the two orders agree.
  const [near, far] = pair.toSorted((a, b) => rangeM(a) - rangeM(b) || a.name.localeCompare(b.name));
  const describe = ({ name, things }: Lookup): Remembered =>
    name.startsWith('id:') ? remembered(things[0].track, labels) : { name, track: things[0]?.track };
  const stateOf = ({ things, noRange, failure }: Lookup): Thing =>
    noRange
      ? { state: 'bearing', seenIn: world, ...noRange, cause: failure! }
      : { state: 'tracked', id: things[0].track.id };
  const [obstacle] = near.things;
  const query = {
    ...search,
    axis: axisTo(placeOf(near), viewpoint),
    obstacle: describe(near),
    obstacleAt: placeOf(near),
    obstacleCells: obstacle?.segment?.pixels,
    about: describe(far),
    memory: mostRelevant([far, near].map(describe), world, labels),
  };
  const roles = new Map([['target', stateOf(far)] as const, ['obstacle', stateOf(near)] as const]);
  const { modelSide } = yield* sideByModel(query, roles, context.sideClaims);
  return modelSide && (far === thing ? modelSide : opposite(modelSide));
}
