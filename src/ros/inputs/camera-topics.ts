// The camera's topics. A driver's names depend on its settings, so a second set can be given under fallback/.
import type { DepthSource } from '../../io/bag/range-topics.ts';
import type { Topics } from '../../io/sensors/intake.ts';
import type { Log } from '../client/log.ts';
import type { Node } from '../client/rcl.ts';

const POLL_MS = 500;

/** The inputs as remapped, and then their fallbacks if those differ. */
export function cameraTopics(node: Node, source: DepthSource): Topics[] {
  const withDepth = source === 'sensor';
  const input = (name: string): string => node.resolveTopicName(name);
  function fallback(name: string): string {
    const topic = node.resolveTopicName(`fallback/${name}`);
    return topic === node.resolveTopicName(`fallback/${name}`, true) ? input(name) : topic;
  }
  const [first, second] = [input, fallback].map((resolve) => ({
    color: resolve('image'),
    colorInfo: resolve('camera_info'),
    depth: withDepth ? resolve('depth') : '',
    depthInfo: withDepth ? resolve('depth_camera_info') : '',
    ...((source === 'scan' || source === 'points') && { [source]: input(source) }),
  }));
  return first.color === second.color && first.depth === second.depth ? [first] : [first, second];
}

/** Calls `use` when the images in use have no publisher and another choice's have. Returns the function that stops it. */
export function watchForFallback(node: Node, choices: Topics[], log: Log, use: (topics: Topics) => void): () => void {
  const imagesOf = ({ color, depth }: Topics): string[] => [color, depth].filter(Boolean);
  const isPublished = (topics: Topics): boolean =>
    imagesOf(topics).every((topic) => node.getPublishersInfoByTopic(topic).length > 0);
  let [inUse] = choices;
  let seenBefore: Topics | undefined;
  function poll(): void {
    const other = isPublished(inUse) ? undefined : choices.find(isPublished);
    // A driver's publishers are discovered one by one, so a single check could miss the first choice.
    if (other && other === seenBefore) {
      log.logger.info(`Using ${imagesOf(other).join(' and ')}.`);
      use((inUse = other));
    }
    seenBefore = other;
  }
  const timer = choices.length > 1 ? setInterval(log.guard(poll), POLL_MS).unref() : undefined;
  return () => clearInterval(timer);
}
