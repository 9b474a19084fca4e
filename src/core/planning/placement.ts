// Where an arm may put a thing down: in or on another, next to it, or between two. A spot is the carried thing's centre.
import { fault, type Fault } from '../contracts/index.ts';
import { atHeight, heading, leftOf, lerp, level, minus, planarDistance, plus, pointOffBox } from '../geometry/index.ts';
import {
  median,
  nearBoxTest,
  reachAlong,
  spanOf,
  surfaceZ,
  topOf,
  widthOf,
  yawOf,
  type Box,
  type Vec3,
} from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { samplesOf, type Track } from '../tracking/index.ts';
import { ringOf, type Body, type Situation, type Spot } from './goals.ts';
import { PLANNING } from './thresholds.ts';

export type PlaceRelation = 'in' | 'on' | 'next to' | 'between';

const {
  points: pointCount,
  stepsAcross,
  minProbeM,
  flatM,
  minHollowM,
  liftM,
  penaltyPerM,
  unsampledShare,
  minSupportSpanM,
} = PLANNING.placement;

/** A round thing does not fill the corners of its box, so its points give its radius. */
export function carriedBodyOf({ target, world, options }: Situation): Body {
  const { id, box } = target!;
  const [length, width, height] = box.size;
  const track = world.tracks.find((one) => one.id === id)!;
  const reachM = Math.max(spanOf(box) / 2, ...track.samples.map((point) => planarDistance(point, track.box.centre)));
  const radiusM = Math.min(Math.hypot(length, width) / 2, reachM * (1 + unsampledShare));
  return { radiusM, halfHeightM: height / 2, speed: options.robot.speed };
}

/** Depth may split a cup into pieces, and they go with it, as does what is in it. */
export function isCarried({ id, box }: Track, { spec, target }: Situation): boolean {
  if (spec.end !== 'placement') return false;
  return (
    id === target!.id || (spanOf(box) <= spanOf(target!.box) && nearBoxTest(target!.box, target!.errorM)(box.centre))
  );
}

/** The box of a table that was named holds all that stands on it, so only what rises from it is in the way. */
export function raisedPartOfSupport({ id, box, samples }: Track, world: WorldModel): Vec3[] | undefined {
  const heightOf = (point: Vec3): number => point[2] - surfaceZ(world.support, point);
  const isSupport = spanOf(box) > minSupportSpanM && median(samples.map(heightOf)) < minHollowM;
  return isSupport ? surfacePointsOf(id, world).filter((point) => heightOf(point) > minHollowM) : undefined;
}

const feetOf = (centre: Vec3, { radiusM }: Body): Vec3[] =>
  [0, 1, 2, 3].map((i) => plus(centre, heading((i * Math.PI) / 2), radiusM / 2));

/** A thing is put down only on a surface that has been seen. */
export function spotOnSupport(point: Vec3, penaltyM: number, body: Body, world: WorldModel): Spot {
  const isSupported = feetOf(point, body).every((foot) => world.groundAt(foot) === 'seen');
  const position = atHeight(point, surfaceZ(world.support, point) + body.halfHeightM);
  return { position, penaltyM: isSupported ? penaltyM : Infinity };
}

/** The measured points of a thing. Its box would close a bowl, and put a seat as high as its back. */
export function surfacePointsOf(id: number, { visible, tracks }: WorldModel): Vec3[] {
  const segment = visible.get(id);
  return segment ? samplesOf(segment, pointCount) : tracks.find((track) => track.id === id)!.samples;
}

/** -Infinity if nothing was measured there. */
const topNear = (points: Vec3[], at: Vec3, radiusM: number): number =>
  points.reduce((top, point) => (point[2] > top && planarDistance(point, at) <= radiusM ? point[2] : top), -Infinity);

