// Evidence of motion: space that was seen free and is now filled, or the reverse.
// A centroid is no such evidence, since the visible part of a still thing changes with the point of view.
import { spread } from '../geometry/arrays.ts';
import { angleBetween, distance, type Vec3 } from '../geometry/rigid.ts';
import type { Sight } from '../perception/cloud.ts';
import { DepthProbe } from '../perception/probe.ts';
import { TRACKING } from './thresholds.ts';

export type TimedSight = Sight & { stampNs: bigint };

/** Points of a thing's surface at one time. */
export interface Sampled {
  stampNs: bigint;
  samples: Vec3[];
}

const { keyframes, poseError, intervalNs } = TRACKING.evidence;

/** Compares an earlier frame with the present one, and allows for the error of the pose between them. */
class Comparison {
  readonly stampNs: bigint;
  readonly earlier: DepthProbe;
  readonly now: DepthProbe;

  constructor(then: TimedSight, now: TimedSight) {
    const [from, to] = [then.fixedFromOptical, now.fixedFromOptical];
    const errorRad =
      poseError.jitterRad +
      poseError.turnShare * angleBetween(from, to) +
      poseError.radPerM * distance(from.translation, to.translation);
    const cells = Math.min(poseError.maxCells, Math.ceil((errorRad * now.camera.fx) / now.depth.stride));
    const slack = { cells, rangeShare: poseError.rangeShare };
    [this.stampNs, this.earlier, this.now] = [then.stampNs, new DepthProbe(then, slack), new DepthProbe(now, slack)];
  }

  /** The larger of two shares: of the present samples that were free, and of the earlier ones that are free now. */
  changedShare(samples: Vec3[], past: readonly Sampled[]): number {
    const before = past.findLast(({ stampNs }) => stampNs <= this.stampNs);
    return Math.max(this.earlier.shareOf('empty', samples), before ? this.now.shareOf('empty', before.samples) : 0);
  }
}

/** Both are absent in the first moments. Slow motion shows only in `long`. */
export interface MotionEvidence {
  short?: Comparison;
  long?: Comparison;
  /** Whether a surface was at this point in one of the older frames. */
  wasThere(point: Vec3): boolean;
  /** The present frame is kept, so tracks keep their samples of it. */
  isKeyframe: boolean;
}

/** A few depth images of the last seconds. */
export class Keyframes {
  #sights: TimedSight[] = [];

  get isEmpty(): boolean {
    return this.#sights.length === 0;
  }

  add({ stampNs, camera, depth, fixedFromOptical }: TimedSight): MotionEvidence {
    // The colour image is left out, so that it is not kept in memory.
    const now = { stampNs, camera, depth, fixedFromOptical };
    const olderThan = (ageNs: bigint): TimedSight | undefined =>
      this.#sights.findLast((sight) => stampNs - sight.stampNs >= ageNs);
    const short = olderThan(intervalNs.short);
    const long = short && (olderThan(intervalNs.long) ?? this.#sights[0]);
    const older = this.#sights.filter((sight) => stampNs - sight.stampNs >= intervalNs.background);
    const probes = spread(older.length, keyframes.background).map((i) => new DepthProbe(older[i]));
    const isKeyframe = this.isEmpty || stampNs - this.#sights.at(-1)!.stampNs >= keyframes.stepNs;
    if (isKeyframe) this.#sights = [...this.#sights.slice(1 - keyframes.count), now];
    return {
      short: short && new Comparison(short, now),
      long: long && new Comparison(long, now),
      wasThere: (point) => probes.some((probe) => probe.shows(point)),
      isKeyframe,
    };
  }
}
