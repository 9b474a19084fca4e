// Describes the remembered things to the model.
import { degrees, distance, dot, minus, planarDistance, scaled, toNs, toSeconds } from '../geometry/index.ts';
import type { Upright, Vec3 } from '../geometry/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { boxAt, isMoving, isSpeedKnown } from '../tracking/index.ts';
import type { BearingSighting, LabelStore, Motion, Track } from '../tracking/index.ts';
import { PROMPTS } from './thresholds.ts';

/** A thing with neither a track nor bearings is left out of the block. */
export interface Remembered<Tracked extends Motion = Track> {
  name: string;
  track?: Tracked;
  /** The everyday label of a thing that has only a number. */
  looksLike?: string;
  /** Its track has ended, and is as it was last seen. */
  isLost?: boolean;
  /** For a thing with no range, oldest first. */
  bearings?: BearingSighting[];
}

const AS_IN_PICTURE = 'Distances are in metres from me. Ahead and left are as in this picture.';
const UNKNOWN_SPEED = 'speed not known yet';
const { maxTokens, maxUnnamedStill, pastS, minPathM, fineRangeM } = PROMPTS.memory;

export const remembered = (track: Track, labels: LabelStore): Remembered => ({
  track,
  name: labels.labelOf(track.id) || `object ${track.id}`,
  looksLike: labels.labelOf(track.id) ? undefined : labels.bestLabelOf(track.id)?.label,
});

/** `first`, and then the rest of the memory: what moves, what has a name, what had one, and what is nearest. */
export function mostRelevant(
  first: Remembered[],
  { tracks, visible, frame }: WorldModel,
  labels: LabelStore,
): Remembered[] {
  const rangeM = ({ box }: Track): number => distance(box.centre, frame.fixedFromBase.translation);
  const kindOf = (track: Track): 'moving' | 'named' | 'other' =>
    isMoving(track) ? 'moving' : labels.labelOf(track.id) ? 'named' : 'other';
  const others = tracks
    .filter(({ id }) => !first.some(({ track }) => track?.id === id))
    .sort((a, b) => rangeM(a) - rangeM(b));
  const { moving = [], named = [], other = [] } = Object.groupBy(others, kindOf);
  const nearest = other.filter(({ id, isConfirmed }) => isConfirmed && visible.has(id)).slice(0, maxUnnamedStill);
  const sighted = [...labels.bearings].map(([name, bearings]) => ({ name, bearings }));
  const lost = [...labels.lost].map(([name, { track }]) => ({ name, track, isLost: true }));
  const untracked = [...sighted, ...lost.filter(({ name }) => !labels.bearings.has(name))];
  return [
    ...first.map((thing) => (thing.track ? thing : (untracked.find(({ name }) => name === thing.name) ?? thing))),
    ...[...moving, ...named].map((track) => remembered(track, labels)),
    ...untracked.filter(({ name }) => !first.some((thing) => thing.name === name)),
    ...nearest.map((track) => remembered(track, labels)),
  ];
}

/**
 * For a yes-or-no question about `asked`. A small model says yes to any name that it has just read, and more often
 * after a long block. So the `kept` first things and those that move keep their names, unless they share a word with
 * the question. Other named things get their numbers, and still things with no name are left out.
 */
export function forYesOrNo(things: Remembered[], asked: string[], kept: number): Remembered[] {
  const words = new Set(asked.flatMap((name) => name.split(' ')));
  return things.flatMap((labelled, i) => {
    const thing = { ...labelled, looksLike: undefined };
    const { name, track, isLost } = thing;
    const numbered = track ? `object ${track.id}` : 'another object';
    const isMinor = i >= kept && track && !isLost && !isMoving(track);
    if (isMinor && name === numbered) return [];
    return isMinor || name.split(' ').some((word) => words.has(word)) ? { ...thing, name: numbered } : thing;
  });
}

