// The `boxes` locator: the model draws a box around each named thing, and depth or the floor says where that is.
import type { Inquiry } from '../contracts/question.ts';
import { backProject } from '../perception/cloud.ts';
import { cutFromDepth, isInside, type Quad } from '../perception/from-box.ts';
import { areaOf, overlapOf, pixelBoxOf, sharedArea } from '../perception/grid-regions.ts';
import { groupCells, type Group } from '../perception/grouping.ts';
import { SURFACE } from '../perception/scan.ts';
import { describeSegment, partOf, type Segment } from '../perception/segment.ts';
import { askBoxes, type Boxes } from '../prompts/box-question.ts';
import { memoryBlock, mostRelevant } from '../prompts/memory-block.ts';
import { trackOf } from './embedding/extent.ts';
import { markAllSearched, uprightOfFrame, type Located, type Search } from './search.ts';
import { GROUNDING } from './thresholds.ts';
import { placeWithoutDepth, trackWithoutDepth } from './without-depth.ts';

const { minPieceIou, surroundShare, otherThingIou, sameThingIou, secondThing, minPartCells, minFillShare } =
  GROUNDING.boxes;

const otherBoxes = (quad: Quad, all: Boxes): Quad['box'][] => otherQuads(quad, all).map(({ box }) => box);

export function drawBoxes(names: string[], search: Search): Inquiry<Boxes> {
  const { world, image, profile, labels } = search;
  markAllSearched(search);
  const upright = uprightOfFrame(world.frame);
  const context = memoryBlock(
    mostRelevant(
      names.map((name) => ({ name, track: world.tracks.find(({ id }) => id === labels.idOf(name)) })),
      world,
      labels,
    ),
    upright,
    world.frame.stampNs,
  );
  return askBoxes({ names, image, turnRad: upright.turnRad, context, profile });
}

export const otherQuads = (quad: Quad, all: Boxes): Quad[] =>
  [...all.values()].flat().filter((other) => other !== quad);

/**
 * A box also holds what is in front of the thing and behind it. Those go on outside the box, so the thing is the
 * connected piece whose own extent fits the box best.
 */
function thingIn({ box }: Quad, taken: Set<number>, { world, maxRangeM }: Search): Segment | undefined {
  const { frame, support, scan } = world;
  const [acrossPx, downPx] = [box[2] - box[0], box[3] - box[1]].map((px) => surroundShare * px);
  const around: Quad['box'] = [box[0] - acrossPx, box[1] - downPx, box[2] + acrossPx, box[3] + downPx];
  const isRaised = (cell: number): boolean =>
    scan?.surfaces[cell] === SURFACE.thing || scan?.surfaces[cell] === SURFACE.wall;
  const raised = [...frame.depth.depthM.keys()].filter(
    (cell) => isRaised(cell) && !taken.has(cell) && isInside(around, cell, frame),
  );
  const cloud = backProject(frame, maxRangeM);
  const fitOf = ({ cells }: Group): number => overlapOf(pixelBoxOf(cells, frame.depth, frame.camera), box);
  const [best, ...others] = groupCells(cloud, frame, raised, minPartCells).sort((a, b) => fitOf(b) - fitOf(a));
  if (!best || fitOf(best) <= minPieceIou) return undefined;
  // No one piece fills the box of a table that stands behind its chairs, so the pieces near the best are taken too.
  const rangeOf = ({ cells }: Group): number => frame.depth.depthM[cells[cells.length >> 1]];
  const widthM = ((box[2] - box[0]) * rangeOf(best)) / frame.camera.fx;
  const isNear = (other: Group): boolean => Math.abs(rangeOf(other) - rangeOf(best)) < widthM;
  const pieces = fitOf(best) > sameThingIou ? [best] : [best, ...others.filter(isNear)];
  const cells = pieces.flatMap((piece) => piece.cells).filter((cell) => isInside(box, cell, frame));
  return cells.length < minPartCells
    ? undefined
    : describeSegment({ ...best, cells: cells.sort((a, b) => a - b) }, cloud, frame, support);
}

function trackIn(quad: Quad, all: Boxes, search: Search): number | undefined {
  const { world, maxRangeM } = search;
  const { frame, support, visible } = world;
  const iouOf = ({ pixelBox }: Segment): number => overlapOf(pixelBox, quad.box);
  const [best] = [...visible].sort(([, a], [, b]) => iouOf(b) - iouOf(a));
  if (best && iouOf(best[1]) > sameThingIou) {
    const isTwoThings = otherBoxes(quad, all).some(
      (box) =>
        sharedArea(box, best[1].pixelBox) > secondThing.minShareInSegment * areaOf(box) &&
        sharedArea(box, quad.box) < secondThing.maxShareInBox * areaOf(box),
    );
    if (!isTwoThings || world.assumed) return best[0];
  }

  const addTrack = (segment?: Segment): number | undefined => segment && world.replaceTracks([], [segment])[0];
  if (world.assumed) {
    const thing = placeWithoutDepth(quad, otherQuads(quad, all), search);
    return thing && trackWithoutDepth(thing, search.labels.namedIds, search);
  }
  const boxCells = areaOf(quad.box) / frame.depth.stride ** 2;
  const isOther = ({ pixelBox }: Segment): boolean =>
    otherBoxes(quad, all).some((box) => overlapOf(pixelBox, box) > otherThingIou);
  const taken = new Set([...visible.values()].filter(isOther).flatMap(({ cells }) => [...cells]));
  const splits = [...visible]
    .filter(([, segment]) => !isOther(segment))
    .map(([id, whole]) => {
      const where = (i: number): 'inside' | 'outside' =>
        isInside(quad.box, whole.cells[i], frame) ? 'inside' : 'outside';
      return { id, whole, ...Object.groupBy(whole.cells.keys(), where) };
    });
  const [fullest] = splits.sort((a, b) => (b.inside?.length ?? 0) - (a.inside?.length ?? 0));
  const { id, whole, inside = [], outside = [] } = fullest ?? {};
  if (outside.length < minPartCells && inside.length > minFillShare.whole * boxCells) return id;
  const thing = thingIn(quad, taken, search);
  if (thing) return trackOf(thing, search.labels.namedIds, search);
  if (inside.length > Math.max(minPartCells, minFillShare.part * boxCells)) {
    const parts = [inside, outside].map((indices) => partOf(whole, indices, frame, support));
    return world.replaceTracks([id], parts)[0];
  }
  return addTrack(cutFromDepth(quad.box, frame, support, [...visible.values()], maxRangeM));
}

export function locateByBoxes(name: string, all: Boxes, search: Search): Located {
  const quads = all.get(name) ?? [];
  const onlyBox = quads.length === 1 ? quads[0].box : undefined;
  if (search.world.noDepth) return { ids: [], noRange: quads.length > 0 ? { box: onlyBox } : undefined };
  const ids = [...new Set(quads.flatMap((quad) => trackIn(quad, all, search) ?? []))];
  return { ids, noRange: ids.length === 0 && onlyBox ? { box: onlyBox } : undefined };
}
