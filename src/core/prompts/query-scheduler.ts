// Runs inquiries in two lanes, encoder and VLM, with one open question in each. Backs off after a failure.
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
type Running = { inquiry: Inquiry<void>; about: About };

export const THINKING = fault('thinking', 'The model is looking at the picture; wait for its answer.');

export class QueryScheduler {
  /** Why the last inquiry failed. Cleared when one completes; `model_unavailable` is cleared by any answer in its lane. */
  failure?: Fault;
  #failedLane: Lane = 'vlm';
  readonly #lanes = new Map<Lane, Running & { id: number }>();
  #lastId = 0;
  #failuresInARow = 0;
  #retryAtNs = 0n;
  #asks: Asked[] = [];
  readonly #cancels: number[] = [];

  get busy(): boolean {
    return this.#lanes.size > 0;
  }

  isRunning(inquiry?: Inquiry<void>): boolean {
    return this.#lanes.values().some((running) => running.inquiry === inquiry);
  }

  mayStart(nowNs: bigint, lane: Lane = 'vlm'): boolean {
    return !this.#lanes.has(lane) && nowNs >= this.#retryAtNs;
  }

  start(inquiry: Inquiry<void>, frame: Frame, nowNs: bigint, lane: Lane = 'vlm'): Inquiry<void> {
    const baseFromOptical = compose(invert(frame.fixedFromBase), frame.fixedFromOptical);
    const about = { frameStampNs: frame.stampNs, camera: frame.camera, baseFromOptical };
    this.#resume({ inquiry, about }, lane, nowNs);
    return inquiry;
  }

  /** A late or repeated reply is dropped. */
  reply(id: number, reply: Reply, nowNs: bigint): void {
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
  }

  /** What the shell must do now. If both lanes have something, the second waits for the next step. */
  takeOutbox(): { ask?: Asked; cancel?: number } {
    return { ask: this.#asks.shift(), cancel: this.#cancels.shift() };
  }

  cancelLane(lane: Lane): void {
    const running = this.#lanes.get(lane);
    if (!running) return;
    this.#lanes.delete(lane);
    running.inquiry.return();
    this.#asks = this.#asks.filter(({ id }) => id !== running.id);
    this.#cancels.push(running.id);
  }

  #resume({ inquiry, about }: Running, lane: Lane, nowNs: bigint, reply?: Reply): void {
    try {
      const next = reply ? inquiry.next(reply) : inquiry.next();
      if (next.done) {
        this.failure = undefined;
        this.#failuresInARow = 0;
        return;
      }
      // A search that needs the VLM cancels the side question there, which is about things that are now lost.
      const nextLane = ({ search: 'encoder', model: 'vlm', decode: lane } as const)[next.value.kind];
      this.cancelLane(nextLane);
      this.#lanes.set(nextLane, { inquiry, about, id: ++this.#lastId });
      this.#asks.push({ ...next.value, ...about, id: this.#lastId });
    } catch (error) {
      if (!(error instanceof InquiryFailed)) throw error;
      this.failure = error.fault;
      this.#failedLane = lane;
      // Jitter from the clock's low digits keeps the robots of a fleet from retrying at the same time.
      const jitter = 1 + Number(nowNs % 997n) / 4000;
      this.#retryAtNs = nowNs + toNs(Math.min(PROMPTS.maxBackoffS, 2 ** this.#failuresInARow++) * jitter);
    }
  }
}
