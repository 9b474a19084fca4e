// Plain meshes, for what the worlds lack.
import { heading, leftOf, plus, scaled, unit, UP, type Vec3 } from '../../core/geometry/index.ts';
import { PLAIN, type Mesh } from './body.ts';

/** A level ellipse of a loft: its middle, and its half axes along x and y. */
export type Ring = [x: number, y: number, z: number, alongM: number, acrossM: number];

const RING_POINTS = 12;

function meshOf(positions: Vec3[], normals: Vec3[], indices: number[], tint: Vec3): Mesh {
  return {
    positions: Float32Array.from(positions.flat()),
    normals: Float32Array.from(normals.flat()),
    uvs: new Float32Array(2 * positions.length),
    indices: Uint32Array.from(indices),
    texture: PLAIN,
    tint,
  };
}

/** A smooth skin over rings, from the lowest up. */
export function loft(rings: Ring[], tint: Vec3): Mesh {
  const around = Array.from({ length: RING_POINTS }, (_, i) => heading((2 * Math.PI * i) / RING_POINTS));
  const positions = rings.flatMap(([x, y, z, alongM, acrossM]) =>
    around.map(([cos, sin]): Vec3 => [x + alongM * cos, y + acrossM * sin, z]),
  );
  const normals = rings.flatMap((ring, i) => {
    const [below, above] = [rings[i - 1] ?? ring, rings[i + 1] ?? ring];
    return around.map((outwards) => unit(plus(outwards, UP, (below[4] - above[4]) / (above[2] - below[2]))));
  });
  const indices = positions.slice(RING_POINTS).flatMap((_, a) => {
    const b = a - (a % RING_POINTS) + ((a + 1) % RING_POINTS);
    return [a, b, a + RING_POINTS, b, b + RING_POINTS, a + RING_POINTS];
  });
  return meshOf(positions, normals, indices, tint);
}

/** An upright box. `size` is along its yaw, across it, and up. */
export function slab(centre: Vec3, size: Vec3, yawRad: number, tint: Vec3): Mesh {
  const axes = [heading(yawRad), leftOf(heading(yawRad)), UP];
  const faces = [0, 1, 2].flatMap((axis) =>
    [1, -1].map((sign) => {
      const [normal, u, v] = [0, 1, 2].map((i) => scaled(axes[(axis + i) % 3], size[(axis + i) % 3] / 2));
      const corners = [-1, 1].flatMap((i) => [-1, 1].map((j) => plus(plus(plus(centre, normal, sign), u, i), v, j)));
      return { corners, normal: scaled(axes[axis], sign) };
    }),
  );
  return meshOf(
    faces.flatMap(({ corners }) => corners),
    faces.flatMap(({ corners, normal }) => corners.map(() => normal)),
    faces.flatMap((_, face) => [0, 1, 2, 1, 3, 2].map((corner) => 4 * face + corner)),
    tint,
  );
}
