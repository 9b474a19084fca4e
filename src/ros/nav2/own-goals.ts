// Tells this node's goals on navigate_to_pose from those of others, and cancels its own until they have ended.
import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { nsToStamp, toNs } from '../../core/geometry/index.ts';
import type { Log } from '../client/log.ts';
import type { Client, Node, Rcl } from '../client/rcl.ts';
import { isActive, watchGoals, type Statuses } from './goal-status.ts';

export const NAVIGATOR = 'navigate_to_pose';
const CONTROLLER = 'follow_path';
/** A request can be lost, and a cancel can overtake its goal, so it is repeated. */
const CANCEL = { periodMs: 200, confirmMs: 2000, pollMs: 10 };
const HALF_ID_BYTES = 8;
const UNKNOWN_GOAL = 2;
/** With this id, a cancel is for all goals up to its stamp. */
const ANY_GOAL = new Uint8Array(2 * HALF_ID_BYTES);
/** A goal is stamped when it is accepted, which a late controller does after the drop. */
const MAX_LATE_NS = toNs(2);

export const uuidOf = (id: string): Uint8Array => Uint8Array.from(Buffer.from(id, 'hex'));

type Canceller = Client<{ return_code: number }>;

/** An action client can cancel only a goal that it has sent, and only after the reply to it has come. */
const cancellerOf = (node: Node, action: string): Canceller =>
  node.createClient('action_msgs/srv/CancelGoal', `${node.resolveTopicName(action)}/_action/cancel_goal`);

export class OwnGoals {
  readonly #node: Node;
  readonly #log: Log;
  readonly #client: Canceller;
  readonly #controller: Canceller;
  /** When Nav2 last dropped a goal, since the last stop. */
  #droppedAtNs?: bigint;
  readonly #statusTopic: string;
  /** The first half of each id comes from the node's name, so a node that was killed knows its goals when it is back. */
  readonly #signature: string;
  readonly #wanted = new Set<string>();
  /** By id, the time of the first cancel. */
  readonly #cancelledAtMs = new Map<string, number>();
  /** By id, when each running goal of another node was first listed. */
  #othersSinceMs = new Map<string, number>();
  /** This node's goals that Nav2 lists as running. */
  readonly #listed = new Set<string>();
  readonly #timer: NodeJS.Timeout;

  constructor(rcl: Rcl, node: Node, log: Log) {
    this.#node = node;
    this.#log = log;
    this.#signature = createHash('sha256')
      .update(node.getFullyQualifiedName())
      .digest()
      .toString('hex', 0, HALF_ID_BYTES);
    this.#client = cancellerOf(node, NAVIGATOR);
    this.#controller = cancellerOf(node, CONTROLLER);
    this.#statusTopic = watchGoals(rcl, node, NAVIGATOR, log, (statuses) => this.#onStatuses(statuses));
    const repeat = log.guard(() => this.#repeat());
    this.#timer = setInterval(repeat, CANCEL.periodMs).unref();
  }

  /** One name for each process that serves the action. One that was killed stays listed for some 20 s. */
  get servers(): string[] {
    return this.#node.getPublishersInfoByTopic(this.#statusTopic).map(({ endpoint_gid }) => endpoint_gid.join());
  }

  /** A cancel has not been confirmed yet, and still may be. */
  get isStopping(): boolean {
    return [...this.#cancelledAtMs.values()].some((atMs) => performance.now() - atMs < CANCEL.confirmMs);
  }

  hasOtherSince(sinceMs: number): boolean {
    return [...this.#othersSinceMs.values()].some((atMs) => atMs > sinceMs);
  }

  /** Returns the id for a new goal. */
  open(): string {
    const id = this.#signature + randomBytes(HALF_ID_BYTES).toString('hex');
    this.#wanted.add(id);
    return id;
  }

  /** The goal has ended, or was refused. */
  forget(id: string): void {
    this.#wanted.delete(id);
    this.#cancelledAtMs.delete(id);
  }

  /** Nav2 leaves its controller driving when it drops a goal because that has replied late. */
  noteDrop(atNs: bigint): void {
    this.#droppedAtNs = atNs;
  }

  cancelAll(): void {
    for (const id of this.#wanted) this.#cancel(id);
    // A goal that has replaced this node's has taken over the controller.
    if (this.#droppedAtNs !== undefined && this.#othersSinceMs.size === 0) {
      const goal_info = { goal_id: { uuid: ANY_GOAL }, stamp: nsToStamp(this.#droppedAtNs + MAX_LATE_NS) };
      this.#controller.sendRequest({ goal_info }, () => {});
    }
    this.#droppedAtNs = undefined;
  }

  /** Resolves when Nav2 has ended the cancelled goals, or has not answered. */
  async stopped(): Promise<void> {
    while (this.isStopping) await sleep(CANCEL.pollMs);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #onStatuses(statuses: Statuses): void {
    const othersSinceMs = new Map<string, number>();
    this.#listed.clear();
    for (const [id, status] of statuses) {
      if (!isActive(status)) this.forget(id);
      else if (id.startsWith(this.#signature)) this.#listed.add(id);
      else othersSinceMs.set(id, this.#othersSinceMs.get(id) ?? performance.now());
    }
    this.#othersSinceMs = othersSinceMs;
    for (const id of this.#listed) if (!this.#wanted.has(id) && !this.#cancelledAtMs.has(id)) this.#cancel(id);
  }

  #cancel(id: string): void {
    this.#wanted.delete(id);
    this.#cancelledAtMs.set(id, performance.now());
    this.#request(id);
  }

  #repeat(): void {
    for (const [id, atMs] of this.#cancelledAtMs) {
      const isOverdue = performance.now() - atMs > CANCEL.confirmMs;
      // If Nav2 takes up the goal later, its status shows that.
      if (isOverdue && !this.#listed.has(id)) this.forget(id);
      else if (isOverdue) this.#requestOverdue(id);
      else this.#request(id);
    }
  }

  #requestOverdue(id: string): void {
    if (!this.#client.isServiceServerAvailable()) return;
    this.#log.warn('Nav2 has not confirmed the stop, so the robot may still move; check its bt_navigator.');
    this.#request(id);
  }

  #request(id: string): void {
    // With any other stamp, Nav2 would also cancel all goals from before that time.
    const goal_info = { goal_id: { uuid: uuidOf(id) }, stamp: { sec: 0, nanosec: 0 } };
    this.#client.sendRequest({ goal_info }, ({ return_code }) => {
      // The list was that of a Nav2 that has since been restarted.
      if (return_code === UNKNOWN_GOAL) this.#listed.delete(id);
    });
  }
}
