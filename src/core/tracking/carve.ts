// A thing that was found by its appearance may be only a part of a segment.
// To track it, the points inside its box are taken ("carved") out of each frame.
import { bottomOf, countShared, distanceToPolygon, footprint, surfaceZ, topOf } from '../geometry/index.ts';
import type { Box, Vec3 } from '../geometry/index.ts';
import type { Cloud, Observation, Segment } from '../perception/index.ts';
import { TRACKING } from './thresholds.ts';
import { isMover, type Track, type Tracks } from './track.ts';

const { minSamples, maxEmptyPerFilled, driftShare, minRestCells } = TRACKING.carving;

/** Tells whether a cell's point is in the box, or within a margin beside or above it. */
function insideOf(box: Box, marginM: number, floorZ: number, cloud: Cloud): (cell: number) => boolean {
  const cos = Math.cos(box.yawRad);
  const sin = Math.sin(box.yawRad);
  const low = Math.max(bottomOf(box), floorZ + Math.min(marginM, box.size[2] / 4));
  const high = topOf(box) + marginM;
  return (cell) => {
    const x = cloud[cell * 3] - box.centre[0];
    const y = cloud[cell * 3 + 1] - box.centre[1];
    return (
      cloud[cell * 3 + 2] >= low &&
      cloud[cell * 3 + 2] <= high &&
      Math.abs(x * cos + y * sin) <= box.size[0] / 2 + marginM &&
      Math.abs(y * cos - x * sin) <= box.size[1] / 2 + marginM
    );
  };
}

/** The connected pieces that remain of a segment when some cells are taken out, largest first. */
export function remainderOf(host: Segment, isTaken: (cell: number) => boolean, observation: Observation): Segment[] {
  const left = Array.from(host.cells.filter((cell) => !isTaken(cell)).sort());
  return observation.connect(left, minRestCells).map((group) => observation.describe(group, observation.cloud()));
}

/** The cells that show a track's samples, if the thing is in view and still where it was. */
function sampleCellsOf({ samples }: Track, { ranges }: Observation): Set<number> | undefined {
  const probe = ranges.probe({ rangeShare: driftShare });
  const filled: number[] = [];
  let empty = 0;
  for (const point of samples) {
    const result = probe.test(point);
    if (result === 'filled') filled.push(probe.cell);
    if (result === 'empty') empty++;
  }
  return filled.length < minSamples || empty > maxEmptyPerFilled * filled.length ? undefined : new Set(filled);
}

/** The track has ended, but the sensor still shows its surface. */
export const isLostInPlace = (track: Track, { tracks, observation }: Tracks): boolean =>
  !tracks.some(({ id }) => id === track.id) && !isMover(track) && sampleCellsOf(track, observation) !== undefined;

/** A thing that is sensed in part follows a segment in its box. With none, it touches a neighbour, and is carved out. */
function isHeldInPlace(track: Track, segments: Segment[]): boolean {
  if (track.sensed !== 'partly') return Boolean(track.isCarved);
  const outline = footprint(track.box);
  const isInBox = (point: Vec3): boolean => distanceToPolygon(point, outline) < track.errorM;
  return !isMover(track) && !segments.some((segment) => segment.outline.every(isInBox));
}

/** `held` has a segment for each carved track that has not moved. `rest` is the segments without those points. */
export function carveOut(
  tracks: readonly Track[],
  observation: Observation,
): { held: Map<number, Segment>; rest: Segment[] } {
  const held = new Map<number, Segment>();
  let rest = observation.segments;
  for (const track of tracks.filter((one) => isHeldInPlace(one, observation.segments))) {
    const sampled = sampleCellsOf(track, observation);
    if (!sampled) continue;
    const cloud = observation.cloud();
    const isInside = insideOf(track.box, track.errorM / 4, surfaceZ(observation.support, track.box.centre), cloud);
    const cells: number[] = [];
    for (let cell = 0; cell < cloud.length / 3; cell++) if (isInside(cell)) cells.push(cell);
    if (cells.length === 0) continue;
    held.set(track.id, observation.describe({ cells, cut: true }, cloud));
    const isHost = (segment: Segment): boolean => countShared(segment.cells, sampled) >= minSamples;
    rest = rest.flatMap((segment) => (isHost(segment) ? remainderOf(segment, isInside, observation) : [segment]));
  }
  return { held, rest };
}
