// Frees old images early.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** A few frames. An image that is still in use at two collections moves to V8's old generation. */
const BETWEEN_COLLECTIONS_BYTES = 12e6;

/**
 * Returns a function to call with each message's size. Images are outside V8's heap, so by default V8 collects
 * them late, in full collections that take a sixth of a core at 1280x720.
 */
export function collectImagesYoung(): (bytes: number) => void {
  // Young images count against the old generation's limit too, which V8 would otherwise lower to a frame or two.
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
