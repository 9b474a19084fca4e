// A robot's map, as a map server sends it.
import { rotate, toPose, yawPose } from '../src/core/geometry/rigid.ts';
import type { Input } from '../src/runtime/inputs.ts';
import { headerAt } from './world.ts';

interface MapLayout {
  cellM?: number;
  sideM?: number;
  /** Of the grid's axes, in the map's frame. */
  yawRad?: number;
}

/** A square round the origin of its frame. `valueAt` gives 0 for free, 100 for a wall and -1 for unknown. */
export function mapInput(
  valueAt: (x: number, y: number) => number,
  { cellM = 0.05, sideM = 30, yawRad = 0 }: MapLayout = {},
): Extract<Input, { kind: 'map' }> {
  const side = Math.round(sideM / cellM);
  const [cos, sin] = [Math.cos(yawRad), Math.sin(yawRad)];
  const data = new Int8Array(side ** 2);
  for (let row = 0; row < side; row++) {
    const up = (row + 0.5) * cellM - sideM / 2;
    for (let column = 0; column < side; column++) {
      const across = (column + 0.5) * cellM - sideM / 2;
      data[row * side + column] = valueAt(across * cos - up * sin, across * sin + up * cos);
    }
  }
  const origin = toPose(yawPose(rotate(yawPose([0, 0, 0], yawRad), [-sideM / 2, -sideM / 2, 0]), yawRad));
  const info = { resolution: cellM, width: side, height: side, origin };
  return { kind: 'map', grid: { header: headerAt(0, 'map'), info, data } };
}

const OFFICE = { lengthM: 5.8, widthM: 4.9, corner: [-0.95, -2.45], wallM: 0.12, doorM: 0.9, legM: 0.06 };

/** Offices without end, each with a door in every wall and the legs of four desks. The origin's walls are the timed room's. */
export function officesAt(x: number, y: number): number {
  const { lengthM, widthM, corner, wallM, doorM, legM } = OFFICE;
  const within = (metres: number, periodM: number): number => metres - periodM * Math.round(metres / periodM);
  const along = within(x - corner[0], lengthM);
  const across = within(y - corner[1], widthM);
  const isWall = (offM: number, fromCornerM: number): boolean =>
    Math.abs(offM) < wallM / 2 && Math.abs(fromCornerM - 1.5) > doorM / 2;
  const isLeg = [along, across].every((metres) => Math.abs(Math.abs(Math.abs(metres) - 0.55) - 0.3) < legM / 2);
  return isWall(along, across) || isWall(across, along) || isLeg ? 100 : 0;
}
