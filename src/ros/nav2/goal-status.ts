// The status topic of an action, which lists the goals of all its clients.
import { decodeGoalStatuses, TYPES } from '../../io/bag/cdr.ts';
import type { Log } from '../client/log.ts';
import { GOAL_STATUS, qosOf, type Node, type Rcl } from '../client/rcl.ts';

/** The status of each goal, by its id in hexadecimal. */
export type Statuses = ReadonlyMap<string, number>;

export const isActive = (status: number | undefined): boolean => status !== undefined && status < GOAL_STATUS.succeeded;

/** Returns the topic. It is latched, so the first message also has the goals from before this node started. */
export function watchGoals(
  rcl: Rcl,
  node: Node,
  action: string,
  { guard }: Log,
  onStatuses: (statuses: Statuses) => void,
): string {
  const topic = `${node.resolveTopicName(action)}/_action/status`;
  function onMessage(bytes: Uint8Array): void {
    const goals = decodeGoalStatuses(bytes);
    if (!goals) return;
    onStatuses(
      new Map(goals.map(({ goal_info, status }) => [Buffer.from(goal_info.goal_id.uuid).toString('hex'), status])),
    );
  }
  // Raw, because a server lists its ended goals for up to a quarter of an hour.
  node.createSubscription(TYPES.goalStatuses, topic, { ...qosOf(rcl, 'latched', 1), isRaw: true }, guard(onMessage));
  return topic;
}
