// One picture gives a thing's bearing well and its range poorly. Bearings from several places fix both.
import { heading, planarDistance, widthOf, type Vec3 } from '../geometry/index.ts';
import type { Shape } from './shape.ts';
import { TRACKING } from './thresholds.ts';

/** The inverse covariance of a position seen from above, as xx, xy and yy; and from where it was last seen. */
export interface FloorFix {
  information: Vec3;
  seenFrom: Vec3;
}

type Fixed = Shape & { fix?: FloorFix };

const { sigmasPerError, acrossShare, minAcrossM, minBaselineM, minErrorShare, keptShare } = TRACKING.floorFix;

const acrossErrorOf = ({ box }: Shape): number => minAcrossM + acrossShare * box.size[1];

/** The box of a thing whose range is estimated points along its bearing. */
function informationOf(shape: Shape): Vec3 {
  const [x, y] = heading(shape.box.yawRad);
  const along = (sigmasPerError / shape.errorM) ** 2;
  const across = (sigmasPerError / acrossErrorOf(shape)) ** 2;
  return [along * x * x + across * y * y, (along - across) * x * y, along * y * y + across * x * x];
}

const times = ([xx, xy, yy]: Vec3, [x, y]: number[]): number[] => [xx * x + xy * y, xy * x + yy * y];

const errorAlong = ([x, y]: number[], [xx, xy, yy]: Vec3): number =>
  sigmasPerError * Math.sqrt((yy * x * x - 2 * xy * x * y + xx * y * y) / (xx * yy - xy * xy));

/** Undefined if the sighting is too far from the known place, since the thing has then moved. */
export function refined(known: Fixed, seen: Shape, eye: Vec3): Fixed | undefined {
  const [x, y] = heading(seen.box.yawRad);
  const [dx, dy] = [0, 1].map((axis) => seen.box.centre[axis] - known.box.centre[axis]);
  const knownInformation = known.fix?.information ?? informationOf(known);
  const isAside = Math.abs(dy * x - dx * y) > errorAlong([-y, x], knownInformation) + acrossErrorOf(seen);
  if (isAside || Math.abs(dx * x + dy * y) > known.errorM + seen.errorM) return undefined;
  // From the same place, a second look repeats the same errors.
  if (known.fix && planarDistance(eye, known.fix.seenFrom) < minBaselineM) return known;

  // Odometry drifts, so older sightings count for less.
  const before = knownInformation.map((value) => keptShare * value) as Vec3;
  const added = informationOf(seen);
  const [xx, xy, yy] = before.map((value, i) => value + added[i]);
  const determinant = xx * yy - xy * xy;
  const step = times([yy / determinant, -xy / determinant, xx / determinant], times(added, [dx, dy]));
  const leastInformation = (xx + yy) / 2 - Math.hypot((xx - yy) / 2, xy);
  const fixErrorM = Math.max(sigmasPerError / Math.sqrt(leastInformation), minErrorShare * seen.box.size[1]);
  const errorM = Math.min(seen.errorM, fixErrorM);
  const centre: Vec3 = [known.box.centre[0] + step[0], known.box.centre[1] + step[1], seen.box.centre[2]];
  // A sighting's box is deeper by its range error, of which less remains.
  const depthM = Math.max(seen.box.size[0] - (seen.errorM - errorM), widthOf(seen.box));
  const size = seen.box.size.with(0, depthM) as Vec3;
  return { box: { ...seen.box, centre, size }, errorM, fix: { information: [xx, xy, yy], seenFrom: eye } };
}

export const firstFix = (seen: Shape, eye: Vec3): FloorFix => ({ information: informationOf(seen), seenFrom: eye });
