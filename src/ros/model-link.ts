// The node's connection to the model. It can be replaced at run time, and keeps its state for the diagnostics.
import type { Settings } from '../io/config/settings.ts';
import { isFault, type Fault } from '../core/contracts/fault.ts';
import type { Progress } from '../core/contracts/progress.ts';
import { watchForStarvation } from '../model/starvation.ts';
import { openOracle, type Answerer, type Oracle } from '../runtime/answer.ts';
import type { Log } from './client/log.ts';

const PROGRESS_MS = 5000;
const RECHECK_MS = 10_000;

export class ModelLink {
  /** Why the last request failed, until one succeeds. */
  fault?: Fault;
  /** Set while a question is slow because other programs take the CPU. */
  starvation?: string;
  readonly #progress: Progress;
  readonly #warn: Log['warn'];
  readonly #onTaught: () => void;
  readonly #urlAtStart: string;
  #model: Oracle;
  #taught: ReturnType<Oracle['taught']>;
  #closed = false;
  /** With depth.source none, nothing is searched for. */
  readonly #hasDepth: boolean;

  /** `onTaught` is called when `taught` changes. */
  constructor({ model: options, depth }: Settings, { logger, warn }: Log, onTaught: () => void) {
    this.#onTaught = onTaught;
    this.#urlAtStart = options.url;
    this.#hasDepth = depth.source !== 'none';
    this.#warn = warn;
    let loggedMs = 0;
    this.#progress = (label, done, total) => {
      if (performance.now() - loggedMs < PROGRESS_MS) return;
      loggedMs = performance.now();
      logger.info(`Getting a model: ${label}${total > 0 ? `, ${Math.floor((100 * done) / total)}%` : ''}`);
    };
    this.#model = openOracle(options, this.#progress, warn);
  }

  readonly answer: Answerer = async (question, signal) => {
    if (question.kind !== 'model') return this.#model.answer(question, signal);
    const stopWatching = watchForStarvation((problem) => {
      if (problem && !this.starvation) this.#warn(problem);
      this.starvation = problem;
    });
    const reply = await this.#model.answer(question, signal).finally(stopWatching);
    this.starvation = undefined;
    if (!signal?.aborted) this.fault = isFault(reply) ? reply : undefined;
    // A server that was restarted may have another model under the same name.
    this.#checkTaught();
    return reply;
  };

  get encoderFault(): Fault | undefined {
    return this.#model.encoderFault();
  }

  taught(): ReturnType<Oracle['taught']> {
    return this.#model.taught();
  }

  #checkTaught(): void {
    if (this.#closed || this.taught() === this.#taught) return;
    this.#taught = this.taught();
    this.#onTaught();
  }

  /** Checks the model now, so that a missing one is reported before the first task, and retries until it is found. */
  prepare(): void {
    const model = this.#model;
    if (this.#hasDepth) model.prepareEncoder();
    void model.prepare().then((problem) => {
      if (model !== this.#model || this.#closed) return;
      this.fault = problem;
      this.#checkTaught();
      if (problem) setTimeout(() => model === this.#model && !this.#closed && this.prepare(), RECHECK_MS).unref();
    });
  }

  reopen(options: Settings['model']): void {
    void this.#model.close();
    this.#model = openOracle({ ...options, urlAtStart: this.#urlAtStart }, this.#progress, this.#warn);
    this.#taught = undefined;
    this.prepare();
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#model.close();
  }
}
