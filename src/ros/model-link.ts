// The node's oracle. It can be replaced at run time, and keeps its state for the diagnostics.
import { isFault, type Fault, type Progress } from '../core/contracts/index.ts';
import type { Settings } from '../io/config/settings.ts';
import { openOracle, type Answerer, type Oracle } from '../runtime/answer.ts';
import type { Log } from './client/log.ts';

const PROGRESS_MS = 5000;
const RECHECK_MS = 10_000;

export class ModelLink {
  readonly #log: Log;
  readonly #onSideQuestion: () => void;
  readonly #urlAtStart: string;
  #settings: Settings;
  #oracle: Oracle;
  #closed = false;
  /** Why the last request failed, until one succeeds. */
  #fault?: Fault;
  #loggedMs = 0;
  #progressedMs = -Infinity;

  /** `onSideQuestion` is called when `fineTunedQuestion` may have changed. */
  constructor(settings: Settings, log: Log, onSideQuestion: () => void) {
    this.#settings = settings;
    this.#log = log;
    this.#onSideQuestion = onSideQuestion;
    this.#urlAtStart = settings.model.url;
    this.#oracle = openOracle(settings.model, this.#progress, log.warn);
  }

  readonly answer: Answerer = async (question, signal) => {
    if (question.kind !== 'model') return this.#oracle.answer(question, signal);
    const before = this.fineTunedQuestion;
    const reply = await this.#oracle.answer(question, signal);
    if (!signal?.aborted) this.#remember(isFault(reply) && reply.status !== 'bad_task' ? reply : undefined);
    // A server that was restarted may have another model under the same name.
    if (!this.#closed && this.fineTunedQuestion !== before) this.#onSideQuestion();
    return reply;
  };

  get faults(): Fault[] {
    return [...this.#oracle.workerFaults(), ...(this.#fault ? [this.#fault] : [])];
  }

  get isGettingModel(): boolean {
    return performance.now() - this.#progressedMs < PROGRESS_MS;
  }

  get fineTunedQuestion(): ReturnType<Oracle['fineTunedQuestion']> {
    return this.#oracle.fineTunedQuestion();
  }

  /** Checks the model now, so that a missing one is reported before the first task, and retries until it is found. */
  prepare(): void {
    const oracle = this.#oracle;
    const isCurrent = (): boolean => oracle === this.#oracle && !this.#closed;
    // With depth.source none, nothing is searched for.
    if (this.#settings.depth.source !== 'none') oracle.prepareEncoder();
    void oracle.prepare().then((problem) => {
      if (!isCurrent()) return;
      this.#remember(problem);
      if (problem) setTimeout(() => isCurrent() && this.prepare(), RECHECK_MS).unref();
      else this.#onSideQuestion();
    });
  }

  reopen(settings: Settings): void {
    void this.#oracle.close();
    this.#settings = settings;
    this.#oracle = openOracle({ ...settings.model, urlAtStart: this.#urlAtStart }, this.#progress, this.#log.warn);
    this.prepare();
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#oracle.close();
  }

  /** A worker's fault ends when it has started again, with no request. */
  #remember(problem?: Fault): void {
    this.#fault = problem && this.#oracle.workerFaults().includes(problem) ? undefined : problem;
  }

  readonly #progress: Progress = (label, done, total) => {
    this.#progressedMs = performance.now();
    if (performance.now() - this.#loggedMs < PROGRESS_MS) return;
    this.#loggedMs = performance.now();
    this.#log.logger.info(`Getting a model: ${label}${total > 0 ? `, ${Math.floor((100 * done) / total)}%` : ''}`);
  };
}
