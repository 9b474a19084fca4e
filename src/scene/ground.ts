// Tells the ground from what stands on it.
import { planarDistance } from '../geometry/planar.ts';
import { lerp, type Vec3 } from '../geometry/rigid.ts';
import type { View } from '../sensing/frame.ts';
import { median, pointAt, type Cloud } from './cloud.ts';
import { heightOver, type PlaneFit } from './plane.ts';

/** Ground lower than this is a stair or a table's edge. */
export const DROP_M = 0.08;
/** Further off, a small error in the plane's tilt would look like a drop. */
const DROP_RANGE_M = 4;
const MOST_BLIND_M = 2;
const TILE = 12;
/** A depth camera bends a flat table by up to this much for each metre of range. */
const MOST_WARP = 0.03;

/** How high the ground itself reads in each tile of the grid: the median over the tile and those around it. */
function warpByTile(heightsM: Float32Array, { columns, rows, depthM }: View['depth']): number[] {
  const [across, down] = [Math.ceil(columns / TILE), Math.ceil(rows / TILE)];
  const own = Array.from({ length: across * down }, (_, tile) => {
    const [left, top] = [(tile % across) * TILE, Math.floor(tile / across) * TILE];
    const near: number[] = [];
    for (let row = top + 1; row < Math.min(rows, top + TILE); row += 3) {
      for (let cell = row * columns + left + 1; cell < row * columns + Math.min(columns, left + TILE); cell += 3) {
        if (Math.abs(heightsM[cell]) < MOST_WARP * depthM[cell]) near.push(heightsM[cell]);
      }
    }
    return near.length >= 6 ? median(near) : NaN;
  });
  return own.map((_, tile) => {
    const around: number[] = [];
    for (let row = -1; row <= 1; row++) {
      for (let column = -1; column <= 1; column++) {
        const inside = (tile % across) + column >= 0 && (tile % across) + column < across;
        if (inside && Number.isFinite(own[tile + row * across + column]))
          around.push(own[tile + row * across + column]);
      }
    }
    return around.length >= 3 ? Math.max(0, median(around)) : 0;
  });
}

/** The cells above the ground by more than its noise, and how near to the base the ground is first seen. */
export function aboveGround(cloud: Cloud, view: View, support: PlaneFit): { raised: number[]; blindRadiusM: number } {
  const { columns, rows, depthM } = view.depth;
  const [nx, ny, nz] = support.normal;
  const heightsM = new Float32Array(depthM.length);
  for (let cell = 0; cell < depthM.length; cell++) {
    heightsM[cell] = nx * cloud[cell * 3] + ny * cloud[cell * 3 + 1] + nz * cloud[cell * 3 + 2] - support.offset;
  }
  const warpM = warpByTile(heightsM, view.depth);
  const perMetre = Math.max(0.006, 2.5 * support.roughness);
  const raised: number[] = [];
  let blindRadiusM = Infinity;
  for (let row = 0, cell = 0; row < rows; row++) {
    const firstTile = Math.floor(row / TILE) * Math.ceil(columns / TILE);
    for (let column = 0; column < columns; column++, cell++) {
      const heightM = heightsM[cell] - warpM[firstTile + Math.floor(column / TILE)];
      const noiseM = 0.004 + perMetre * depthM[cell];
      if (heightM > noiseM) raised.push(cell);
      else if (heightM > -noiseM && cell % 7 === 0) {
        blindRadiusM = Math.min(blindRadiusM, planarDistance(pointAt(cloud, cell), view.fixedFromBase.translation));
      }
    }
  }
  return { raised, blindRadiusM: blindRadiusM < Infinity ? Math.min(MOST_BLIND_M, blindRadiusM) : 0 };
}

/** The points of the ground's plane that the camera sees through: stairs, pits, a loading dock. */
export function dropsOf(
  cloud: Cloud,
  { depth: { columns, depthM }, fixedFromOptical }: View,
  support: PlaneFit,
): Vec3[] {
  const eye = fixedFromOptical.translation;
  const [nx, ny, nz] = support.normal;
  const heightAt = (cell: number): number =>
    nx * cloud[cell * 3] + ny * cloud[cell * 3 + 1] + nz * cloud[cell * 3 + 2] - support.offset;
  const isLow = (cell: number): boolean => heightAt(cell) < -DROP_M - 0.02 * depthM[cell];
  const eyeM = heightOver(support, eye);
  const drops: Vec3[] = [];
  for (let cell = 0; cell < depthM.length; cell++) {
    // Its neighbours too: a glossy floor gives single false depths.
    if (!isLow(cell) || ![-1, 1, -columns, columns].every((step) => isLow(cell + step))) continue;
    const point = lerp(eye, pointAt(cloud, cell), eyeM / (eyeM - heightAt(cell)));
    if (planarDistance(point, eye) < DROP_RANGE_M) drops.push(point);
  }
  return drops;
}
