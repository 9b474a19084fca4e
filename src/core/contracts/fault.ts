import type { Status } from './messages.ts';

/** An expected failure: why there is no goal, and one sentence on what to do about it. */
export interface Fault {
  kind: 'fault';
  status: Status;
  detail: string;
  /** More than one frame is wrong, so the last good one does not stand in until the timeout. */
  withdrawsGoal?: boolean;
  /** The robot has gone as far as the task can take it, so waiting will not help. */
  isDeadEnd?: boolean;
  /** A lidar's beams ahead are untried. A turn past this direction in the fixed frame would put them on a surface. */
  surfaceYawRad?: number;
  /** A point in the fixed frame, at or beyond the picture's edge. A turn to it may end the fault. */
  outOfView?: [x: number, y: number, z: number];
}

export const fault = (status: Status, detail: string): Fault => ({ kind: 'fault', status, detail });

export const isFault = (value: unknown): value is Fault =>
  typeof value === 'object' && value !== null && 'kind' in value && value.kind === 'fault';

/** Bad usage or unreadable input. The user sees only the message, so it must give the cause and the fix. */
export class InputError extends Error {}

/** One line for any thrown value. Node's fetch keeps the real reason in `cause`. */
export function reasonOf(error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const text = cause instanceof Error ? cause.message || String((cause as { code?: string }).code) : String(cause);
  return text.trim().replace(/\s+/g, ' ').slice(0, 300);
}
