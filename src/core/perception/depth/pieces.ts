// One part of a thing can hide its connection to another, such as a mug and its handle.
import { cached, distanceToPolygon, footprint, planarDistance, spanOf, type Sight } from '../../geometry/index.ts';
import type { Group, Segment } from '../segment.ts';
import type { DepthSegment } from './describe.ts';
import { linkDistanceM } from './edges.ts';
import { DEPTH } from './thresholds.ts';

const { maxPartShare, largeHost, reachCells } = DEPTH.grouping;

/** Whether the piece is inside the host's outline, or is small and close to its box. */
function liesIn(piece: Segment, { outline, box, errorM, cells }: Segment, sight: Sight): boolean {
  if (piece.isOnLevel || planarDistance(piece.centroid, box.centre) > spanOf(box) + errorM) return false;
  if (Math.abs(piece.box.centre[2] - box.centre[2]) >= (piece.box.size[2] + box.size[2]) / 2 + errorM) return false;
  if (distanceToPolygon(piece.centroid, outline) < errorM / 2) return true;
  const linkM = linkDistanceM(sight, sight.depth.depthM[piece.cells[0]]);
  return piece.cells.length < maxPartShare * cells.length && distanceToPolygon(piece.centroid, footprint(box)) < linkM;
}

function touches(cells: Int32Array, host: number, owner: Uint8Array, maxGapM: number, { depth }: Sight): boolean {
  const { columns, depthM } = depth;
  const isHost = (cell: number, other: number): boolean =>
    owner[other] === host && Math.abs(depthM[other] - depthM[cell]) < maxGapM;
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i];
    for (let far = 1; far <= reachCells; far++) {
      if (isHost(cell, cell + far) || isHost(cell, cell - far)) return true;
      if (isHost(cell, cell + far * columns) || isHost(cell, cell - far * columns)) return true;
    }
  }
  return false;
}

/** Describes the groups, and joins each to a larger one that it lies in and touches in the image. */
export function joinPieces(
  largestFirst: Group[],
  sight: Sight,
  describe: (group: Group) => DepthSegment,
): DepthSegment[] {
  const { length } = sight.depth.depthM;
  const owner = cached(sight.workspace, `owners ${length}`, () => new Uint8Array(length)).fill(0);
  const hosts: { segment: DepthSegment; groups: Group[] }[] = [];
  for (const group of largestFirst) {
    const piece = describe(group);
    let index = hosts.findIndex(({ segment }, i) => {
      // The outline of two walls that meet holds much of the room, so a large host must be near in depth too.
      const maxGapM = spanOf(segment.box) > largeHost.minSpanM ? largeHost.maxGapM : Infinity;
      return liesIn(piece, segment, sight) && touches(piece.cells, i + 1, owner, maxGapM, sight);
    });
    if (index < 0) index = hosts.push({ segment: piece, groups: [] }) - 1;
    hosts[index].groups.push(group);
    for (let i = 0; i < piece.cells.length; i++) owner[piece.cells[i]] = index + 1;
  }
  return hosts.map(({ segment, groups: [first, ...others] }) =>
    others.length > 0
      ? describe({ ...first, cells: first.cells.concat(...others.map(({ cells }) => cells)) })
      : segment,
  );
}
