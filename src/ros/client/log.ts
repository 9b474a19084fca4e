// pino's lines go to the node's logger, the only way to /rosout. That also makes --log-level apply.
import { pino, type Logger } from 'pino';
import { reasonOf } from '../../core/contracts/index.ts';
import { withoutSecrets } from '../../model/secrets.ts';
import type { Node } from './rcl.ts';

export interface Log {
  logger: Logger;
  /** Logs a warning at most once in ten seconds. Warnings that differ only in their numbers count as the same. */
  warn(this: void, text: string): void;
  /** A throw inside a ROS callback would abort the process. */
  guard<Arguments extends unknown[]>(
    this: void,
    callback: (...values: Arguments) => void,
  ): (...values: Arguments) => void;
}

const QUIET_MS = 10_000;

export function logOf(node: Node): Log {
  const ros = node.getLogger();
  const logger = pino(
    { base: null, timestamp: false, formatters: { level: (level) => ({ level }) } },
    {
      write(line) {
        const { level, msg, ...fields } = JSON.parse(line) as { level: keyof typeof ros; msg: string };
        ros[level](withoutSecrets(Object.keys(fields).length > 0 ? `${msg} ${JSON.stringify(fields)}` : msg));
      },
    },
  );
  const loggedAtMs = new Map<string, number>();
  function warn(text: string): void {
    for (const [kind, atMs] of loggedAtMs) if (performance.now() - atMs > QUIET_MS) loggedAtMs.delete(kind);
    const kind = text.replace(/[\d.]+/g, '');
    if (loggedAtMs.has(kind) || loggedAtMs.size > 100) return;
    loggedAtMs.set(kind, performance.now());
    logger.warn(text);
  }
  return {
    logger,
    warn,
    guard:
      (callback) =>
      (...values) => {
        try {
          callback(...values);
        } catch (error) {
          warn(
            `Continuing after an unexpected error: ${process.env.SIDEWISE_DEBUG ? (error as Error).stack : reasonOf(error)}`,
          );
        }
      },
  };
}
