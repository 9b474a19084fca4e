// Pairs colour with depth by stamp.
import { toSeconds } from '../../core/geometry/index.ts';

export interface Stamped<Message> {
  stampNs: bigint;
  message: Message;
}

export type Stream = 'color' | 'depth';

const QUEUE_LENGTH = 8;
/** After this many frames without a pair, the last pair no longer shows that the stamps agree. */
const MAX_UNPAIRED = 40;
/** The number of frames that a stream needs to show whether any were lost. */
const MIN_FRAMES = 3;

const gapsS = (stampsNs: bigint[]): number[] => stampsNs.slice(1).map((stampNs, i) => toSeconds(stampNs - stampsNs[i]));

export class Pairing<Message> {
  /** Depth stamp minus colour stamp, for the closest two unpaired frames since the last pair. */
  #nearestS?: number;
  #hasPaired = false;
  /** The latest frames since the last pair. */
  #unpaired: { stream: Stream; stampNs: bigint }[] = [];
  readonly #queues: Record<Stream, Stamped<Message>[]> = { color: [], depth: [] };
  readonly #last: Partial<Record<Stream, { stampNs: bigint; periodS: number }>> = {};

  /** Returns the pair that a message completes, and the stamps of colour frames that can no longer be paired. */
  add(
    stream: Stream,
    arrival: Stamped<Message>,
    maxSkewS: number,
  ): { pair?: Record<Stream, Stamped<Message>>; unpaired: bigint[] } {
    const last = this.#last[stream];
    this.#last[stream] = {
      stampNs: arrival.stampNs,
      periodS: last ? toSeconds(arrival.stampNs - last.stampNs) : Infinity,
    };
    const queues = this.#queues;
    const otherStream = stream === 'color' ? 'depth' : 'color';
    const gapS = (other: Stamped<Message>): number => Math.abs(toSeconds(other.stampNs - arrival.stampNs));
    const nearest = queues[otherStream].toSorted((a, b) => gapS(a) - gapS(b)).at(0);
    // A gap over half a period is refused: otherwise one lost frame would shift every later pair by one frame.
    const periodS = Math.min(this.#last.color?.periodS ?? Infinity, this.#last.depth?.periodS ?? Infinity);
    const found =
      nearest && (stream === 'color' ? { color: arrival, depth: nearest } : { color: nearest, depth: arrival });

    if (found && gapS(nearest) <= Math.min(maxSkewS, 0.55 * periodS)) {
      const unpaired = queues.color
        .filter(({ stampNs }) => stampNs < found.color.stampNs)
        .map(({ stampNs }) => stampNs);
      for (const each of ['color', 'depth'] as const)
        queues[each] = queues[each].filter(({ stampNs }) => stampNs > found[each].stampNs);
      this.#nearestS = undefined;
      this.#hasPaired = true;
      this.#unpaired = [];
      return { pair: found, unpaired };
    }
    if (found && gapS(nearest) < Math.abs(this.#nearestS ?? Infinity))
      this.#nearestS = toSeconds(found.depth.stampNs - found.color.stampNs);
    this.#unpaired = [...this.#unpaired.slice(1 - MAX_UNPAIRED), { stream, stampNs: arrival.stampNs }];
    queues[stream].push(arrival);
    const overflow = queues[stream].splice(0, Math.max(0, queues[stream].length - QUEUE_LENGTH));
    return { unpaired: stream === 'color' ? overflow.map(({ stampNs }) => stampNs) : [] };
  }

  /** Depth stamp minus colour stamp, if this offset is why they do not pair. Undefined if lost frames explain it. */
  get skewS(): number | undefined {
    const skewS = this.#nearestS;
    if (skewS === undefined || (this.#hasPaired && this.#unpaired.length < MAX_UNPAIRED)) return undefined;
    const [color, depth] = (['color', 'depth'] as const).map((each) =>
      this.#unpaired.filter(({ stream }) => stream === each).map(({ stampNs }) => stampNs),
    );
    if (Math.min(color.length, depth.length) < MIN_FRAMES) return undefined;
    const gaps = [color, depth].map(gapsS);
    const mayBeLostFrames = gaps.some((all) => Math.max(...all) > Math.max(1.4 * Math.min(...all), Math.abs(skewS)));
    if (!mayBeLostFrames) return skewS;
    // Lost frames cause offsets of whole periods, so a shorter offset that repeats is a real skew.
    const withSameSkew = color.filter((colorNs) =>
      depth.some((depthNs) => Math.abs(toSeconds(depthNs - colorNs) / skewS - 1) < 0.1),
    );
    return withSameSkew.length > 2 * MIN_FRAMES && Math.abs(skewS) < 0.8 * Math.min(...gaps.flat()) ? skewS : undefined;
  }

  /** Drops the colour frames that are waiting, and returns their stamps. */
  flush(): bigint[] {
    return this.#queues.color.splice(0).map(({ stampNs }) => stampNs);
  }
}
