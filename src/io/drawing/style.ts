// What the photo and the view from above have in common.
import type { SKRSContext2D } from '@napi-rs/canvas';
import type { SideReason, TrackedObject } from '../../core/contracts/index.ts';
import type { Pixel } from '../../core/geometry/index.ts';

export interface Label {
  text: string;
  color: string;
  /** The label stands on this point, if there is room. */
  at: Pixel;
  /** It hangs from the point instead. */
  isBelow?: boolean;
}

export const COLORS = { route: '#00a35c', text: '#1b2430', faint: '#8b95a1', blocker: '#e60000' };
export const ROLE_COLORS: Record<TrackedObject['role'], string> = {
  target: '#0a7cff',
  obstacle: '#f26a00',
  avoid: '#d6204e',
  candidate: '#9447d6',
  '': '#66717f',
};

/** The red, green and blue of a colour such as #00a35c, from 0 to 255. */
export const levelsOf = (color: string): number[] => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

export const BLOCKER_CAPTION = 'in the way';

export const shortened = (name: string): string => name.slice(0, 28);

export const captionOf = ({ id, label }: TrackedObject): string => shortened(label) || `id:${id}`;

/** What chose a side. */
export const CHOOSERS: Record<SideReason, string> = {
  task: 'the task',
  hint: 'the hint',
  avoid: 'the thing to avoid',
  rule: 'a rule',
  model: 'the model',
  depth: 'depth',
  room: 'the room to pass',
};

export function stroke(context: SKRSContext2D, points: Pixel[], color: string, widthPx: number): void {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.strokeStyle = color;
  context.lineWidth = widthPx;
  context.lineJoin = 'round';
  context.lineCap = 'round';
  context.stroke();
}

export const line = (context: SKRSContext2D, from: Pixel, to: Pixel, color: string, widthPx: number): void =>
  stroke(context, [from, to], color, widthPx);

export function dot(context: SKRSContext2D, [x, y]: Pixel, color: string, radiusPx: number): void {
  context.beginPath();
  context.arc(x, y, radiusPx, 0, 2 * Math.PI);
  context.fillStyle = color;
  context.fill();
}

/** Draws a cross on each place, and returns one label for all of them. */
export function drawBlockers(context: SKRSContext2D, places: Pixel[]): Label[] {
  if (places.length === 0) return [];
  const armPx = 7;
  for (const [color, widthPx] of [
    ['white', 8],
    [COLORS.blocker, 4],
  ] as const)
    for (const [x, y] of places)
      for (const rise of [armPx, -armPx]) line(context, [x - armPx, y - rise], [x + armPx, y + rise], color, widthPx);
  const [[x, y]] = places.toSorted((a, b) => a[1] - b[1]);
  return [{ text: BLOCKER_CAPTION, color: COLORS.blocker, at: [x, y - armPx] }];
}
