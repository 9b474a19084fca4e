// Looks at the views of a recording. The encoder's everyday labels suggest kinds, and a search for each outlines them.
import type { RankedRegion, SearchQuestion, SearchReply } from '../../core/contracts/index.ts';
import { bottomOf, cellOverlapOf, cornersOf } from '../../core/geometry/index.ts';
import { BACKGROUND_COUNT, GROUNDING, searchFrameOf, VOCABULARY } from '../../core/grounding/index.ts';
import type { WorldModel } from '../../core/mapping/index.ts';
import {
  paletteAt,
  pointAt,
  type Frame,
  type Palette,
  type Picture,
  type Segment,
} from '../../core/perception/index.ts';
import { isWalking, type Track } from '../../core/tracking/index.ts';
import { RECORDED } from './thresholds.ts';

export type Searcher = (question: SearchQuestion, about: Frame) => Promise<SearchReply>;

/** What one view says about one thing. */
export interface Sighting {
  stampNs: bigint;
  kind: string;
  logOdds: number;
  /** Of all everyday things, its crop is most like this kind. */
  looksIt: boolean;
  /** The usual limit of the kind. */
  maxSizeM?: number;
  segment: Segment;
  palette: Palette;
  track?: Track;
}

export const PERSON = 'person';

const { kinds, logOdds, torso } = RECORDED;
const UNNAMED = new Set<string>([...VOCABULARY.slice(0, BACKGROUND_COUNT), ...RECORDED.partKinds]);

/** People are told apart by their tops. */
function tellingCellsOf({ cells, points, box }: Segment, kind: string): Int32Array {
  if (kind !== PERSON) return cells;
  const heightShareAt = (i: number): number => (pointAt(points, i)[2] - bottomOf(box)) / box.size[2];
  return cells.filter((_, i) => heightShareAt(i) > torso.low && heightShareAt(i) < torso.high);
}

function sightingOf(region: RankedRegion, kind: string, world: WorldModel, picture: Picture): Sighting[] {
  const segment = world.observation.measure({ ...region, corners: cornersOf(region.box) }, [], picture);
  if (!segment) return [];
  const own = new Set(segment.cells);
  const track = world.tracks.find(
    ({ id }) =>
      world.visible.has(id) && cellOverlapOf(world.visible.get(id)!.cells, own) > GROUNDING.memory.minLabelIou,
  );
  const walks = kind === PERSON && track !== undefined && isWalking(track);
  return [
    {
      stampNs: world.frame.stampNs,
      kind,
      logOdds: region.score + (walks ? logOdds.walking : 0),
      looksIt: walks || region.resembles === kind,
      maxSizeM: region.maxSizeM,
      segment,
      palette: paletteAt(tellingCellsOf(segment, kind), picture),
      track,
    },
  ];
}

const likeliest = (guesses: { kind: string; logOdds: number }[]): string[] =>
  [...new Set(guesses.toSorted((a, b) => b.logOdds - a.logOdds).map(({ kind }) => kind))].filter(
    (kind) => !UNNAMED.has(kind),
  );

/** `earlier` has the sightings of each earlier view, oldest first. */
export async function sightingsIn(
  world: WorldModel,
  picture: Picture,
  earlier: Sighting[][],
  search: Searcher,
): Promise<Sighting[]> {
  const frame = searchFrameOf({ world, ...picture });
  const { things = [] } = await search({ kind: 'search', name: '', frame }, world.frame);
  const lately = earlier.slice(-kinds.keptViews).flat();
  const known = likeliest(lately.filter((one) => one.looksIt && one.logOdds > logOdds.possible)).slice(
    0,
    kinds.maxKnown,
  );
  const suggested = likeliest(things.map(({ label, score }) => ({ kind: label, logOdds: score })));
  const sightings: Sighting[] = [];
  for (const kind of [...known, ...suggested.filter((one) => !known.includes(one)).slice(0, kinds.maxNew)]) {
    const { regions } = await search({ kind: 'search', name: kind, frame, wantsAll: true }, world.frame);
    const hopeful = regions.filter(({ score }) => score > GROUNDING.logOdds.hopeless);
    sightings.push(...hopeful.flatMap((region) => sightingOf(region, kind, world, picture)));
  }
  return sightings;
}
