// The scene from above, in the base frame: x up the page, y to the left.
import type { SKRSContext2D } from '@napi-rs/canvas';
import type { Pixel } from '../../core/geometry/camera.ts';
import { footprint } from '../../core/geometry/planar.ts';
import { apply, invert, plus, rotate, UP, level, type Vec3 } from '../../core/geometry/rigid.ts';
import { boxAt, isMoving } from '../../core/tracking/track.ts';
import { font } from './canvas.ts';
import { captionOf, dot, INK, ROLE_INK, routeOf, stroke, tag, type Subject } from './style.ts';

export function drawOverhead(paint: SKRSContext2D, subject: Subject, sidePx: number): void {
  const { decision, scene, fixedFromBase, radiusM } = subject;
  const baseFromFixed = invert(fixedFromBase);
  const route = routeOf(subject);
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

  paint.fillStyle = INK.paper;
  paint.fillRect(0, 0, sidePx, sidePx);
  const gridM = spanM > 2.5 ? 1 : 0.25;
  for (let line = -Math.ceil(spanM / gridM); line <= spanM / gridM; line++) {
    const [u, v] = fromBase((Math.round(middleX / gridM) + line) * gridM, (Math.round(middleY / gridM) + line) * gridM);
    stroke(
      paint,
      [
        [u, 0],
        [u, sidePx],
      ],
      '#e1e5ea',
      1,
    );
    stroke(
      paint,
      [
        [0, v],
        [sidePx, v],
      ],
      '#e1e5ea',
      1,
    );
  }
  for (const cell of scene.occupied) dot(paint, at(cell), INK.faint, 1.5);
  for (const { track, box, object } of things) {
    const corners = footprint(box).map(at);
    stroke(paint, [...corners, corners[0]], ROLE_INK[object?.role ?? ''], 2);
    paint.fillStyle = `${ROLE_INK[object?.role ?? '']}44`;
    paint.fill();
    if (isMoving(track))
      stroke(
        paint,
        [...track.trajectory.map(({ centre }) => centre), plus(box.centre, track.velocity)].map(at),
        ROLE_INK.candidate,
        2,
      );
  }

  stroke(paint, route.map(at), `${INK.route}22`, 2 * radiusM * scale);
  stroke(paint, route.map(at), INK.route, 3);
  for (const point of route.slice(1)) dot(paint, at(point), INK.route, point === route.at(-1) ? 7 : 4);
  dot(paint, fromBase(0, 0), INK.text, Math.max(5, radiusM * scale));
  stroke(paint, [fromBase(0, 0), fromBase(radiusM, 0)], 'white', 2);
  dot(paint, at(camera.translation), ROLE_INK.avoid, 4);
  stroke(
    paint,
    [camera.translation, plus(camera.translation, level(rotate(camera, UP)), 16 / scale)].map(at),
    ROLE_INK.avoid,
    2,
  );

  const placed: number[][] = [];
  for (const { box, object } of things) {
    const upperPx = Math.min(...footprint(box).map((corner) => at(corner)[1]));
    if (object) tag(paint, captionOf(object), [at(box.centre)[0], upperPx], ROLE_INK[object.role], sidePx, placed);
  }
  paint.font = font(12);
  paint.fillStyle = ROLE_INK.avoid;
  paint.fillText('camera', at(camera.translation)[0] + Math.max(9, radiusM * scale + 4), at(camera.translation)[1] + 4);
  paint.fillStyle = INK.text;
  paint.fillText(`${decision.header.frame_id} from above:  ↑ +x   ← +y   grid ${gridM} m`, 8, sidePx - 8);
}
