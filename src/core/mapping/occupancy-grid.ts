// Remembers the occupied cells that belong to no track, and where the ground has been seen.
import { angleBetween, atHeight, distance, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import { cellKey, type Observation } from '../perception/perceive.ts';
import { heightOver, surfaceZ, type Plane } from '../perception/plane.ts';
import { probeOf, type ProbeResult } from '../perception/probe.ts';
import { PERCEPTION } from '../perception/thresholds.ts';
import type { TimedSight } from '../tracking/track.ts';
import { MAPPING } from './thresholds.ts';

/** `blank`: in view, but without depth. */
export type Ground = 'seen' | 'missing' | 'blank' | 'unseen';

const { maxCells, maxViews, sameView, groundProbe } = MAPPING;

export class OccupancyGrid {
  #cellM = 0;
  readonly #cells = new Map<number, { point: Vec3; stampNs: bigint; clearedBy: ProbeResult }>();
  // Free space is stored as depth images, newest last, which is cheaper than filling a grid for every frame.
  #views: { sight: TimedSight; support: Plane; probe: (point: Vec3) => ProbeResult }[] = [];

  get occupied(): Vec3[] {
    return Array.from(this.#cells.values(), ({ point }) => point);
  }

  /** Sets the cell size, which `update` needs. Cells that merge keep their highest point. */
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

  /** Cells expire after `durationS`, except where `isHidden` says that the camera cannot check them. */
  update(sight: TimedSight, seen: Observation, durationS: number, isHidden: (point: Vec3) => boolean): void {
    const { occupied, drops, support } = seen;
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
      if (this.#cells.size > maxCells || (stampNs < oldestNs && !isHidden(point)) || probe(point) === clearedBy)
        this.#cells.delete(key);
    }

    const [a, b] = this.#views.slice(-2).map((view) => view.sight.fixedFromOptical);
    if (b && distance(a.translation, b.translation) < sameView.movedM && angleBetween(a, b) < sameView.turnedRad)
      this.#views.pop();
    const heightM = Math.max(groundProbe.minCameraHeightM, heightOver(support, sight.fixedFromOptical.translation));
    const tolerancePerM = Math.min(groundProbe.maxTolerancePerM, PERCEPTION.ground.drop.minM / heightM);
    this.#views.push({ sight, support, probe: probeOf(sight, tolerancePerM) });
    this.#views = this.#views.filter((view) => view.sight.stampNs >= oldestNs).slice(-maxViews);
  }

  /** The ground under a point, according to the newest view that shows it. */
  groundAt(point: Vec3): Ground {
    let isBlank = false;
    for (const { probe, support } of this.#views.toReversed()) {
      const result = probe(atHeight(point, surfaceZ(support, point)));
      if (result === 'filled' || result === 'empty') return result === 'filled' ? 'seen' : 'missing';
      isBlank ||= result === 'blank';
    }
    return isBlank ? 'blank' : 'unseen';
  }
}
