// Reads robot.footprint, which is a polygon as Nav2 writes it.
import { z } from 'zod';
import type { Vec3 } from '../../core/geometry/index.ts';
import { parseJson } from '../../core/language/index.ts';
import type { Rectangle } from '../../core/perception/index.ts';

const MAX_M = 5;
const MIN_HALF_WIDTH_M = 0.05;
const Metres = z.number().min(-MAX_M).max(MAX_M);
const Polygon = z
  .array(z.tuple([Metres, Metres]))
  .min(3)
  .max(1000);

/** Nav2's own default is `[]`, for a round robot. */
export const isNoFootprint = (text: string): boolean => /^\s*(\[\s*\])?\s*$/.test(text);

export const outlineOf = (text: string): Vec3[] | undefined =>
  Polygon.safeParse(parseJson(text)).data?.map(([x, y]) => [x, y, 0]);

/** The rectangle that holds the polygon, as wide on both sides. Undefined if it is not a polygon round the base. */
export function rectangleOf(text: string): Rectangle | undefined {
  const corners = outlineOf(text);
  if (!corners) return undefined;
  const frontM = Math.max(...corners.map(([x]) => x));
  const backM = Math.max(...corners.map(([x]) => -x));
  const halfWidthM = Math.max(...corners.map(([, y]) => Math.abs(y)));
  return frontM >= 0 && backM >= 0 && frontM + backM > 0 && halfWidthM >= MIN_HALF_WIDTH_M
    ? { frontM, backM, halfWidthM }
    : undefined;
}
