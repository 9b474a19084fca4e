// The task that the task.* parameters describe. Once stopped or replaced, it runs again only if it is set again.
import { existsSync, writeFileSync } from 'node:fs';
import { reasonOf, type Task } from '../core/contracts/index.ts';
import { EMPTY_TASK } from '../core/tasks/index.ts';
import type { ParameterName, Parameters } from '../io/config/schema.ts';
import { taskOf } from '../io/config/tasks.ts';

/** Setting the first of these that has a value starts the task again. */
const SUBJECTS: ParameterName[] = ['task.instruction', 'task.target', 'task.obstacle'];
const isOfTask = (name: string): boolean => name.startsWith('task.');

const FIELDS: ParameterName[] = ['task.target', 'task.obstacle', 'task.destination'];
const DETAILS: ParameterName[] = ['task.side', 'task.avoid', 'task.hint'];

/** A task is a sentence or fields, and the newer of the two wins. Returns the parameters that a request empties. */
export function replacedBy(given: ParameterName[], parameters: Parameters): ParameterName[] {
  const sets = (name: ParameterName): boolean => given.includes(name) && Boolean(parameters[name]);
  const others: ParameterName[] = sets('task.instruction')
    ? [...FIELDS, ...DETAILS]
    : FIELDS.some(sets)
      ? ['task.instruction']
      : [];
  return others.filter((name) => parameters[name] && !given.includes(name));
}

export class ParameterTask {
  readonly #warn: (text: string) => void;
  #parameters: Parameters;
  #ended: boolean;
  #endedFile?: string;

  /** `endedFile` is created when the start-up task ends, so that a respawned node does not run that task again. */
  constructor(parameters: Parameters, warn: (text: string) => void, endedFile = '') {
    this.#parameters = parameters;
    this.#warn = warn;
    this.#endedFile = endedFile;
    this.#ended = existsSync(endedFile);
    if (this.#ended && taskOf(parameters) !== EMPTY_TASK)
      warn('The start-up task was stopped or replaced before this restart, so the node is idle; send a task.');
  }

  /** What to run when the node is activated. */
  get task(): Task {
    return this.#ended ? EMPTY_TASK : taskOf(this.#parameters);
  }

  /** Call when a task or a stop arrives through the topic or the action. */
  end(): void {
    this.#ended = true;
    this.#markStartUpTaskEnded();
  }

  /** Takes one request's changes, and returns the task that replaces the running one, if any does. */
  update(parameters: Parameters, names: ParameterName[]): Task | undefined {
    const changed = names.filter((name) => parameters[name] !== this.#parameters[name]);
    this.#parameters = parameters;
    // Loading a whole file sets the task's fields as well, with no intent to start it again.
    const given = names.every(isOfTask) ? names : changed.filter(isOfTask);
    if (given.length === 0) return undefined;
    if (changed.some(isOfTask)) this.#markStartUpTaskEnded();

    const subject = SUBJECTS.find((name) => parameters[name]) ?? 'task.obstacle';
    if (given.includes(subject)) this.#ended = false;
    const clearsName = given.some((name) => SUBJECTS.includes(name) && !parameters[name]);
    if (!this.#ended || clearsName) return this.task;
    const start = parameters[subject] ? `${subject} again` : 'task.target or task.obstacle';
    this.#warn(
      `${given.join(', ')} is set, but the parameters' task was stopped or replaced; set ${start} to start it.`,
    );
    return undefined;
  }

  #markStartUpTaskEnded(): void {
    try {
      if (this.#endedFile) writeFileSync(this.#endedFile, '');
      this.#endedFile = undefined;
    } catch (error) {
      this.#warn(`If the node is respawned, it will run its start-up task again (${reasonOf(error)}).`);
    }
  }
}
