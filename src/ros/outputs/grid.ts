// The occupancy grid as a nav_msgs/OccupancyGrid.
import type { TrackedObjects } from '../../core/contracts/index.ts';
import { IDENTITY, surfaceZ, toPose } from '../../core/geometry/index.ts';
import type { WorldModel } from '../../core/mapping/index.ts';
import { fillCells, gridCornerOf } from '../../io/drawing/grid-cells.ts';

const OCCUPANCY = { unknown: -1, free: 0, occupied: 100, drop: 100 };

export function gridMessageOf(world: WorldModel, header: TrackedObjects['header']): object {
  const { cellM, side } = world.ground;
  const floorZ = surfaceZ(world.support, world.frame.fixedFromBase.translation);
  return {
    header,
    info: {
      map_load_time: header.stamp,
      resolution: cellM,
      width: side,
      height: side,
      origin: toPose({ ...IDENTITY, translation: [...gridCornerOf(world), floorZ] }),
    },
    data: fillCells(new Int8Array(side * side), world, (kind) => OCCUPANCY[kind]),
  };
}
