// A detector's message does not say which picture its boxes are in. Depth can: in the right one, they fit its segments.
import { fault, RESIZINGS, type Detection, type Fault, type PixelBox } from '../../contracts/index.ts';
import { maxBy, overlapOf, sumOf, type ImageSize } from '../../geometry/index.ts';
import { isLikely, isOutside, unresized, type Resized } from './image-boxes.ts';
import { DETECTIONS } from './thresholds.ts';

const { widthsPx, widthShares, maxBoxes, minIou, gain, minOwnLead, minOtherLead, fullReachShare } = DETECTIONS.picture;

/** The pictures that detectors usually make of such an image. */
function usualPicturesOf(image: ImageSize): Resized[] {
  const widths = new Set([...widthShares.map((share) => Math.round(share * image.width)), ...widthsPx]);
  return [...widths].flatMap((width): Resized[] => {
    const heights = new Set([image.height / image.width, 3 / 4].map((aspect) => Math.round(aspect * width)));
    return [
      ...[...heights].map((height): Resized => ({ width, height, by: 'stretch' })),
      ...RESIZINGS.map((by) => ({ width, height: width, by })),
    ];
  });
}

/** About the number of boxes that outline a segment. */
function fitOf(boxes: PixelBox[], outlines: PixelBox[]): number {
  const iouOf = (box: PixelBox): number => Math.max(minIou, ...outlines.map((one) => overlapOf(box, one)));
  return sumOf(boxes, (box) => (iouOf(box) - minIou) / (1 - minIou));
}

/** For a detector whose picture is not given, and images of one size. */
export class PictureCheck {
  readonly #image: ImageSize;
  /** The fits are running means over the messages. A picture is dropped once a box lies outside it. */
  #others: { picture: Resized; fit: number }[];
  #ownFit = 0;
  #messages = 0;
  #reachPx = 0;

  constructor(image: ImageSize) {
    this.#image = image;
    this.#others = usualPicturesOf(image).map((picture) => ({ picture, fit: 0 }));
  }

  /** Set while the boxes fit another picture much better than the image. */
  get fault(): Fault | undefined {
    const best = this.#others.length > 0 ? maxBy(this.#others, ({ fit }) => fit) : undefined;
    if (!best || best.fit < this.#ownFit + minOtherLead) return undefined;
    const { width, height, by } = best.picture;
    return fault(
      'bad_answer',
      `The detections do not fit the things in the ${this.#image.width}x${this.#image.height} image; set detections.size and detections.resize to those of the detector's picture, which seem to be about ${width}x${height} and ${by}.`,
    );
  }

  /** The boxes have shown that they are not from a smaller picture. */
  get isSure(): boolean {
    if (this.#reachPx > fullReachShare * this.#image.width) return true;
    const smaller = this.#others.filter(({ picture }) => picture.width < fullReachShare * this.#image.width);
    return smaller.every(({ fit }) => fit + minOwnLead < this.#ownFit);
  }

  isFor({ width, height }: ImageSize): boolean {
    return width === this.#image.width && height === this.#image.height;
  }

  /** `outlines` are the boxes of the segments in the detections' frame. */
  add(detections: Detection[], outlines: PixelBox[]): void {
    const boxes = detections
      .filter(isLikely)
      .slice(0, maxBoxes)
      .map(({ box }) => box);
    if (boxes.length === 0) return;
    const share = Math.max(gain, 1 / ++this.#messages);
    this.#reachPx = Math.max(this.#reachPx, ...boxes.map(([, , right]) => right));
    this.#ownFit += share * (fitOf(boxes, outlines) - this.#ownFit);
    this.#others = this.#others.flatMap(({ picture, fit }) => {
      const moved = boxes.map((box) => unresized(box, picture, this.#image));
      if (moved.some((box) => isOutside(box, this.#image))) return [];
      return { picture, fit: fit + share * (fitOf(moved, outlines) - fit) };
    });
  }
}
