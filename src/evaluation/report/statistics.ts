import { pick, seededRandom } from '../../core/geometry/index.ts';

export type Interval = [low: number, high: number];

const Z = 1.96;
const RESAMPLINGS = 400;

export const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = share * (sorted.length - 1);
  return sorted[Math.floor(at)] + (at % 1) * (sorted[Math.ceil(at)] - sorted[Math.floor(at)]);
}

export function correlation(points: [number, number][]): number {
  const middle = [0, 1].map((axis) => mean(points.map((point) => point[axis])));
  const covariance = (i: number, j: number): number =>
    mean(points.map((point) => (point[i] - middle[i]) * (point[j] - middle[j])));
  const xx = covariance(0, 0);
  const yy = covariance(1, 1);
  return xx > 1e-12 && yy > 1e-12 ? covariance(0, 1) / Math.sqrt(xx * yy) : NaN;
}

export function wilson(share: number, count: number): Interval {
  const middle = (share + Z ** 2 / (2 * count)) / (1 + Z ** 2 / count);
  const half = (Z * Math.sqrt((share * (1 - share)) / count + Z ** 2 / (4 * count ** 2))) / (1 + Z ** 2 / count);
  return [Math.max(0, middle - half), Math.min(1, middle + half)];
}

/** A 95% interval. Whole groups are resampled, because the answers about one scene are correlated. */
export function bootstrap<Item>(groups: Item[][], statistic: (items: Item[]) => number): Interval {
  const random = seededRandom(1);
  const drawn = Array.from({ length: RESAMPLINGS }, () => statistic(groups.flatMap(() => pick(random, groups)))).filter(
    Number.isFinite,
  );
  return [quantile(drawn, 0.025), quantile(drawn, 0.975)];
}
