// A transform tree with tf2's rules: no extrapolation, ten seconds of history for each edge, time 0 means "latest".
import { fault, isFault, type Fault, type Header, type Pose, type Xyz } from '../contracts/index.ts';
import { compose, fromPose, IDENTITY, interpolate, invert, normalised, type Rigid } from './rigid.ts';
import { conflictIn, describeOverwrite, differ, overwriteOf } from './tf-conflicts.ts';
import type { Conflict, Overwrite, Sample } from './tf-conflicts.ts';
import { stampToNs, toNs, toSeconds } from './time.ts';

export interface TransformStamped {
  header: Header;
  child_frame_id: string;
  transform: { translation: Xyz; rotation: Pose['orientation'] };
}

export interface Lookup {
  targetFromSource: Rigid;
  /** Zero if every edge between the two frames is static. */
  stampNs: bigint;
}

/** `early`: the data for that time may still arrive. */
export type TfFault = Fault & { early: boolean };

interface Edge {
  isStatic: boolean;
  /** Oldest first. */
  samples: Sample[];
}

const HISTORY_NS = toNs(10);
const MAX_SAMPLES = 20_000;
const MAX_FRAMES = 10_000;
/** A silence of a publisher is a pause if it is longer than both. */
const PAUSE = { minS: 0.5, minPeriods: 3 };

