// The camera's image, with the route, the task's things, and what else their names may mean.
import type { SKRSContext2D } from '@napi-rs/canvas';
import type { PixelBox, Rgb, TrackedObject } from '../../core/contracts/index.ts';
import { apply, invert, lerp, project, type Pixel, type Vec3 } from '../../core/geometry/index.ts';
import type { Contender } from '../../core/grounding/index.ts';
import { canvasOf } from './canvas.ts';
import { drawLabels } from './labels.ts';
import { captionOf, COLORS, dot, drawBlockers, ROLE_COLORS, shortened, stroke, type Label } from './style.ts';
import { routeOf, type DecisionView } from './view.ts';

/** A box in the camera's image. */
export interface Outline {
  text: string;
  color: string;
  box: PixelBox;
  /** A name may mean it, but has not been given to it. */
  isDashed?: boolean;
}

const LEG_STEPS = 24;
/** Farther out than this many widths of the image, a lens model no longer holds. */
const MAX_WIDTHS_OUT = 4;

/** Never 100%, since no belief is certain. */
const withConfidence = (text: string, confidence: number): string =>
  Number.isNaN(confidence) ? text : `${text} ${Math.min(99, Math.round(100 * confidence))}%`;

function pixelsOf(points: Vec3[], { world: { frame } }: DecisionView): Pixel[] {
  const opticalFromFixed = invert(frame.fixedFromOptical);
  return points.flatMap((point) => {
    const pixel = project(frame.camera, apply(opticalFromFixed, point));
    return pixel && Math.hypot(...pixel) < MAX_WIDTHS_OUT * frame.camera.width ? [pixel] : [];
  });
}

/** Undefined if no part of it is in the image. */
function boxAround(points: Vec3[], view: DecisionView): PixelBox | undefined {
  const { width, height } = view.world.frame.camera;
  const pixels = pixelsOf(points, view);
  const [us, vs] = [0, 1].map((axis) => pixels.map((pixel) => pixel[axis]));
  const [left, top] = [us, vs].map((values) => Math.max(0, Math.min(...values)));
  const right = Math.min(width, Math.max(...us));
  const bottom = Math.min(height, Math.max(...vs));
  return left < right && top < bottom ? [left, top, right, bottom] : undefined;
}

/** The most important first: the task's things, what else their names may mean, and then the other tracks. */
export function outlinesOf(view: DecisionView): Outline[] {
  const { decision, world, contenders, objects } = view;
  const trackBox = (id?: number): PixelBox | undefined => world.visible.get(id!)?.pixelBox;

  function ofTaken(object: TrackedObject): Outline[] {
    const { id, role, label, label_confidence } = object;
    const box = trackBox(id);
    const text = withConfidence(`${role}: ${captionOf(object)}`, label ? label_confidence : NaN);
    return box ? [{ text, color: ROLE_COLORS[role], box }] : [];
  }
  function ofContender({ id, name, confidence, points }: Contender): Outline[] {
    const box = id === undefined ? boxAround(points, view) : trackBox(id);
    const text = withConfidence(`${id === undefined ? '' : `id:${id} `}${shortened(name)}?`, confidence);
    return box ? [{ text, color: ROLE_COLORS.candidate, box, isDashed: true }] : [];
  }
  function ofOther(id: number): Outline[] {
    const { label = '', velocity } = objects.objects.find((object) => object.id === id) ?? {};
    const speed = velocity ? Math.hypot(velocity.x, velocity.y) : 0;
    // With no goal, still things are shown too, so that the user can give their ids in a new task.
    if (speed === 0 && decision.route.poses.length > 0) return [];
    const text = [`id:${id}`, shortened(label), speed > 0 && `${speed.toFixed(1)} m/s`].filter(Boolean).join(' ');
    return [{ text, color: ROLE_COLORS[''], box: trackBox(id)! }];
  }

  const isContender = (id: number): boolean => contenders.some((contender) => contender.id === id);
  const taken = decision.objects.filter(({ id, role }) => role !== 'candidate' || !isContender(id));
  const isTaken = (id?: number): boolean => taken.some((object) => object.id === id);
  return [
    ...taken.flatMap(ofTaken),
    ...contenders.filter(({ id }) => !isTaken(id)).flatMap(ofContender),
    ...[...world.visible.keys()].filter((id) => !isTaken(id) && !isContender(id)).flatMap(ofOther),
  ];
}

export function drawPhoto(context: SKRSContext2D, view: DecisionView, image: Rgb, panel: [number, number]): void {
  const scale = panel[1] / image.height;
  const inPanel = (points: Vec3[]): Pixel[] => pixelsOf(points, view).map(([u, v]) => [u * scale, v * scale]);
  context.drawImage(canvasOf(image), 0, 0, ...panel);

  const route = routeOf(view);
  for (const [i, end] of route.slice(1).entries()) {
    const leg = inPanel(Array.from({ length: LEG_STEPS + 1 }, (_, step) => lerp(route[i], end, step / LEG_STEPS)));
    stroke(context, leg, 'white', 6);
    stroke(context, leg, COLORS.route, 3);
  }
  for (const point of route.slice(1))
    for (const pixel of inPanel([point])) dot(context, pixel, COLORS.route, point === route.at(-1) ? 8 : 5);

  const labels: Label[] = [];
  for (const { text, color, box, isDashed } of outlinesOf(view).toReversed()) {
    const [left, top, right, bottom] = box.map((edge) => edge * scale);
    context.setLineDash(isDashed ? [7, 5] : []);
    context.strokeStyle = color;
    context.lineWidth = color === ROLE_COLORS[''] ? 1 : 2;
    context.strokeRect(left, top, right - left, bottom - top);
    labels.unshift({ text, color, at: [(left + right) / 2, top] });
  }
  context.setLineDash([]);
  const blockers = inPanel(view.blockers).filter(([x, y]) => x >= 0 && y >= 0 && x < panel[0] && y < panel[1]);
  drawLabels(
    context,
    [...drawBlockers(context, blockers), ...labels],
    panel,
    inPanel([view.start, ...route.slice(-1)]),
  );
}
