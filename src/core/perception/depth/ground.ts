// Separates the ground from what is above and below it.
import { cached, median, type PlaneFit } from '../../geometry/index.ts';
import type { SceneOptions, View } from '../frame.ts';
import type { Cloud } from '../segment.ts';
import { terrainHeightM, TerrainSurvey, type Terrain } from '../terrain.ts';
import { SURFACE } from './surfaces.ts';
import { DEPTH } from './thresholds.ts';

const { warp, noise, drop, maxBlindRadiusM, terrainNoise } = DEPTH.ground;

/** The measured height of the ground in each tile of the grid: the median over the tile and its neighbours. */
function warpByTile(heightsM: Float32Array, { columns, rows, depthM }: View['depth']): Float64Array {
  const { tileCells, maxPerM } = warp;
  const across = Math.ceil(columns / tileCells);
  const down = Math.ceil(rows / tileCells);
  const values = new Float64Array(tileCells * tileCells);
  const own = new Float64Array(across * down).map((_, tile) => {
    const left = (tile % across) * tileCells;
    const top = Math.floor(tile / across) * tileCells;
    let count = 0;
    for (let row = top + 1; row < Math.min(rows, top + tileCells); row += 3) {
      for (let cell = row * columns + left + 1; cell < row * columns + Math.min(columns, left + tileCells); cell += 3)
        if (Math.abs(heightsM[cell]) < maxPerM * depthM[cell]) values[count++] = heightsM[cell];
    }
    return count >= warp.minSamples ? median(values, count) : NaN;
  });
  return own.map((_, tile) => {
    const column = tile % across;
    const row = (tile - column) / across;
    let count = 0;
    for (let y = Math.max(0, row - 1); y < Math.min(down, row + 2); y++) {
      for (let x = Math.max(0, column - 1); x < Math.min(across, column + 2); x++)
        if (!Number.isNaN(own[y * across + x])) values[count++] = own[y * across + x];
    }
    return count >= warp.minTiles ? Math.max(0, median(values, count)) : 0;
  });
}

function heightsOver({ normal: [nx, ny, nz], offset }: PlaneFit, cloud: Cloud, { workspace }: View): Float32Array {
  const heightsM = cached(workspace, `heights ${cloud.length}`, () => new Float32Array(cloud.length / 3));
  for (let cell = 0; cell < heightsM.length; cell++)
    heightsM[cell] = nx * cloud[cell * 3] + ny * cloud[cell * 3 + 1] + nz * cloud[cell * 3 + 2] - offset;
  return heightsM;
}

/** Takes the ramps out of the heights. Every other cell is enough to find them. */
function flattenRamps(heightsM: Float32Array, cloud: Cloud, view: View, maxSlopeDeg: number): Terrain | undefined {
  const eye = view.fixedFromOptical.translation;
  const survey = new TerrainSurvey(eye);
  for (let cell = 0; cell < heightsM.length; cell += 2)
    if (cloud[cell * 3 + 2] < eye[2])
      survey.add(cloud[cell * 3] - eye[0], cloud[cell * 3 + 1] - eye[1], heightsM[cell]);
  const terrain = survey.terrain({ maxSlopeDeg, noiseAt: (rangeM) => terrainNoise.baseM + terrainNoise.perM * rangeM });
  for (let cell = 0; terrain && cell < heightsM.length; cell++)
    heightsM[cell] -= terrainHeightM(terrain, cloud[cell * 3], cloud[cell * 3 + 1]);
  return terrain;
}

/** The cells clearly above the ground, those far below it, and the distance from the base to the nearest ground. */
type GroundSplit = {
  raised: number[];
  sunken: number[];
  surfaces: Uint8Array;
  blindRadiusM: number;
  terrain?: Terrain;
};

export function splitGround(cloud: Cloud, view: View, support: PlaneFit, { robot }: SceneOptions): GroundSplit {
  const { tileCells } = warp;
  const { columns, rows, depthM } = view.depth;
  const [baseX, baseY] = view.fixedFromBase.translation;
  const heightsM = heightsOver(support, cloud, view);
  const isMobile = robot.kind === 'mobile';
  const terrain = isMobile ? flattenRamps(heightsM, cloud, view, robot.max_slope) : undefined;
  const stepM = isMobile ? robot.step_height : 0;
  const warpM = warpByTile(heightsM, view.depth);
  const noisePerM = Math.max(noise.minPerM, noise.timesRoughness * support.roughness);
  const raised: number[] = [];
  const sunken: number[] = [];
  const { thing, ground, low } = SURFACE;
  const surfaces = new Uint8Array(depthM.length);
  const isLow = (cell: number): boolean =>
    cell >= 0 && cell < depthM.length && heightsM[cell] < -Math.max(drop.minM, stepM) - drop.perM * depthM[cell];
  let nearestM2 = Infinity;
  for (let row = 0, cell = 0; row < rows; row++) {
    for (let tile = Math.floor(row / tileCells) * Math.ceil(columns / tileCells); cell < (row + 1) * columns; tile++) {
      const groundM = warpM[tile];
      for (const end = Math.min(cell + tileCells, (row + 1) * columns); cell < end; cell++) {
        const heightM = heightsM[cell] - groundM;
        const noiseM = noise.baseM + noisePerM * depthM[cell];
        const flatM = Math.max(noiseM, stepM + noiseM / 2);
        if (heightM > flatM) {
          raised.push(cell);
          surfaces[cell] = thing;
        } else if (heightM > -flatM) {
          surfaces[cell] = ground;
          if (cell % 7 === 0)
            nearestM2 = Math.min(nearestM2, (cloud[cell * 3] - baseX) ** 2 + (cloud[cell * 3 + 1] - baseY) ** 2);
        } else if (heightM < 0) {
          // The foot of a wall may have lifted the tile's height, where a pit leaves little floor.
          surfaces[cell] = heightsM[cell] > -drop.minLowM ? ground : low;
          if (!(heightM < -drop.minM && isLow(cell))) continue;
          // Its neighbours must be low too, since a glossy floor gives single false depths.
          if (isLow(cell - 1) && isLow(cell + 1) && isLow(cell - columns) && isLow(cell + columns)) sunken.push(cell);
        }
      }
    }
  }
  const blindRadiusM = nearestM2 < Infinity ? Math.min(maxBlindRadiusM, Math.sqrt(nearestM2)) : 0;
  return { raised, sunken, surfaces, blindRadiusM, terrain };
}
