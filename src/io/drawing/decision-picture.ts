// Draws a decision for the user: the photo with the named things and the route, beside a view from above.
import { createCanvas, type Canvas, type SKRSContext2D } from '@napi-rs/canvas';
import type { Decision, Rgb } from '../../core/contracts/index.ts';
import { apply, invert, lerp, project, xyzText, type Pixel, type Vec3 } from '../../core/geometry/index.ts';
import { canvasOf, font } from './canvas.ts';
import { drawOverhead } from './overhead.ts';
import { captionOf, COLORS, dot, drawBlockers, drawLabel, ROLE_COLORS, routeOf, stroke } from './style.ts';
import type { DecisionView } from './style.ts';

const PANEL_PX = 480;
const CAPTION_PX = 76;
const LEG_STEPS = 24;

/** One line that explains the choice of side. Empty if neither the model nor depth was used. */
export function evidenceOf({ image_side, model_side, geometry_side, confidence }: Decision): string {
  const confidenceText = Number.isNaN(confidence) ? '' : ` (${confidence.toFixed(2)})`;
  const model = model_side
    ? `model: "${image_side}" in the picture${confidenceText}, which is the robot's ${model_side}`
    : image_side && 'model: unsure';
  return [model, geometry_side && `depth: ${geometry_side}`].filter(Boolean).join('; ');
}

export function headlineOf({ status, side, objects }: Decision): string {
  if (side === 'none') return status;
  const relation = { left: 'left of', right: 'right of', front: 'in front of', behind: 'behind', above: 'above' }[side];
  const obstacle = objects.find(({ role }) => role === 'obstacle');
  if (!obstacle) return `${status}: ${relation} the obstacle`;
  return `${status}: ${relation} ${obstacle.label ? `the ${obstacle.label}` : captionOf(obstacle)}`;
}

function drawPhoto(context: SKRSContext2D, view: DecisionView, image: Rgb, scale: number): void {
  const { decision, world } = view;
  context.drawImage(canvasOf(image), 0, 0, image.width * scale, image.height * scale);
  const opticalFromFixed = invert(world.frame.fixedFromOptical);
  function pixelsOf(point: Vec3): Pixel[] {
    const pixel = project(world.frame.camera, apply(opticalFromFixed, point));
    return pixel && Math.hypot(...pixel) < 4 * image.width ? [[pixel[0] * scale, pixel[1] * scale]] : [];
  }
  const route = routeOf(view);
  for (const [i, end] of route.slice(1).entries()) {
    const leg = Array.from({ length: LEG_STEPS + 1 }, (_, step) => lerp(route[i], end, step / LEG_STEPS)).flatMap(
      pixelsOf,
    );
    stroke(context, leg, 'white', 6);
    stroke(context, leg, COLORS.route, 3);
  }
  for (const point of route.slice(1))
    for (const pixel of pixelsOf(point)) dot(context, pixel, COLORS.route, point === route.at(-1) ? 8 : 5);

  const placed: number[][] = [];
  const labels: [text: string, at: Pixel, color: string][] = [];
  for (const [id, { pixelBox }] of world.visible) {
    const object = decision.objects.find((named) => named.id === id);
    // With no goal, the other objects are shown too, so that the user can give their ids in a new task.
    if (!object && route.length > 0) continue;
    const [left, top, right, bottom] = pixelBox.map((edge) => edge * scale);
    const text = object ? `${object.role}: ${captionOf(object)}` : `id:${id}`;
    const color = ROLE_COLORS[object?.role ?? ''];
    context.strokeStyle = color;
    context.lineWidth = 2;
    context.strokeRect(left, top, right - left, bottom - top);
    labels.push([text, [(left + right) / 2, top], color]);
  }
  // After the boxes, so that none of those crosses a label.
  for (const label of labels) drawLabel(context, ...label, image.width * scale, placed);
  const corners = view.closest?.flatMap(pixelsOf);
  if (corners?.length === 4) {
    stroke(context, [...corners, corners[0]], 'white', 6);
    context.setLineDash([8, 8]);
    stroke(context, [...corners, corners[0]], ROLE_COLORS.candidate, 3);
    context.setLineDash([]);
    const top: Pixel = [(corners[0][0] + corners[1][0]) / 2, corners[0][1]];
    drawLabel(context, 'closest match', top, ROLE_COLORS.candidate, image.width * scale, placed);
  }
  const isInPhoto = ([x, y]: Pixel): boolean => x >= 0 && y >= 0 && x < image.width * scale && y < PANEL_PX;
  drawBlockers(context, view.blockers.flatMap(pixelsOf).filter(isInPhoto), image.width * scale, placed);
}

export function drawDecision(view: DecisionView, image: Rgb): Canvas {
  const scale = PANEL_PX / image.height;
  const photoPx = Math.round(image.width * scale);
  const canvas = createCanvas(photoPx + PANEL_PX, PANEL_PX + CAPTION_PX);
  const context = canvas.getContext('2d');
  drawPhoto(context, view, image, scale);
  context.save();
  context.translate(photoPx, 0);
  context.beginPath();
  context.rect(0, 0, PANEL_PX, PANEL_PX);
  context.clip();
  drawOverhead(context, view, PANEL_PX);
  context.restore();
  drawCaption(canvas, view.decision);
  return canvas;
}

/** For a frame in which nothing has a position: the photo and the caption alone. */
export function drawPhotoOnly(decision: Decision, image: Rgb): Canvas {
  const photoPx = Math.round((image.width * PANEL_PX) / image.height);
  const canvas = createCanvas(photoPx + PANEL_PX, PANEL_PX + CAPTION_PX);
  const context = canvas.getContext('2d');
  context.fillStyle = COLORS.text;
  context.fillRect(0, 0, canvas.width, PANEL_PX);
  context.drawImage(canvasOf(image), PANEL_PX / 2, 0, photoPx, PANEL_PX);
  drawCaption(canvas, decision);
  return canvas;
}

function drawCaption(canvas: Canvas, decision: Decision): void {
  const context = canvas.getContext('2d');
  context.fillStyle = COLORS.text;
  context.fillRect(0, PANEL_PX, canvas.width, CAPTION_PX);
  const goal =
    decision.route.poses.length > 0
      ? `    goal ${xyzText(decision.goal.position)} m in ${decision.header.frame_id}`
      : '';
  for (const [i, line] of [headlineOf(decision) + goal, evidenceOf(decision), decision.detail]
    .filter(Boolean)
    .entries()) {
    [context.font, context.fillStyle] = i === 0 ? [font(18), 'white'] : [font(14), '#c9d1db'];
    context.fillText(line, 12, PANEL_PX + 24 + i * 21, canvas.width - 24);
  }
}
