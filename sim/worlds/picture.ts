// A run from above, beside its first and last searches with the regions that they gave, or else its first and last view.
import { createCanvas, type SKRSContext2D } from '@napi-rs/canvas';
import { footprint } from '../../src/core/geometry/planar.ts';
import { apply, compose, fromXyz, invert, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { canvasOf, font } from '../../src/io/drawing/canvas.ts';
import { mountPose } from '../../src/evaluation/synthetic/render.ts';
import { rigidOf } from '../rooms/robot.ts';
import { middleOf } from '../../src/evaluation/worlds/body.ts';
import { photoOf } from '../../src/evaluation/worlds/camera.ts';
import type { Run } from './drive.ts';
import { radiusOf } from './judge.ts';

/** A run on real topics has no engine to look into, and its route is in the world's frame. */
export type Trace = Pick<Run, 'episode' | 'verdict' | 'trail'> & Partial<Run> & { keepout?: Vec3[] };

const PLAN_PX = 600;
const TILE = { widthPx: 400, heightPx: 300, count: 4 };
const TEXT_PX = 40;
const REGION_INKS = ['#ff00ff', '#00ffff', '#ffff00'];

function paintPlan(paint: SKRSContext2D, trace: Trace): void {
  const { episode, engine, trail, odometry, decision, walkers = [], keepout = [] } = trace;
  const { obstacle, robotHeightM } = episode;
  const bodies = [...episode.bodies, ...walkers.map(({ body }) => body)];
  const targets = [...episode.targets, ...walkers.slice(0, 1).map(({ body }) => body)];
  const end = trail.at(-1)!;
  const gaps = 'duties' in episode ? episode.duties.flatMap((duty) => ('gap' in duty ? [duty.gap] : [])) : [];
  const shown = [...trail.map(({ x, y }) => [x, y]), ...gaps.flat(), ...targets.slice(0, 1).map(middleOf)];
  const [xs, ys] = [0, 1].map((axis) => shown.map((point) => point[axis]));
  const sizeM = Math.max(Math.max(...xs) - Math.min(...xs), Math.max(...ys) - Math.min(...ys)) + 5;
  paint.translate(PLAN_PX / 2, TEXT_PX + PLAN_PX / 2);
  paint.scale(PLAN_PX / sizeM, -PLAN_PX / sizeM);
  paint.translate(-(Math.min(...xs) + Math.max(...xs)) / 2, -(Math.min(...ys) + Math.max(...ys)) / 2);
  paint.lineWidth = 0.03;
  const dot = (x: number, y: number, ink: string): void => {
    paint.fillStyle = ink;
    paint.fillRect(x - 0.02, y - 0.02, 0.04, 0.04);
  };
  function line(points: Vec3[], ink: string): void {
    paint.beginPath();
    for (const [x, y] of points) paint.lineTo(x, y);
    paint.strokeStyle = ink;
    paint.stroke();
  }
  for (const [x, y] of keepout) dot(x, y, '#e0b0e0');
  for (const body of bodies) {
    const ink = targets.includes(body) ? '#f08080' : body === obstacle ? '#80a0ff' : undefined;
    for (let i = 0; i < body.columns.length; i += 3)
      if (ink || body.columns[i + 2] < robotHeightM) dot(body.columns[i], body.columns[i + 1], ink ?? '#c8b89b');
  }
  const worldFromFixed = compose(rigidOf(end), invert(rigidOf(odometry ?? end)));
  const inWorld = (points: readonly Vec3[]): Vec3[] => points.map((point) => apply(worldFromFixed, point));
  for (const [x, y] of inWorld(engine?.world?.occupied ?? [])) dot(x, y, 'black');
  for (const [x, y] of inWorld(engine?.world?.drops ?? [])) dot(x, y, 'orange');
  for (const { id, box } of engine?.world?.tracks ?? [])
    if (decision?.objects.some((object) => object.id === id))
      line(inWorld([...footprint(box), footprint(box)[0]]), 'magenta');
  for (const way of [...gaps, ...walkers.map((walker) => walker.way)]) line(way, 'red');
  line(
    trail.map(({ x, y }) => [x, y, 0]),
    'green',
  );
  const route = decision?.route.poses.map(({ pose }) => fromXyz(pose.position)) ?? [];
  line([[end.x, end.y, 0], ...inWorld(route)], 'orange');
  paint.beginPath();
  paint.arc(end.x, end.y, radiusOf(episode), end.yawRad + 0.3, end.yawRad - 0.3);
  paint.stroke();
}

function paintSearch(paint: SKRSContext2D, { question, reply }: Run['searches'][number]): void {
  if (question.kind !== 'search' || reply.kind !== 'regions') return;
  const { image, depth } = question.frame;
  paint.scale(TILE.widthPx / image.width, TILE.heightPx / image.height);
  paint.drawImage(canvasOf(image), 0, 0);
  paint.font = font(20);
  for (const [i, { cells, score, resembles }] of reply.regions.slice(0, REGION_INKS.length).entries()) {
    paint.fillStyle = REGION_INKS[i];
    for (const cell of cells)
      paint.fillRect((cell % depth.columns) * depth.stride, Math.floor(cell / depth.columns) * depth.stride, 2, 2);
    paint.fillText(`${question.name} ${score.toFixed(1)} (${resembles})`, 6, image.height - 60 + 24 * i);
  }
}

function paintViews(paint: SKRSContext2D, { episode, trail }: Trace): void {
  for (const [i, pose] of [trail[0], trail.at(-1)!].entries()) {
    const photo = photoOf(episode, episode.camera, compose(rigidOf(pose), mountPose(episode.mount)));
    paint.drawImage(canvasOf(photo), PLAN_PX + i * TILE.widthPx, TEXT_PX, TILE.widthPx, TILE.heightPx);
  }
}

export function pictureOfRun(run: Trace): Buffer {
  const canvas = createCanvas(PLAN_PX + 2 * TILE.widthPx, TEXT_PX + PLAN_PX);
  const paint = canvas.getContext('2d');
  paint.fillStyle = 'white';
  paint.fillRect(0, 0, canvas.width, canvas.height);
  paint.save();
  paintPlan(paint, run);
  paint.restore();
  paint.fillStyle = 'white';
  paint.fillRect(PLAN_PX, 0, canvas.width, canvas.height);
  paint.fillRect(0, 0, canvas.width, TEXT_PX);
  if (!run.searches) paintViews(paint, run);
  const searches = (run.searches ?? []).filter(({ question }) => question.kind === 'search' && question.name);
  const shown = searches.filter((_, i) => i < TILE.count / 2 || i >= searches.length - TILE.count / 2);
  for (const [i, search] of shown.entries()) {
    paint.save();
    paint.translate(PLAN_PX + (i % 2) * TILE.widthPx, TEXT_PX + (i >> 1) * TILE.heightPx);
    paintSearch(paint, search);
    paint.restore();
  }
  paint.fillStyle = 'black';
  paint.font = font(14);
  paint.fillText(`${run.episode.id}: ${run.episode.sentence}: ${run.verdict}`, 4, 16);
  paint.fillText(run.decision?.detail ?? '', 4, 34, canvas.width - 8);
  return canvas.toBuffer('image/png');
}
