// The past does not show in a picture, so any past can be imagined for it.
import { between, distance, heading, headingRadOf, plus, scaled, shuffled, toNs } from '../../core/geometry/index.ts';
import type { Random, Vec3 } from '../../core/geometry/index.ts';
import type { Remembered } from '../../core/prompts/index.ts';
import { TRACKING, type Motion } from '../../core/tracking/index.ts';
import type { TrueScene, TrueThing } from '../dataset.ts';
import { NOW_NS } from '../memory.ts';
import { cameraPositionOf } from '../questions/choosing.ts';

/** A mover goes mostly across the picture, at this share of its range in a second. */
const MOVER = { minShare: 0.08, maxShare: 0.4, maxTurnRad: 1.1, otherMovesShare: 0.3 };
const SEEN_S = { min: 0.4, max: 2.4 };
/** A path bends, as a share of the speed for each second squared. */
const MAX_BEND = 0.3;

/** The first thing moves, and any other may. */
export function withMovers(scene: TrueScene, things: TrueThing[], random: Random): TrueThing[] {
  const acrossRad = headingRadOf(scene.baseFromOptical!);
  function velocityOf({ position }: TrueThing, index: number): Vec3 {
    if (index > 0 && random() > MOVER.otherMovesShare) return [0, 0, 0];
    const speedMps = between(random, MOVER.minShare, MOVER.maxShare) * distance(position!, cameraPositionOf(scene));
    const turnRad = MOVER.maxTurnRad * between(random, -1, 1) * random();
    return scaled(heading(acrossRad + turnRad), random() < 0.5 ? speedMps : -speedMps);
  }
  return things.map((thing, i) => ({ ...thing, velocity: velocityOf(thing, i) }));
}

export const reversed = (things: TrueThing[]): TrueThing[] =>
  things.map((thing) => ({ ...thing, velocity: scaled(thing.velocity!, -1) }));

export const someThingsOf = ({ things }: TrueScene, count: number, random: Random): TrueThing[] =>
  shuffled(random, things)
    .filter(({ position }) => position)
    .slice(0, count);

/** What the tracker would hold, had it watched these things. A still one may have been seen only just now. */
export function imaginedTracks(things: TrueThing[], random: Random): Remembered<Motion>[] {
  const watchedS = between(random, SEEN_S.min, SEEN_S.max);
  const isStillKnown = random() < 0.5;
  return things.map(({ name, position, velocity = [0, 0, 0] }) => {
    const seenS = isStillKnown || velocity.some(Boolean) ? watchedS : 0;
    const steps = Number(toNs(seenS) / TRACKING.trajectory.stepNs);
    const centre = position!;
    const bend = scaled(heading(between(random, -Math.PI, Math.PI)), MAX_BEND * random() * Math.hypot(...velocity));
    const trajectory = Array.from({ length: steps + 1 }, (_, i) => {
      const agoS = seenS * (1 - i / Math.max(1, steps));
      return { stampNs: NOW_NS - toNs(agoS), centre: plus(plus(centre, velocity, -agoS), bend, agoS ** 2) };
    });
    const seen = { firstSeenNs: NOW_NS - toNs(seenS), lastSeenNs: NOW_NS };
    return { name, track: { box: { centre, size: [0, 0, 0], yawRad: 0 }, velocity, trajectory, ...seen } };
  });
}
