// What is remembered of the space between the things: occupied cells, and where the ground has been seen.
import { angleBetween, atHeight, distance, radians, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import { DROP_M } from '../perception/ground.ts';
import { cellKey, type Observation } from '../perception/perceive.ts';
import { heightOver, surfaceZ, type Plane } from '../perception/plane.ts';
import { probeOf, type Verdict } from '../perception/probe.ts';
import type { TimedSight } from '../tracking/track.ts';

/** `blank`: looked at, but it gave no depth. */
export type Ground = 'seen' | 'missing' | 'blank' | 'unseen';

const MAX_CELLS = 20_000;
const MAX_VIEWS = 40;

export class OccupancyGrid {
  #cellM: number;
  readonly #cells = new Map<number, { point: Vec3; stampNs: bigint; clearedBy: Verdict }>();
  // Free space is kept as the depth images that showed it, newest last: no grid to fill for every frame.
  #views: { sight: TimedSight; support: Plane; probe: (point: Vec3) => Verdict }[] = [];

  constructor(cellM: number) {
    this.#cellM = cellM;
  }

  get occupied(): Vec3[] {
    return Array.from(this.#cells.values(), ({ point }) => point);
  }

  /** Cells that merge keep their highest point, as those of one frame do. */
  resize(cellM: number): void {
    if (cellM === this.#cellM) return;
    this.#cellM = cellM;
    const cells = [...this.#cells.values()];
    this.#cells.clear();
    for (const cell of cells) {
      const key = cellKey(cell.point, cellM);
      if ((this.#cells.get(key)?.point[2] ?? -Infinity) > cell.point[2]) continue;
      this.#cells.delete(key);
      this.#cells.set(key, cell);
    }
  }

  update(
    sight: TimedSight,
    { occupied, drops, support }: Observation,
    durationS: number,
    isUnderfoot: (point: Vec3) => boolean,
  ): void {
    const oldestNs = sight.stampNs - toNs(durationS);
    for (const [index, point] of [...drops, ...occupied].entries()) {
      const key = cellKey(point, this.#cellM);
      // Deleting first keeps the map in order of age.
      this.#cells.delete(key);
      this.#cells.set(key, { point, stampNs: sight.stampNs, clearedBy: index < drops.length ? 'filled' : 'empty' });
    }
    const probe = probeOf(sight);
    for (const [key, { point, stampNs, clearedBy }] of this.#cells) {
      if (stampNs === sight.stampNs) break;
      if (this.#cells.size > MAX_CELLS || (stampNs < oldestNs && !isUnderfoot(point)) || probe(point) === clearedBy)
        this.#cells.delete(key);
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
    this.#views = this.#views.filter((view) => view.sight.stampNs >= oldestNs).slice(-MAX_VIEWS);
  }

  /** The ground under a point, by the newest view that can tell. */
  groundAt(point: Vec3): Ground {
    let blank = false;
    for (const { probe, support } of this.#views.toReversed()) {
      const verdict = probe(atHeight(point, surfaceZ(support, point)));
      if (verdict === 'filled' || verdict === 'empty') return verdict === 'filled' ? 'seen' : 'missing';
      blank ||= verdict === 'blank';
    }
    return blank ? 'blank' : 'unseen';
  }
}
