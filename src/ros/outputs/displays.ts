// The topics for visualisation and debugging. Each is built only while someone subscribes.
import { isFault, reasonOf, type Question, type TrackedObjects } from '../../core/contracts/index.ts';
import type { Engine } from '../../core/engine.ts';
import { drawDecision } from '../../io/drawing/decision-picture.ts';
import type { DecisionView } from '../../io/drawing/style.ts';
import { decodeColor } from '../../io/sensors/color.ts';
import type { Node, Publisher } from '../client/rcl.ts';
import { gridMessageOf } from './grid.ts';
import { markersOf } from './markers.ts';

/** The shortest time between two messages. Drawing shares a thread with /tf. */
const PERIOD_MS = { objects: 90, markers: 190, image: 190, grid: 490 };

export class Displays {
  readonly #publishers: Record<keyof typeof PERIOD_MS | 'prompt', Publisher>;
  readonly #lastMs = { objects: 0, markers: 0, image: 0, grid: 0 };
  readonly #warn: (text: string) => void;
  /** Cleared when the node stops, so that a picture still being drawn is not published afterwards. */
  enabled = false;

  constructor(node: Node, warn: (text: string) => void) {
    this.#warn = warn;
    this.#publishers = {
      objects: node.createPublisher('sidewise_msgs/msg/TrackedObjects', '~/objects'),
      markers: node.createPublisher('visualization_msgs/msg/MarkerArray', '~/markers'),
      image: node.createPublisher('sensor_msgs/msg/Image', '~/debug_image'),
      grid: node.createPublisher('nav_msgs/msg/OccupancyGrid', '~/grid'),
      prompt: node.createPublisher('std_msgs/msg/String', '~/prompt'),
    };
  }

  showQuestion(question: Question): void {
    if (question.kind === 'model') this.#publishers.prompt.publish({ data: `${question.context}\n${question.text}` });
  }

  /** A failure here is reported and changes nothing else. */
  showFrame(engine: Engine, view: DecisionView): void {
    this.#show(engine, view).catch((error: unknown) =>
      this.#warn(`Drawing failed (${reasonOf(error)}); the task continues.`),
    );
  }

  async #show(engine: Engine, view: DecisionView): Promise<void> {
    const { world } = view;
    const objects = (): TrackedObjects => engine.objects(world.frame.stampNs);
    if (this.#isDue('objects')) this.#publishers.objects.publish(objects());
    if (this.#isDue('markers')) this.#publishers.markers.publish(markersOf(objects(), view));
    if (this.#isDue('grid')) this.#publishers.grid.publish(gridMessageOf(world, objects().header));
    if (this.#isDue('image')) await this.#showImage(view);
  }

  async #showImage(subject: DecisionView): Promise<void> {
    const { color } = subject.world.frame;
    const image = await decodeColor(color);
    if (isFault(image)) throw new Error(image.detail);
    const canvas = drawDecision(subject, image);
    const { width, height } = canvas;
    // A fresh array: rclnodejs ignores a view's offset.
    const data = new Uint8Array(canvas.getContext('2d').getImageData(0, 0, width, height).data);
    if (this.enabled)
      this.#publishers.image.publish({
        header: color.header,
        width,
        height,
        encoding: 'rgba8',
        is_bigendian: 0,
        step: 4 * width,
        data,
      });
  }

  #isDue(display: keyof typeof PERIOD_MS): boolean {
    const due =
      performance.now() - this.#lastMs[display] >= PERIOD_MS[display] &&
      this.#publishers[display].subscriptionCount > 0;
    if (due) this.#lastMs[display] = performance.now();
    return due;
  }
}
