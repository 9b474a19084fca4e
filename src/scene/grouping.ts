// Groups the raised cells of a depth grid into things.
import { cellSpacingM, depthNoiseM, type Cloud, type Sight } from './cloud.ts';

export interface Group {
  cells: number[];
  /** The picture's edge or a nearer thing hides part of it. */
  cut: boolean;
}

/** Depth is often missing along edges, so a neighbour may be this many cells away. */
const REACH = 3;
const TOP_FACE_M = 1;

export const linkDistanceM = (sight: Sight, depthM: number): number =>
  0.008 + 2.5 * cellSpacingM(sight, depthM) + 3 * depthNoiseM(depthM);

export function groupCells(cloud: Cloud, sight: Sight, raised: number[]): Group[] {
  const { columns, rows, depthM } = sight.depth;
  const parent = new Int32Array(depthM.length).fill(-1);
  for (const cell of raised) parent[cell] = cell;
  function rootOf(cell: number): number {
    while (parent[cell] !== cell) cell = parent[cell] = parent[parent[cell]];
    return cell;
  }
  /** The next cell with depth in a direction; -1 at the picture's edge, -2 if there is none near. */
  function neighbour(cell: number, right: number, down: number): number {
    for (let i = 1, column = cell % columns, row = (cell - column) / columns; i <= REACH; i++) {
      column += right;
      row += down;
      if (column < 0 || row < 0 || column >= columns || row >= rows) return -1;
      if (depthM[row * columns + column] > 0) return row * columns + column;
    }
    return -2;
  }
  const apart = (a: number, b: number): number =>
    Math.sqrt(
      (cloud[a * 3] - cloud[b * 3]) ** 2 +
        (cloud[a * 3 + 1] - cloud[b * 3 + 1]) ** 2 +
        (cloud[a * 3 + 2] - cloud[b * 3 + 2]) ** 2,
    );

  const jumps: [near: number, far: number][] = [];
  for (const cell of raised) {
    for (let down = 0; down <= 1; down++) {
      const other = neighbour(cell, 1 - down, down);
      if (other < 0 || parent[other] < 0) continue;
      if (apart(cell, other) < linkDistanceM(sight, Math.min(depthM[cell], depthM[other])))
        parent[rootOf(other)] = rootOf(cell);
      else jumps.push(depthM[cell] < depthM[other] ? [cell, other] : [other, cell]);
    }
  }

  // A face seen at a grazing angle falls into strips one cell wide, too far apart to link. Give them to the thing in front.
  const extents = new Map<number, { count: number; low: number; high: number }>();
  for (const cell of raised) {
    const z = cloud[cell * 3 + 2];
    const extent = extents.get(rootOf(cell));
    if (!extent) extents.set(rootOf(cell), { count: 1, low: z, high: z });
    else
      [extent.count, extent.low, extent.high] = [extent.count + 1, Math.min(extent.low, z), Math.max(extent.high, z)];
  }
  const contacts = Map.groupBy(jumps, ([near, far]) => rootOf(near) * depthM.length + rootOf(far));
  const strips = [...contacts.values()].filter((pairs) => {
    const [near, far] = pairs[pairs.length >> 1];
    const [front, back] = [extents.get(rootOf(near))!, extents.get(rootOf(far))!];
    const slackM = 1.5 * cellSpacingM(sight, depthM[far]) + depthNoiseM(depthM[far]);
    const isTop = back.high - back.low < slackM;
    const isStrip = pairs.length >= 3 && (isTop || pairs.length > 0.6 * back.count);
    return (
      isStrip &&
      Math.abs(back.high - front.high) < slackM &&
      apart(near, far) < Math.min(TOP_FACE_M, 0.3 * depthM[near])
    );
  });
  for (const [[near, far]] of strips) parent[rootOf(far)] = rootOf(near);

  return [...Map.groupBy(raised, rootOf)].map(([root, cells]) => {
    let hidden = 0;
    for (let i = 0; i < cells.length && hidden < 3; i++) {
      for (let direction = 0; direction < 4; direction++) {
        const other = neighbour(cells[i], [1, -1, 0, 0][direction], [0, 0, 1, -1][direction]);
        const foreign = other >= 0 && (parent[other] < 0 || rootOf(other) !== root);
        const heightM = cloud[cells[i] * 3 + 2] - extents.get(root)!.low;
        // The ground just in front of a thing's foot is nearer too, but hides nothing.
        const raisedEnough =
          foreign && (parent[other] >= 0 || cloud[other * 3 + 2] > cloud[cells[i] * 3 + 2] - heightM);
        if (other === -1 || (raisedEnough && depthM[cells[i]] - depthM[other] > linkDistanceM(sight, depthM[other])))
          hidden++;
      }
    }
    return { cells, cut: hidden >= 3 };
  });
}
