// The faults of depth cameras. Each function changes the image that it is given.
import type { Camera } from '../../core/geometry/index.ts';

const BASELINE_M = 0.05;

const normalOf = (random: () => number): number => 2 * (random() + random() + random() - 1.5);

/** A little noise in each pixel, as from a time-of-flight camera. */
export function addFineNoise(depthM: Float32Array, random: () => number): void {
  for (let pixel = 0; pixel < depthM.length; pixel++) depthM[pixel] *= 1 + 0.004 * (random() - 0.5);
}

/** Blotches of 4 mm at 1 m that grow with the square, shadows beside edges, flying pixels, holes and a blind left band. */
export function addStereoFaults(depthM: Float32Array, { width, height, fx }: Camera, random: () => number): void {
  const exact = depthM.slice();
  const across = Math.ceil(width / 8) + 2;
  const blotches = Array.from({ length: across * (Math.ceil(height / 8) + 2) }, () => normalOf(random));
  for (let v = 0; v < height; v++) {
    let shadowFromU = Infinity;
    for (let u = width - 1; u >= 0; u--) {
      const pixel = v * width + u;
      let metres = exact[pixel];
      if (metres === 0) continue;
      const otherU = u - (fx * BASELINE_M) / metres;
      const isShadow = otherU > shadowFromU || u < 0.05 * width;
      shadowFromU = Math.min(shadowFromU, otherU);
      const nearer = Math.min(exact[pixel - 1] || Infinity, exact[pixel + width] || Infinity);
      if (nearer < 0.8 * metres && random() < 0.4) metres = nearer + random() * (metres - nearer);
      const at = (v >> 3) * across + (u >> 3);
      const right = (u & 7) / 8;
      const down = (v & 7) / 8;
      const blotch =
        (1 - down) * ((1 - right) * blotches[at] + right * blotches[at + 1]) +
        down * ((1 - right) * blotches[at + across] + right * blotches[at + across + 1]);
      depthM[pixel] = isShadow ? 0 : metres + 0.004 * metres * metres * (1.3 * blotch + 0.3 * normalOf(random));
    }
  }
  for (let hole = 0; hole < 12; hole++) {
    const u = Math.floor(random() * width);
    const v = Math.floor(random() * height);
    const size = Math.floor(random() * 6);
    for (let row = v; row <= v + size; row++)
      depthM.fill(0, row * width + u, row * width + Math.min(width, u + size + 1));
  }
}
