// The inputs, as ROS topics.
import { isCompressedTopic } from '../bag/camera-topics.ts';
import { decodeInfo, decodeTf, TYPES } from '../bag/cdr.ts';
import type { ImageMessage } from '../contracts/images.ts';
import type { Time } from '../contracts/messages.ts';
import { stampToNs } from '../geometry/time.ts';
import type { Input } from '../pipeline/inputs.ts';
import type { Topics } from '../sensing/intake.ts';
import { POLICY, qosOf, type Node, type Rcl } from './rcl.ts';

export const wallTimeNs = (): bigint => BigInt(Date.now()) * 1_000_000n;

const imageType = (topic: string): string => (isCompressedTopic(topic) ? TYPES.compressed : TYPES.image);

/** Best effort, which hears every publisher. All but the images come raw: rclnodejs would build an object for each field. */
export function subscribeInputs(rcl: Rcl, node: Node, topics: Topics, receive: (input: Input) => void): void {
  for (const stream of (['color', 'depth'] as const).filter((each) => topics[each])) {
    node.createSubscription<ImageMessage>(imageType(topics[stream]), topics[stream], qosOf(rcl, 'sensor', 5), (image) =>
      receive({ kind: 'image', stream, image }),
    );
    const topic = topics[`${stream}Info`];
    node.createSubscription<Uint8Array>(TYPES.info, topic, { ...qosOf(rcl, 'sensor', 1), isRaw: true }, (bytes) => {
      const info = decodeInfo(bytes);
      receive(info ? { kind: 'info', stream, info } : { kind: 'damaged', topic });
    });
  }
  for (const [topic, isStatic] of [
    ['/tf', false],
    ['/tf_static', true],
  ] as const) {
    node.createSubscription<Uint8Array>(
      TYPES.tf,
      topic,
      { ...qosOf(rcl, isStatic ? 'latched' : 'reliable', 100), isRaw: true },
      (bytes) => {
        const transforms = decodeTf(bytes);
        receive(transforms ? { kind: 'tf', transforms, isStatic } : { kind: 'damaged', topic });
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
