// What moves in a room besides the robot: people, and an obstacle that slides.
import { plus } from '../../src/core/geometry/rigid.ts';
import type { Part } from '../solids.ts';
import type { FloorPose } from './robot.ts';
import type { Point, Room, Walker } from './room.ts';

export interface Person extends Walker {
  at: Point;
  waitedS: number;
}

export const peopleOf = ({ walkers }: Room): Person[] =>
  walkers.map((walker) => ({ ...walker, at: walker.from, waitedS: 0 }));

/** Walks to and fro. Someone who finds the robot in the way stops, waits, and turns back. */
export function walk(person: Person, robot: FloorPose, nowS: number, stepS: number): void {
  if (nowS < person.startS) return;
  const dx = person.to[0] - person.at[0];
  const dy = person.to[1] - person.at[1];
  const remainingM = Math.hypot(dx, dy);
  const ahead = (metres: number): Point => [
    person.at[0] + (dx * metres) / remainingM,
    person.at[1] + (dy * metres) / remainingM,
  ];
  const [x, y] = ahead(0.35);
  const isBlocked = Math.hypot(x - robot.x, y - robot.y) < 0.65;
  person.waitedS = isBlocked ? person.waitedS + stepS : 0;
  if (remainingM < 0.15 || person.waitedS > 2)
    Object.assign(person, { from: person.to, to: person.from, waitedS: 0, startS: nowS + 1.5 });
  else if (!isBlocked) person.at = ahead(person.speed * stepS);
}

/** Everything in the room, where it is now. */
export function solidsAt({ solids, slide, task, crowdAt }: Room, people: Person[], nowS: number): Part[] {
  function slid(solid: Part): Part {
    if (!slide || solid.name !== task.obstacle) return solid;
    const movedS = Math.max(0, Math.min(slide.durationS, nowS - slide.startS));
    return { ...solid, centre: plus(solid.centre, slide.velocity, movedS) };
  }
  const bodyOf = (at: Point): Part => ({
    name: 'person',
    shape: 'cylinder',
    centre: [...at, 0.85],
    size: [0.4, 0.4, 1.7],
  });
  return [...solids.map(slid), ...[...people.map(({ at }) => at), ...(crowdAt?.(nowS) ?? [])].map(bodyOf)];
}
