// Runs inquiries in two lanes, encoder and VLM, with one open question in each. Backs off after a failure.
// One more inquiry may run beside those, for a user's question. The models then take the requests in turn.
import { fault, type Fault, type Inquiry, type Question, type Reply } from '../contracts/index.ts';
import { compose, invert, toNs, type Camera, type Rigid } from '../geometry/index.ts';
import type { Frame } from '../perception/index.ts';
import { InquiryFailed } from './choice.ts';
import { PROMPTS } from './thresholds.ts';

/** The frame that a whole inquiry is about. */
interface About {
  frameStampNs: bigint;
  camera: Camera;
  baseFromOptical: Rigid;
}

export type Asked = Question & About & { id: number };
export type Lane = 'encoder' | 'vlm';
/** One in the background gives way to any other, and its failure is nobody's status. */
type Running = { inquiry: Inquiry<void>; about: About; isInBackground?: boolean; isWaiting?: boolean };

export const THINKING = fault('thinking', 'The model is looking at the picture; wait for its answer.');

export const aboutOf = ({ stampNs, camera, fixedFromBase, fixedFromOptical }: Frame): About => ({
  frameStampNs: stampNs,
  camera,
  baseFromOptical: compose(invert(fixedFromBase), fixedFromOptical),
});

/** Jitter from the clock's low digits keeps the robots of a fleet from retrying at the same time. */
const backoffNs = (failuresInARow: number, nowNs: bigint): bigint =>
  toNs(Math.min(PROMPTS.maxBackoffS, 2 ** failuresInARow) * (1 + Number(nowNs % 997n) / 4000));

export class QueryScheduler {
  /** Why the last inquiry failed. Cleared when one completes; `model_unavailable` is cleared by any answer in its lane. */
  failure?: Fault;
  backgroundFailure?: Fault;
  #background = { failuresInARow: 0, retryAtNs: 0n };
  #failedLane: Lane = 'vlm';
  readonly #lanes = new Map<Lane, Running & { id: number }>();
  #beside?: Running & { id: number };
  #lastId = 0;
  #failuresInARow = 0;
  #retryAtNs = 0n;
  #asks: Asked[] = [];
  readonly #cancels: number[] = [];

  get busy(): boolean {
    return this.#lanes.values().some(({ isInBackground }) => !isInBackground);
  }

  get isWaiting(): boolean {
    return this.#lanes.get('encoder')?.isWaiting === true;
  }

  /** Lets an inquiry that waits look again at what it waits for. */
  wake(nowNs: bigint): void {
    const running = this.#lanes.get('encoder');
    if (!running?.isWaiting) return;
    this.#lanes.delete('encoder');
    this.#resume(running, 'encoder', nowNs);
  }

  isRunning(inquiry?: Inquiry<void>): boolean {
    return this.#lanes.values().some((running) => running.inquiry === inquiry);
  }

  mayStart(nowNs: bigint, lane: Lane = 'vlm'): boolean {
    return this.#isFree(lane) && nowNs >= this.#retryAtNs;
  }

