// The node's model: it can be replaced while running, and its health is known.
import { isFault, type Fault } from '../contracts/fault.ts';
import type { Progress } from '../contracts/progress.ts';
import { openModel, type Model, type ModelOptions } from '../model/model.ts';
import { answererOf } from '../pipeline/answer.ts';
import type { Log } from './log.ts';

const PROGRESS_MS = 5000;
const RECHECK_MS = 10_000;

export class ModelLink {
  /** Why the last request failed, until one succeeds. */
  fault?: Fault;
  readonly #progress: Progress;
  #model: Model;
  #closed = false;

  constructor(options: ModelOptions, { logger }: Log) {
    let loggedMs = 0;
    this.#progress = (label, done, total) => {
      if (performance.now() - loggedMs < PROGRESS_MS) return;
      loggedMs = performance.now();
      logger.info(`Importing the model: ${label}, ${Math.floor((100 * done) / total)}%`);
    };
    this.#model = openModel(options, this.#progress);
  }

  readonly answer = answererOf({
    ask: async (prompt, signal) => {
      const reply = await this.#model.ask(prompt, signal);
      if (!signal.aborted) this.fault = isFault(reply) ? reply : undefined;
      return reply;
    },
  });

  /** Checks the model now, so that a missing one is reported before the first task, and again until it is there. */
  prepare(): void {
    const model = this.#model;
    void model.prepare().then((problem) => {
      if (model !== this.#model || this.#closed) return;
      this.fault = problem;
      if (problem) setTimeout(() => model === this.#model && !this.#closed && this.prepare(), RECHECK_MS).unref();
    });
  }

  reopen(options: ModelOptions): void {
    void this.#model.close();
    this.#model = openModel(options, this.#progress);
    this.prepare();
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#model.close();
  }
}
