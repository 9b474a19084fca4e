// Keeps the tracked things, and the wall on the other side, in MoveIt's planning scene.
import { reasonOf } from '../../core/contracts/fault.ts';
import { boxShiftM, type Box } from '../../core/geometry/planar.ts';
import { IDENTITY, toPose, yawPose } from '../../core/geometry/rigid.ts';
import type { WorldModel } from '../../core/mapping/world-model.ts';
import { isOfArm } from '../../core/perception/own-body.ts';
import type { SideWall } from '../../core/planning/side-wall.ts';
import { boxAt } from '../../core/tracking/track.ts';
import type { Settings } from '../../io/config/settings.ts';
import type { Log } from '../client/log.ts';
import { needInterface } from '../client/optional.ts';
import type { Client, Node, Rcl } from '../client/rcl.ts';

const [APPLY, GET] = ['moveit_msgs/srv/ApplyPlanningScene', 'moveit_msgs/srv/GetPlanningScene'];
const [ADD, REMOVE, BOX, WORLD_OBJECT_NAMES] = [0, 1, 1, 8];
/** A change of the scene makes MoveIt check the running trajectory again, so noise is not passed on. */
const RESEND = { shiftM: 0.01, periodMs: 200 };
const TIMEOUT_MS = 2000;
/** Depth shows no thickness for a thing that it sees from one side only. */
const MIN_SIZE_M = 0.01;

type Boxes = Map<string, Box>;

export class PlanningScene {
  readonly #apply: Client<{ success: boolean }>;
  readonly #get: Client<{ scene: { world: { collision_objects: { id: string }[] } } }>;
  readonly #log: Log;
  readonly #frame: string;
  /** Every id of this node starts with it. An empty id would remove all objects, also those of others. */
  readonly #prefix: string;
  #wanted: Boxes = new Map();
  /** This node's objects in the scene, with no box for one left from an earlier run. Undefined if that is not known. */
  #applied?: Map<string, Box | undefined>;
  #syncing?: Promise<void>;
  #syncedAtMs = performance.now();
  readonly #quietUntilMs = performance.now() + TIMEOUT_MS;

  constructor(rcl: Rcl, node: Node, { frames }: Settings, log: Log) {
    needInterface(rcl, APPLY, 'moveit.scene');
    this.#apply = node.createClient(APPLY, 'apply_planning_scene');
    this.#get = node.createClient(GET, 'get_planning_scene');
    [this.#log, this.#frame, this.#prefix] = [log, frames.fixed, `${node.getFullyQualifiedName()}/`];
  }

  update(world: WorldModel | undefined, wall: SideWall | undefined): void {
    if (this.#syncing || performance.now() - this.#syncedAtMs < RESEND.periodMs) return;
    // A thing in the gripper would be in collision with the arm.
    const things = world?.tracks.filter((track) => track.isConfirmed && !isOfArm(track.samples, world.armVoxels)) ?? [];
    this.#wanted = new Map(things.map((track) => [this.#prefix + track.id, boxAt(track, world!.frame.stampNs)]));
    if (wall) this.#wanted.set(`${this.#prefix}wall`, wall.box);
    void this.#sync();
  }

  /** Removes every object of this node. */
  async clear(): Promise<void> {
    this.#wanted = new Map();
    while (this.#syncing) await this.#syncing;
    await this.#sync();
  }

  #sync(): Promise<void> {
    return (this.#syncing = this.#sendChanges()
      .catch((error: unknown) => {
        this.#applied = undefined;
        // Discovery takes a moment after the start.
        if (performance.now() > this.#quietUntilMs)
          this.#log.warn(
            `The planning scene is not up to date (${reasonOf(error)}); check that move_group runs, and knows the frame ${this.#frame}.`,
          );
      })
      .finally(() => ([this.#syncing, this.#syncedAtMs] = [undefined, performance.now()])));
  }

  async #sendChanges(): Promise<void> {
    if (!this.#apply.isServiceServerAvailable()) throw new Error('nothing serves apply_planning_scene');
    const applied = (this.#applied ??= await this.#ownObjects());
    const removed = [...applied.keys()].filter((id) => !this.#wanted.has(id));
    const added = [...this.#wanted].filter(([id, box]) => {
      const was = applied.get(id);
      return !was || boxShiftM(was, box) > RESEND.shiftM;
    });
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
    for (const id of removed) applied.delete(id);
    for (const [id, box] of added) applied.set(id, box);
  }

  async #ownObjects(): Promise<Map<string, undefined>> {
    const request = { components: { components: WORLD_OBJECT_NAMES } };
    const { scene } = await this.#get.sendRequestAsync(request, { timeout: TIMEOUT_MS });
    const own = scene.world.collision_objects.filter(({ id }) => id.startsWith(this.#prefix));
    return new Map(own.map(({ id }) => [id, undefined]));
  }
}
