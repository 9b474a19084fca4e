// The worlds are open plan, so a wall with doors is put across them.
import { heading, leftOf, plus, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { bodyOf, type Body } from '../../src/evaluation/worlds/body.ts';
import { slab } from '../../src/evaluation/worlds/shapes.ts';
import { KINDS } from './kinds.ts';

export interface Door {
  /** Its middle, to the left of the wall's. */
  leftM: number;
  widthM: number;
  /** How far its leaf is swung away from the robot. Without a leaf it is a doorway. */
  openRad?: number;
}

const WALL = { halfM: 6, thickM: 0.12, heightM: 2.7, doorHeightM: 2.05, frameM: 0.07 };
const WOOD: Vec3 = [0.55, 0.36, 0.2];

/** `yawRad` is the way through it. `doors` are from right to left. */
export function partitionOf(middle: Vec3, yawRad: number, doors: Door[], tint: Vec3): Body[] {
  const { halfM, thickM, heightM, doorHeightM, frameM } = WALL;
  const left = leftOf(heading(yawRad));
  const piece = (
    fromM: number,
    toM: number,
    lowM: number,
    highM: number,
    deepM: number,
    color: Vec3,
  ): Body['meshes'] => [
    slab(
      plus(plus(middle, left, (fromM + toM) / 2), [0, 0, (lowM + highM) / 2]),
      [deepM, toM - fromM, highM - lowM],
      yawRad,
      color,
    ),
  ];
  const edgesM = [-halfM, ...doors.flatMap(({ leftM, widthM }) => [leftM - widthM / 2, leftM + widthM / 2]), halfM];
  const wall = edgesM.slice(1).flatMap((toM, i) => {
    const fromM = edgesM[i];
    if (i % 2 === 0) return piece(fromM, toM, 0, heightM, thickM, tint);
    return [
      ...piece(fromM, toM, doorHeightM, heightM, thickM, tint),
      ...piece(fromM - frameM, fromM + 0.005, 0, doorHeightM, thickM + 0.04, WOOD),
      ...piece(toM - 0.005, toM + frameM, 0, doorHeightM, thickM + 0.04, WOOD),
      ...piece(fromM - frameM, toM + frameM, doorHeightM - 0.005, doorHeightM + frameM, thickM + 0.04, WOOD),
    ];
  });
  const leaves = doors.flatMap(({ leftM, widthM, openRad }) => {
    if (openRad === undefined) return [];
    const hinge = plus(plus(middle, left, leftM + widthM / 2), heading(yawRad), thickM / 2);
    const leafRad = yawRad - Math.PI / 2 + openRad;
    const at = (alongM: number, z: number): Vec3 => plus(plus(hinge, heading(leafRad), alongM), [0, 0, z]);
    const meshes = [
      slab(at(widthM / 2, doorHeightM / 2), [widthM, 0.04, doorHeightM], leafRad, [0.68, 0.48, 0.28]),
      slab(at(widthM - 0.12, 1), [0.13, 0.14, 0.025], leafRad, [0.75, 0.75, 0.78]),
    ];
    return bodyOf('Door', meshes, KINDS.get('Door'));
  });
  return [bodyOf('partition_wall', wall), ...leaves];
}
