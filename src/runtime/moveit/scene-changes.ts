// What must be sent to bring MoveIt's planning scene in line with the boxes that are wanted.
import { boxShiftM, type Box } from '../../core/geometry/index.ts';

/** A change of the scene makes MoveIt check the running trajectory again, so noise is not passed on. */
const RESEND_SHIFT_M = 0.01;

export type Boxes = ReadonlyMap<string, Box>;

/** The ids of this node's objects in a scene. */
export interface Held {
  inWorld: string[];
  /** To the gripper, by another node. MoveIt puts such an object back into the world when it is released. */
  attached: string[];
}

/** Servo also answers for the scene, by default from one of its own that gets none of this node's objects. */
export function fullestOf(replies: Held[]): Held {
  const count = ({ inWorld, attached }: Held): number => inWorld.length + attached.length;
  return replies.reduce((best, reply) => (count(reply) > count(best) ? reply : best));
}

/** `sent` is the last box that was sent for each id. Others may have changed the scene since. */
export function changesOf(wanted: Boxes, sent: Boxes, held: Held): { removed: string[]; added: [string, Box][] } {
  const isAttached = (id: string): boolean => held.attached.includes(id);
  function isUpToDate(id: string, box: Box): boolean {
    const was = sent.get(id);
    return was !== undefined && held.inWorld.includes(id) && boxShiftM(was, box) <= RESEND_SHIFT_M;
  }
  return {
    removed: held.inWorld.filter((id) => !wanted.has(id) || isAttached(id)),
    added: [...wanted].filter(([id, box]) => !isAttached(id) && !isUpToDate(id, box)),
  };
}
