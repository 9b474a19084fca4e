// A sensor gives one segment for things that touch. This divides it between them, and cuts movers from still things.
import { median, planarDistance, spanOf, type Vec3 } from '../geometry/index.ts';
import { partOf, type Segment } from '../perception/index.ts';
import type { Expected } from './expected.ts';
import { TRACKING } from './thresholds.ts';
import { isMoving, samplesOf, type TrackingFrame } from './track.ts';

/** Whether a thing takes a point of the segment. */
type Claim = (point: Vec3) => boolean;

const { minCells, maxMoverSpanM, maxMoverGrowthM, minSecondMoverM, newMover } = TRACKING.division;

const areaOf = ({ box }: Expected): number => box.size[0] * box.size[1];

/** The part of a large segment that has come into free space, such as a person who walks along a desk. */
function newMoverIn(segment: Segment, { evidence }: TrackingFrame): Claim | undefined {
  const { short } = evidence;
  if (!short) return undefined;
  const samples = samplesOf(segment, newMover.samples);
  const arrived = samples.filter((point) => short.earlier.test(point) === 'empty');
  const share = arrived.length / samples.length;
  if (share < newMover.minShare || share > newMover.maxShare) return undefined;
  const middle = [0, 1, 2].map((axis) => median(arrived.map((point) => point[axis]))) as Vec3;
  const isInColumn = (point: Vec3): boolean => planarDistance(point, middle) < newMover.radiusM;
  if (arrived.filter(isInColumn).length < newMover.minShare * samples.length) return undefined;
  return (point) => isInColumn(point) && !evidence.wasThere(point);
}

/** `owners` are the distinct tracks that the segment shows. The first piece of the result is what none of the others takes. */
export function divide(segment: Segment, owners: Expected[], frame: TrackingFrame): Segment[] {
  const movers = owners.filter(({ isMover }) => isMover);
  const spanM = spanOf(segment.box);
  const fits = ({ box }: Expected): boolean => spanM < Math.max(maxMoverSpanM, spanOf(box) + maxMoverGrowthM);
  // The largest still thing takes the rest. A mover does so only if there is nothing else in the segment.
  const bySize = owners.toSorted((a, b) => Number(a.isMover) - Number(b.isMover) || areaOf(b) - areaOf(a));
  const host = bySize.find((one) => !one.isMover || fits(one));
  const isKnownWhole = host !== undefined && !host.track.pieced && fits(host);
  const arrival =
    movers.length === 0 && spanM > maxMoverSpanM && !isKnownWhole ? newMoverIn(segment, frame) : undefined;
  const isOneMover =
    host?.isMover && movers.every(({ box }) => spanM < Math.max(spanOf(box), spanOf(host.box)) + minSecondMoverM);
  const guests = isOneMover ? [] : bySize.filter((one) => one !== host).reverse();
  if (guests.length === 0 && !arrival) return [segment];

  const claims = guests.map((guest): Claim => {
    const marginM = guest.isMover ? guest.reachM : guest.errorM / 2;
    const isPassing = isMoving(guest.track) && !host?.isMover;
    return (point) => {
      const offM = guest.distanceTo(point);
      if (offM > marginM) return false;
      if (isPassing) return !frame.evidence.wasThere(point);
      return !host || offM <= host.distanceTo(point) || (guest.isMover && !!host.track.pieced && offM < guest.errorM);
    };
  });
  if (arrival) claims.unshift(arrival);
  const parts: number[][] = [[], ...claims.map(() => [])];
  // One array serves all points, since a table has thousands.
  const point: Vec3 = [0.5, 0.5, 0.5];
  for (let i = 0; i < segment.cells.length; i++) {
    for (let axis = 0; axis < 3; axis++) point[axis] = segment.points[i * 3 + axis];
    let claim = 0;
    while (claim < claims.length && !claims[claim](point)) claim++;
    parts[claim < claims.length ? claim + 1 : 0].push(i);
  }
  const isOfMover = [host?.isMover, ...(arrival ? [true] : []), ...guests.map(({ isMover }) => isMover)];
  const kept = parts.filter((indices) => indices.length >= minCells);
  if (kept.length < 2) return [segment];
  return kept.map((indices) => {
    const part = partOf(segment, indices, frame.observation);
    return isOfMover[parts.indexOf(indices)]
      ? { ...part, isCutAtSide: false, exposure: 1 }
      : { ...part, isCutAtSide: true, isShared: indices !== parts[0] };
  });
}
