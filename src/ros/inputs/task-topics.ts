// ~/task and ~/instruction, in the order in which their messages came.
import type { Task } from '../../core/contracts/index.ts';
import { EMPTY_TASK } from '../../core/tasks/index.ts';
import type { QosOverrides } from '../client/qos-overrides.ts';
import { qosOf, type Node, type Rcl } from '../client/rcl.ts';

export const TASK_TOPICS = ['~/task', '~/instruction'];
const DEPTH = 10;

/**
 * Messages wait while the node starts or is busy, and rclnodejs then serves the topics in a fixed order. A stop could
 * be undone by a task that was sent before it, so all that are waiting are taken together, and sorted.
 */
export function subscribeTasks(rcl: Rcl, node: Node, overrides: QosOverrides, onTask: (request: Task) => void): void {
  const taken: { request: Task; atNs: bigint }[] = [];

  function take(request: Task, atNs: bigint): void {
    taken.push({ request, atNs });
    if (taken.length > 1) return;
    for (let turn = 0; turn < DEPTH; turn++) node.execute(handles);
    const inOrder = taken.splice(0).sort((a, b) => Number(a.atNs - b.atNs));
    for (const each of inOrder) onTask(each.request);
  }

  function subscribe<Message>(type: string, topic: string, requestOf: (message: Message) => Task): object {
    const qos = qosOf(rcl, 'reliable', DEPTH, overrides.of(node.resolveTopicName(topic)));
    // Not every middleware notes when a message came.
    return node.createSubscription<Message>(type, topic, qos, (message, info) =>
      take(requestOf(message), info.receivedTimestamp || info.sourceTimestamp),
    ).handle;
  }

  const [task, instruction] = TASK_TOPICS;
  const handles = [
    subscribe<Task>('sidewise_msgs/msg/Task', task, (fields) => fields),
    subscribe<{ data: string }>('std_msgs/msg/String', instruction, ({ data }) => ({
      ...EMPTY_TASK,
      instruction: data,
    })),
  ];
}
