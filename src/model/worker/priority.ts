// Lets more urgent programs have the processor first.
import { constants, getPriority, setPriority } from 'node:os';

const NICENESS = 5;

/** The threads and processes that are started afterwards inherit it. */
export function lowerPriority(): void {
  setPriority(Math.min(constants.priority.PRIORITY_LOW, getPriority() + NICENESS));
}
