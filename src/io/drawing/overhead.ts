// The scene from above, in the base frame: x up the page, y to the left.
import type { SKRSContext2D } from '@napi-rs/canvas';
import type { Pixel } from '../../core/geometry/camera.ts';
import { footprint } from '../../core/geometry/planar.ts';
import { apply, invert, plus, rotate, UP, level, type Vec3 } from '../../core/geometry/rigid.ts';
import { boxAt, isMoving } from '../../core/tracking/track.ts';
import { font } from './canvas.ts';
import { captionOf, dot, COLORS, ROLE_COLORS, routeOf, stroke, drawLabel, type DecisionView } from './style.ts';

export function drawOverhead(context: SKRSContext2D, view: DecisionView, sidePx: number): void {
  const { decision, scene, fixedFromBase, radiusM } = view;
  const baseFromFixed = invert(fixedFromBase);
  const route = routeOf(view);
  const things = scene.tracks.map((track) => ({
    track,
    box: boxAt(track, scene.frame.stampNs),
    object: decision.objects.find(({ id }) => id === track.id),
  }));
  const camera = scene.frame.fixedFromOptical;
  const featured = decision.objects.length > 0 ? things.filter(({ object }) => object) : things;
  const shown = [
    fixedFromBase.translation,
    camera.translation,
    ...route,
    ...featured.flatMap(({ box }) => footprint(box)),
  ].map((point) => apply(baseFromFixed, point));
  const [xs, ys] = [0, 1].map((axis) => shown.map((point) => point[axis]));
  const spanM = 1.15 * Math.max(Math.max(...xs) - Math.min(...xs), Math.max(...ys) - Math.min(...ys)) + 3 * radiusM;
  const [middleX, middleY] = [xs, ys].map((values) => (Math.max(...values) + Math.min(...values)) / 2);
  const scale = sidePx / spanM;
  const fromBase = (x: number, y: number): Pixel => [
    sidePx / 2 - (y - middleY) * scale,
    sidePx / 2 - (x - middleX) * scale,
  ];
  const at = (point: Vec3): Pixel => fromBase(...(apply(baseFromFixed, point).slice(0, 2) as Pixel));

  context.fillStyle = COLORS.background;
  context.fillRect(0, 0, sidePx, sidePx);
  const gridM = spanM > 2.5 ? 1 : 0.25;
  for (let line = -Math.ceil(spanM / gridM); line <= spanM / gridM; line++) {
    const [u, v] = fromBase((Math.round(middleX / gridM) + line) * gridM, (Math.round(middleY / gridM) + line) * gridM);
    stroke(
      context,
      [
        [u, 0],
        [u, sidePx],
      ],
      '#e1e5ea',
      1,
    );
    stroke(
      context,
      [
        [0, v],
        [sidePx, v],
      ],
      '#e1e5ea',
      1,
    );
  }
  for (const cell of scene.occupied) dot(context, at(cell), COLORS.faint, 1.5);
  for (const { track, box, object } of things) {
    const corners = footprint(box).map(at);
    stroke(context, [...corners, corners[0]], ROLE_COLORS[object?.role ?? ''], 2);
    context.fillStyle = `${ROLE_COLORS[object?.role ?? '']}44`;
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
  stroke(context, [fromBase(0, 0), fromBase(radiusM, 0)], 'white', 2);
  dot(context, at(camera.translation), ROLE_COLORS.avoid, 4);
  stroke(
    context,
    [camera.translation, plus(camera.translation, level(rotate(camera, UP)), 16 / scale)].map(at),
    ROLE_COLORS.avoid,
    2,
  );

  const placed: number[][] = [];
  for (const { box, object } of things) {
    const upperPx = Math.min(...footprint(box).map((corner) => at(corner)[1]));
    if (object)
      drawLabel(context, captionOf(object), [at(box.centre)[0], upperPx], ROLE_COLORS[object.role], sidePx, placed);
  }
  context.font = font(12);
  context.fillStyle = ROLE_COLORS.avoid;
  context.fillText(
    'camera',
    at(camera.translation)[0] + Math.max(9, radiusM * scale + 4),
    at(camera.translation)[1] + 4,
  );
  context.fillStyle = COLORS.text;
  context.fillText(`${decision.header.frame_id} from above:  ↑ +x   ← +y   grid ${gridM} m`, 8, sidePx - 8);
}
