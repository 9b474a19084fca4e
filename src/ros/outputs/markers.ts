// What RViz shows: boxes, names, trajectories, predictions, both sides of the obstacle, the route, and what blocks it.
import type { Pose, TrackedObject, Xyz } from '../../core/contracts/index.ts';
import { fromXyz, IDENTITY, length, plus, rotate, scaled, toPose, toXyz } from '../../core/geometry/index.ts';
import type { Vec3 } from '../../core/geometry/index.ts';
import { BLOCKER_CAPTION, captionOf, COLORS, levelsOf, ROLE_COLORS } from '../../io/drawing/style.ts';
import { routeOf, type DecisionView } from '../../io/drawing/view.ts';

const SHAPE = { arrow: 0, cube: 1, sphere: 2, line: 4, spheres: 7, text: 9 };
const DELETE_ALL = 3;
/** The markers disappear if the node dies. */
const LIFETIME = { sec: 2, nanosec: 0 };

const colorOf = (ink: string, a = 1): object => {
  const [r, g, b] = levelsOf(ink).map((level) => level / 255);
  return { r, g, b, a };
};

export function markersOf(view: DecisionView): object {
  const { header, objects } = view.objects;
  const { decision, blockers, fixedFromBase, radiusM } = view;
  const markers: object[] = [{ header, action: DELETE_ALL }];
  const widthM = radiusM / 10;
  const at = (translation: Vec3): Pose => toPose({ ...IDENTITY, translation });
  function add(ns: string, id: number, type: number, ink: string, fields: object): void {
    markers.push({ header, ns, id, type, lifetime: LIFETIME, pose: toPose(IDENTITY), color: colorOf(ink), ...fields });
  }
  const line = (ns: string, id: number, ink: string, points: Vec3[]): void =>
    add(ns, id, SHAPE.line, ink, { points: points.map(toXyz), scale: toXyz([widthM, 0, 0]) });
  const arrow = (ns: string, id: number, ink: string, from: Vec3, by: Vec3): void =>
    add(ns, id, SHAPE.arrow, ink, { points: [from, plus(from, by)].map(toXyz), scale: toXyz([widthM, 3 * widthM, 0]) });
  const caption = (ns: string, id: number, ink: string, text: string, place: Vec3): void =>
    add(ns, id, SHAPE.text, ink, { pose: at(place), scale: toXyz([0, 0, 5 * widthM]), text });
  const ballOf = (widths: number): Xyz => toXyz(scaled([1, 1, 1], widths * widthM));

  function addSides({ pose, size }: TrackedObject): void {
    const taken = scaled(
      rotate(fixedFromBase, fromXyz(decision.side_direction)),
      Math.hypot(size.x, size.y) / 2 + 2 * radiusM,
    );
    arrow('sides', 0, COLORS.route, fromXyz(pose.position), taken);
    if (decision.side !== 'above') arrow('sides', 1, COLORS.faint, fromXyz(pose.position), scaled(taken, -1));
  }

  for (const object of objects) {
    const { id, role, pose, size, velocity, trajectory } = object;
    const centre = fromXyz(pose.position);
    add('boxes', id, SHAPE.cube, ROLE_COLORS[role], { pose, scale: size, color: colorOf(ROLE_COLORS[role], 0.5) });
    caption('names', id, '#ffffff', captionOf(object), plus(centre, [0, 0, size.z / 2 + 4 * widthM]));
    if (length(fromXyz(velocity)) > 0) {
      line('trajectories', id, ROLE_COLORS.candidate, [...trajectory.map(fromXyz), centre]);
      arrow('predictions', id, ROLE_COLORS.avoid, centre, fromXyz(velocity));
    }
    if (role === 'obstacle' && decision.side !== 'none') addSides(object);
  }
  const route = routeOf(view);
  if (route.length > 0) {
    line('route', 0, COLORS.route, route);
    add('route', 1, SHAPE.spheres, COLORS.route, { points: route.slice(1).map(toXyz), scale: ballOf(4) });
  }
  for (const [id, place] of blockers.entries())
    add('blockers', id, SHAPE.sphere, COLORS.blocker, { pose: at(place), scale: ballOf(6) });
  if (blockers.length > 0)
    caption('blockers', blockers.length, COLORS.blocker, BLOCKER_CAPTION, plus(blockers[0], [0, 0, 8 * widthM]));
  return { markers };
}
