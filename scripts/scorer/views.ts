// Views of a world with the exact mask of each thing.
import type { ImageMessage, Rgb } from '../../src/core/contracts/images.ts';
import { seededRandom } from '../../src/core/geometry/random.ts';
import { yawPose } from '../../src/core/geometry/rigid.ts';
import type { Frame } from '../../src/core/perception/frame.ts';
import { spanOf, type Body } from '../../src/evaluation/worlds/body.ts';
import { gridRasterOf, masksIn, photoOf } from '../../src/evaluation/worlds/camera.ts';
import { degradedDepth, degradedImage } from '../../src/evaluation/worlds/degrade.ts';
import type { Kind } from '../../src/evaluation/worlds/kinds.ts';
import { staged } from '../../src/evaluation/worlds/views.ts';

export interface Thing extends Kind {
  cells: number[];
  /** A wall, a floor or a whole building. */
  isStructure: boolean;
}

export interface View {
  frame: Frame;
  image: Rgb;
  things: Thing[];
  robot: 'mobile' | 'arm';
  hasDepth: boolean;
}

export function viewOf(world: Body[], seed: number): View {
  const random = seededRandom(seed);
  const scene = staged(world, seed, random);
  const { bodies, camera, fixedFromOptical, stance } = scene;
  const raster = gridRasterOf(bodies, camera, fixedFromOptical);

  const depth = degradedDepth(raster, camera, random);
  const hasDepth = stance === 'table' || random() > 0.12;
  if (!hasDepth) depth.depthM.fill(0);
  const [x, y] = fixedFromOptical.translation;
  const things = [...masksIn(raster, bodies)].map(([body, cells]) => {
    const { kind } = body;
    return { ...kind, cells, isStructure: kind.names.length === 0 && spanOf(body) > 3 };
  });
  return {
    frame: {
      stampNs: 0n,
      camera,
      depth,
      color: {} as ImageMessage,
      fixedFromBase: yawPose([x, y, 0], 0),
      fixedFromOptical,
    },
    image: degradedImage(photoOf(scene, camera, fixedFromOptical), random),
    things,
    robot: stance === 'table' ? 'arm' : 'mobile',
    hasDepth,
  };
}
