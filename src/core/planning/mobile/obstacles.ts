// What a mobile robot avoids: the grid, the things that move, and the likely backs of things.
import { bottomOf, distanceToPolygon, footprint, length, planarDistance, plus, spanOf } from '../../geometry/index.ts';
import { heading, surfaceZ } from '../../geometry/index.ts';
import type { Vec3 } from '../../geometry/index.ts';
import { isOutOfView, PERCEPTION } from '../../perception/index.ts';
import { boxAt, isMover, isMoving, type Track } from '../../tracking/index.ts';
import type { Situation } from '../goals.ts';
import { gridPointsOf, pointsAround, predictionTime, prismOf, type Obstacles } from '../obstacles.ts';
import { PLANNING } from '../thresholds.ts';

const { minTimedSpeed, cellsAroundM } = PLANNING.movers;

const hasRole = ({ id }: Track, { target, obstacle, avoid }: Situation): boolean =>
  [target, obstacle, avoid].some((thing) => thing?.id === id);

function addStill(found: Obstacles, track: Track, situation: Situation): void {
  const { world, fixedFromBase, stampNs } = situation;
  const { radius } = situation.options.robot;
  const box = boxAt(track, predictionTime(track, stampNs));
  const isObstacle = track.id === situation.obstacle?.id;
  const edge = (size: Vec3): Vec3[] => pointsAround(footprint({ ...box, size }), radius / 3);
  const isHidden = (point: Vec3): boolean => world.groundAt(point) === 'hidden';
  const isBelowView = (point: Vec3): boolean =>
    isOutOfView(world.groundAt(point)) && planarDistance(point, fixedFromBase.translation) > radius;
  // A thing that has just stopped may stand on floor that was seen before it came.
  const isUnseen = (point: Vec3): boolean =>
    (world.groundAt(point) !== 'seen' || isMover(track)) && planarDistance(point, fixedFromBase.translation) > radius;
  // The grid may hold only the legs of a table, and nothing of a sheet of paper.
  if (track.sensed) found.prisms.push(prismOf(track, stampNs));
  else if (isObstacle || spanOf(box) <= PERCEPTION.maxPersonSpanM)
    found.guesses.push(...edge(box.size).filter(isUnseen));
  // The box of a large target may take in free floor in front of it.
  else if (hasRole(track, situation)) found.guesses.push(...edge(box.size).filter(isHidden));
  // The obstacle is passed closely, and its box is only an estimate where the floor is hidden, or below the view.
  if (isObstacle)
    found.guesses.push(
      ...edge(plus(box.size, [2, 2, 0], PLANNING.shadowRadii * radius)).filter(
        (point) => isHidden(point) || isBelowView(point),
      ),
    );
}

function addMoving(found: Obstacles, track: Track, situation: Situation): void {
  const { id, velocity } = track;
  const { radius } = situation.options.robot;
  const base = situation.fixedFromBase.translation;
  const stampNs = predictionTime(track, situation.stampNs);
  const box = boxAt(track, stampNs);
  const prism = prismOf(track, situation.stampNs);
  const fromItsWayM = distanceToPolygon(base, prism.outline);
  // A thing that has long been out of view has gone or has stopped, so waiting for it would never end.
  const isLost = stampNs < situation.stampNs;
  if (isLost && fromItsWayM < 2 * radius) {
    const edge = pointsAround(footprint(box), radius / 3);
    found.guesses.push(...edge.filter((point) => planarDistance(point, base) > 2 * radius));
    return;
  }
  const mover = { id, centre: box.centre, velocity, radiusM: spanOf(box) / 2 };
  const isTimed = length(velocity) > minTimedSpeed && !hasRole(track, situation) && !isLost;
  if (isTimed) {
    found.movers.push(mover);
    // A wall or a drop that it walks along is not its own.
    const isOwn = (point: Vec3): boolean => planarDistance(point, track.box.centre) < mover.radiusM + cellsAroundM;
    const own = new Set(situation.world.fresh.filter(isOwn));
    found.points = found.points.filter((point) => !own.has(point));
  } else if (fromItsWayM < radius) {
    found.movers.push(mover);
    found.prisms.push({ ...prism, outline: footprint(box) });
  } else found.prisms.push(prism);
}

/** A thing that is too near for the camera to see its foot may be wider down there, as a cone or an office chair is. */
function unseenFeetOf({ world, fixedFromBase, options }: Situation): Vec3[] {
  const { radius } = options.robot;
  const { widerM, ringPoints } = PLANNING.unseenFoot;
  const awayM = (point: Vec3): number => planarDistance(point, fixedFromBase.translation);
  const isUnseen = (point: Vec3): boolean => isOutOfView(world.groundAt(point));
  const ring = Array.from({ length: ringPoints }, (_, i) => heading((2 * Math.PI * i) / ringPoints));
  return world.occupied
    .filter((point) => awayM(point) < world.blindRadiusM + widerM && isUnseen(point))
    .flatMap((point) => ring.map((outwards) => plus(point, outwards, widerM)))
    .filter((point) => awayM(point) > radius && isUnseen(point));
}

export function obstaclesOf(situation: Situation): Obstacles {
  const { world, options, stampNs } = situation;
  const found: Obstacles = {
    points: gridPointsOf(situation),
    prisms: [],
    movers: [],
    guesses: unseenFeetOf(situation),
  };
  for (const track of world.tracks) {
    const box = boxAt(track, predictionTime(track, stampNs));
    if (bottomOf(box) > surfaceZ(world.support, box.centre) + options.robot.height) continue;
    // A large thing that seems to move, and is no part of the task, is a wall that is coming into view.
    const isWall = spanOf(box) > PERCEPTION.maxPersonSpanM && !hasRole(track, situation);
    if (isMoving(track) && !isWall) addMoving(found, track, situation);
    else addStill(found, track, situation);
  }
  return found;
}
