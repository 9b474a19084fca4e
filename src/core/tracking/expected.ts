// Where each track should be in a new frame, and which segments show it there.
import { bottomOf, planarDistance, spanOf, topOf, toSeconds, type Box, type Vec3 } from '../geometry/index.ts';
import type { Segment } from '../perception/index.ts';
import { TRACKING } from './thresholds.ts';
import { boxAt, errorAt, isMover, samplesOf, type Track, type TrackingFrame } from './track.ts';

/** A track as predicted for this frame. */
export interface Expected {
  track: Track;
  box: Box;
  errorM: number;
  /** How far outside its box the thing may be. */
  reachM: number;
  isMover: boolean;
  /** It is known to be a separate thing, even when the ranges merge it with a neighbour. */
  isDistinct: boolean;
  /** From a point to the box; 0 inside. */
  distanceTo(point: Vec3): number;
}

const { gate, minVotes } = TRACKING.association;

export function expect(track: Track, isProtected: boolean, { stampNs, observation }: TrackingFrame): Expected {
  const box = boxAt(track, stampNs);
  const errorM = errorAt(track, stampNs);
  const cos = Math.cos(box.yawRad);
  const sin = Math.sin(box.yawRad);
  const bottom = bottomOf(box);
  const top = topOf(box);
  const { 0: centreX, 1: centreY } = box.centre;
  const { 0: lengthM, 1: widthM } = box.size;
  const sizeM = Math.min(Math.sqrt(Math.max(lengthM * widthM, spanOf(box) * box.size[2])), gate.maxSizeM);
  return {
    track,
    box,
    errorM,
    reachM:
      errorM +
      Math.min(
        gate.maxSpeedMps * toSeconds(stampNs - track.lastSeenNs),
        gate.sizeShare * Math.max(sizeM, observation.minThingM),
      ),
    isMover: isMover(track),
    isDistinct: isProtected || track.isPart || track.isDistinct || (isMover(track) && track.isConfirmed),
    distanceTo({ 0: x, 1: y, 2: z }) {
      const along = Math.max(0, Math.abs((x - centreX) * cos + (y - centreY) * sin) - lengthM / 2);
      const across = Math.max(0, Math.abs((y - centreY) * cos - (x - centreX) * sin) - widthM / 2);
      const up = Math.max(0, z - top, bottom - z);
      return Math.sqrt(along * along + across * across + up * up);
    },
  };
}

const isNear = (one: Expected, { box }: Segment): boolean =>
  planarDistance(one.box.centre, box.centre) < spanOf(one.box) + spanOf(box) + one.reachM;

/**
 * For each track, the number of samples that each segment shares with it. A still thing is known by its surface, since
 * the box of a corner or of a table holds other things too. A mover is known by its box.
 */
export function votesOf(
  expected: Expected[],
  segments: Segment[],
  { observation, probe }: TrackingFrame,
): Uint16Array[] {
  const segmentAt = new Uint16Array(observation.ranges.cellCount);
  for (const [index, { cells }] of segments.entries())
    for (let i = 0; i < cells.length; i++) segmentAt[cells[i]] = index + 1;
  return expected.map((one) => {
    const votes = new Uint16Array(segments.length);
    const isInside = (point: Vec3): boolean => one.distanceTo(point) < one.errorM;
    if (one.isMover) votes.set(segments.map((segment) => (isNear(one, segment) ? countInside(segment, isInside) : 0)));
    else
      for (const points of [one.track.samples, one.track.hiddenSamples])
        for (const point of points)
          if (probe.shows(point) && segmentAt[probe.cell] > 0) votes[segmentAt[probe.cell] - 1]++;
    return votes.map((count) => (count < minVotes ? 0 : count));
  });
}

/** An estimate of the number of its cells. */
function countInside(segment: Segment, isInside: (point: Vec3) => boolean): number {
  const samples = samplesOf(segment, 2 * TRACKING.samples);
  return (samples.filter(isInside).length * segment.cells.length) / samples.length;
}