  /** Undefined if the encoder has other work, or has just failed. */
  startInBackground(inquiry: Inquiry<void>, frame: Frame, nowNs: bigint): Inquiry<void> | undefined {
    const isWorking = this.#lanes.has('encoder') || this.#lanes.values().some(({ isInBackground }) => isInBackground);
    if (isWorking || nowNs < this.#background.retryAtNs) return undefined;
    this.#resume({ inquiry, about: aboutOf(frame), isInBackground: true }, 'encoder', nowNs);
    return inquiry;
  }

  start(inquiry: Inquiry<void>, frame: Frame, nowNs: bigint, lane: Lane = 'vlm'): Inquiry<void> {
    this.#resume({ inquiry, about: aboutOf(frame) }, lane, nowNs);
    return inquiry;
  }

  /** It takes no lane, so it neither waits for another inquiry nor cancels one. It must catch its own failure. */
  startBeside(inquiry: Inquiry<void>, frame: Frame): void {
    this.#resumeBeside({ inquiry, about: aboutOf(frame) });
  }

  cancelBeside(): void {
    if (this.#beside) this.#withdraw(this.#beside);
    this.#beside = undefined;
  }

  /** A late or repeated reply is dropped. */
  reply(id: number, reply: Reply, nowNs: bigint): void {
    if (this.#beside?.id === id) return this.#resumeBeside(this.#beside, reply);
    const [lane, running] = [...this.#lanes].find(([, open]) => open.id === id) ?? [];
    if (!lane || !running) return;
    const hasRecovered = lane === this.#failedLane && (reply.kind === 'answer' || reply.kind === 'regions');
    if (hasRecovered && this.failure?.status === 'model_unavailable') this.failure = undefined;
    this.#lanes.delete(lane);
    this.#resume(running, lane, nowNs, reply);
  }

  cancel(): void {
    for (const lane of this.#lanes.keys()) this.cancelLane(lane);
    this.failure = undefined;
    this.#failuresInARow = 0;
    this.#retryAtNs = 0n;
    this.#background = { failuresInARow: 0, retryAtNs: 0n };
    this.backgroundFailure = undefined;
  }

  /** What the shell must do now. If both lanes have something, the second waits for the next step. */
  takeOutbox(): { ask?: Asked; cancel?: number } {
    return { ask: this.#asks.shift(), cancel: this.#cancels.shift() };
  }

  cancelLane(lane: Lane): void {
    const running = this.#lanes.get(lane);
    if (!running) return;
    this.#lanes.delete(lane);
    this.#withdraw(running);
  }

  #withdraw(running: Running & { id: number }): void {
    running.inquiry.return();
    this.#asks = this.#asks.filter(({ id }) => id !== running.id);
    if (!running.isWaiting) this.#cancels.push(running.id);
  }

  #resumeBeside(running: Running, reply?: Reply): void {
    this.#beside = undefined;
    const next = reply ? running.inquiry.next(reply) : running.inquiry.next();
    if (next.done) return;
    if (next.value.kind === 'wait') throw new Error('Only an inquiry in a lane can wait.');
    this.#beside = { ...running, id: ++this.#lastId };
    this.#asks.push({ ...running.about, ...next.value, id: this.#lastId });
  }

  #isFree(lane: Lane): boolean {
    const running = this.#lanes.get(lane);
    return !running || running.isInBackground === true;
  }

  #resume(running: Running, lane: Lane, nowNs: bigint, reply?: Reply): void {
    const { inquiry, about, isInBackground } = running;
    try {
      const next = reply ? inquiry.next(reply) : inquiry.next();
      if (next.done) return this.#end(running, lane, nowNs);
      const nextLane = ({ search: 'encoder', wait: 'encoder', model: 'vlm', decode: lane } as const)[next.value.kind];
      if (isInBackground && this.#lanes.has(nextLane)) return void inquiry.return();
      // A search that needs the VLM cancels the side question there, which is about things that are now lost.
      this.cancelLane(nextLane);
      this.#lanes.set(nextLane, { ...running, isWaiting: next.value.kind === 'wait', id: ++this.#lastId });
      if (next.value.kind !== 'wait') this.#asks.push({ ...about, ...next.value, id: this.#lastId });
    } catch (error) {
      if (!(error instanceof InquiryFailed)) throw error;
      this.#end(running, lane, nowNs, error.fault);
    }
  }

  #end({ isInBackground }: Running, lane: Lane, nowNs: bigint, failure?: Fault): void {
    if (isInBackground) {
      const { failuresInARow } = this.#background;
      const retryAtNs = failure ? nowNs + backoffNs(failuresInARow, nowNs) : 0n;
      this.#background = { failuresInARow: failure ? failuresInARow + 1 : 0, retryAtNs };
      this.backgroundFailure = failure;
      return;
    }
    this.failure = failure;
    this.#failedLane = lane;
    if (failure) this.#retryAtNs = nowNs + backoffNs(this.#failuresInARow, nowNs);
    this.#failuresInARow = failure ? this.#failuresInARow + 1 : 0;
  }
}

/** Runs an inquiry that is about another frame than the one that it is a part of. Its own parts may name others again. */
export function* aboutFrame<Result>(frame: Frame, inquiry: Inquiry<Result>): Inquiry<Result> {
  try {
    let next = inquiry.next();
    while (!next.done) next = inquiry.next(yield { ...aboutOf(frame), ...next.value });
    return next.value;
  } finally {
    // A cancelled inquiry may have something to finish.
    inquiry.return(undefined as Result);
  }
}
