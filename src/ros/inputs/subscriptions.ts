// The inputs, as ROS topics.
import { posix } from 'node:path';
import type { Time } from '../../core/contracts/index.ts';
import { stampToNs } from '../../core/geometry/index.ts';
import { isCompressedTopic } from '../../io/bag/camera-topics.ts';
import { TYPES } from '../../io/bag/cdr.ts';
import { namesOf, type Topics } from '../../io/sensors/intake.ts';
import { decodeInputs, type Input } from '../../runtime/inputs.ts';
import { collectImagesYoung } from '../client/garbage.ts';
import { needInterface } from '../client/optional.ts';
import { QosOverrides } from '../client/qos-overrides.ts';
import { POLICY, qosOf, type Endpoint, type Node, type Rcl } from '../client/rcl.ts';

export const wallTimeNs = (): bigint => BigInt(Date.now()) * 1_000_000n;

const imageType = (topic: string): string => (isCompressedTopic(topic) ? TYPES.compressed : TYPES.image);

export const needDetections = (rcl: Rcl): void => needInterface(rcl, TYPES.detections, 'model.locator detections');

/** Limits how long one topic can delay the timers. */
const MAX_BURST = 100;

/** rclnodejs takes one message at each wake-up, which falls behind /tf on a busy CPU. This takes all that are waiting. */
function subscribeRaw(
  node: Node,
  type: string,
  topic: string,
  qos: { qos: object },
  receive: (bytes: Uint8Array) => void,
): object {
  let isDraining = false;
  let taken = 0;
  const subscription = node.createSubscription<Uint8Array>(type, topic, { ...qos, isRaw: true }, (bytes) => {
    taken++;
    receive(bytes);
    if (isDraining) return;
    isDraining = true;
    taken = 0;
    for (let tries = 0; tries === taken && tries < MAX_BURST; tries++) node.execute([subscription.handle]);
    isDraining = false;
  });
  return subscription;
}

/**
 * Images are best effort, which matches every publisher. Messages are raw: rclnodejs would build an object for each
 * field, and hold each image until a full garbage collection. Returns the function that unsubscribes.
 */
export function subscribeInputs(
  rcl: Rcl,
  node: Node,
  topics: Topics,
  receive: (input: Input) => void,
  overrides = new QosOverrides({}),
): () => void {
  const count = collectImagesYoung();
  function subscribe(type: string, topic: string, kind: 'sensor' | 'reliable' | 'latched', depth: number): object {
    const qos = qosOf(rcl, kind, depth, overrides.of(node.resolveTopicName(topic)));
    return subscribeRaw(node, type, topic, qos, (bytes) => {
      for (const input of decodeInputs(topics, topic, type, bytes)) receive(input);
      count(bytes.length);
    });
  }
  const distinct = (...names: string[]): string[] => [...new Set(names.filter(Boolean))];
  const subscriptions = [
    ...distinct(topics.color, topics.depth).map((topic) => subscribe(imageType(topic), topic, 'sensor', 5)),
    ...distinct(topics.colorInfo, topics.depthInfo).map((topic) => subscribe(TYPES.info, topic, 'sensor', 1)),
    ...(['scan', 'points'] as const).flatMap((kind) =>
      topics[kind] ? subscribe(TYPES[kind], topics[kind], 'sensor', 5) : [],
    ),
    ...(topics.map ? [subscribe(TYPES.grid, topics.map, 'latched', 1)] : []),
    ...(topics.detections ? [subscribe(TYPES.detections, topics.detections, 'sensor', 10)] : []),
    subscribe(TYPES.tf, '/tf', 'reliable', 100),
    subscribe(TYPES.tf, '/tf_static', 'latched', 100),
  ];
  return () => subscriptions.forEach((subscription) => node.destroySubscription(subscription));
}

/** rclnodejs's own subscription is reliable, and receives nothing from `ros2 bag play --clock`. */
export function simulatedTime(rcl: Rcl, node: Node): () => bigint {
  let nowNs = 0n;
  node.createSubscription<{ clock: Time }>(
    'rosgraph_msgs/msg/Clock',
    '/clock',
    qosOf(rcl, 'sensor', 1),
    ({ clock }) => (nowNs = stampToNs(clock)),
  );
  return () => nowNs;
}

function qosMismatch({ qos_profile: offered }: Endpoint, { qos_profile: wanted }: Endpoint): string | undefined {
  if (offered.reliability === POLICY.bestEffort && wanted.reliability === POLICY.reliable)
    return 'best effort, so its messages are not received; set its QoS reliability to reliable';
  if (offered.durability === POLICY.volatile && wanted.durability === POLICY.transientLocal)
    return 'volatile, so its messages are not received; set its QoS durability to transient local';
  return undefined;
}

function typeMismatch(
  topic: string,
  { topic_type }: Endpoint,
  { color, depth, detections }: Topics,
): string | undefined {
  if ([color, depth].includes(topic) && topic_type !== imageType(topic))
    return `as ${topic_type}; only topics that end in /compressed, /compressedDepth or /zstd are read as compressed`;
  if (topic === detections && topic_type !== TYPES.detections)
    return `as ${topic_type}; convert it to ${TYPES.detections}`;
  return undefined;
}

export interface Mismatch {
  topic: string;
  text: string;
}

/** Nav2's bringup moves TF into the robot's namespace. */
function misplacedTf(node: Node): Mismatch[] {
  const inUse = node.resolveTopicName('/tf');
  const inNamespace = node.resolveTopicName('tf', true);
  if (node.countPublishers(inUse) > 0 || node.countPublishers(inNamespace) === 0) return [];
  const text = `TF is published on ${inNamespace}, and not on ${inUse}; launch with tf:=tf, or remap /tf and /tf_static.`;
  return [{ topic: inUse, text }];
}

/** Publishers whose QoS or type does not match this node's subscriptions. DDS itself does not report them. */
export function mismatchesOf(node: Node, topics: Topics, otherTopics: string[] = []): Mismatch[] {
  const tf = ['/tf', '/tf_static'].map((topic) => node.resolveTopicName(topic));
  // Zenoh connects a publisher and a subscription whatever their QoS.
  const matchesQos = !node.getRMWImplementationIdentifier().includes('zenoh');
  const isOwn = ({ node_namespace, node_name }: Endpoint): boolean =>
    posix.join(node_namespace, node_name) === node.getFullyQualifiedName();
  const all = new Set([...namesOf(topics), ...tf, ...otherTopics]);
  const unheard = [...all].flatMap((topic) => {
    const own = matchesQos && node.getSubscriptionsInfoByTopic(topic).find(isOwn);
    return node.getPublishersInfoByTopic(topic).flatMap((publisher) => {
      const mismatch = typeMismatch(topic, publisher, topics) ?? (own && qosMismatch(publisher, own));
      return mismatch ? { topic, text: `${publisher.node_name} publishes ${topic} ${mismatch}.` } : [];
    });
  });
  return [...unheard, ...misplacedTf(node)];
}
