// The inputs, as ROS topics.
import { isCompressedTopic } from '../bag/camera-topics.ts';
import { decodeImage, decodeInfo, decodeTf, TYPES } from '../bag/cdr.ts';
import type { Time } from '../contracts/messages.ts';
import { stampToNs } from '../geometry/time.ts';
import type { Input } from '../pipeline/inputs.ts';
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
  function subscribe(
    type: string,
    topic: string,
    qos: { qos: object },
    decode: (bytes: Uint8Array) => Input | undefined,
  ): void {
    node.createSubscription<Uint8Array>(type, topic, { ...qos, isRaw: true }, (bytes) => {
      receive(decode(bytes) ?? { kind: 'damaged', topic });
      count(bytes.length);
    });
  }
  for (const stream of (['color', 'depth'] as const).filter((each) => topics[each])) {
    const type = imageType(topics[stream]);
    subscribe(type, topics[stream], qosOf(rcl, 'sensor', 5), (bytes) => {
      const image = decodeImage(type, bytes);
      return image && { kind: 'image', stream, image };
    });
    subscribe(TYPES.info, topics[`${stream}Info`], qosOf(rcl, 'sensor', 1), (bytes) => {
      const info = decodeInfo(bytes);
      return info && { kind: 'info', stream, info };
    });
  }
  for (const isStatic of [false, true]) {
    subscribe(
      TYPES.tf,
      isStatic ? '/tf_static' : '/tf',
      qosOf(rcl, isStatic ? 'latched' : 'reliable', 100),
      (bytes) => {
        const transforms = decodeTf(bytes);
        return transforms && { kind: 'tf', transforms, isStatic };
      },
    );
  }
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
