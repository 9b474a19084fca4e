// A run from above: the true room, the engine's grid, the way driven and the last route.
import { createCanvas } from '@napi-rs/canvas';
import { font } from '../../src/io/drawing/canvas.ts';
import type { Part, Volume } from '../solids.ts';
import type { Run } from './drive.ts';
import { ROBOT } from './robot.ts';

const PX_PER_M = 80;

export function pictureOfRun({ room, solids, trail, decision, verdict, engine }: Run): Buffer {
  const [x0, y0, x1, y1] = room.bounds;
  const canvas = createCanvas((x1 - x0 + 0.6) * PX_PER_M, (y1 - y0 + 1.1) * PX_PER_M);
  const paint = canvas.getContext('2d');
  paint.fillStyle = '#e4e6ea';
  paint.fillRect(0, 0, canvas.width, canvas.height);
  paint.fillStyle = 'black';
  paint.font = font(12);
  paint.fillText(`${room.family} ${room.seed}, ${room.side ?? 'any side'}: ${verdict}`, 4, 14);
  paint.fillText(decision.detail, 4, 30, canvas.width - 8);
  paint.setTransform(PX_PER_M, 0, 0, -PX_PER_M, (0.3 - x0) * PX_PER_M, (y1 + 0.8) * PX_PER_M);
  paint.lineWidth = 0.02;

  const inks: Record<string, string> = { seen: 'white', missing: '#f6b26b', blank: '#d9d2e9', hidden: '#c4c8d0' };
  for (let x = x0; x < x1; x += 0.05) {
    for (let y = y0; y < y1; y += 0.05) {
      paint.fillStyle = inks[engine.world?.groundAt([x, y, 0]) ?? ''] ?? 'transparent';
      paint.fillRect(x - 0.025, y - 0.025, 0.05, 0.05);
    }
  }
  paint.fillStyle = 'black';
  for (const [x, y] of engine.world?.occupied ?? []) paint.fillRect(x - 0.015, y - 0.015, 0.03, 0.03);

  function outline({ shape, centre, size, yawRad = 0 }: Volume, ink: string): void {
    paint.save();
    paint.translate(centre[0], centre[1]);
    paint.rotate(yawRad);
    paint.beginPath();
    if (shape !== 'box') paint.arc(0, 0, size[0] / 2, 0, 2 * Math.PI);
    else paint.rect(-size[0] / 2, -size[1] / 2, size[0], size[1]);
    paint.strokeStyle = ink;
    paint.stroke();
    paint.restore();
  }
  function line(points: { x: number; y: number }[], ink: string): void {
    paint.beginPath();
    for (const point of points) paint.lineTo(point.x, point.y);
    paint.strokeStyle = ink;
    paint.stroke();
  }
  const inkOf = ({ name }: Part): string =>
    name === room.task.target ? 'red' : name === room.task.obstacle ? 'blue' : '#8a6d3b';
  for (const solid of [...solids, ...room.pits]) outline(solid, inkOf(solid));
  for (const { id, box } of engine.world?.tracks ?? [])
    if (decision.objects.some((object) => object.id === id)) outline({ ...box, shape: 'box' }, 'magenta');
  const { x, y } = trail.at(-1)!;
  outline({ shape: 'cylinder', centre: [x, y, 0], size: [2 * ROBOT.radiusM, 0, 0] }, 'green');
  const route = decision.route.poses.map(({ pose }) => pose.position);
  line(trail, 'green');
  line([{ x, y }, ...route], 'orange');
  return canvas.toBuffer('image/png');
}
