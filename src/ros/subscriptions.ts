// The inputs, as ROS topics.
import { isCompressedTopic } from '../bag/camera-topics.ts';
import { TYPES } from '../bag/cdr.ts';
import type { Time } from '../contracts/messages.ts';
import { stampToNs } from '../geometry/time.ts';
import { decodeInputs, type Input } from '../pipeline/inputs.ts';
import type { Topics } from '../sensing/intake.ts';
import { collectImagesYoung } from './garbage.ts';
import { POLICY, qosOf, type Node, type Rcl } from './rcl.ts';

export const wallTimeNs = (): bigint => BigInt(Date.now()) * 1_000_000n;

const imageType = (topic: string): string => (isCompressedTopic(topic) ? TYPES.compressed : TYPES.image);

/**
 * Images are best effort, which hears every publisher. Everything comes raw: rclnodejs would build an object for each
 * field, and hold each image until a full garbage collection.
 */
export function subscribeInputs(rcl: Rcl, node: Node, topics: Topics, receive: (input: Input) => void): void {
  const count = collectImagesYoung();
  function subscribe(type: string, topic: string, qos: { qos: object }): void {
    node.createSubscription<Uint8Array>(type, topic, { ...qos, isRaw: true }, (bytes) => {
      for (const input of decodeInputs(topics, topic, type, bytes)) receive(input);
      count(bytes.length);
    });
  }
  const distinct = (...names: string[]): Set<string> => new Set(names.filter(Boolean));
  for (const topic of distinct(topics.color, topics.depth)) subscribe(imageType(topic), topic, qosOf(rcl, 'sensor', 5));
  for (const topic of distinct(topics.colorInfo, topics.depthInfo))
    subscribe(TYPES.info, topic, qosOf(rcl, 'sensor', 1));
  subscribe(TYPES.tf, '/tf', qosOf(rcl, 'reliable', 100));
  subscribe(TYPES.tf, '/tf_static', qosOf(rcl, 'latched', 100));
}

/** rclnodejs's own subscription is reliable, and does not hear `ros2 bag play --clock`. */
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

/** Publishers that can never be heard. DDS itself stays silent about them. */
export function mismatchesOf(node: Node, topics: Topics, reliableTopics: string[] = []): string[] {
  const [tf, tfStatic] = ['/tf', '/tf_static'].map((topic) => node.resolveTopicName(topic));
  return [topics.color, topics.depth, tf, tfStatic, ...reliableTopics].filter(Boolean).flatMap((topic) =>
    node
      .getPublishersInfoByTopic(topic)
      .flatMap(({ node_name, topic_type, qos_profile: { reliability, durability } }) => {
        const who = `${node_name} publishes ${topic}`;
        if (topic === topics.color || topic === topics.depth) {
          return topic_type === imageType(topic)
            ? []
            : `${who} as ${topic_type}; only topics that end in /compressed or /compressedDepth are read as compressed.`;
        }
        if (reliability === POLICY.bestEffort)
          return `${who} best effort, so it is not heard; set its QoS reliability to reliable.`;
        return topic === tfStatic && durability === POLICY.volatile
          ? `${who} volatile, so it is not heard; set its QoS durability to transient local.`
          : [];
      }),
  );
}
