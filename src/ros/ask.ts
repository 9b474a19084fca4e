// The ~/ask service: a question about the scene, which leaves the task as it is.
import type { SceneAnswer } from '../core/contracts/index.ts';
import type { Log } from './client/log.ts';
import type { Node } from './client/rcl.ts';

/** If `answerTo` fails, the caller gets an empty reply, and does not hang. */
export function serveQuestions(node: Node, { guard }: Log, answerTo: (text: string) => Promise<SceneAnswer>): void {
  node.createService<{ question: string }>('sidewise_msgs/srv/Ask', '~/ask', ({ question }, response) => {
    const fail = guard((error: unknown) => {
      response.send({});
      throw error;
    });
    answerTo(question).then(
      guard((answer: SceneAnswer) => response.send(answer)),
      fail,
    );
  });
}
