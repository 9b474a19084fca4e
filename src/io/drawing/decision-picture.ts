// Draws a decision for the user: the photo with the named things and the route, beside a view from above.
import { createCanvas, type Canvas } from '@napi-rs/canvas';
import type { Decision, Rgb } from '../../core/contracts/index.ts';
import { xyzText } from '../../core/geometry/index.ts';
import { canvasOf, font } from './canvas.ts';
import { drawOverhead } from './overhead.ts';
import { drawPhoto } from './photo.ts';
import { captionOf, CHOOSERS, COLORS } from './style.ts';
import type { DecisionView } from './view.ts';

const PANEL_PX = 480;
const CAPTION_PX = 76;

/** One line that explains the choice of side. Empty if there is none, and neither the model nor depth was used. */
export function evidenceOf({ image_side, model_side, geometry_side, confidence, side_reason }: Decision): string {
  const confidenceText = Number.isNaN(confidence) ? '' : ` (${confidence.toFixed(2)})`;
  const model = model_side
    ? `model: the robot's ${model_side}${confidenceText}, which is ${image_side} in the picture`
    : image_side && 'model: unsure';
  const chooser = side_reason && `side chosen by ${CHOOSERS[side_reason]}`;
  return [chooser, model, geometry_side && `depth: ${geometry_side}`].filter(Boolean).join('; ');
}

export function headlineOf({ status, side, objects }: Decision): string {
  if (side === 'none') return status;
  const relation = { left: 'left of', right: 'right of', front: 'in front of', behind: 'behind', above: 'above' }[side];
  const obstacle = objects.find(({ role }) => role === 'obstacle');
  if (!obstacle) return `${status}: ${relation} the obstacle`;
  return `${status}: ${relation} ${obstacle.label ? `the ${obstacle.label}` : captionOf(obstacle)}`;
}

const photoWidthOf = ({ width, height }: Rgb): number => Math.round((width * PANEL_PX) / height);

export function drawDecision(view: DecisionView, image: Rgb): Canvas {
  const photoPx = photoWidthOf(image);
  const canvas = createCanvas(photoPx + PANEL_PX, PANEL_PX + CAPTION_PX);
  const context = canvas.getContext('2d');
  drawPhoto(context, view, image, [photoPx, PANEL_PX]);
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
  const photoPx = photoWidthOf(image);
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
  const widthPx = canvas.width - 24;
  context.font = font(18);
  context.fillStyle = 'white';
  context.fillText(headlineOf(decision) + goal, 12, PANEL_PX + 24, widthPx);
  context.font = font(14);
  context.fillStyle = '#c9d1db';
  const { detail } = decision;
  const evidence = evidenceOf(decision);
  const breakAt = context.measureText(detail).width > widthPx ? detail.indexOf(' ', detail.length / 2) + 1 : 0;
  const lines = evidence ? [evidence, detail] : [detail.slice(0, breakAt), detail.slice(breakAt)].filter(Boolean);
  for (const [i, line] of lines.entries()) context.fillText(line, 12, PANEL_PX + 45 + i * 21, widthPx);
}
