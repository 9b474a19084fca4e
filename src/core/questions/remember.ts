// Keeps what a question has found.
import { searchedNameOf } from '../grounding/index.ts';
import { appearanceOf } from '../tracking/index.ts';
import { isInView, isUnaccepted, shareAPlace, type Found, type Lookup, type Searcher } from './lookup.ts';

/** For an idle engine: gives each thing a track of its own and its name, as a task's search does. */
export function remember(lookups: Lookup[], { search, context: { memory, labels } }: Searcher): Lookup[] {
  let { world } = search;
  const kept = labels.namedIds.union(new Set(lookups.flatMap(({ things }) => things.map(({ track }) => track.id))));
  function withTrack(found: Found): Found {
    const { thing, points, seenIn } = found.sighting ?? {};
    if (!thing || isUnaccepted(found)) return found;
    // What only the picture shows has no segment, by which its track would be known again.
    const earlier = thing.sensed && world.tracks.find((track) => track.sensed && shareAPlace(track, found.track));
    if (earlier) return { ...found, track: { ...found.track, id: earlier.id } };
    const adopted = isInView(found)
      ? memory.adopt(thing, world, kept, points)
      : { id: memory.recall(thing, seenIn!), world };
    world = adopted.world;
    return { ...found, track: { ...found.track, id: adopted.id } };
  }
  function name({ track: { id }, confidence, sighting, segment }: Found, label: string, isOnlyOne: boolean): void {
    const noun = searchedNameOf(label);
    const appearance = segment && appearanceOf(segment, search);
    const foundAtNs = (sighting?.seenIn ?? search).frame.stampNs;
    if (isOnlyOne && noun === label) labels.bind(label, { id, confidence, foundAtNs }, appearance);
    else labels.suggest(id, { label: noun, confidence });
  }
  return lookups.map((lookup) => {
    const things = lookup.things.map(withTrack);
    const seen = things.filter(({ segment, sighting }) => (segment ?? sighting) && !lookup.name.startsWith('id:'));
    for (const found of seen.filter((one) => !isUnaccepted(one))) name(found, lookup.name, things.length === 1);
    return { ...lookup, things };
  });
}