/** Over a box, with its middle among them, and at least `insetM` from its edges. */
function pointsOver({ centre, size, yawRad }: Box, insetM: number): Vec3[] {
  const along = heading(yawRad);
  const shares = Array.from({ length: stepsAcross }, (_, i) => (2 * i) / (stepsAcross - 1) - 1);
  const [alongM, acrossM] = size.map((metres) => Math.max(0, metres / 2 - insetM));
  const points = shares.flatMap((x) =>
    shares.map((y) => plus(plus(centre, along, x * alongM), leftOf(along), y * acrossM)),
  );
  return points.sort((a, b) => planarDistance(a, centre) - planarDistance(b, centre));
}

function spotsOnOrIn(relation: 'on' | 'in', situation: Situation, surface: Vec3[]): Spot[] {
  const { world, target, obstacle } = situation;
  const { box } = obstacle!;
  const body = carriedBodyOf(situation);
  const probeM = Math.max(minProbeM, body.radiusM / 3);
  const floorZ = (at: Vec3): number => (world.groundAt(at) === 'seen' ? surfaceZ(world.support, at) : -Infinity);
  const topAt = (at: Vec3, radiusM: number): number => Math.max(topNear(surface, at, radiusM), floorZ(at));

  return pointsOver(box, widthOf(target!.box) / 2).flatMap((point) => {
    const restZ = topAt(point, body.radiusM * (1 + PLANNING.placement.roomRadii));
    const isFlat = feetOf(point, body).every((foot) => topAt(foot, probeM) > restZ - flatM);
    const middleZ = topAt(point, probeM);
    const fits = relation === 'on' ? isFlat : middleZ < topOf(box) - minHollowM;
    // The bottom of a deep container may be hidden, and the thing is then let go at the rim.
    const bottomZ = middleZ > -Infinity ? restZ : topOf(box);
    const position = atHeight(point, bottomZ + body.halfHeightM + liftM);
    return fits ? { position, penaltyM: penaltyPerM * planarDistance(point, box.centre) } : [];
  });
}

function spotsNextTo(situation: Situation): Spot[] {
  const { spec, world, obstacle, fixedFromBase } = situation;
  const { box } = obstacle!;
  const body = carriedBodyOf(situation);
  const ring = ringOf(level(minus(box.centre, fixedFromBase.translation)));
  const points = ring.map((yawRad) => pointOffBox(box, heading(yawRad), body.radiusM + spec.standoffM));
  return points.map((point) => spotOnSupport(point, 0, body, world));
}

/** The middle of the gap, and places off it that are still between the two. */
function spotsBetween(situation: Situation): Spot[] {
  const first = situation.obstacle!.box;
  const second = situation.avoid!.box;
  const along = level(minus(second.centre, first.centre));
  const from = plus(first.centre, along, reachAlong(first, along));
  const to = plus(second.centre, along, -reachAlong(second, along));
  const middle = lerp(from, to, 0.5);
  const acrossM = Math.min(spanOf(first), spanOf(second));
  const gap: Box = {
    centre: middle,
    size: [planarDistance(from, to), acrossM, 0],
    yawRad: yawOf(along),
  };
  const body = carriedBodyOf(situation);
  return pointsOver(gap, 0).map((point) =>
    spotOnSupport(point, penaltyPerM * planarDistance(point, middle), body, situation.world),
  );
}

/** `surface` is that of the obstacle, which is the thing to put the target in, on or next to. */
export function spotsToPut(relation: PlaceRelation, situation: Situation, surface: Vec3[]): Spot[] | Fault {
  if (relation === 'next to') return spotsNextTo(situation);
  if (relation === 'between') return spotsBetween(situation);
  // The back of a thing is not seen, so its least size may be too small.
  const carriedM = median([...situation.target!.box.size]);
  const openingM = widthOf(situation.obstacle!.box);
  const sizes = `The target is ${carriedM.toFixed(2)} m wide, and the container only ${openingM.toFixed(2)} m`;
  if (relation === 'in' && carriedM >= openingM) return fault('blocked', `${sizes}; choose another.`);
  const spots = spotsOnOrIn(relation, situation, surface);
  if (spots.length > 0) return spots;
  const lacks = relation === 'in' ? 'opening from above' : 'level surface that is large enough';
  return fault('blocked', `The thing to put the target ${relation} shows no ${lacks}; clear it, or choose another.`);
}
