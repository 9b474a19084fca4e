// What the names of a task may mean, for a user who wants to see why one thing was taken, or none.
import { cornersOf, pointAlong, type Vec3 } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { hasEverMoved } from '../tracking/index.ts';
import { beliefIn, confidenceOf, rangeTo, type Beliefs, type Candidate, type Shown } from './beliefs.ts';
import { liesOn } from './parts.ts';
import { GROUNDING } from './thresholds.ts';

export interface Contender {
  name: string;
  /** The probability that the name means it; NaN if that is not known. */
  confidence: number;
  /** Its track, if it has been given one or has moved since it was seen. */
  id?: number;
  /** In the fixed frame: of its surface, or else the corners of its box in the picture. */
  points: Vec3[];
}

function pointsOf(candidate: Candidate | Shown): Vec3[] {
  const { thing, points, seenIn } = candidate;
  if ((thing && !thing.sensed) || !('region' in candidate)) return points;
  const rangeM = thing ? rangeTo(candidate, seenIn.frame) : GROUNDING.unknownRangeM;
  return cornersOf(candidate.region.box).map((pixel) => pointAlong(seenIn.frame, pixel, rangeM));
}

/** Best first for each name. The best is always there, however unlikely. */
export function contendersIn(beliefs: Beliefs, { tracks }: WorldModel): Contender[] {
  const movers = tracks.filter(hasEverMoved);
  const moverOf = (candidate: Candidate): number | undefined =>
    movers.find((mover) => liesOn(candidate, candidate.seenIn, (id) => id === mover.id))?.id;
  return beliefs.names.flatMap((name) =>
    beliefs
      .of(name)
      .filter((candidate, rank) => rank === 0 || beliefIn(candidate) > GROUNDING.logOdds.hopeless)
      .filter(({ id }, rank) => id !== undefined || rank < GROUNDING.views.maxContenders)
      .map((candidate) => ({
        name,
        confidence: confidenceOf(beliefIn(candidate)),
        id: candidate.id ?? moverOf(candidate),
        points: pointsOf(candidate),
      })),
  );
}
