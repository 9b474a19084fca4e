// Evidence of motion: space that was seen free and is now filled, or the reverse.
// A centroid is no such evidence, since the visible part of a still thing changes with the point of view.
import { angleBetween, distance, spread, type Vec3 } from '../geometry/index.ts';
import { shareOf, type Probe, type Ranges } from '../perception/index.ts';
import { TRACKING } from './thresholds.ts';

/** Points of a thing's surface at one time. */
export interface Sampled {
  stampNs: bigint;
  samples: Vec3[];
}

const { keyframes, poseError, intervalNs } = TRACKING.evidence;

/** Compares an earlier frame with the present one, and allows for the error of the pose between them. */
class Comparison {
  readonly stampNs: bigint;
  readonly earlier: Probe;
  readonly now: Probe;

  constructor(then: Ranges, now: Ranges) {
    const angleRad =
      poseError.jitterRad +
      poseError.turnShare * angleBetween(then.fixedFromSensor, now.fixedFromSensor) +
      poseError.radPerM * distance(then.fixedFromSensor.translation, now.fixedFromSensor.translation);
    const slack = { angleRad, rangeShare: poseError.rangeShare };
    this.stampNs = then.stampNs;
    this.earlier = then.probe(slack);
    this.now = now.probe(slack);
  }

  /** The larger of two shares: of the present samples that were free, and of the earlier ones that are free now. */
  changedShare(samples: Vec3[], past: readonly Sampled[]): number {
    const before = past.findLast(({ stampNs }) => stampNs <= this.stampNs);
    return Math.max(shareOf('empty', samples, this.earlier), before ? shareOf('empty', before.samples, this.now) : 0);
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

/** Adds the present samples, and drops those that are older than any comparison needs. */
export function pastWith(now: Sampled, past: Sampled[], { long }: MotionEvidence): Sampled[] {
  const oldest = past.findLastIndex(({ stampNs }) => long && stampNs <= long.stampNs);
  return [...past.slice(Math.max(0, oldest)), now];
}

/** Some ranges of the last seconds. */
export class Keyframes {
  #kept: Ranges[] = [];

  get isEmpty(): boolean {
    return this.#kept.length === 0;
  }

  add(now: Ranges): MotionEvidence {
    const { stampNs } = now;
    const olderThan = (ageNs: bigint): Ranges | undefined =>
      this.#kept.findLast((old) => stampNs - old.stampNs >= ageNs);
    const short = olderThan(intervalNs.short);
    const long = short && (olderThan(intervalNs.long) ?? this.#kept[0]);
    const older = this.#kept.filter((old) => stampNs - old.stampNs >= intervalNs.background);
    const probes = spread(older.length, keyframes.background).map((i) => older[i].probe());
    const isKeyframe = this.isEmpty || stampNs - this.#kept.at(-1)!.stampNs >= keyframes.stepNs;
    if (isKeyframe) this.#kept = [...this.#kept.slice(1 - keyframes.count), now];
    return {
      short: short && new Comparison(short, now),
      long: long && new Comparison(long, now),
      wasThere: (point) => probes.some((probe) => probe.shows(point)),
      isKeyframe,
    };
  }
}
