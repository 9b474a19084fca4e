// The camera's topics. A driver's names depend on its settings and its namespace, so further sets can be given.
import { usesDetector } from '../../core/grounding/index.ts';
import { lidarKindOf, usesMap, type Sources } from '../../io/bag/range-topics.ts';
import type { Settings } from '../../io/config/settings.ts';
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

export const detectionsTopicOf = (node: Node, { model }: Sources): string | undefined =>
  usesDetector(model.profile) ? node.resolveTopicName('detections') : undefined;

/** The inputs as remapped, and then each further set that differs. */
export function cameraChoices(node: Node, sources: Sources): Choice[] {
  const lidar = lidarKindOf(sources);
  function choiceOf(prefix: string, withDepth: boolean): Choice {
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
      detections: detectionsTopicOf(node, sources),
    };
    return { topics, isAtRoot: prefix.startsWith('root/') };
  }
  const mayAddDepth = sources.depth.if_published && lidar && sources.robot.kind === 'mobile';
  const all = [sources.depth.source === 'sensor', ...(mayAddDepth ? [true] : [])].flatMap((withDepth) =>
    PREFIXES.map((prefix) => choiceOf(prefix, withDepth)),
  );
  const byImages = Map.groupBy(all, ({ topics }) => imagesOf(topics).join());
  return [...byImages.values()].map(([first]) => first);
}

/** With a depth topic, a lidar is beside the camera. */
export function settingsFor(topics: Topics, settings: Settings): Settings {
  const source = lidarKindOf(settings);
  if (!topics.depth || !source) return settings;
  return { ...settings, depth: { ...settings.depth, source: 'sensor' }, lidar: { source } };
}

/**
 * Calls `use` when the images in use have no publisher and another choice's have. Once the robot's own camera has been
 * seen, one at the root is not used, and once depth has, no choice without it.
 * Returns the function that stops it.
 */
export function watchForFallback(node: Node, all: Choice[], log: Log, use: (topics: Topics) => void): () => void {
  const isPublished = ({ topics }: Choice): boolean =>
    imagesOf(topics).every((topic) => node.getPublishersInfoByTopic(topic).length > 0);
  const everPublished = new Set<Choice>();
  const preferring = (choices: Choice[], isBetter: (choice: Choice) => boolean): Choice[] =>
    choices.some((choice) => isBetter(choice) && everPublished.has(choice)) ? choices.filter(isBetter) : choices;
  let [inUse] = all;
  let seenBefore: Choice | undefined;
  function poll(): void {
    for (const choice of all.filter(isPublished)) everPublished.add(choice);
    const own = preferring(all, ({ isAtRoot }) => !isAtRoot);
    const choices = preferring(own, ({ topics }) => topics.depth !== '');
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
