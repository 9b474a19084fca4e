// The camera's topics. A driver's names depend on its settings and its namespace, so further sets can be given.
import { lidarKindOf, usesMap, type Sources } from '../../io/bag/range-topics.ts';
import type { Topics } from '../../io/sensors/intake.ts';
import type { Log } from '../client/log.ts';
import type { Node } from '../client/rcl.ts';

const POLL_MS = 500;
const PREFIXES = ['', 'fallback/', 'root/', 'root/fallback/'];

export interface Choice {
  topics: Topics;
  /** Outside the robot's namespace, where the camera may be that of another robot. */
  isAtRoot: boolean;
}

const imagesOf = ({ color, depth }: Topics): string[] => [color, depth].filter(Boolean);

/** The inputs as remapped, and then each further set that differs. */
export function cameraChoices(node: Node, sources: Sources): Choice[] {
  const withDepth = sources.depth.source === 'sensor';
  const lidar = lidarKindOf(sources);
  function choiceOf(prefix: string): Choice {
    function resolve(name: string): string {
      const topic = node.resolveTopicName(prefix + name);
      const isRemapped = topic !== node.resolveTopicName(prefix + name, true);
      return isRemapped ? topic : node.resolveTopicName(name);
    }
    const topics = {
      color: resolve('image'),
      colorInfo: resolve('camera_info'),
      depth: withDepth ? resolve('depth') : '',
      depthInfo: withDepth ? resolve('depth_camera_info') : '',
      ...(lidar && { [lidar]: node.resolveTopicName(lidar) }),
      ...(usesMap(sources) && { map: node.resolveTopicName('map') }),
    };
    return { topics, isAtRoot: prefix.startsWith('root/') };
  }
  const byImages = Map.groupBy(PREFIXES.map(choiceOf), ({ topics }) => imagesOf(topics).join());
  return [...byImages.values()].map(([first]) => first);
}

/**
 * Calls `use` when the images in use have no publisher and another choice's have. Once the robot's own camera has been
 * seen, one at the root is not used. Returns the function that stops it.
 */
export function watchForFallback(node: Node, all: Choice[], log: Log, use: (topics: Topics) => void): () => void {
  const isPublished = ({ topics }: Choice): boolean =>
    imagesOf(topics).every((topic) => node.getPublishersInfoByTopic(topic).length > 0);
  const own = all.filter(({ isAtRoot }) => !isAtRoot);
  let choices = all;
  let [inUse] = all;
  let seenBefore: Choice | undefined;
  function poll(): void {
    if (own.some(isPublished)) choices = own;
    const other = choices.includes(inUse) && isPublished(inUse) ? undefined : choices.find(isPublished);
    // A driver's publishers are discovered one by one, so a single check could miss the first choice.
    if (other && other === seenBefore) {
      log.logger.info(`Using ${imagesOf(other.topics).join(' and ')}.`);
      inUse = other;
      use(other.topics);
    }
    seenBefore = other;
  }
  const timer = all.length > 1 ? setInterval(log.guard(poll), POLL_MS).unref() : undefined;
  return () => clearInterval(timer);
}
