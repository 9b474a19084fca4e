// The demo's living room, the person who crosses it, and the camera on its wall.
import { pinhole } from '../../src/core/geometry/camera.ts';
import { heading, plus, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { mountPose, type Rendering } from '../../src/evaluation/synthetic/render.ts';
import type { FloorPose } from '../rooms/robot.ts';
import { bodyOf, type Body, type Mesh, type Mipmaps } from '../../src/evaluation/worlds/body.ts';
import { rasterise } from '../../src/evaluation/worlds/rasteriser.ts';
import { DAYLIGHT, shade } from '../../src/evaluation/worlds/shader.ts';
import { loft, slab, type Ring } from '../../src/evaluation/worlds/shapes.ts';
import { SHIRTS, TROUSERS, type Walk } from '../../src/evaluation/worlds/walker.ts';
import { books, cardboard, fabric, parquet, seascape, textured, wallpaper } from './textures.ts';

export const CAMERA = pinhole(640, 480, 66);
export const ODOM_FROM_OPTICAL = mountPose({ position: [4.9, 0, 2.2], yaw: 180, pitch: 27 });
export const CROSSING: Walk = {
  shirt: SHIRTS.blue,
  trousers: TROUSERS[1],
  way: [
    [2.45, -2.3, 0],
    [2.45, 2.55, 0],
  ],
  speed: 0.55,
  startS: 0,
  pauseS: 0,
};

const WHITE: Vec3 = [1, 1, 1];
const WALNUT: Vec3 = [0.45, 0.31, 0.2];
const IRON: Vec3 = [0.2, 0.21, 0.24];

/** `z` is the height of its underside. */
function block([x, y, z]: Vec3, size: Vec3, look: Vec3 | Mipmaps, yawRad = 0): Mesh {
  const isTint = typeof look[0] === 'number';
  const mesh = slab([x, y, z + size[2] / 2], size, yawRad, isTint ? (look as Vec3) : WHITE);
  return isTint ? mesh : textured(mesh, look as Mipmaps);
}

/** A round thing, from its radius at each height. */
const turned = (x: number, y: number, outline: [z: number, radiusM: number][], tint: Vec3): Mesh =>
  loft(
    outline.map(([z, radiusM]) => [x, y, z, radiusM, radiusM]),
    tint,
  );

function walls(): Body[] {
  const paper = wallpaper();
  return [
    bodyOf('wall', [
      block([-1.35, 0, 0], [0.1, 6, 2.6], paper),
      block([-1.29, -1.4, 1.2], [0.03, 1.1, 0.65], seascape()),
    ]),
    ...[-2.95, 2.95].map((y) => bodyOf('wall', [block([1.85, y, 0], [6.3, 0.1, 2.6], paper)])),
  ];
}

function sofa(x: number, y: number): Body {
  const cloth = fabric('#a5403a');
  const seats = [-0.54, 0, 0.54].flatMap((across) => [
    block([x + 0.12, y + across, 0.3], [0.68, 0.53, 0.16], cloth),
    block([x - 0.18, y + across, 0.46], [0.18, 0.53, 0.44], cloth),
  ]);
  return bodyOf('sofa', [
    block([x, y, 0.08], [0.86, 1.98, 0.22], cloth),
    block([x - 0.35, y, 0.3], [0.16, 1.98, 0.5], cloth),
    ...[-0.91, 0.91].map((across) => block([x, y + across, 0.08], [0.9, 0.2, 0.56], cloth)),
    ...[-0.9, 0.9].map((across) => block([x + 0.36, y + across, 0], [0.06, 0.06, 0.08], WALNUT)),
    ...seats,
    block([x, y - 0.55, 0.46], [0.12, 0.36, 0.32], fabric('#e3c98f'), 0.3),
  ]);
}

function bookcase(x: number, y: number): Body {
  const spines = books();
  return bodyOf('bookcase', [
    block([x, y, 0], [0.34, 1.2, 0.06], WALNUT),
    ...[-0.6, 0.6].map((across) => block([x, y + across, 0], [0.34, 0.04, 1.62], WALNUT)),
    ...[0, 1, 2, 3].flatMap((shelf) => [
      block([x - 0.04, y, 0.06 + 0.39 * shelf], [0.24, 1.16, 0.35], spines, Math.PI * shelf),
      block([x, y, 0.41 + 0.39 * shelf], [0.34, 1.2, 0.04], WALNUT),
    ]),
  ]);
}

function plant(x: number, y: number): Body {
  const leaves = Array.from({ length: 34 }, (_, i) => {
    // The golden angle spreads them evenly.
    const [cos, sin] = heading(2.4 * i);
    const reachM = 0.05 + 0.008 * i;
    const rings = [0, 0.3, 0.55, 0.75, 0.9, 1].map((share): Ring => {
      const outM = reachM * share ** 1.6;
      const halfM = 0.004 + 0.045 * Math.sin(Math.PI * share ** 1.7);
      const z = 0.3 + (0.62 - 0.01 * i) * share;
      return [x + outM * cos, y + outM * sin, z, 0.004 + halfM * Math.abs(sin), 0.004 + halfM * Math.abs(cos)];
    });
    return loft(rings, [0.13 + 0.04 * (i % 3), 0.38 + 0.06 * (i % 4), 0.15]);
  });
  const pot = turned(
    x,
    y,
    [
      [0, 0.13],
      [0.26, 0.18],
      [0.265, 0.2],
      [0.32, 0.2],
      [0.321, 0.17],
    ],
    [0.92, 0.92, 0.9],
  );
  return bodyOf('plant', [
    pot,
    turned(
      x,
      y,
      [
        [0.31, 0.18],
        [0.315, 0],
      ],
      [0.2, 0.14, 0.1],
    ),
    ...leaves,
  ]);
}

const lamp = (x: number, y: number): Body =>
  bodyOf('lamp', [
    turned(
      x,
      y,
      [
        [0, 0.15],
        [0.03, 0.15],
        [0.05, 0.015],
        [1.3, 0.015],
      ],
      IRON,
    ),
    turned(
      x,
      y,
      [
        [1.25, 0.22],
        [1.58, 0.13],
      ],
      [1, 0.93, 0.72],
    ),
  ]);

function robotAt({ x, y, yawRad }: FloorPose): Body {
  const [eyeX, eyeY] = plus([x, y, 0], heading(yawRad), 0.11);
  const shell = turned(
    x,
    y,
    [
      [0.01, 0.2],
      [0.17, 0.2],
      [0.2, 0.17],
      [0.205, 0],
    ],
    IRON,
  );
  return bodyOf('robot', [
    shell,
    turned(
      eyeX,
      eyeY,
      [
        [0.2, 0.06],
        [0.25, 0.05],
        [0.27, 0],
      ],
      WHITE,
    ),
  ]);
}

function render(bodies: Body[]): Rendering {
  const raster = rasterise(bodies, CAMERA, ODOM_FROM_OPTICAL);
  return { color: shade(bodies, raster, DAYLIGHT), depthM: raster.depthM, solidAt: raster.bodyAt };
}

export class DemoRoom {
  /** All but the floor. */
  readonly bodies: Body[];
  readonly #still: Rendering;

  constructor() {
    const box = bodyOf('box', [block([1.55, -0.05, 0], [0.5, 0.7, 0.5], cardboard(), 0.25)]);
    const furniture = [box, plant(3, 0.95), sofa(-0.83, -1.4), bookcase(-1.12, 1.6), lamp(-1, 0.45)];
    const boards = block([1.85, 0, -0.02], [6.3, 6, 0.02], WHITE);
    const floor = bodyOf('floor', [textured(boards, parquet(boards, furniture))]);
    this.bodies = [...furniture, ...walls()];
    this.#still = render([floor, ...this.bodies]);
  }

  /** The camera is fixed, so only what moves is rendered again. */
  render(robot: FloorPose, person: Body): Rendering {
    const picture = render([robotAt(robot), person]);
    const { color, depthM } = picture;
    for (let pixel = 0; pixel < depthM.length; pixel++) {
      if (depthM[pixel] < this.#still.depthM[pixel]) continue;
      depthM[pixel] = this.#still.depthM[pixel];
      for (let at = 3 * pixel; at < 3 * pixel + 3; at++) color.data[at] = this.#still.color.data[at];
    }
    return picture;
  }
}
