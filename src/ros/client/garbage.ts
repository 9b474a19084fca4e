// Frees old images early.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** A few frames, so that hardly any is in use at two collections, which would make it old. */
const BETWEEN_COLLECTIONS_BYTES = 12e6;

/**
 * Returns a function to tell of each message's size. Images lie outside V8's heap, so left to itself it collects
 * them late, in full collections that take a sixth of a core at 1280x720.
 */
export function collectImagesYoung(): (bytes: number) => void {
  // Young images count against the old generation's limit too, which V8 would otherwise draw in to a frame or two.
  setFlagsFromString('--heap-growing-percent=100');
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as (options: { type: 'minor' }) => void;
  let pendingBytes = 0;
  return (bytes) => {
    pendingBytes += bytes;
    if (pendingBytes < BETWEEN_COLLECTIONS_BYTES) return;
    pendingBytes = 0;
    collect({ type: 'minor' });
  };
}
