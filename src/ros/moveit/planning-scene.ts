// Keeps the tracked things, and the wall on the other side, in MoveIt's planning scene.
import { reasonOf } from '../../core/contracts/index.ts';
import { IDENTITY, toPose, yawPose, type Box } from '../../core/geometry/index.ts';
import type { WorldModel } from '../../core/mapping/index.ts';
import type { KeepoutZone } from '../../core/planning/index.ts';
import { boxAt } from '../../core/tracking/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import { changesOf, type Boxes } from '../../runtime/moveit/scene-changes.ts';
import type { Log } from '../client/log.ts';
import { needInterface } from '../client/optional.ts';
import type { Client, Node, Rcl } from '../client/rcl.ts';
import { SceneReader } from './scene-reader.ts';

const APPLY = 'moveit_msgs/srv/ApplyPlanningScene';
const ADD = 0;
const REMOVE = 1;
const BOX = 1;
/** The scene is read before each change, and also when there is none, since others attach, release and replace objects. */
const PERIOD_MS = { change: 200, check: 1000 };
const TIMEOUT_MS = 2000;
/** Depth shows no thickness for a thing that it sees from one side only. */
const MIN_SIZE_M = 0.01;

export class PlanningScene {
  readonly #apply: Client<{ success: boolean }>;
  readonly #reader: SceneReader;
  readonly #log: Log;
  readonly #frame: string;
  /** Every id of this node starts with it. An empty id would remove all objects, also those of others. */
  readonly #prefix: string;
  #wanted: Boxes = new Map();
  /** The last box that MoveIt took for each id. */
  readonly #sent = new Map<string, Box>();
  #readAtMs = -Infinity;
  #failures = 0;
  #syncing?: Promise<void>;
  #syncedAtMs = performance.now();
  readonly #quietUntilMs = performance.now() + TIMEOUT_MS;

  constructor(rcl: Rcl, node: Node, { frames }: Settings, log: Log) {
    needInterface(rcl, APPLY, 'moveit.scene');
    this.#apply = node.createClient(APPLY, 'apply_planning_scene');
    this.#log = log;
    this.#frame = frames.fixed;
    this.#prefix = `${node.getFullyQualifiedName()}/`;
    this.#reader = new SceneReader(node, this.#prefix);
  }

  update(world: WorldModel | undefined, wall: KeepoutZone | undefined): void {
    if (this.#syncing || performance.now() - this.#syncedAtMs < PERIOD_MS.change) return;
    // A thing in the gripper would be in collision with the arm.
    const things =
      world?.tracks.filter((track) => track.isConfirmed && !world.observation.isOfArm(track.samples)) ?? [];
    const wanted = new Map(things.map((track) => [this.#prefix + track.id, boxAt(track, world!.frame.stampNs)]));
    if (wall) wanted.set(`${this.#prefix}wall`, wall.box);
    this.#wanted = wanted;
    const { removed, added } = changesOf(wanted, this.#sent, { inWorld: [...this.#sent.keys()], attached: [] });
    const hasChanged = removed.length + added.length > 0;
    if (hasChanged || performance.now() - this.#readAtMs > PERIOD_MS.check) void this.#sync();
  }

  /** Removes every object of this node. */
  async clear(): Promise<void> {
    this.#wanted = new Map();
    while (this.#syncing) await this.#syncing;
    await this.#sync();
    if (this.#failures === 1) await this.#sync();
  }

  #sync(): Promise<void> {
    return (this.#syncing = this.#sendChanges()
      .then(() => void (this.#failures = 0))
      .catch((error: unknown) => {
        this.#readAtMs = -Infinity;
        // Discovery takes a moment after the start, and another node can change the scene just after it was read.
        if (++this.#failures > 1 && performance.now() > this.#quietUntilMs)
          this.#log.warn(
            `The planning scene is not up to date (${reasonOf(error)}); check that move_group runs, and knows the frame ${this.#frame}.`,
          );
      })
      .finally(() => {
        this.#syncing = undefined;
        this.#syncedAtMs = performance.now();
      }));
  }

  async #sendChanges(): Promise<void> {
    if (!this.#apply.isServiceServerAvailable()) throw new Error('nothing serves apply_planning_scene');
    const held = await this.#reader.read(TIMEOUT_MS);
    this.#readAtMs = performance.now();
    for (const id of this.#sent.keys()) if (!held.inWorld.includes(id)) this.#sent.delete(id);
    const { removed, added } = changesOf(this.#wanted, this.#sent, held);
    if (removed.length + added.length === 0) return;
    const header = { stamp: { sec: 0, nanosec: 0 }, frame_id: this.#frame };
    const collision_objects = [
      ...removed.map((id) => ({ header, id, operation: REMOVE })),
      // ADD replaces an object with the same id. MOVE could not change its size.
      ...added.map(([id, { centre, size, yawRad }]) => ({
        header,
        id,
        operation: ADD,
        pose: toPose(yawPose(centre, yawRad)),
        primitives: [{ type: BOX, dimensions: size.map((metres) => Math.max(metres, MIN_SIZE_M)) }],
        primitive_poses: [toPose(IDENTITY)],
      })),
    ];
    // Without both flags, MoveIt would replace the whole scene, or drop what the gripper holds.
    const scene = { is_diff: true, robot_state: { is_diff: true }, world: { collision_objects } };
    const { success } = await this.#apply.sendRequestAsync({ scene }, { timeout: TIMEOUT_MS });
    if (!success) throw new Error('MoveIt refused a change');
    for (const id of removed) this.#sent.delete(id);
    for (const [id, box] of added) this.#sent.set(id, box);
  }
}
