// The `boxes` locator: the model draws a box around each named thing, and depth or the floor says where that is.
import type { Inquiry } from '../contracts/question.ts';
import { level, rotate } from '../geometry/rigid.ts';
import { cutFromDepth, isInside, standOnFloor, type Quad } from '../perception/from-box.ts';
import { areaOf, overlapOf, sharedArea } from '../perception/grid-regions.ts';
import { partOf, type Segment } from '../perception/segment.ts';
import type { Frame } from '../perception/frame.ts';
import { askBoxes } from '../prompts/box-question.ts';
import { memoryBlock, worthMentioning } from '../prompts/memory-block.ts';
import type { Located, Search } from './search.ts';
import { uprightOf, type Upright } from '../prompts/upright.ts';

export type Boxes = Map<string, Quad[]>;

const SAME_THING = 0.5;
const MIN_CELLS = 12;

/** With no obstacle to put at the top of a picture from above, the robot's own front goes there. */
export const uprightForBoxes = ({ fixedFromOptical, fixedFromBase }: Frame): Upright =>
  uprightOf(fixedFromOptical, level(rotate(fixedFromBase, [1, 0, 0])));

export function drawBoxes(wanted: string[], { world, image, profile, labels }: Search): Inquiry<Boxes> {
  // The model sees them all, so none is a reason to look again.
  for (const [id, segment] of world.visible) labels.scoresOf(id, segment);
  const upright = uprightForBoxes(world.frame);
  const context = memoryBlock(worthMentioning(world, labels, true), upright, world.frame.stampNs);
  return askBoxes({ names: wanted, image, turnRad: upright.turnRad, context, profile });
}

/** `all` are the other boxes of the reply: a foot that one of them covers is not the thing's own. */
export function onFloor(quad: Quad, all: Boxes, { world, maxRangeM }: Search): Segment | undefined {
  const [[u0, v0], [u1, v1]] = quad.corners.slice(2);
  const covers = ({ box }: Quad): boolean =>
    [u0, u1].every((u) => u >= box[0] && u <= box[2]) && [v0, v1].every((v) => v >= box[1] && v <= box[3]);
  const isHidden = [...all.values()].flat().some((other) => other !== quad && covers(other));
  return isHidden ? undefined : standOnFloor(quad, world.frame, world.support, maxRangeM);
}

function trackIn(quad: Quad, all: Boxes, search: Search): number | undefined {
  const { world, maxRangeM } = search;
  const { frame, support, visible } = world;
  const [best] = [...visible].sort(([, a], [, b]) => overlapOf(b.pixelBox, quad.box) - overlapOf(a.pixelBox, quad.box));
  const rivals = [...all.values()].flat().filter((other) => other !== quad);
  if (best && overlapOf(best[1].pixelBox, quad.box) > SAME_THING) {
    // A segment that holds a second named thing is two things that touch.
    const isShared = rivals.some(
      ({ box }) =>
        sharedArea(box, best[1].pixelBox) > 0.9 * areaOf(box) && sharedArea(box, quad.box) < 0.5 * areaOf(box),
    );
    if (!isShared || world.assumed) return best[0];
  }

  const adopt = (segment?: Segment): number | undefined => segment && world.replaceTracks([], [segment])[0];
  if (world.assumed) return adopt(onFloor(quad, all, search));
  const boxCells = areaOf(quad.box) / frame.depth.stride ** 2;
  const [holder] = [...visible]
    .map(([id, whole]) => ({
      id,
      whole,
      ...Object.groupBy(whole.cells.keys(), (i) => (isInside(quad.box, whole.cells[i], frame) ? 'inside' : 'outside')),
    }))
    .sort((a, b) => (b.inside?.length ?? 0) - (a.inside?.length ?? 0));
  const { inside = [], outside = [] } = holder ?? {};
  if (outside.length < MIN_CELLS && inside.length > 0.15 * boxCells) return holder.id;
  if (inside.length > Math.max(MIN_CELLS, 0.5 * boxCells))
    return world.replaceTracks(
      [holder.id],
      [inside, outside].map((indices) => partOf(holder.whole, indices, frame, support)),
    )[0];
  return adopt(cutFromDepth(quad.box, frame, support, [...visible.values()], maxRangeM));
}

export function locateByBoxes(name: string, all: Boxes, search: Search): Located {
  const quads = all.get(name) ?? [];
  const onlyBox = quads.length === 1 ? quads[0].box : undefined;
  if (search.world.noDepth) return { ids: [], noRange: quads.length > 0 ? { box: onlyBox } : undefined };
  const ids = [...new Set(quads.flatMap((quad) => trackIn(quad, all, search) ?? []))];
  return { ids, noRange: ids.length === 0 && onlyBox ? { box: onlyBox } : undefined };
}
