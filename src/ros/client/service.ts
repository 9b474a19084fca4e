import type { Log } from './log.ts';
import type { Node } from './rcl.ts';

/** Serves `~/name`. If `answer` throws, the client gets an empty reply, which means failure, and does not hang. */
export function serve<Request>(
  node: Node,
  { guard }: Log,
  type: string,
  name: string,
  answer: (request: Request) => object,
): void {
  node.createService<Request>(
    type,
    `~/${name}`,
    guard((request, response) => {
      let reply = {};
      try {
        reply = answer(request);
      } finally {
        response.send(reply);
      }
    }),
  );
}
