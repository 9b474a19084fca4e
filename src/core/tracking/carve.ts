// A thing that was found by its appearance may be only a part of a depth segment.
// To track it, the points inside its box are taken ("carved") out of each frame.
import { bottomOf, topOf, type Box } from '../geometry/planar.ts';
import { backProject, type Cloud, type Sight } from '../perception/cloud.ts';
import { groupCells } from '../perception/grouping.ts';
import { surfaceZ, type Plane } from '../perception/plane.ts';
import { DepthProbe } from '../perception/probe.ts';
import { describeSegment, type Segment } from '../perception/segment.ts';
import { TRACKING } from './thresholds.ts';
import type { Track } from './track.ts';

const { minSamples, maxEmptyPerFilled, driftShare, minRestCells } = TRACKING.carving;

/** Tells whether a cell's point is in the box, or within a margin beside or above it. */
function insideOf(box: Box, marginM: number, floorZ: number, cloud: Cloud): (cell: number) => boolean {
  const [cos, sin] = [Math.cos(box.yawRad), Math.sin(box.yawRad)];
  const [low, high] = [Math.max(bottomOf(box), floorZ + Math.min(marginM, box.size[2] / 4)), topOf(box) + marginM];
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
export function remainderOf(
  host: Segment,
  isTaken: (cell: number) => boolean,
  sight: Sight,
  support: Plane,
  cloud: Cloud = backProject(sight, Infinity),
): Segment[] {
  const left = Array.from(host.cells.filter((cell) => !isTaken(cell)).sort());
  return groupCells(cloud, sight, left, minRestCells).map((group) => describeSegment(group, cloud, sight, support));
}

/** The cells that show a track's samples, if the thing is in view and still where it was. */
function sampleCellsOf({ samples }: Track, sight: Sight): Set<number> | undefined {
  const probe = new DepthProbe(sight, { cells: 1, rangeShare: driftShare });
  const { filled = [], empty = [] } = Object.groupBy(samples, (point) => probe.test(point));
  if (filled.length < minSamples || empty.length > maxEmptyPerFilled * filled.length) return undefined;
  return new Set(filled.map((point) => probe.locate(point)));
}

/** `held` has a segment for each carved track that has not moved. `rest` is the segments without those points. */
export function carveOut(
  tracks: readonly Track[],
  segments: Segment[],
  sight: Sight,
  support: Plane,
): { held: Map<number, Segment>; rest: Segment[] } {
  const held = new Map<number, Segment>();
  let [rest, cloud]: [Segment[], Cloud?] = [segments];
  for (const track of tracks) {
    const sampled = track.isCarved ? sampleCellsOf(track, sight) : undefined;
    if (!sampled) continue;
    cloud ??= backProject(sight, Infinity);
    const isInside = insideOf(track.box, track.errorM / 4, surfaceZ(support, track.box.centre), cloud);
    const cells: number[] = [];
    for (let cell = 0; cell < cloud.length / 3; cell++) if (isInside(cell)) cells.push(cell);
    if (cells.length === 0) continue;
    held.set(track.id, describeSegment({ cells, cut: true }, cloud, sight, support));
    rest = rest.flatMap((segment) =>
      segment.cells.filter((cell) => sampled.has(cell)).length >= minSamples
        ? remainderOf(segment, isInside, sight, support, cloud)
        : [segment],
    );
  }
  return { held, rest };
}
