// A goal belongs to a thing, so it must not have a wall between it and that thing.
import { atHeight, distanceToPolygon, dot, level, minus, planarDistance, pointOffBox } from '../geometry/index.ts';
import type { Leg } from '../geometry/index.ts';
import type { Body, Goal, Situation } from './goals.ts';
import { hiddenWallsOf, wallsBesides } from './mobile/hidden-walls.ts';
import { roomAlong, type Obstacles } from './obstacles.ts';
import type { Placed } from './sides.ts';
import { PLANNING } from './thresholds.ts';

type SightTest = (goal: Goal) => boolean;

const { sightRadii } = PLANNING.goals;

const lineOfSight = (body: Body, halfHeightM: number): Body => ({
  ...body,
  radiusM: sightRadii.width * body.radiusM,
  halfHeightM,
});

/** The box of a thing that stands against a wall may reach into that wall, so the line starts in its middle. */
export function sightOfObstacle(obstacle: Placed, { world, fixedFromBase }: Situation, body: Body): SightTest {
  const { box, wallNormal } = obstacle;
  const walls = wallsBesides(obstacle, world);
  const eye = fixedFromBase.translation;
  const hidden = hiddenWallsOf(walls, eye, minus(box.centre, eye), world);
  const between = { points: [...walls, ...hidden], prisms: [] };
  return ({ position }) => {
    const isBehindItsWall = wallNormal && dot(minus(position, box.centre), wallNormal) < 0;
    const isInHiddenWall = hidden.some((point) => planarDistance(point, position) < body.radiusM);
    if (isBehindItsWall || isInHiddenWall) return false;
    return roomAlong(between, [box.centre, position], lineOfSight(body, Infinity), true) >= 0;
  };
}

export function sightOfTarget({ spec, target }: Situation, { points, prisms }: Obstacles, body: Body): SightTest {
  if (spec.end !== 'target') return () => true;
  const { id, box } = target!;
  // What the target stands on, or in, does not hide it.
  const others = prisms.filter((prism) => prism.id !== id && distanceToPolygon(box.centre, prism.outline) > 0);
  return ({ position }) => {
    if (planarDistance(position, box.centre) < 1e-3) return true;
    const nearTarget = pointOffBox(box, level(minus(position, box.centre)), sightRadii.endGap * body.radiusM);
    const leg: Leg = [atHeight(position, box.centre[2]), atHeight(nearTarget, box.centre[2])];
    return roomAlong({ points, prisms: others }, leg, lineOfSight(body, 0)) >= 0;
  };
}
