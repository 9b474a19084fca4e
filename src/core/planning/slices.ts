// The shape of a thing that reaches into the picture from above, such as a lamp, or a forearm whose elbow is out of view.
import { spread } from '../geometry/arrays.ts';
import { convexHull, enclose, type Polygon } from '../geometry/planar.ts';
import { level, minus, plus, yawOf } from '../geometry/rigid.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { pointAt } from '../perception/cloud.ts';
import { surfaceZ } from '../perception/plane.ts';

/** A thing that is avoided by its box: all that an arm must avoid, and what the grid cannot hold. */
export interface Prism {
  id: number;
  /** For a moving thing, everywhere that it will be within the horizon. */
  outline: Polygon;
  bottom: number;
  top: number;
}

const SLICES = { points: 600, heightM: 0.06, minGapM: 0.05, maxUnseenM: 0.3 };

/** Level slices of such a thing, since one box round it would cover the table under it. Undefined for other things. */
export function slicesOf(id: number, { visible, support, frame }: WorldModel): Prism[] | undefined {
  const segment = visible.get(id);
  if (!segment?.cut) return undefined;
  const points = spread(segment.cells.length, SLICES.points).map((i) => pointAt(segment.points, i));
  if (points.some((point) => point[2] - surfaceZ(support, point) < SLICES.minGapM)) return undefined;
  const away = level(minus(segment.centroid, frame.fixedFromOptical.translation));
  return [...Map.groupBy(points, (point) => Math.floor(point[2] / SLICES.heightM))].map(([index, slice]) => {
    // The back is not seen, so a slice is taken to be as deep as it is wide.
    const [deepM, wideM] = enclose(slice, yawOf(away), 0, 0).size;
    const unseenM = Math.max(0, Math.min(wideM, SLICES.maxUnseenM) - deepM);
    const outline = convexHull([...slice, ...slice.map((point) => plus(point, away, unseenM))]);
    return { id, outline, bottom: index * SLICES.heightM, top: (index + 1) * SLICES.heightM };
  });
}