export const frameName = (id: string): string => id.replace(/^\//, '');
const tfFault = (detail: string, early = false): TfFault => ({ ...fault('no_transform', detail), early });

/** The index of the first sample later than the stamp. */
function indexAfter(samples: Sample[], stampNs: bigint): number {
  let low = 0;
  let high = samples.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (samples[middle].stampNs > stampNs) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The median over time, and not over messages, since these may come in bursts. */
function usualPeriodS(samples: Sample[]): number {
  const gapsS = samples.slice(1).map(({ stampNs }, i) => toSeconds(stampNs - samples[i].stampNs));
  let leftS = toSeconds(samples.at(-1)!.stampNs - samples[0].stampNs) / 2;
  return gapsS.sort((a, b) => a - b).find((gapS) => (leftS -= gapS) <= 0) ?? PAUSE.minS;
}

/** Nothing tells when in a pause of its publisher a frame moved, so a pose from there is a guess. */
function pauseAt(child: string, { samples }: Edge, stampNs: bigint): TfFault | undefined {
  const next = indexAfter(samples, stampNs);
  const [older, newer] = [samples[next - 1], samples[next]];
  if (!older || !newer || older.stampNs === stampNs) return undefined;
  const silenceS = toSeconds(newer.stampNs - older.stampNs);
  if (silenceS <= PAUSE.minS || !differ(older, newer)) return undefined;
  if (silenceS <= PAUSE.minPeriods * usualPeriodS(samples.slice(0, next))) return undefined;
  return tfFault(
    `TF ${older.parent} > ${child} paused for ${silenceS.toFixed(1)} s around the stamp ${toSeconds(stampNs).toFixed(2)}, and moved meanwhile; check its publisher.`,
  );
}

function sampleAt(child: string, { isStatic, samples }: Edge, stampNs: bigint): Sample | TfFault {
  if (isStatic || stampNs === 0n) return samples.at(-1)!;
  const next = indexAfter(samples, stampNs);
  const older = samples[next - 1];
  const newer = samples[next];
  if (older?.stampNs === stampNs) return older;
  if (!older || !newer) {
    const nearest = older ?? newer;
    const gapS = Math.abs(toSeconds(stampNs - nearest.stampNs));
    const advice =
      gapS > 60
        ? 'they run on different clocks: set use_sim_time to the same value on every node'
        : 'check its publisher and the clocks';
    const when = older ? `ends ${gapS.toFixed(2)} s before` : `starts ${gapS.toFixed(2)} s after`;
    return tfFault(
      `TF ${nearest.parent} > ${child} ${when} the stamp ${toSeconds(stampNs).toFixed(2)}; ${advice}.`,
      !newer,
    );
  }
  if (older.parent !== newer.parent) return older;
  const share = Number(stampNs - older.stampNs) / Number(newer.stampNs - older.stampNs);
  return { ...older, parentFromChild: interpolate(older.parentFromChild, newer.parentFromChild, share) };
}

export class TfBuffer {
  readonly #edges = new Map<string, Edge>();
  /** The last one of each child frame. */
  readonly #overwrites = new Map<string, Overwrite>();
  readonly #reported = new WeakSet<Overwrite>();

  /** Returns the reason if the transform is refused; the tree is then unchanged. */
  insert({ header, child_frame_id, transform }: TransformStamped, isStatic: boolean): string | undefined {
    const parent = frameName(header.frame_id);
    const child = frameName(child_frame_id);
    const { translation, rotation } = fromPose({ position: transform.translation, orientation: transform.rotation });
    const refused = (reason: string): string => `TF ${parent} > ${child} was ignored: ${reason}.`;
    if (!parent || !child || parent === child) return refused('it needs two different frame names');
    if (![...translation, ...rotation].every(Number.isFinite)) return refused('it contains NaN or infinity');
    if (Math.hypot(...rotation) < 1e-6) return refused('its quaternion is zero');

    let edge = this.#edges.get(child);
    if (edge?.samples.at(-1)!.parent !== parent && this.ancestors(parent).includes(child))
      return refused('it would close a loop');
    if (!edge && this.#edges.size >= MAX_FRAMES) return refused(`there are over ${MAX_FRAMES} frames`);
    const stampNs = isStatic ? 0n : stampToNs(header.stamp);
    const sample = { stampNs, parent, parentFromChild: { translation, rotation: normalised(rotation) } };
    if (edge) this.#noteOverwrite(child, edge, sample, isStatic);
    if (!edge || isStatic || edge.isStatic) this.#edges.set(child, (edge = { isStatic, samples: [] }));
    const { samples } = edge;
    if (samples.length > 0 && stampNs < samples.at(-1)!.stampNs - HISTORY_NS)
      return refused('it is over 10 s older than the newest');

    const at = indexAfter(samples, stampNs);
    if (samples[at - 1]?.stampNs === stampNs) samples[at - 1] = sample;
    else samples.splice(at, 0, sample);
    const oldestNs = samples.at(-1)!.stampNs - HISTORY_NS;
    while (samples[0].stampNs < oldestNs || samples.length > MAX_SAMPLES) samples.shift();
    return undefined;
  }

  /** Says so if two nodes seem to publish this frame's transform. An overwritten transform is reported only once. */
  takeConflict(child: string): Conflict | undefined {
    const text = conflictIn(child, this.#edges.get(child)?.samples ?? []);
    if (text) return { text, isCertain: true };
    const overwrite = this.#overwrites.get(child);
    if (!overwrite || this.#reported.has(overwrite)) return undefined;
    this.#reported.add(overwrite);
    return { text: describeOverwrite(child, overwrite), isCertain: overwrite.isRepeated };
  }

  /** For a clock that has jumped back. Static transforms are not sent again, so they stay. */
  clearDynamic(): void {
    for (const [child, edge] of this.#edges) if (!edge.isStatic) this.#edges.delete(child);
  }

  /** Drops the history of an edge if it has a sample later than the stamp. */
  forgetAfter(child: string, stampNs: bigint): void {
    if ((this.#edges.get(child)?.samples.at(-1)!.stampNs ?? 0n) > stampNs) this.#edges.delete(child);
  }

  /**
   * For a frame whose origin has just moved. What links it to its parent is dropped, but for a newest transform that
   * differs from the one at `beforeNs`, and so is about the new origin.
   */
  forgetOrigin(frame: string, beforeNs: bigint): void {
    const edge = this.#edges.get(frame);
    if (!edge || edge.isStatic) return;
    const old = edge.samples[Math.max(0, indexAfter(edge.samples, beforeNs) - 1)];
    const newest = edge.samples.at(-1)!;
    if (differ(old, newest)) edge.samples = [newest];
    else this.#edges.delete(frame);
  }

  frames(): string[] {
    return [...new Set([...this.#edges].flatMap(([child, { samples }]) => [samples.at(-1)!.parent, child]))];
  }

  /** The frame itself, then its parent and so on, as they were at the stamp. */
  ancestors(frame: string, stampNs = 0n): string[] {
    const chain = new Set([frame]);
    for (let edge = this.#edges.get(frame); edge;) {
      const index = stampNs === 0n ? -1 : Math.max(0, indexAfter(edge.samples, stampNs) - 1);
      const { parent } = edge.samples.at(index)!;
      if (chain.has(parent)) break;
      chain.add(parent);
      edge = this.#edges.get(parent);
    }
    return [...chain];
  }

  /** For placing a measurement. Unlike tf2, it does not interpolate across a pause. */
  lookupSensor(target: string, source: string, stampNs: bigint): Lookup | TfFault {
    const edges = this.#branches(target, source, stampNs)?.flat() ?? [];
    const pause = edges.map((child) => pauseAt(child, this.#edges.get(child)!, stampNs)).find(Boolean);
    return pause ?? this.lookup(target, source, stampNs);
  }

  lookup(target: string, source: string, stampNs: bigint): Lookup | TfFault {
    const branches = this.#branches(target, source, stampNs);
    if (!branches) return this.#unconnected(target, source);
    const newest = branches
      .flat()
      .map((child) => this.#edges.get(child)!)
      .filter((edge) => !edge.isStatic)
      .map((edge) => edge.samples.at(-1)!.stampNs);
    if (newest.length === 0) stampNs = 0n;
    else if (stampNs === 0n) stampNs = newest.reduce((a, b) => (a < b ? a : b));

    const commonFrom = [IDENTITY, IDENTITY];
    for (const [index, branch] of branches.entries()) {
      for (const child of branch) {
        const sample = sampleAt(child, this.#edges.get(child)!, stampNs);
        if (isFault(sample)) return sample;
        commonFrom[index] = compose(sample.parentFromChild, commonFrom[index]);
      }
    }
    return { targetFromSource: compose(invert(commonFrom[0]), commonFrom[1]), stampNs };
  }

  /** From each of the two frames up to their common ancestor. Edges above that need no data. */
  #branches(target: string, source: string, stampNs: bigint): string[][] | undefined {
    const fromTarget = this.ancestors(target, stampNs);
    const fromSource = this.ancestors(source, stampNs);
    const common = fromSource.find((frame) => fromTarget.includes(frame));
    if (common === undefined) return undefined;
    return [fromTarget, fromSource].map((chain) => chain.slice(0, chain.indexOf(common)));
  }

  #noteOverwrite(child: string, { isStatic: wasStatic, samples }: Edge, sample: Sample, isStatic: boolean): void {
    const replacesAll = isStatic || wasStatic;
    const earlier = replacesAll ? samples.at(-1) : samples[indexAfter(samples, sample.stampNs) - 1];
    if (!earlier || !(replacesAll || earlier.stampNs === sample.stampNs) || !differ(earlier, sample)) return;
    const last = this.#overwrites.get(child);
    this.#overwrites.set(child, overwriteOf({ ...earlier, isStatic: wasStatic }, { ...sample, isStatic }, last));
  }

  #unconnected(target: string, source: string): TfFault {
    const known = this.frames();
    const unknown = [target, source].find((frame) => !known.includes(frame));
    const cause =
      known.length === 0
        ? 'nothing has arrived on /tf or /tf_static'
        : unknown === undefined
          ? `they are in separate trees, under ${this.ancestors(target).at(-1)} and ${this.ancestors(source).at(-1)}`
          : `"${unknown}" is not among ${known.slice(0, 8).join(', ')}${known.length > 8 ? ' …' : ''}`;
    return tfFault(
      `TF does not connect ${target} to ${source}: ${cause}; publish the missing link, or set frames.*.`,
      true,
    );
  }
}
