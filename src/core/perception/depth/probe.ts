// Tests a point against a depth image. If the camera sees a surface behind the point, the point is empty.
import { axesOf, projectRay, type Pixel, type Sight, type Vec3 } from '../../geometry/index.ts';
import { depthNoiseM } from '../frame.ts';
import type { Probe, ProbeResult, Slack } from '../observation.ts';
import { cellSpacingM } from './cloud.ts';
import { DEPTH } from './thresholds.ts';

const { toleranceM, sigmas, minRangeM, minKnownShare, maxSlackCells } = DEPTH.probe;

export class DepthProbe implements Probe {
  /** Of the last point that was located or tested. The cell is -1 outside the image, and on its border. */
  cell = -1;
  rangeM = 0;
  readonly #sight: Sight;
  readonly #slack: { cells: number; rangeShare: number };
  readonly #axes: Float64Array;
  readonly #pixel: Pixel = [0.5, 0.5];

  /** Points within `minCells` of the border are outside the image, since their neighbours are. */
  constructor(sight: Sight, { angleRad = 0, rangeShare = 0 }: Slack = {}, minCells = 1) {
    const asideCells = Math.ceil((angleRad * sight.camera.fx) / sight.depth.stride);
    this.#sight = sight;
    this.#slack = { cells: Math.max(minCells, Math.min(maxSlackCells, asideCells)), rangeShare };
    this.#axes = Float64Array.from([...axesOf(sight.fixedFromOptical).flat(), ...sight.fixedFromOptical.translation]);
  }

  /** How far the last point was from the middle of its cell, in cells. */
  get offCentre(): number {
    const u = this.#pixel[0] / this.#sight.depth.stride;
    const v = this.#pixel[1] / this.#sight.depth.stride;
    return Math.abs(u - Math.round(u)) + Math.abs(v - Math.round(v));
  }

  /** Whether the last point's own cell shows a surface behind it, whatever its neighbours show. */
  get seesPast(): boolean {
    return this.#sight.depth.depthM[this.cell] > this.rangeM + this.#marginM();
  }

  /** The cell of the depth image that looks at the point. */
  locate(point: Vec3): number {
    const axes = this.#axes;
    const x = point[0] - axes[9];
    const y = point[1] - axes[10];
    const z = point[2] - axes[11];
    const rangeM = (this.rangeM = axes[6] * x + axes[7] * y + axes[8] * z);
    const right = (axes[0] * x + axes[1] * y + axes[2] * z) / rangeM;
    const down = (axes[3] * x + axes[4] * y + axes[5] * z) / rangeM;
    if (!(rangeM > 1e-6 && projectRay(this.#sight.camera, right, down, this.#pixel))) return (this.cell = -1);
    const { columns, rows, stride } = this.#sight.depth;
    const column = Math.round(this.#pixel[0] / stride);
    const row = Math.round(this.#pixel[1] / stride);
    const { cells } = this.#slack;
    const isInside = column >= cells && row >= cells && column < columns - cells && row < rows - cells;
    return (this.cell = isInside ? row * columns + column : -1);
  }

  shows(point: Vec3): boolean {
    return this.locate(point) >= 0 && Math.abs(this.#sight.depth.depthM[this.cell] - this.rangeM) <= this.#marginM();
  }

  test(point: Vec3): ProbeResult {
    if (this.shows(point)) return 'filled';
    if (this.cell < 0) return 'unknown';
    const { columns, depthM } = this.#sight.depth;
    const { cells } = this.#slack;
    // The neighbours count too, or every edge would look empty.
    let nearestM = Infinity;
    let farthestM = 0;
    let known = 0;
    for (let row = this.cell - cells * columns; row <= this.cell + cells * columns; row += columns) {
      for (let cell = row - cells; cell <= row + cells; cell++) {
        const metres = depthM[cell];
        if (!(metres > 0)) continue;
        if (metres < nearestM) nearestM = metres;
        if (metres > farthestM) farthestM = metres;
        known++;
      }
    }
    if (known === 0) return this.rangeM > minRangeM ? 'blank' : 'unknown';
    const marginM = this.#marginM();
    if (farthestM < this.rangeM - marginM) return 'unknown';
    if (nearestM <= this.rangeM + marginM) return 'filled';
    return known >= minKnownShare * (2 * cells + 1) ** 2 ? 'empty' : 'unknown';
  }

  #marginM(): number {
    const { rangeM } = this;
    return (
      toleranceM + sigmas * depthNoiseM(rangeM) + cellSpacingM(this.#sight, rangeM) + this.#slack.rangeShare * rangeM
    );
  }
}
