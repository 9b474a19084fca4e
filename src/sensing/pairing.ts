// Pairs colour with depth by stamp.
import { toSeconds } from '../geometry/time.ts';

export interface Stamped<Message> {
  stampNs: bigint;
  message: Message;
}

export type Stream = 'color' | 'depth';

const QUEUE_LENGTH = 8;

export class Pairing<Message> {
  /** Depth's stamp minus colour's, for the nearest two that did not pair since the last two that did. */
  skewS?: number;
  readonly #queues: Record<Stream, Stamped<Message>[]> = { color: [], depth: [] };
  readonly #last: Partial<Record<Stream, { stampNs: bigint; periodS: number }>> = {};

  /** Returns the pair that a message completes, and the colour stamps that have lost their chance. */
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
    // Beyond half a period there is a nearer partner, and one lost frame would put every later pair off by one.
    const periodS = Math.min(this.#last.color?.periodS ?? Infinity, this.#last.depth?.periodS ?? Infinity);
    const found =
      nearest && (stream === 'color' ? { color: arrival, depth: nearest } : { color: nearest, depth: arrival });

    if (found && gapS(nearest) <= Math.min(maxSkewS, 0.55 * periodS)) {
      const unpaired = queues.color
        .filter(({ stampNs }) => stampNs < found.color.stampNs)
        .map(({ stampNs }) => stampNs);
      for (const each of ['color', 'depth'] as const)
        queues[each] = queues[each].filter(({ stampNs }) => stampNs > found[each].stampNs);
      this.skewS = undefined;
      return { pair: found, unpaired };
    }
    if (found && gapS(nearest) < Math.abs(this.skewS ?? Infinity))
      this.skewS = toSeconds(found.depth.stampNs - found.color.stampNs);
    queues[stream].push(arrival);
    const overflow = queues[stream].splice(0, Math.max(0, queues[stream].length - QUEUE_LENGTH));
    return { unpaired: stream === 'color' ? overflow.map(({ stampNs }) => stampNs) : [] };
  }

  /** Gives up on the colour frames that are waiting. */
  flush(): bigint[] {
    return this.#queues.color.splice(0).map(({ stampNs }) => stampNs);
  }
}
