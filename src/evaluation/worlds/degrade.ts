// Real cameras are less exact than a renderer, and what is fitted to them must not count on sharp edges.
import type { DepthGrid, Rgb } from '../../core/contracts/index.ts';
import { between, pick, type Camera, type Random } from '../../core/geometry/index.ts';
import { addFineNoise } from './depth-noise.ts';
import { exactDepthOf, stereoDepthOf } from './camera.ts';
import type { Raster } from './rasteriser.ts';

/** From stereo, or from a finer camera whose edges are smoothed or missing. It may be a cell off the colour image. */
export function degradedDepth(raster: Raster, camera: Camera, random: Random): DepthGrid {
  const isStereo = random() < 0.55;
  const grid = isStereo ? stereoDepthOf(raster, camera, random) : exactDepthOf(raster, camera);
  const { depthM, columns } = grid;
  if (!isStereo) addFineNoise(depthM, random);
  const isSmoothed = !isStereo && random() < 0.5;
  const holeShare = isStereo || isSmoothed ? 0 : random();
  const shift = random() < 0.3 ? pick(random, [1, -1, columns, -columns]) : 0;
  function metresAt(cell: number): number {
    const around = [0, 1, -1, columns, -columns].map((step) => depthM[cell + step]).filter((metres) => metres > 0);
    if (!(depthM[cell] > 0) || (Math.min(...around) < 0.93 * depthM[cell] && random() < holeShare)) return 0;
    return isSmoothed ? around.reduce((sum, metres) => sum + metres) / around.length : depthM[cell];
  }
  return { ...grid, depthM: depthM.map((_, cell) => metresAt(cell + shift)) };
}

/** Blur, grain, and patches of light and shade. */
export function degradedImage({ width, height, data }: Rgb, random: Random): Rgb {
  const blur = between(random, 0, 0.2);
  const blurPx = 1 + Math.floor(2 * random());
  const grain = between(random, 0, 12);
  const shade = between(random, 0, 0.25);
  const [across, down, slant] = [0, 1, 2].map(() => between(random, 0.01, 0.06));
  const levels = new Uint8ClampedArray(data.length);
  const step = 3 * blurPx;
  for (let pixel = 0; pixel < width * height; pixel++) {
    const u = pixel % width;
    const v = pixel / width;
    const light = 1 - shade * Math.max(0, Math.sin(across * u + 2 * Math.sin(slant * v)) * Math.sin(down * v));
    for (let i = 3 * pixel; i < 3 * pixel + 3; i++) {
      const around =
        (data[i - step] ?? 0) +
        (data[i + step] ?? 0) +
        (data[i - step * width] ?? data[i]) +
        (data[i + step * width] ?? data[i]);
      levels[i] = light * ((1 - 4 * blur) * data[i] + blur * around) + grain * (random() - 0.5);
    }
  }
  return { width, height, data: new Uint8Array(levels.buffer) };
}

/** A camera's own gain, contrast, saturation and dark corners. */
export function exposureOf(random: Random): (image: Rgb) => Rgb {
  const gain = between(random, 0.75, 1.35);
  const gamma = between(random, 0.8, 1.4);
  const saturation = between(random, 0.6, 1.15);
  const vignette = between(random, 0, 0.6);
  const curve = Float32Array.from({ length: 256 }, (_, level) => 255 * gain * (level / 255) ** gamma);
  return ({ width, height, data }) => {
    const levels = new Uint8ClampedArray(data.length);
    for (let pixel = 0; pixel < width * height; pixel++) {
      const offCentre = ((pixel % width) / width - 0.5) ** 2 + (pixel / width / height - 0.5) ** 2;
      const grey = (curve[data[3 * pixel]] + curve[data[3 * pixel + 1]] + curve[data[3 * pixel + 2]]) / 3;
      for (let i = 3 * pixel; i < 3 * pixel + 3; i++)
        levels[i] = (1 - vignette * offCentre) * (grey + saturation * (curve[data[i]] - grey));
    }
    return { width, height, data: new Uint8Array(levels.buffer) };
  };
}
