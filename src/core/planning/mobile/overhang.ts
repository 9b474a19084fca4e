// The part of the obstacle that a low robot could drive under, such as a table's top. The grid holds only the legs, and
// the track may hold only the end that was seen first, since depth breaks up a top that is seen edge-on.
import { atHeight, bottomOf, dot, enclose, footprint, heading, maxBy, nearBoxTest } from '../../geometry/index.ts';
import { planarDistance, surfaceZ, topOf, type Box, type Leg, type Vec3 } from '../../geometry/index.ts';
import { takeLinked } from '../../mapping/index.ts';
import { cellKey, pointAt, type Observation } from '../../perception/index.ts';
import type { Situation } from '../goals.ts';
import type { Placed } from '../sides.ts';
import { PLANNING } from '../thresholds.ts';

const { cellM, linkM, levelM, reachM, spokes } = PLANNING.overhang;

/** From its centre to its outermost points. Unlike an outline, they cannot shut in a robot that is already under it. */
const spokesOf = ({ centre, yawRad }: Box, points: Vec3[]): Leg[] =>
  Array.from({ length: spokes }, (_, i) => {
    const outwards = heading(yawRad + (2 * Math.PI * i) / spokes);
    return [centre, maxBy(points, (point) => dot(point, outwards))];
  });

export class Overhang {
  /** By `cellKey`: points near the obstacle that are above the robot, and have been seen with room under them. */
  readonly #points = new Map<number, Vec3>();
  #observation?: Observation;

  /** The situation with the obstacle's box round all of its top, and with the ways under that closed. */
  closedIn(situation: Situation): Situation {
    const { obstacle, world, options } = situation;
    if (!obstacle || obstacle.isMoving || options.robot.kind !== 'mobile') return situation;
    const { box } = obstacle;
    if (topOf(box) < surfaceZ(world.support, box.centre) + options.robot.height) return situation;
    if (world.observation !== this.#observation) this.#observe(world.observation, box, options.robot.height);
    const own = this.#ownPoints(obstacle);
    if (own.length === 0) return situation;
    const whole = enclose([...footprint(box), ...own], box.yawRad, bottomOf(box), topOf(box));
    return { ...situation, obstacle: { ...obstacle, box: whole }, closedLines: spokesOf(whole, own) };
  }

  #observe(observation: Observation, box: Box, robotHeightM: number): void {
    this.#observation = observation;
    const probe = observation.ranges.probe();
    const isNear = (point: Vec3): boolean => planarDistance(point, box.centre) < reachM;
    for (const [key, point] of this.#points)
      if (!isNear(point) || probe.test(point) === 'empty') this.#points.delete(key);
    const floorZ = surfaceZ(observation.support, box.centre);
    const [lowZ, highZ] = [floorZ + robotHeightM, topOf(box) + levelM];
    for (const { points } of observation.segments) {
      for (let i = 0; i < points.length / 3; i++) {
        if (points[3 * i + 2] < lowZ || points[3 * i + 2] > highZ) continue;
        const point = pointAt(points, i);
        const key = cellKey(point, cellM);
        if (!isNear(point) || point[2] <= (this.#points.get(key)?.[2] ?? -Infinity)) continue;
        if (probe.test(atHeight(point, floorZ + robotHeightM / 2)) === 'empty') this.#points.set(key, point);
      }
    }
  }

  /** Outside the box, only what goes on level with its top is the same thing: a chair does not take in its table. */
  #ownPoints({ box }: Placed): Vec3[] {
    const isInBox = nearBoxTest(box, cellM);
    const inBox = this.#points.values().filter(isInBox).toArray();
    const level = this.#points.values().filter((point) => !isInBox(point) && point[2] > topOf(box) - levelM);
    const buckets = Map.groupBy(level, (point) => cellKey(point, linkM));
    return [...inBox, ...takeLinked(inBox, buckets, linkM)];
  }
}
