// What the photo and the view from above have in common.
import type { SKRSContext2D } from '@napi-rs/canvas';
import type { Decision, TrackedObject } from '../../core/contracts/index.ts';
import type { Engine } from '../../core/engine.ts';
import { apply, fromXyz, type Pixel, type Rigid, type Vec3 } from '../../core/geometry/index.ts';
import type { WorldModel } from '../../core/mapping/index.ts';
import type { EngineOptions, RobotState } from '../../core/options.ts';
import { font } from './canvas.ts';

/** A decision with the world that it was made in. */
export interface DecisionView {
  decision: Decision;
  world: WorldModel;
  /** The corners of the closest match, if a name was not found. */
  closest?: Vec3[];
  /** The places of what is in the way, if the status is `blocked`. */
  blockers: Vec3[];
  fixedFromBase: Rigid;
  /** Where the route starts, in the fixed frame, and the robot's radius there. */
  start: Vec3;
  radiusM: number;
  robotKind: 'mobile' | 'arm';
}

/** Undefined while nothing has a position. Without `state`, the robot is where it was at the last frame. */
export function viewOf(
  decision: Decision,
  { world, closest, blockers }: Engine,
  { robot, frames }: EngineOptions,
  state?: RobotState,
): DecisionView | undefined {
  if (!world) return undefined;
  const { fixedFromBase } = state ?? world.frame;
  const start = (state?.fixedFrom.get(frames.tool) ?? fixedFromBase).translation;
  return { decision, world, closest, blockers, fixedFromBase, start, radiusM: robot.radius, robotKind: robot.kind };
}

export const COLORS = { route: '#00a35c', text: '#1b2430', faint: '#8b95a1', blocker: '#e60000' };
export const ROLE_COLORS: Record<TrackedObject['role'], string> = {
  target: '#0a7cff',
  obstacle: '#f26a00',
  avoid: '#d6204e',
  candidate: '#9447d6',
  '': COLORS.faint,
};

/** The red, green and blue of a colour such as #00a35c, from 0 to 255. */
export const levelsOf = (color: string): number[] => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

export const BLOCKER_CAPTION = 'in the way';

export const captionOf = ({ id, label }: TrackedObject): string => (label ? label.slice(0, 28) : `id:${id}`);

/** The start, the waypoints and the goal, in the fixed frame; empty without a goal. */
export function routeOf({ decision, fixedFromBase, start }: DecisionView): Vec3[] {
  if (decision.route.poses.length === 0) return [];
  return [start, ...[...decision.vias, decision.goal].map(({ position }) => apply(fixedFromBase, fromXyz(position)))];
}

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

/** A cross on each place, with one label for all of them. */
export function drawBlockers(context: SKRSContext2D, places: Pixel[], panelWidthPx: number, placed: number[][]): void {
  if (places.length === 0) return;
  const armPx = 7;
  for (const [color, widthPx] of [
    ['white', 8],
    [COLORS.blocker, 4],
  ] as const)
    for (const [x, y] of places)
      for (const rise of [armPx, -armPx]) line(context, [x - armPx, y - rise], [x + armPx, y + rise], color, widthPx);
  const [[x, y]] = places.toSorted((a, b) => a[1] - b[1]);
  drawLabel(context, BLOCKER_CAPTION, [x, y - 2 * armPx], COLORS.blocker, panelWidthPx, placed);
}

/** A label centred above a point, or moved by a few rows if it would cover a label in `placed`. */
export function drawLabel(
  context: SKRSContext2D,
  text: string,
  [x, y]: Pixel,
  color: string,
  panelWidthPx: number,
  placed: number[][],
): void {
  context.font = font(13);
  const width = context.measureText(text).width + 10;
  const height = 19;
  const left = Math.max(0, Math.min(panelWidthPx - width, x - width / 2));
  const wanted = Math.max(0, y - height - 2);
  const isFree = (top: number): boolean =>
    top >= 0 && !placed.some(([l, t, w]) => left < l + w && l < left + width && Math.abs(top - t) < height);
  const top = [0, -1, -2, -3, 1, 2, 3, 4].map((rows) => wanted + rows * height).find(isFree) ?? wanted;
  placed.push([left, top, width]);
  context.fillStyle = color;
  context.fillRect(left, top, width, height);
  context.fillStyle = 'white';
  context.fillText(text, left + 5, top + 14);
}
