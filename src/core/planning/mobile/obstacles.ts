// What a mobile robot avoids: the grid, the things that move, and the likely backs of things.
import { bottomOf, distanceToPolygon, footprint, planarDistance, plus, spanOf } from '../../geometry/index.ts';
import { heading, longAxisOf, widthOf, surfaceZ } from '../../geometry/index.ts';
import type { Box, Vec3 } from '../../geometry/index.ts';
import { isOutOfView, PERCEPTION } from '../../perception/index.ts';
import { boxAt, isMover, isMoving, isWalking, type Track } from '../../tracking/index.ts';
import type { Situation } from '../goals.ts';
import { gridPointsOf, pointsAround, predictionTime, prismOf, type Mover, type Obstacles } from '../obstacles.ts';
import { mayBePerson } from '../people.ts';
import { PLANNING } from '../thresholds.ts';

const { minWidthM, atFarEnd } = PLANNING.movers;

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
  else if (isObstacle || (spanOf(box) <= PERCEPTION.maxPersonSpanM && !mayBePerson(track, world)))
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

/** People who walk abreast have one long box, and leave far more room than a circle round it would. */
function discsOf({ id, velocity }: Track, box: Box): Mover[] {
  const radiusM = Math.max(widthOf(box), minWidthM) / 2;
  const along = longAxisOf(box);
  const reachM = Math.max(0, spanOf(box) / 2 - radiusM);
  const eachWay = Math.round(reachM / radiusM + 0.25);
  return Array.from({ length: 2 * eachWay + 1 }, (_, i) => {
    const centre = plus(box.centre, along, eachWay && (reachM * (i - eachWay)) / eachWay);
    return { id, centre, velocity, radiusM };
  });
}

/** A track's box keeps the size of a group that has parted, so what is seen now counts, or else one person. */
function addTimed(found: Obstacles, track: Track, { world, stampNs }: Situation): void {
  // Someone who has long been out of view may be anywhere.
  if (predictionTime(track, stampNs) < stampNs) return;
  const box = world.segments.get(track.id)?.box ?? { ...track.box, size: [0, 0, 0] };
  found.movers.push(...discsOf(track, boxAt({ ...track, box }, stampNs)));
}

/** A slow thing, or one that the task must pass, closes all that it will cross. */
function addSwept(found: Obstacles, track: Track, situation: Situation): void {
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
  } else if (fromItsWayM < radius) {
    found.movers.push(...discsOf(track, box));
    found.prisms.push({ ...prism, outline: footprint(box) });
  } else found.prisms.push(prism);
}

/** A thing that is too near for the camera to see its foot may be wider down there, as a cone or an office chair is. */
function unseenFeetOf({ world, fixedFromBase, options }: Situation): Vec3[] {
  const { radius } = options.robot;
  const { widerM, ringPoints, minPersonM } = PLANNING.unseenFoot;
  const awayM = (point: Vec3): number => planarDistance(point, fixedFromBase.translation);
  const isUnseen = (point: Vec3): boolean => isOutOfView(world.groundAt(point));
  const ring = Array.from({ length: ringPoints }, (_, i) => heading((2 * Math.PI * i) / ringPoints));
  // People are no wider at their feet. A cone that stands near them is.
  const isTall = (point: Vec3): boolean => point[2] - surfaceZ(world.support, point) > minPersonM;
  const people = new Set([...world.passing, ...world.amongPeople.filter(isTall)]);
  return world.occupied
    .filter((point) => awayM(point) < world.blindRadiusM + widerM && isUnseen(point) && !people.has(point))
    .flatMap((point) => ring.map((outwards) => plus(point, outwards, widerM)))
    .filter((point) => awayM(point) > radius && isUnseen(point));
}

/** Someone who stands at the destination may leave before the robot comes, so it drives up to them. */
function peopleAtFarEnd({ world, destination, fixedFromBase, options: { robot } }: Situation): Vec3[] {
  if (!destination) return [];
  const { radii, seconds } = atFarEnd;
  const isFar = (cell: Vec3): boolean =>
    planarDistance(cell, fixedFromBase.translation) > radii * robot.radius + seconds * robot.speed;
  return world.amongPeople.filter(
    (cell) => planarDistance(cell, destination.translation) < radii * robot.radius && isFar(cell),
  );
}

export function obstaclesOf(situation: Situation): Obstacles {
  const { world, options, stampNs } = situation;
  const soonGone = new Set([...world.passing, ...peopleAtFarEnd(situation)]);
  const found: Obstacles = {
    points: gridPointsOf(situation).filter((point) => !soonGone.has(point)),
    prisms: [],
    movers: [],
    passing: world.passing,
    guesses: unseenFeetOf(situation),
  };
  for (const track of world.tracks) {
    const box = boxAt(track, predictionTime(track, stampNs));
    if (bottomOf(box) > surfaceZ(world.support, box.centre) + options.robot.height) continue;
    // A large thing that seems to move, and is no part of the task, is a wall that is coming into view.
    const isWall = spanOf(box) > PERCEPTION.maxPersonSpanM && !hasRole(track, situation);
    // Slow people change their way too often for it to be closed.
    const isTimed = isWalking(track) ? !hasRole(track, situation) : isMoving(track) && mayBePerson(track, world);
    if (isTimed) addTimed(found, track, situation);
    else if (isMoving(track) && !isWall) addSwept(found, track, situation);
    else addStill(found, track, situation);
  }
  return found;
}
