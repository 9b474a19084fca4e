// Follows the ground outwards from a sensor, up and down the ramps that the robot can drive on.
import { minBy, radians, type Vec3 } from '../geometry/index.ts';
import { columnOf } from './grid-cells.ts';
import { PERCEPTION } from './thresholds.ts';

/** The ground's height over the support plane, for each bearing and each ring of range. Plain data, for a worker to send. */
export interface Terrain {
  origin: Vec3;
  heightsM: Float32Array;
}

/** The lowest point in one ring of a bearing. */
interface Sample {
  rangeM: number;
  heightM: number;
}

interface Limits {
  maxSlopeDeg: number;
  /** By how much the heights of two points of flat ground may differ. */
  noiseAt: (rangeM: number) => number;
}

const { bearings, rings, ringM, maxGap, ramp } = PERCEPTION.terrain;

const binOf = (x: number, y: number): number =>
  columnOf(x, y, bearings) * rings + Math.min(rings - 1, Math.floor(Math.sqrt(x * x + y * y) / ringM));

/** A scene with no ramp has no terrain. */
export const terrainHeightM = (terrain: Terrain | undefined, x: number, y: number): number =>
  terrain ? terrain.heightsM[binOf(x - terrain.origin[0], y - terrain.origin[1])] : 0;

const gradeOf = (from: Sample, to: Sample): number => (to.heightM - from.heightM) / Math.abs(to.rangeM - from.rangeM);

/** The top of a kerb or a box is level too, but the ground does not lead to it without a step. */
function groundAlong([first, ...samples]: Sample[], limits: Limits): Sample[] {
  const maxGrade = Math.tan(radians(limits.maxSlopeDeg));
  const ground = [first];
  let isUnbroken = true;
  for (const sample of samples) {
    const last = ground.at(-1)!;
    const earlier = ground.at(-1 - ramp.minRings) ?? first;
    const gapM = Math.abs(sample.rangeM - last.rangeM);
    const riseM = sample.heightM - last.heightM;
    const noiseM = limits.noiseAt(sample.rangeM);
    const expectedM = earlier === last ? 0 : gradeOf(earlier, last) * gapM;
    const isAsExpected = riseM > Math.min(0, expectedM) - noiseM && riseM < Math.max(0, expectedM) + noiseM;
    const isAdjacent: boolean = isUnbroken && gapM < maxGap.baseM + maxGap.perM * sample.rangeM;
    // The noise of each ring would add up, so the slope is also measured over several.
    const isGentle = [last, earlier].every(
      (from) => Math.abs(sample.heightM - from.heightM) < maxGrade * Math.abs(sample.rangeM - from.rangeM) + noiseM,
    );
    isUnbroken = isGentle && (isAdjacent || isAsExpected);
    if (isUnbroken) ground.push(sample);
  }
  return ground;
}

/** Writes 1 for each ring where the ground rises steadily, and -1 where it falls. A bump may be a low thing. */
function markRamps(signs: Int8Array, ground: Sample[], { noiseAt }: Limits): void {
  for (const [index, foot] of ground.slice(0, -ramp.minRings).entries()) {
    const run = ground.slice(index + 1, index + 1 + ramp.minRings);
    const { heightM, rangeM } = run.at(-1)!;
    const sign = Math.sign(heightM - foot.heightM);
    const isSteady = run.every((next, i) => sign * gradeOf(ground[index + i], next) > ramp.minGrade);
    if (isSteady && Math.abs(heightM - foot.heightM) > noiseAt(rangeM))
      signs.fill(sign, Math.min(rangeM, foot.rangeM) / ringM, Math.max(rangeM, foot.rangeM) / ringM + 1);
  }
}

/** Noise slopes this way and that, and a ramp slopes one way across its width. */
function hasRamp(signs: Int8Array): boolean {
  return signs.some((sign, bin) => {
    let width = 1;
    while (sign !== 0 && width < ramp.minBearings && signs[(bin + width * rings) % signs.length] === sign) width++;
    return width === ramp.minBearings;
  });
}

