import { plus, type Vec3 } from '../geometry/index.ts';
import { cellKey } from '../perception/index.ts';

/** The points that a chain of neighbouring squares links to `seeds`. They are taken out of `buckets`, which is by `cellKey`. */
export function takeLinked(seeds: Vec3[], buckets: Map<number, Vec3[]>, squareM: number): Vec3[] {
  const linked: Vec3[] = [];
  const pending = [...seeds];
  for (const point of pending) {
    for (let i = 0; i < 9; i++) {
      const key = cellKey(plus(point, [(i % 3) - 1, Math.floor(i / 3) - 1, 0], squareM), squareM);
      const bucket = buckets.get(key);
      if (!bucket) continue;
      buckets.delete(key);
      linked.push(...bucket);
      pending.push(bucket[0]);
    }
  }
  return linked;
}
