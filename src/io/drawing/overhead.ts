// The world from above, in the base frame: x up the page, y to the left.
import { createCanvas, ImageData, type SKRSContext2D } from '@napi-rs/canvas';
import { fromPose, fromXyz, headingRadOf, minBy, type Pixel, type Vec3 } from '../../core/geometry/index.ts';
import { apply, footprint, invert, level, planarDistance, plus, rotate, UP } from '../../core/geometry/index.ts';
import type { WorldModel } from '../../core/mapping/index.ts';
import { boxAt, isMoving } from '../../core/tracking/index.ts';
import { font } from './canvas.ts';
import { fillCells, gridCornerOf, type CellKind } from './grid-cells.ts';
import { drawLabels } from './labels.ts';
import { captionOf, CHOOSERS, COLORS, dot, drawBlockers, levelsOf, line, ROLE_COLORS, stroke } from './style.ts';
import type { Label } from './style.ts';
import { routeOf, type DecisionView } from './view.ts';

const CELL_COLORS: Record<CellKind, string> = {
  free: '#ffffff',
  unknown: '#c5ccd6',
  occupied: '#3d4756',
  drop: '#f2c200',
};
const LEGEND: Record<CellKind, string> = { free: 'free', unknown: 'unseen', occupied: 'occupied', drop: 'drop' };
const LINE_COLOR = `${COLORS.text}1c`;
const FOOTER_PX = 40;
const BARB = { lengthPx: 9, turnRad: 0.5 };

/** The four bytes of an ImageData pixel, as one number. */
const rgbaOf = (color: string): number => new Uint32Array(Uint8Array.of(...levelsOf(color), 255).buffer)[0];

/** One image with a pixel for each cell, which is much faster than a square for each. */
function drawGrid(context: SKRSContext2D, world: WorldModel, at: (point: Vec3) => Pixel): void {
  const { cellM, side } = world.ground;
  const pixels = fillCells(new Uint32Array(side * side), world, (kind) => rgbaOf(CELL_COLORS[kind]));
  const image = createCanvas(side, side);
  image.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), side, side), 0, 0);
  const corner: Vec3 = [...gridCornerOf(world), world.frame.fixedFromBase.translation[2]];
  const [[u, v], alongX, alongY] = [corner, plus(corner, [cellM, 0, 0]), plus(corner, [0, cellM, 0])].map(at);
  context.save();
  context.transform(alongX[0] - u, alongX[1] - v, alongY[0] - u, alongY[1] - v, u, v);
  context.imageSmoothingEnabled = false;
  context.drawImage(image, 0, 0);
  context.restore();
}

function drawFooter(context: SKRSContext2D, text: string, sidePx: number): void {
  context.fillStyle = '#f6f7f9';
  context.fillRect(0, sidePx - FOOTER_PX, sidePx, FOOTER_PX);
  context.font = font(12);
  let left = 8;
  for (const [kind, name] of Object.entries(LEGEND)) {
    context.fillStyle = CELL_COLORS[kind as CellKind];
    context.strokeStyle = COLORS.faint;
    context.lineWidth = 1;
    context.fillRect(left, sidePx - 35, 11, 11);
    context.strokeRect(left, sidePx - 35, 11, 11);
    context.fillStyle = COLORS.text;
    context.fillText(name, left + 16, sidePx - 25);
    left += context.measureText(name).width + 30;
  }
  context.fillText(text, 8, sidePx - 8);
}

/** Draws an arrow from the obstacle to the side that is taken, and returns a label that says what chose it. */
function drawSide(context: SKRSContext2D, view: DecisionView, fromBase: (x: number, y: number) => Pixel): Label[] {
  const { objects, side, side_direction, side_reason } = view.decision;
  const obstacle = objects.find(({ role }) => role === 'obstacle');
  if (!obstacle || !side_reason) return [];
  const { x, y } = obstacle.pose.position;
  const { size, pose } = obstacle;
  const lengthM = Math.hypot(size.x, size.y) / 2 + view.radiusM;
  const corners = footprint({
    centre: [x, y, 0],
    size: fromXyz(size),
    yawRad: headingRadOf(fromPose(pose)),
  });
  const [nearX, nearY] = minBy(corners, ([cornerX]) => cornerX);
  const from = fromBase(x, y);
  const tip = fromBase(x + side_direction.x * lengthM, y + side_direction.y * lengthM);
  const backRad = Math.atan2(from[1] - tip[1], from[0] - tip[0]);
  const barb = (turnRad: number): Pixel => [
    tip[0] + BARB.lengthPx * Math.cos(backRad + turnRad),
    tip[1] + BARB.lengthPx * Math.sin(backRad + turnRad),
  ];
  if (side !== 'above') stroke(context, [from, tip, barb(BARB.turnRad), tip, barb(-BARB.turnRad)], COLORS.text, 2);
  return [
    { text: `${side}, by ${CHOOSERS[side_reason]}`, color: COLORS.text, at: fromBase(nearX, nearY), isBelow: true },
  ];
}

