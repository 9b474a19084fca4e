// Which side one thing is of another, from a viewpoint. Swapping the two always gives the opposite sides.
import { isFault, type Fault, type PassingSide } from '../contracts/index.ts';
import { distanceToPolygon, dot, footprint, level, minus, planarDistance, plus, rotate } from '../geometry/index.ts';
import type { Vec3 } from '../geometry/index.ts';
import { uprightOfFrame } from '../perception/index.ts';
import { measureSide, type Placed } from '../planning/index.ts';
import { forwardOf } from '../tasks/index.ts';
import type { Moment } from './moment.ts';
import { QUESTIONS } from './thresholds.ts';

export interface Viewpoint {
  /** For a sentence: "as the robot sees it". */
  words: string;
  at: Vec3;
  ahead: Vec3;
  /** Left and right are of the line from `at` to the things, and not of `ahead`. */
  turnsToThings: boolean;
  /** For a camera, in whose picture a thing's height also moves it sideways. */
  opticalAxis?: Vec3;
}

export interface Relation {
  /** Each is set only if the offset exceeds its error. */
  across?: PassingSide;
  along?: 'front' | 'behind';
  /** The offset across is so small that `along` is the whole answer. */
  isInLine: boolean;
}

export function viewpointNamed(name: string, { world, robot }: Moment): Viewpoint | Fault {
  const { fixedFromBase, fixedFrom } = robot;
  const forward = level(rotate(fixedFromBase, [1, 0, 0]));
  if (name === 'robot')
    return { words: 'as the robot sees it', at: fixedFromBase.translation, ahead: forward, turnsToThings: true };
  if (name === 'camera') {
    const { eye, ahead, overhead } = uprightOfFrame(world.frame);
    const opticalAxis = overhead ? undefined : rotate(world.frame.fixedFromOptical, [0, 0, 1]);
    return { words: 'as the camera sees it', at: eye, ahead, turnsToThings: !overhead, opticalAxis };
  }
  const ahead = forwardOf(name, { now: { world, fixedFrom }, axis: forward });
  if (isFault(ahead)) return ahead;
  return { words: `seen from ${name}`, at: fixedFrom.get(name)!.translation, ahead, turnsToThings: false };
}

/** A task fixes its line when it starts, and a question about its own things must get the same side. */
export function viewpointOfTask(ids: number[], { task, robot }: Moment): Viewpoint | undefined {
  const obstacle = task?.things?.get('obstacle');
  if (!task?.constraint || obstacle?.state !== 'tracked' || !ids.includes(obstacle.id)) return undefined;
  if (ids.length < 2 || !ids.every((id) => task.inUse.has(id))) return undefined;
  const at = robot.fixedFromBase.translation;
  return { words: 'seen from where the task began', at, ahead: task.constraint.axis, turnsToThings: false };
}

/** The level direction whose left and right are meant, for a thing at this point. */
export const axisTo = (point: Vec3, { at, ahead, turnsToThings }: Viewpoint): Vec3 =>
  turnsToThings && planarDistance(point, at) > 0 ? level(minus(point, at)) : ahead;

/** As far ahead of a level camera as it is deep in the real one's picture, and so at the same place across that. */
function levelled(thing: Placed, { at, ahead, opticalAxis }: Viewpoint): Placed {
  if (!opticalAxis) return thing;
  const offset = minus(thing.box.centre, at);
  const centre = plus(thing.box.centre, ahead, dot(offset, opticalAxis) - dot(offset, ahead));
  return { ...thing, box: { ...thing.box, centre } };
}

function relationAlong(thing: Placed, anchor: Placed, axis: Vec3, beyondM: number): Relation {
  const { side, isDecisive, isInLine, offset } = measureSide(thing, anchor, axis);
  const acrossM = Math.sqrt(Math.max(0, offset[0] ** 2 + offset[1] ** 2 - beyondM ** 2));
  const leastM = Math.max(Math.hypot(thing.errorM, anchor.errorM), QUESTIONS.minDirectionShare * acrossM);
  const along = Math.abs(beyondM) > leastM ? (beyondM > 0 ? 'behind' : 'front') : undefined;
  return { across: isDecisive ? side : undefined, along, isInLine };
}

const isOver = (a: Placed, b: Placed): boolean => distanceToPolygon(a.box.centre, footprint(b.box)) === 0;

export function relationBetween(thing: Placed, anchor: Placed, viewpoint: Viewpoint): Relation {
  const { at, ahead, turnsToThings } = viewpoint;
  // A cup on a table is neither in front of it nor behind it.
  const isStacked = isOver(thing, anchor) || isOver(anchor, thing);
  if (!turnsToThings)
    return relationAlong(thing, anchor, ahead, isStacked ? 0 : dot(minus(thing.box.centre, anchor.box.centre), ahead));

  const isBetween = dot(level(minus(thing.box.centre, at)), level(minus(anchor.box.centre, at))) < 0;
  const rangeM = ({ box }: Placed): number => planarDistance(box.centre, at);
  const beyondM = isStacked || isBetween ? 0 : rangeM(thing) - rangeM(anchor);
  const pair = [thing, anchor].map((one) => levelled(one, viewpoint));
  const [near, far] = pair.toSorted((a, b) => rangeM(a) - rangeM(b));
  // The line goes through the nearer thing, whose error grows along it.
  const blurred = { ...near, errorM: (near.errorM * rangeM(far)) / (rangeM(near) || rangeM(far)) };
  const [first, second] = pair.map((one) => (one === near ? blurred : one));
  return relationAlong(first, second, axisTo(near.box.centre, viewpoint), beyondM);
}

/** Of the viewpoint itself, whose front is ahead of it. */
export function relationToViewpoint(thing: Placed, { at, ahead }: Viewpoint): Relation {
  const origin: Placed = { id: 0, box: { centre: at, size: [0, 0, 0], yawRad: 0 }, errorM: 0 };
  return relationAlong(thing, origin, ahead, -dot(minus(thing.box.centre, at), ahead));
}
