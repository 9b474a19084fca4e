import type { Rgb } from '../../contracts/images.ts';
import type { SearchFrame } from '../../contracts/question.ts';
import { uprightForBoxes } from '../boxes.ts';
import { backProject } from '../../perception/cloud.ts';
import { splitGround } from '../../perception/ground.ts';
import type { WorldModel } from '../../mapping/world-model.ts';

/** It takes the frame's own segments, not the tracks, which earlier names may have changed. */
export function searchFrameOf({ frame, support, segments }: WorldModel, image: Rgb): SearchFrame {
  const { raised, sunken } = splitGround(backProject(frame, Infinity), frame, support);
  const ground = new Uint8Array(frame.depth.depthM.map((metres) => Number(metres > 0)));
  for (const cells of [raised, sunken]) for (const cell of cells) ground[cell] = 0;
  return {
    image,
    turnRad: uprightForBoxes(frame).turnRad,
    depth: frame.depth,
    focalPx: frame.camera.fx,
    ground,
    segments: segments.map(({ cells }) => cells),
  };
}
