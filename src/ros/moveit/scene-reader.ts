// Asks which of this node's objects the planning scene holds.
import { setTimeout as sleep } from 'node:timers/promises';
import { fullestOf, type Held } from '../../runtime/moveit/scene-changes.ts';
import type { Client, Node } from '../client/rcl.ts';

const SERVICE = 'get_planning_scene';
const ATTACHED_OBJECTS = 4;
const WORLD_OBJECT_NAMES = 8;
const POLL_MS = 5;
/** Humble cannot count the servers, so a second reply is waited for this long. */
const SECOND_REPLY_MS = 100;

interface Reply {
  scene: {
    world: { collision_objects: { id: string }[] };
    robot_state: { attached_collision_objects: { object: { id: string } }[] };
  };
}

export class SceneReader {
  readonly #node: Node;
  readonly #client: Client<Reply>;
  readonly #prefix: string;
  #replies: Reply[] = [];

  constructor(node: Node, prefix: string) {
    this.#node = node;
    this.#prefix = prefix;
    this.#client = node.createClient('moveit_msgs/srv/GetPlanningScene', SERVICE);
    // rclnodejs would drop all replies but the first.
    const processResponse = this.#client.processResponse.bind(this.#client);
    this.#client.processResponse = (sequence, response) => {
      this.#replies.push(response.toPlainObject());
      processResponse(sequence, response);
    };
  }

  /** One call at a time. */
  async read(timeoutMs: number): Promise<Held> {
    const endMs = performance.now() + timeoutMs;
    const servers =
      process.env.ROS_DISTRO === 'humble' ? undefined : this.#node.countServices(this.#node.resolveTopicName(SERVICE));
    this.#replies = [];
    const components = { components: WORLD_OBJECT_NAMES | ATTACHED_OBJECTS };
    await this.#client.sendRequestAsync({ components }, { timeout: timeoutMs });
    if (servers === undefined) await sleep(SECOND_REPLY_MS);
    else while (this.#replies.length < servers && performance.now() < endMs) await sleep(POLL_MS);
    return fullestOf(this.#replies.map((reply) => this.#heldIn(reply)));
  }

  #heldIn({ scene }: Reply): Held {
    const own = (objects: { id: string }[]): string[] =>
      objects.map(({ id }) => id).filter((id) => id.startsWith(this.#prefix));
    return {
      inWorld: own(scene.world.collision_objects),
      attached: own(scene.robot_state.attached_collision_objects.map(({ object }) => object)),
    };
  }
}