/** Between two samples the ground is straight, and beyond the last it is level. `step` is 1 outwards, and -1 inwards. */
function fillRings(heightsM: Float32Array, ground: Sample[], step: number): void {
  let next = 1;
  for (let ring = Math.floor(ground[0].rangeM / ringM); ring >= 0 && ring < rings; ring += step) {
    const rangeM = (ring + 0.5) * ringM;
    while (next < ground.length && step * (rangeM - ground[next].rangeM) > 0) next++;
    const from = ground[next - 1];
    const grade = next < ground.length ? gradeOf(from, ground[next]) : 0;
    heightsM[ring] = from.heightM + grade * step * (rangeM - from.rangeM);
  }
}

/** A corner of the picture may show too little to follow the ground there. */
function copyToOtherBearings(heightsM: Float32Array, followed: number[]): void {
  for (let bearing = 0; bearing < bearings; bearing++) {
    const nearest = minBy(followed, (other) =>
      Math.min(Math.abs(other - bearing), bearings - Math.abs(other - bearing)),
    );
    heightsM.copyWithin(bearing * rings, nearest * rings, (nearest + 1) * rings);
  }
}

/** The open side of a ramp lies between two bearings. Its upper rim is left out of the ground, so that it is avoided. */
function cutAtCliffs(heightsM: Float32Array, isMeasured: Uint8Array, { maxSlopeDeg, noiseAt }: Limits): void {
  const before = heightsM.slice();
  const risePerM = (Math.tan(radians(maxSlopeDeg)) * 2 * Math.PI) / bearings;
  for (let bin = 0; bin < before.length; bin++) {
    const rangeM = ((bin % rings) + 0.5) * ringM;
    const beside = (bin + rings) % before.length;
    const isCliff = Math.abs(before[bin] - before[beside]) > ramp.minCliffM + risePerM * rangeM + noiseAt(rangeM);
    if (isCliff && isMeasured[bin] && isMeasured[beside])
      heightsM[bin] = heightsM[beside] = Math.min(before[bin], before[beside]);
  }
}

export class TerrainSurvey {
  readonly #origin: Vec3;
  readonly #lowestM = new Float32Array(bearings * rings).fill(Infinity);
  readonly #rangesM = new Float32Array(bearings * rings);

  constructor(origin: Vec3) {
    this.#origin = origin;
  }

  /** `x` and `y` are from the origin, and the height is over the support plane. */
  add(x: number, y: number, heightM: number): void {
    const rangeM = Math.sqrt(x * x + y * y);
    if (!(rangeM < rings * ringM)) return;
    const bin = binOf(x, y);
    if (heightM >= this.#lowestM[bin]) return;
    this.#lowestM[bin] = heightM;
    this.#rangesM[bin] = rangeM;
  }

  /** Undefined if there is no ramp. */
  terrain(limits: Limits): Terrain | undefined {
    const heightsM = new Float32Array(bearings * rings);
    const followed: number[] = [];
    const isMeasured = new Uint8Array(heightsM.length);
    const signs = new Int8Array(heightsM.length);
    for (let first = 0; first < heightsM.length; first += rings) {
      const samples: Sample[] = [];
      for (let bin = first; bin < first + rings; bin++)
        if (this.#lowestM[bin] < Infinity) samples.push({ rangeM: this.#rangesM[bin], heightM: this.#lowestM[bin] });
      // The support plane may be that of the ramp, and the floor then lies between it and the robot.
      const start = samples.findIndex(({ rangeM, heightM }) => Math.abs(heightM) < limits.noiseAt(rangeM));
      if (start < 0) continue;
      const outwards = groundAlong(samples.slice(start), limits);
      const inwards = groundAlong(samples.slice(0, start + 1).reverse(), limits);
      fillRings(heightsM.subarray(first), outwards, 1);
      fillRings(heightsM.subarray(first), inwards, -1);
      for (const ground of [outwards, inwards]) markRamps(signs.subarray(first), ground, limits);
      for (const { rangeM } of [...outwards, ...inwards]) isMeasured[first + Math.floor(rangeM / ringM)] = 1;
      followed.push(first / rings);
    }
    if (!hasRamp(signs)) return undefined;
    copyToOtherBearings(heightsM, followed);
    cutAtCliffs(heightsM, isMeasured, limits);
    return { origin: this.#origin, heightsM };
  }
}
