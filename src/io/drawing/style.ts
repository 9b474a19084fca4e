// What the photo and the view from above have in common.
import type { SKRSContext2D } from '@napi-rs/canvas';
import type { Decision, TrackedObject } from '../../core/contracts/messages.ts';
import type { Pixel } from '../../core/geometry/camera.ts';
import { apply, fromXyz, type Rigid, type Vec3 } from '../../core/geometry/rigid.ts';
import type { WorldModel } from '../../core/mapping/world-model.ts';
import { font } from './canvas.ts';

/** A decision with the scene that it was made in. */
export interface Subject {
  decision: Decision;
  scene: WorldModel;
  /** The corners of what came closest to a name that is not found. */
  closest?: Vec3[];
  fixedFromBase: Rigid;
  /** Where the route starts, in the fixed frame, and the robot's radius there. */
  start: Vec3;
  radiusM: number;
}

export const INK = { route: '#00a35c', text: '#1b2430', faint: '#8b95a1', paper: '#f6f7f9' };
export const ROLE_INK: Record<TrackedObject['role'], string> = {
  target: '#0a7cff',
  obstacle: '#f26a00',
  avoid: '#d6204e',
  candidate: '#9447d6',
  '': INK.faint,
};

export const captionOf = ({ id, label }: TrackedObject): string => (label ? label.slice(0, 28) : `id:${id}`);

/** The start, the vias and the goal, in the fixed frame; empty without a goal. */
export function routeOf({
  decision,
  fixedFromBase,
  start,
}: Pick<Subject, 'decision' | 'fixedFromBase' | 'start'>): Vec3[] {
  if (decision.route.poses.length === 0) return [];
  return [start, ...[...decision.vias, decision.goal].map(({ position }) => apply(fixedFromBase, fromXyz(position)))];
}

export function stroke(paint: SKRSContext2D, points: Pixel[], ink: string, widthPx: number): void {
  paint.beginPath();
  for (const [x, y] of points) paint.lineTo(x, y);
  [paint.strokeStyle, paint.lineWidth, paint.lineJoin, paint.lineCap] = [ink, widthPx, 'round', 'round'];
  paint.stroke();
}

export function dot(paint: SKRSContext2D, [x, y]: Pixel, ink: string, radiusPx: number): void {
  paint.beginPath();
  paint.arc(x, y, radiusPx, 0, 2 * Math.PI);
  paint.fillStyle = ink;
  paint.fill();
}

/** A label centred above a point, or a few rows off if it would cover one of those in `placed`. */
export function tag(
  paint: SKRSContext2D,
  text: string,
  [x, y]: Pixel,
  ink: string,
  panelWidthPx: number,
  placed: number[][],
): void {
  paint.font = font(13);
  const [width, height] = [paint.measureText(text).width + 10, 19];
  const left = Math.max(0, Math.min(panelWidthPx - width, x - width / 2));
  const wanted = Math.max(0, y - height - 2);
  const isFree = (top: number): boolean =>
    top >= 0 && !placed.some(([l, t, w]) => left < l + w && l < left + width && Math.abs(top - t) < height);
  const top = [0, -1, -2, -3, 1, 2, 3, 4].map((rows) => wanted + rows * height).find(isFree) ?? wanted;
  placed.push([left, top, width]);
  paint.fillStyle = ink;
  paint.fillRect(left, top, width, height);
  paint.fillStyle = 'white';
  paint.fillText(text, left + 5, top + 14);
}
