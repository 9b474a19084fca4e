// pino's lines go to the node's logger, the only way to /rosout. That also makes --log-level apply.
import { pino, type Logger } from 'pino';
import { reasonOf } from '../../core/contracts/fault.ts';
import type { Node } from './rcl.ts';

export interface Log {
  logger: Logger;
  /** Logs a kind of warning at most once in ten seconds, whatever numbers are in it. */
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
        ros[level](Object.keys(fields).length > 0 ? `${msg} ${JSON.stringify(fields)}` : msg);
      },
    },
  );
  const saidAtMs = new Map<string, number>();
  function warn(text: string): void {
    for (const [kind, atMs] of saidAtMs) if (performance.now() - atMs > QUIET_MS) saidAtMs.delete(kind);
    const kind = text.replace(/[\d.]+/g, '');
    if (saidAtMs.has(kind) || saidAtMs.size > 100) return;
    saidAtMs.set(kind, performance.now());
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
            `Carrying on after an unexpected error: ${process.env.SIDEWISE_DEBUG ? (error as Error).stack : reasonOf(error)}`,
          );
        }
      },
  };
}
