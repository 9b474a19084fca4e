// Follows things by the clusters of a lidar's points.
import { distanceToPolygon, enclose, footprint, planarDistance, spanOf, topOf } from '../geometry/planar.ts';
import { atHeight, length, level, minus, yawOf, type Vec3 } from '../geometry/rigid.ts';
import { toSeconds } from '../geometry/time.ts';
import { segmentOfBox } from '../perception/from-box.ts';
import { withUnseenSide } from '../perception/segment.ts';
import { seesThrough, type Sweep } from '../perception/sweep.ts';
import { slideOver } from './shape.ts';
import { TRACKING } from './thresholds.ts';
import { boxAt, errorAt, extended, isMoving, startTrack, type Track } from './track.ts';
import { updateFilter } from './velocity-filter.ts';

const { maxSpanM, minPoints, errorM, gateM, minChangedShare, minSpeedMps, confirmHits } = TRACKING.lidar;

function boxOf(points: Vec3[], { origin, floorZ }: Sweep): Track['box'] {
  const topZ = Math.max(floorZ + errorM, ...points.map((point) => point[2]));
  return withUnseenSide(
    enclose(points, yawOf(level(minus(points[0], origin))), floorZ, topZ),
    atHeight(origin, floorZ),
  );
}

/** `earlier` is a sweep from a moment ago, which shows whether the points have come into free space. */
function followed(track: Track, points: Vec3[], sweep: Sweep, earlier?: Sweep): Track {
  const { stampNs } = sweep;
  const expected = boxAt(track, stampNs);
  const past = track.past.findLast((one) => earlier && one.stampNs <= earlier.stampNs)?.samples ?? [];
  const shareOf = (some: Vec3[], by?: Sweep): number =>
    by ? some.filter((point) => seesThrough(by, point)).length / Math.max(1, some.length) : 0;
  const shifts = Math.max(shareOf(points, earlier), shareOf(past, sweep)) > minChangedShare ? track.shifts + 1 : 0;
  // The picture gave a named thing its size, of which the lidar may see only the legs.
  const seen = boxOf(points, sweep);
  const box = track.isPart
    ? slideOver(expected, points)
    : shifts > 0 || spanOf(seen) > spanOf(expected)
      ? seen
      : slideOver(expected, points);
  const filter = updateFilter(track.filter, box.centre, track.errorM, stampNs);
  const measured = atHeight(filter.velocity, 0);
  const velocity: Vec3 = shifts > 1 && length(measured) > minSpeedMps ? measured : [0, 0, 0];
  const isNewSample = stampNs - track.past.at(-1)!.stampNs >= TRACKING.evidence.keyframes.stepNs;
  return {
    ...track,
    box,
    filter,
    velocity,
    shifts,
    samples: points,
    past: isNewSample ? [...track.past.slice(-TRACKING.lidar.pastCount), { stampNs, samples: points }] : track.past,
    trajectory: extended(track.trajectory, box.centre, stampNs),
    lastSeenNs: stampNs,
    lastMovedNs: length(velocity) > 0 ? stampNs : track.lastMovedNs,
    hits: track.hits + 1,
    misses: 0,
    isConfirmed: track.isConfirmed || track.hits + 1 >= confirmHits,
  };
}

function missed(track: Track, sweep: Sweep): Track {
  const { centre } = boxAt(track, sweep.stampNs);
  const points = [
    atHeight(centre, Math.min(topOf(track.box), sweep.origin[2])),
    ...(isMoving(track) ? [] : track.samples),
  ];
  const isGone = points.filter((point) => seesThrough(sweep, point)).length > points.length / 2;
  return isGone ? { ...track, misses: track.misses + 1 } : track;
}

/** The tracks after one more sweep. Named things choose their points first. */
export function followSweep(
  known: readonly Track[],
  sweep: Sweep,
  earlier: Sweep | undefined,
  newId: () => number,
): Track[] {
  const free = new Set(sweep.clusters);
  const spans = new Map([...free].map((cluster) => [cluster, spanOf(enclose(cluster, 0, 0, 0))]));
  const tracks = known
    .toSorted((a, b) => Number(b.isPart) - Number(a.isPart) || Number(b.isConfirmed) - Number(a.isConfirmed))
    .map((track) => {
      if (track.placedBy !== 'lidar') return track;
      const box = boxAt(track, sweep.stampNs);
      const reachM = Math.min(
        errorAt(track, sweep.stampNs) +
          TRACKING.association.gate.maxSpeedMps * toSeconds(sweep.stampNs - track.lastSeenNs),
        gateM,
      );
      const outline = footprint(box);
      const offM = (point: Vec3): number =>
        planarDistance(point, box.centre) > spanOf(box) + reachM ? Infinity : distanceToPolygon(point, outline);
      const fits = (cluster: Vec3[], withinM: number): boolean => cluster.every((point) => offM(point) < withinM);
      const inside = [...free].filter((cluster) => fits(cluster, track.errorM));
      // It touches a wall or another thing, so the points cannot be told apart, but they show that it is there.
      const isThere = track.isPart && !isMoving(track) && sweep.occupied.some((point) => offM(point) < track.errorM);
      const stands = track.samples.every((point) => !seesThrough(sweep, point));
      if (inside.length === 0 && isThere && stands) return { ...track, lastSeenNs: sweep.stampNs, misses: 0 };
      const own =
        inside.length > 0
          ? inside
          : [...free].filter((cluster) => fits(cluster, reachM + (track.isPart ? 0 : gateM))).slice(0, 1);
      for (const cluster of own) free.delete(cluster);
      if (own.length > 0) return followed(track, own.flat(), sweep, earlier);
      return isThere ? { ...track, lastSeenNs: sweep.stampNs, misses: 0 } : missed(track, sweep);
    });
  const fresh = [...free].filter((cluster) => cluster.length >= minPoints && spans.get(cluster)! < maxSpanM);
  return [
    ...tracks,
    ...fresh.map((points) => ({
      ...startTrack(newId(), { ...segmentOfBox(boxOf(points, sweep), errorM), placedBy: 'lidar' }, sweep.stampNs),
      samples: points,
      isConfirmed: known.length === 0,
    })),
  ];
}