/** Most tokenizers give each digit and each mark a token, and a common word one. */
export const tokensIn = (text: string): number => text.match(/\p{L}{1,6}|\S|\n/gu)?.length ?? 0;

/** `things` come most relevant first, and those past the token budget are left out. */
export function blockUnder(
  heading: string,
  things: Remembered<Motion>[],
  { eye, ahead, left }: Pick<Upright, 'eye' | 'ahead' | 'left'>,
  stampNs: bigint,
): string {
  const leftward = (vector: Vec3): number => dot(vector, left);
  const ago = (pastNs: bigint): string => `${Math.round(toSeconds(stampNs - pastNs) * 10) / 10} s ago`;
  function place(point: Vec3): string {
    const far = dot(minus(point, eye), ahead);
    const across = leftward(minus(point, eye));
    const digits = Math.hypot(far, across) < fineRangeM ? 2 : 1;
    return `${Math.abs(far).toFixed(digits)} ${far < 0 ? 'behind' : 'ahead'}, ${Math.abs(across).toFixed(digits)} ${across < 0 ? 'right' : 'left'}`;
  }

  function bearing({ ray, stampNs: seenNs }: BearingSighting): string {
    const when = seenNs < stampNs ? `${ago(seenNs)} ` : '';
    if (!ray) return `${when}in view`;
    const angleDeg = degrees(Math.atan2(leftward(ray), dot(ray, ahead)));
    return `${when}${Math.abs(angleDeg).toFixed(0)} degrees ${angleDeg < 0 ? 'right' : 'left'}`;
  }

  function path({ trajectory }: Motion): Motion['trajectory'] {
    const points = pastS.flatMap(
      (seconds) => trajectory.find((point) => stampNs - point.stampNs <= toNs(seconds)) ?? [],
    );
    return [...new Set(points)].filter((point) => point.stampNs < stampNs);
  }

  function motion(track: Motion): string[] {
    const past = path(track);
    const hasPath =
      isMoving(track) ||
      (track.lastMovedNs && past.some(({ centre }) => planarDistance(centre, track.box.centre) > minPathM));
    const places = hasPath ? past.map((point) => `${ago(point.stampNs)} ${place(point.centre)}`) : [];
    if (!isMoving(track)) return [...places, isSpeedKnown(track) ? 'still' : UNKNOWN_SPEED];
    const away = dot(track.velocity, ahead);
    const across = leftward(track.velocity);
    const way = Math.abs(across) > Math.abs(away) ? (across > 0 ? 'left' : 'right') : away > 0 ? 'away' : 'closer';
    const speed = `moving ${way} at ${Math.hypot(away, across).toFixed(1)} m/s`;
    return [...places, speed, `in 1 s ${place(boxAt(track, stampNs + toNs(1)).centre)}`];
  }

  function factsOf({ track, isLost, bearings }: Remembered<Motion>): string[] {
    if (bearings) return [...bearings.toReversed().map(bearing), 'distance not known', UNKNOWN_SPEED];
    if (!track) return [];
    if (isLost) return ['not in view', `${ago(track.lastSeenNs)} ${place(track.box.centre)}`];
    return [place(boxAt(track, stampNs).centre), ...motion(track)];
  }

  let block = heading;
  for (const thing of things) {
    const facts = factsOf(thing);
    const longer = `${block}\n${thing.name}${thing.looksLike ? ` (${thing.looksLike})` : ''}: ${facts.join('; ')}`;
    if (facts.length > 0 && tokensIn(longer) <= maxTokens) block = longer;
  }
  return block;
}

/** With directions as in the picture. A mirrored picture gets a mirrored block. */
export function memoryBlock(things: Remembered<Motion>[], upright: Upright, stampNs: bigint, mirror = false): string {
  return blockUnder(AS_IN_PICTURE, things, { ...upright, left: scaled(upright.left, mirror ? -1 : 1) }, stampNs);
}