export function drawOverhead(context: SKRSContext2D, view: DecisionView, sidePx: number): void {
  const { decision, world, blockers, fixedFromBase, radiusM } = view;
  const baseFromFixed = invert(fixedFromBase);
  const route = routeOf(view);
  const things = world.tracks.map((track) => ({
    track,
    box: boxAt(track, world.frame.stampNs),
    object: decision.objects.find(({ id }) => id === track.id),
  }));
  const camera = world.frame.fixedFromOptical;
  const featured = decision.objects.length > 0 ? things.filter(({ object }) => object) : things;
  const shown = [
    fixedFromBase.translation,
    camera.translation,
    ...route,
    ...blockers,
    ...featured.flatMap(({ box }) => footprint(box)),
  ].map((point) => apply(baseFromFixed, point));
  const [xs, ys] = [0, 1].map((axis) => shown.map((point) => point[axis]));
  const spanM = 1.15 * Math.max(Math.max(...xs) - Math.min(...xs), Math.max(...ys) - Math.min(...ys)) + 3 * radiusM;
  const [middleX, middleY] = [xs, ys].map((values) => (Math.max(...values) + Math.min(...values)) / 2);
  const scale = (sidePx - FOOTER_PX) / spanM;
  const fromBase = (x: number, y: number): Pixel => [
    sidePx / 2 - (y - middleY) * scale,
    (sidePx - FOOTER_PX) / 2 - (x - middleX) * scale,
  ];
  const at = (point: Vec3): Pixel => fromBase(...(apply(baseFromFixed, point).slice(0, 2) as Pixel));

  context.fillStyle = CELL_COLORS.unknown;
  context.fillRect(0, 0, sidePx, sidePx);
  drawGrid(context, world, at);
  const gridM = spanM > 2.5 ? 1 : 0.25;
  for (let step = -Math.ceil(spanM / gridM); step <= spanM / gridM; step++) {
    const [u, v] = fromBase((Math.round(middleX / gridM) + step) * gridM, (Math.round(middleY / gridM) + step) * gridM);
    line(context, [u, 0], [u, sidePx], LINE_COLOR, 1);
    line(context, [0, v], [sidePx, v], LINE_COLOR, 1);
  }
  for (const { track, box, object } of things) {
    // An arm avoids things by their boxes, and so does any robot if its sensor does not show them whole.
    const isInGrid = view.robotKind === 'mobile' && !track.sensed;
    if (isInGrid && !object && !isMoving(track)) continue;
    const corners = footprint(box).map(at);
    const color = object ? ROLE_COLORS[object.role] : CELL_COLORS.occupied;
    stroke(context, [...corners, corners[0]], color, 2);
    context.fillStyle = color + (isInGrid ? '22' : '44');
    context.fill();
    if (isMoving(track))
      stroke(
        context,
        [...track.trajectory.map(({ centre }) => centre), plus(box.centre, track.velocity)].map(at),
        ROLE_COLORS.candidate,
        2,
      );
  }

  stroke(context, route.map(at), `${COLORS.route}22`, 2 * radiusM * scale);
  stroke(context, route.map(at), COLORS.route, 3);
  for (const point of route.slice(1)) dot(context, at(point), COLORS.route, point === route.at(-1) ? 7 : 4);
  dot(context, fromBase(0, 0), COLORS.text, Math.max(5, radiusM * scale));
  line(context, fromBase(0, 0), fromBase(radiusM, 0), 'white', 2);
  const eye = at(camera.translation);
  dot(context, eye, ROLE_COLORS.avoid, 4);
  line(context, eye, at(plus(camera.translation, level(rotate(camera, UP)), 16 / scale)), ROLE_COLORS.avoid, 2);

  const names = things.flatMap(({ box, object }): Label[] => {
    const upperPx = Math.min(...footprint(box).map((corner) => at(corner)[1]));
    return object
      ? [{ text: captionOf(object), color: ROLE_COLORS[object.role], at: [at(box.centre)[0], upperPx] }]
      : [];
  });
  const isOnRobot = planarDistance(camera.translation, fixedFromBase.translation) < radiusM;
  const belowCamera = isOnRobot ? fromBase(-radiusM, 0) : eye;
  const labels: Label[] = [
    ...names,
    ...drawSide(context, view, fromBase),
    ...drawBlockers(context, blockers.map(at)),
    { text: 'camera', color: ROLE_COLORS.avoid, at: belowCamera, isBelow: true },
  ];
  drawLabels(context, labels, [sidePx, sidePx - FOOTER_PX], [view.start, ...route.slice(-1)].map(at));
  drawFooter(context, `${decision.header.frame_id} from above:  ↑ +x   ← +y   grid ${gridM} m`, sidePx);
}
