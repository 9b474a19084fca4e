// What is remembered of the space between the things: occupied cells, and where the ground has been seen.
import { angleBetween, atHeight, distance, radians, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import { cellKey, type Observation } from './perceive.ts';
import { heightOver, surfaceZ, type Plane } from './plane.ts';
import { probeOf, type Verdict } from './probe.ts';
import type { TimedSight } from './track.ts';

export type Ground = 'seen' | 'missing' | 'unseen';

const MOST_CELLS = 20_000;
const MOST_VIEWS = 40;
/** Ground lower than this is a stair or a table's edge. */
const DROP_M = 0.08;

export class Space {
  readonly #cellM: number;
  readonly #cells = new Map<number, { point: Vec3; stampNs: bigint }>();
  // Free space is kept as the depth images that showed it, newest last: no grid to fill for every frame.
  #views: { sight: TimedSight; support: Plane; probe: (point: Vec3) => Verdict }[] = [];

  constructor(cellM: number) {
    this.#cellM = cellM;
  }

  get occupied(): Vec3[] {
    return Array.from(this.#cells.values(), ({ point }) => point);
  }

  update(sight: TimedSight, { occupied, support }: Observation, durationS: number): void {
    const oldestNs = sight.stampNs - toNs(durationS);
    for (const point of occupied) {
      const key = cellKey(point, this.#cellM);
      // Deleting first keeps the map in order of age.
      this.#cells.delete(key);
      this.#cells.set(key, { point, stampNs: sight.stampNs });
    }
    const probe = probeOf(sight);
    for (const [key, { point, stampNs }] of this.#cells) {
      if (stampNs === sight.stampNs) break;
      if (this.#cells.size > MOST_CELLS || stampNs < oldestNs || probe(point) === 'empty') this.#cells.delete(key);
    }

    const [earlier, last] = [this.#views.at(-2)?.sight.fixedFromOptical, this.#views.at(-1)?.sight.fixedFromOptical];
    if (
      earlier &&
      last &&
      distance(earlier.translation, last.translation) < 0.2 &&
      angleBetween(earlier, last) < radians(10)
    )
      this.#views.pop();
    const cameraHeightM = Math.max(0.1, heightOver(support, sight.fixedFromOptical.translation));
    this.#views.push({ sight, support, probe: probeOf(sight, Math.min(0.15, DROP_M / cameraHeightM)) });
    this.#views = this.#views.filter((view) => view.sight.stampNs >= oldestNs).slice(-MOST_VIEWS);
  }

  /** The ground under a point, by the newest view that can tell. */
  groundAt(point: Vec3): Ground {
    for (const { probe, support } of this.#views.toReversed()) {
      const verdict = probe(atHeight(point, surfaceZ(support, point)));
      if (verdict !== 'unknown') return verdict === 'filled' ? 'seen' : 'missing';
    }
    return 'unseen';
  }
}
