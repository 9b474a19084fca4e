// The topics for visualisation and debugging. Each is built only while someone subscribes.
import { isFault, reasonOf, type Question } from '../../core/contracts/index.ts';
import { drawDecision } from '../../io/drawing/decision-picture.ts';
import type { DecisionView } from '../../io/drawing/view.ts';
import { decodeColor } from '../../io/sensors/color.ts';
import type { Advertiser, Publisher } from '../client/rcl.ts';
import { DETECTIONS_3D, detectionsMessageOf } from './detections.ts';
import { gridMessageOf } from './grid.ts';
import { markersOf } from './markers.ts';

/** The shortest time between two messages. Drawing shares a thread with /tf. */
const PERIOD_MS = { objects: 90, detections: 90, markers: 190, image: 190, grid: 490 };

type Display = keyof typeof PERIOD_MS;

interface Options {
  /** Without it, there is no ~/detections. */
  hasVisionMsgs?: boolean;
  steadyMs?: () => number;
}

const UNHEARD: Publisher = { subscriptionCount: 0, publish() {} };

export class Displays {
  readonly #publishers: Record<Display | 'prompt', Publisher>;
  readonly #lastMs = new Map<Display, number>();
  readonly #steadyMs: () => number;
  readonly #warn: (text: string) => void;
  /** Cleared when the node stops, so that a picture still being drawn is not published afterwards. */
  enabled = false;

  constructor(
    node: Advertiser,
    warn: (text: string) => void,
    { hasVisionMsgs, steadyMs = () => performance.now() }: Options = {},
  ) {
    this.#steadyMs = steadyMs;
    this.#warn = warn;
    this.#publishers = {
      objects: node.createPublisher('sidewise_msgs/msg/TrackedObjects', '~/objects'),
      detections: hasVisionMsgs ? node.createPublisher(DETECTIONS_3D, '~/detections') : UNHEARD,
      markers: node.createPublisher('visualization_msgs/msg/MarkerArray', '~/markers'),
      image: node.createPublisher('sensor_msgs/msg/Image', '~/debug_image'),
      grid: node.createPublisher('nav_msgs/msg/OccupancyGrid', '~/grid'),
      prompt: node.createPublisher('std_msgs/msg/String', '~/prompt'),
    };
  }

  showQuestion(question: Question): void {
    if (question.kind === 'model') this.#publishers.prompt.publish({ data: `${question.context}\n${question.text}` });
  }

  /** `viewOf` is called only if a display is due. A failure here is reported and changes nothing else. */
  showFrame(viewOf: () => DecisionView | undefined): Promise<void> {
    return this.#show(viewOf).catch((error: unknown) =>
      this.#warn(`Drawing failed (${reasonOf(error)}); the task continues.`),
    );
  }

  async #show(viewOf: () => DecisionView | undefined): Promise<void> {
    const due = (Object.keys(PERIOD_MS) as Display[]).filter((display) => this.#isDue(display));
    const view = due.length > 0 && viewOf();
    if (!view) return;
    for (const display of due) this.#lastMs.set(display, this.#steadyMs());
    if (due.includes('objects')) this.#publishers.objects.publish(view.objects);
    if (due.includes('detections')) this.#publishers.detections.publish(detectionsMessageOf(view.objects));
    if (due.includes('markers')) this.#publishers.markers.publish(markersOf(view));
    if (due.includes('grid')) this.#publishers.grid.publish(gridMessageOf(view.world, view.objects.header));
    if (due.includes('image')) await this.#showImage(view);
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

  #isDue(display: Display): boolean {
    const sinceMs = this.#steadyMs() - (this.#lastMs.get(display) ?? -Infinity);
    return sinceMs >= PERIOD_MS[display] && this.#publishers[display].subscriptionCount > 0;
  }
}
