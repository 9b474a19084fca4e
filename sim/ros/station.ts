// The real node in a furnished world, as its operator meets it: tasks go in, and decisions come out.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Decision, Task } from '../../src/core/contracts/messages.ts';
import type { Overrides } from '../../src/io/config/parameters.ts';
import { qosOf, type Node, type Publisher, type Rcl } from '../../src/ros/client/rcl.ts';
import { taskWith } from '../world.ts';
import { lastWordsOf, startSidewise, until, type Program } from './processes.ts';

const START_S = 120;
/** Discovery can go on after the first decision, and the first frames fill the memory. */
const SETTLE_S = 2;

const [OK, ERROR] = [0, 2];

interface Diagnostics {
  status: { name: string; level: number }[];
}

export class Station {
  readonly program: Program;
  decision?: Decision;
  /** By the node's diagnostics. */
  hasInputs = false;
  hasModels = false;
  readonly #tasks: Publisher;

  constructor(rcl: Rcl, node: Node, parameters: Overrides) {
    const newest = qosOf(rcl, 'reliable', 1);
    this.program = startSidewise(parameters);
    this.#tasks = node.createPublisher('sidewise_msgs/msg/Task', 'sidewise/task');
    node.createSubscription<Decision>('sidewise_msgs/msg/Decision', 'sidewise/decision', newest, (decision) => {
      this.decision = decision;
    });
    node.createSubscription<Diagnostics>(
      'diagnostic_msgs/msg/DiagnosticArray',
      '/diagnostics',
      qosOf(rcl, 'reliable', 10),
      ({ status }) => {
        const levels = new Map(status.map(({ name, level }) => [name, level]));
        if (!levels.has('sidewise: model')) return;
        this.hasInputs = levels.get('sidewise: inputs')! < ERROR && levels.get('sidewise: tf')! < ERROR;
        this.hasModels = levels.get('sidewise: model') === OK;
      },
    );
  }

  async untilReady(): Promise<void> {
    const isReady = (): boolean =>
      this.hasInputs && this.hasModels && this.decision !== undefined && this.#tasks.subscriptionCount > 0;
    await until(() => isReady() || this.program.hasEnded, START_S);
    if (!isReady()) throw new Error(`The node is not ready: ${lastWordsOf(this.program.log)}`);
    await sleep(1000 * SETTLE_S);
  }

  send(task: Partial<Task>): void {
    this.#tasks.publish(taskWith(task));
  }
}
