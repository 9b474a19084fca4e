// Waits for the pause that a server asks for with HTTP 429 or Retry-After.
import { setTimeout as sleep } from 'node:timers/promises';
import { fault, isFault, type Fault } from '../core/contracts/index.ts';
import type { RateLimited } from './client.ts';

/** A longer pause is reported at once, instead of waiting with the status `thinking`. */
const MAX_SILENT_WAIT_MS = 10_000;
const MAX_TRIES = 3;

type Limiter = <T>(request: () => Promise<T | Fault>, signal: AbortSignal) => Promise<T | Fault>;

const isRateLimited = (reply: unknown): reply is RateLimited => isFault(reply) && 'retryAfterS' in reply;

/** All requests to one server go through the same limiter. */
export function rateLimiter(): Limiter {
  let refusal = fault('model_unavailable', 'The question was cancelled.');
  let resumeAtMs = 0;
  return async (request, signal) => {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const waitMs = Math.ceil(resumeAtMs - performance.now());
      if (waitMs > MAX_SILENT_WAIT_MS) break;
      if (waitMs > 0) await sleep(waitMs, undefined, { signal }).catch(() => {});
      if (signal.aborted) break;
      const reply = await request();
      if (!isRateLimited(reply)) return reply;
      refusal = fault(reply.status, reply.detail);
      resumeAtMs = performance.now() + 1000 * reply.retryAfterS;
    }
    return refusal;
  };
}
