// The worlds have no person, so a figure of plain shapes stands in. It has clothes, a face, and limbs that swing.
import { lerp, minus, planarDistance, yawOf, type Vec3 } from '../../core/geometry/index.ts';
import { bodyOf, moved, type Body, type Mesh } from './body.ts';
import { loft, type Ring } from './shapes.ts';

export const SHIRTS: Record<string, Vec3> = {
  red: [0.75, 0.12, 0.12],
  blue: [0.15, 0.3, 0.75],
  green: [0.15, 0.55, 0.22],
  yellow: [0.9, 0.78, 0.15],
};
export const TROUSERS: Vec3[] = [
  [0.16, 0.22, 0.38],
  [0.12, 0.12, 0.13],
  [0.55, 0.47, 0.35],
];
const SKIN: Vec3 = [0.85, 0.63, 0.5];
const DARK: Vec3 = [0.16, 0.11, 0.08];
const STRIDE_M = 1.1;

export interface Walk {
  shirt: Vec3;
  trousers: Vec3;
  way: Vec3[];
  speed: number;
  startS: number;
  /** At the end of the way's second leg. */
  pauseS: number;
}

function blob([x, y, z]: Vec3, [alongM, acrossM, upM]: Vec3, tint: Vec3): Mesh {
  const rings = [-1, -0.85, -0.5, 0, 0.5, 0.85, 1].map((up): Ring => {
    const share = Math.sqrt(1 - up * up);
    return [x, y, z + up * upM, share * alongM, share * acrossM];
  });
  return loft(rings, tint);
}

/** It faces along x. `swingM` is how far its left foot is ahead. */
function figureOf(node: string, { shirt, trousers }: Walk, swingM: number): Body {
  const limbs = [1, -1].flatMap((side) => {
    const [foot, hand] = [side * swingM, -0.7 * side * swingM];
    const leg: Ring[] = [
      [foot, 0.11 * side, 0.06, 0.05, 0.05],
      [0.55 * foot + 0.02, 0.105 * side, 0.5, 0.068, 0.066],
      [0, 0.088 * side, 0.92, 0.1, 0.09],
    ];
    const elbow: Ring = [0.4 * hand - 0.02, 0.245 * side, 1.14, 0.043, 0.04];
    return [
      loft(leg, trousers),
      blob([foot + 0.05, 0.11 * side, 0.045], [0.13, 0.055, 0.045], DARK),
      loft([elbow, [0, 0.205 * side, 1.39, 0.058, 0.055], [0, 0.16 * side, 1.45, 0.02, 0.02]], shirt),
      loft([[hand + 0.04, 0.26 * side, 0.88, 0.027, 0.024], elbow], SKIN),
      blob([hand + 0.045, 0.26 * side, 0.82], [0.04, 0.022, 0.08], SKIN),
      blob([0.088, 0.033 * side, 1.635], [0.01, 0.014, 0.008], DARK),
    ];
  });
  const torso: Ring[] = [
    [0, 0, 0.88, 0.115, 0.18],
    [0, 0, 1.08, 0.105, 0.16],
    [0.01, 0, 1.3, 0.125, 0.185],
    [0, 0, 1.42, 0.09, 0.19],
    [0, 0, 1.48, 0.05, 0.06],
  ];
  return bodyOf(node, [
    ...limbs,
    loft(torso, shirt),
    blob([0, 0, 1.5], [0.048, 0.048, 0.08], SKIN),
    blob([0.005, 0, 1.62], [0.095, 0.078, 0.115], SKIN),
    blob([-0.018, 0, 1.655], [0.098, 0.085, 0.095], DARK),
    blob([0.1, 0, 1.605], [0.016, 0.013, 0.022], SKIN),
  ]);
}

/** Waits for a robot that stands in its way. */
export class Walker {
  /** Where it is. */
  at: Vec3;
  body: Body;
  /** When it got to the end of its way. */
  endedS?: number;
  readonly #walk: Walk;
  readonly #node: string;
  #leg = 1;
  #walkedM = 0;
  #goesOnS: number;

  constructor(walk: Walk, node: string) {
    this.#node = node;
    this.#walk = walk;
    this.#goesOnS = walk.startS;
    this.at = walk.way[0];
    this.body = this.#posed(0);
  }

  get way(): Vec3[] {
    return this.#walk.way;
  }

  advance(robot: Vec3, timeS: number, stepS: number): void {
    if (this.endedS !== undefined || timeS < this.#goesOnS) return;
    const { way, speed, pauseS } = this.#walk;
    const share = Math.min(1, (speed * stepS) / planarDistance(this.at, way[this.#leg]));
    const next = lerp(this.at, way[this.#leg], share);
    if (planarDistance(next, robot) < Math.min(0.8, planarDistance(this.at, robot))) return;
    this.#walkedM += planarDistance(this.at, next);
    this.at = next;
    this.body = this.#posed(share < 1 ? 0.22 * Math.sin((2 * Math.PI * this.#walkedM) / STRIDE_M) : 0);
    if (share < 1) return;
    if (this.#leg === 2) this.#goesOnS = timeS + pauseS;
    if (++this.#leg === way.length) this.endedS = timeS;
  }

  #posed(swingM: number): Body {
    const { way } = this.#walk;
    const turnRad = yawOf(minus(way[this.#leg], way[this.#leg - 1]));
    return moved(figureOf(this.#node, this.#walk, swingM), { from: [0, 0, 0], to: this.at, turnRad, scale: 1 });
  }
}
