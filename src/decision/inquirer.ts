// Runs one inquiry at a time, with one question in flight, and backs off when the model fails.
import { fault, type Fault } from '../contracts/fault.ts';
import type { Inquiry, Question, Reply } from '../contracts/question.ts';
import type { Camera } from '../geometry/camera.ts';
import { compose, invert, type Rigid } from '../geometry/rigid.ts';
import { toNs } from '../geometry/time.ts';
import { InquiryFailed } from '../language/choice.ts';
import type { Frame } from '../sensing/frame.ts';

export type Asked = Question & {
  id: number;
  /** The frame that the whole inquiry is about. */
  frameStampNs: bigint;
  camera: Camera;
  baseFromOptical: Rigid;
};

export const THINKING = fault('thinking', 'The model is looking at the picture; wait for its answer.');

const LONGEST_WAIT_S = 10;

export class Inquirer {
  /** Why the last inquiry failed; cleared by the next answer. */
  failure?: Fault;
  #running?: { inquiry: Inquiry<void>; about: Pick<Asked, 'frameStampNs' | 'camera' | 'baseFromOptical'> };
  #lastId = 0;
  #failures = 0;
  #retryAtNs = 0n;
  #outbox: { ask?: Asked; cancel?: number } = {};

  get busy(): boolean {
    return this.#running !== undefined;
  }

  mayStart(nowNs: bigint): boolean {
    return !this.busy && nowNs >= this.#retryAtNs;
  }

  start(inquiry: Inquiry<void>, { stampNs, camera, fixedFromBase, fixedFromOptical }: Frame, nowNs: bigint): void {
    const baseFromOptical = compose(invert(fixedFromBase), fixedFromOptical);
    this.#running = { inquiry, about: { frameStampNs: stampNs, camera, baseFromOptical } };
    this.#resume(nowNs);
  }

  /** A late or repeated reply is dropped. */
  reply(id: number, reply: Reply, nowNs: bigint): void {
    if (!this.busy || id !== this.#lastId) return;
    if (reply.kind === 'answer' && this.failure?.status === 'model_unavailable') this.failure = undefined;
    this.#resume(nowNs, reply);
  }

  cancel(): void {
    if (this.busy) this.#outbox = { cancel: this.#lastId };
    [this.#running, this.failure, this.#failures, this.#retryAtNs] = [undefined, undefined, 0, 0n];
  }

  /** What the shell must do now. */
  takeOutbox(): { ask?: Asked; cancel?: number } {
    const outbox = this.#outbox;
    this.#outbox = {};
    return outbox;
  }

  #resume(nowNs: bigint, reply?: Reply): void {
    const { inquiry, about } = this.#running!;
    try {
      const next = reply ? inquiry.next(reply) : inquiry.next();
      if (next.done) [this.#running, this.failure, this.#failures] = [undefined, undefined, 0];
      else this.#outbox.ask = { ...next.value, ...about, id: ++this.#lastId };
    } catch (error) {
      this.#running = undefined;
      if (!(error instanceof InquiryFailed)) throw error;
      this.failure = error.fault;
      // The clock's low digits are jitter enough to keep a fleet from retrying in step.
      const jitter = 1 + Number(nowNs % 997n) / 4000;
      this.#retryAtNs = nowNs + toNs(Math.min(LONGEST_WAIT_S, 2 ** this.#failures++) * jitter);
    }
  }
}
