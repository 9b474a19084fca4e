// Keeps labels true where depth cannot: for a thing that was out of sight, and for one that depth never showed.
import type { Rgb } from '../contracts/images.ts';
import type { Inquiry } from '../contracts/question.ts';
import { project } from '../geometry/camera.ts';
import { bottomOf, footprint } from '../geometry/planar.ts';
import { apply, atHeight, invert, type Vec3 } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import { colorsAt, paletteOf } from '../perception/colors.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { shareOf } from '../perception/probe.ts';
import type { Track } from '../tracking/track.ts';
import type { Frame } from '../perception/frame.ts';
import { drawBoxes, onFloor } from './boxes.ts';
import { pixelsOf } from '../prompts/choice.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import type { Search } from './search.ts';

const CONFIRM_EVERY_NS = toNs(2);

/** The grid cells at which points show; undefined unless all are in the picture. */
function cellsAt(points: Vec3[], { camera, depth, fixedFromOptical }: Frame): Int32Array | undefined {
  const opticalFromFixed = invert(fixedFromOptical);
  const cells = Int32Array.from(points, (point) => {
    const [column, row] = (project(camera, apply(opticalFromFixed, point)) ?? [-1e3, 0]).map((px) =>
      Math.round(px / depth.stride),
    );
    return column >= 0 && row >= 0 && column < depth.columns && row < depth.rows ? row * depth.columns + column : -1;
  });
  return cells.includes(-1) ? undefined : cells;
}

function unconfirmed({ tracks, frame }: WorldModel, labels: LabelStore, inUse: Set<number>): Track[] {
  const showsWhole = ({ placedBy, box, samples }: Track): boolean =>
    placedBy === 'floor'
      ? cellsAt(footprint({ ...box, centre: atHeight(box.centre, bottomOf(box)) }), frame) !== undefined
      : cellsAt(samples, frame) !== undefined && shareOf('unknown', samples, frame) < 0.5;
  return tracks.filter(
    (track) =>
      track.placedBy &&
      inUse.has(track.id) &&
      labels.labelOf(track.id) &&
      frame.stampNs - track.lastSeenNs > CONFIRM_EVERY_NS &&
      showsWhole(track),
  );
}

export const needsRecheck = (world: WorldModel, labels: LabelStore, inUse: Set<number>): boolean =>
  labels.doubted(world.visible).length > 0 || unconfirmed(world, labels, inUse).length > 0;

/** Colour tells a thing from another that was put in its place, and costs no picture. With no depth, the model must look. */
export function* recheck(given: Omit<Search, 'image'>, inUse: Set<number>): Inquiry<void> {
  const { world, labels } = given;
  const { frame, visible } = world;
  const image: Rgb = yield* pixelsOf(frame);
  const stillFits = (id: number, cells: Int32Array): boolean =>
    labels.recheck(id, paletteOf(colorsAt(cells, frame.depth, image)));
  for (const id of labels.doubted(visible)) stillFits(id, visible.get(id)!.cells);

  const due = unconfirmed(world, labels, inUse);
  const search = { ...given, image };
  const boxes =
    world.assumed && due.length > 0
      ? yield* drawBoxes(
          due.map(({ id }) => labels.labelOf(id)),
          search,
        )
      : undefined;
  for (const { id, samples } of due) {
    const quads = boxes?.get(labels.labelOf(id)) ?? [];
    const moved = quads.length === 1 ? onFloor(quads[0], boxes!, search) : undefined;
    if (moved && !moved.cut) world.replaceTracks([id], [moved], [id]);
    else if (boxes ? quads.length === 1 : stillFits(id, cellsAt(samples, frame)!)) world.confirmTrack(id);
    else world.replaceTracks([id], []);
  }
}
