// Depth joins a table, a shelf or a seat to what stands on it. This finds those surfaces, and separates the things.
import { convexHull, distanceToPolygon, heightOver, maxBy, planarDistance, spread, UP } from '../../geometry/index.ts';
import type { Plane, Polygon, Sight, Vec3 } from '../../geometry/index.ts';
import { pointAt, type Cloud, type Group } from '../segment.ts';
import { groupCells } from './grouping.ts';
import { refine, type Patch } from './plane-fit.ts';
import { DEPTH } from './thresholds.ts';

const { minSizeM, minHeightM, minPatches, band, rise, maxOffM, maxGapM, maxSpanShare, grazing } = DEPTH.levels;
const OUTLINE_POINTS = 60;

interface Level extends Plane {
  outline: Polygon;
}

const spanOf = (points: Vec3[]): number => Math.max(...points.flatMap((a) => points.map((b) => planarDistance(a, b))));

/** The area of a convex outline, over its length. */
function widthOf(outline: Polygon): number {
  const twiceArea = outline.reduce((sum, a, i) => sum + a[1] * outline.at(i - 1)![0] - a[0] * outline.at(i - 1)![1], 0);
  return twiceArea / 2 / spanOf(outline);
}

const outlineOf = (points: Vec3[]): Polygon => convexHull(spread(points.length, OUTLINE_POINTS).map((i) => points[i]));

/** The surfaces that level patches lie on, highest first. */
function levelsAmong(patches: Patch[]): Level[] {
  const levels: Level[] = [];
  const on = (plane: Plane): Patch[] =>
    patches.filter(({ point, depthM }) => Math.abs(heightOver(plane, point)) < band.baseM + band.perM * depthM);
  while (patches.length >= minPatches) {
    const seeds = spread(patches.length, minPatches).map((i) => on({ normal: UP, offset: patches[i].point[2] }));
    const seed = maxBy(seeds, ({ length }) => length);
    if (seed.length < minPatches) break;
    const inliers = new Set([...seed, ...on(refine({ normal: UP, offset: 0 }, seed))]);
    const plane = refine({ normal: UP, offset: 0 }, [...inliers]);
    const outline = outlineOf([...inliers].map(({ point }) => point));
    const isLarge = spanOf(outline) > minSizeM[0] && widthOf(outline) > minSizeM[1] / 2;
    if (isLarge && plane.normal[2] > DEPTH.support.levelCos) levels.push({ ...plane, outline });
    patches = patches.filter((patch) => !inliers.has(patch));
  }
  return levels.sort((a, b) => b.outline[0][2] - a.outline[0][2]);
}

function thingsOn(level: Level, cells: number[], cloud: Cloud, sight: Sight): Group[] {
  const [nx, ny, nz] = level.normal;
  const { depthM } = sight.depth;
  const heightOf = (cell: number): number =>
    nx * cloud[cell * 3] + ny * cloud[cell * 3 + 1] + nz * cloud[cell * 3 + 2] - level.offset;
  const above = cells.filter((cell) => heightOf(cell) > rise.baseM + rise.perM * depthM[cell]);
  return groupCells(cloud, sight, above, DEPTH.things.minCells.standing).filter((part) => {
    const outline = outlineOf(spread(part.cells.length, OUTLINE_POINTS).map((i) => pointAt(cloud, part.cells[i])));
    return (
      spanOf(outline) < maxSpanShare * spanOf(level.outline) &&
      outline.some((point) => distanceToPolygon(point, level.outline) < maxOffM) &&
      part.cells.some((cell) => heightOf(cell) < Math.max(maxGapM, spanOf(outline) / 2))
    );
  });
}

/** A top that is seen at a low angle is too thin for the patches, but its rows are far apart, so two of them will do. */
function grazingPatches(cells: number[], cloud: Cloud, { depth: { columns, depthM } }: Sight): Patch[] {
  return spread(cells.length, cells.length < grazing.minCells ? 0 : grazing.samples).flatMap((i) => {
    const cell = cells[i] * 3;
    const above = (cells[i] - columns) * 3;
    const apartM = Math.sqrt((cloud[cell] - cloud[above]) ** 2 + (cloud[cell + 1] - cloud[above + 1]) ** 2);
    const isLevel =
      apartM > grazing.apartM[0] &&
      apartM < grazing.apartM[1] &&
      Math.abs(cloud[cell + 2] - cloud[above + 2]) < grazing.maxSlope * apartM;
    return isLevel ? { point: pointAt(cloud, cells[i]), normal: UP, depthM: depthM[cells[i]], cell: cells[i] } : [];
  });
}

/** The groups, with each thing that stands on a level surface as a group of its own. Largest first. */
export function splitAtLevels(groups: Group[], patches: Patch[], cloud: Cloud, sight: Sight, ground: Plane): Group[] {
  const thin = groups.slice(0, grazing.maxGroups).flatMap(({ cells }) => grazingPatches(cells, cloud, sight));
  const raised = [...patches, ...thin].filter(
    ({ point, normal }) => normal[2] > DEPTH.inlier.minNormalCos && heightOver(ground, point) > minHeightM,
  );
  if (raised.length < minPatches) return groups;
  const groupAt = new Int32Array(sight.depth.depthM.length);
  for (const [index, { cells }] of groups.entries())
    for (let i = 0; i < cells.length; i++) groupAt[cells[i]] = index + 1;
  const patchesOf = Map.groupBy(raised, ({ cell }) => groupAt[cell] - 1);
  const split = groups.flatMap((group, index) => {
    let { cells } = group;
    const things = levelsAmong(patchesOf.get(index) ?? []).flatMap((level) => {
      const found = thingsOn(level, cells, cloud, sight);
      for (const thing of found) for (const cell of thing.cells) groupAt[cell] = 0;
      if (found.length > 0) cells = cells.filter((cell) => groupAt[cell] > 0);
      return found.map((thing) => ({ ...thing, level }));
    });
    return [{ ...group, cells }, ...things];
  });
  return split.filter(({ cells }) => cells.length > 0).sort((a, b) => b.cells.length - a.cells.length);
}
