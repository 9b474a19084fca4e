// Brings a detector's boxes from its own picture into the colour image.
import { fault, type Detection, type Detections, type Fault, type PixelBox } from '../../contracts/index.ts';
import { areaOf, clippedTo, type ImageSize } from '../../geometry/index.ts';
import { DETECTIONS } from './thresholds.ts';

export type Resized = NonNullable<Detections['resized']>;

export const isLikely = ({ classes }: Detection): boolean => classes[0].probability >= DETECTIONS.likelyProbability;

/** For a message. */
export function classesAmong(detections: Detection[]): string {
  const names = new Set(detections.filter(isLikely).map(({ classes }) => classes[0].name));
  return [...names].slice(0, DETECTIONS.maxClassesShown).join(', ') || 'nothing';
}

export function unresized(box: PixelBox, { width, height, by }: Resized, image: ImageSize): PixelBox {
  const stretches = [width / image.width, height / image.height];
  const evenly = by === 'crop' ? Math.max(...stretches) : Math.min(...stretches);
  const scales = by === 'stretch' ? stretches : [evenly, evenly];
  const centred = [(width - scales[0] * image.width) / 2, (height - scales[1] * image.height) / 2];
  const offsetsPx = by === 'pad-end' ? [0, 0] : centred;
  return box.map((px, i) => (px - offsetsPx[i % 2]) / scales[i % 2]) as PixelBox;
}

export function isOutside([x0, y0, x1, y1]: PixelBox, { width, height }: ImageSize): boolean {
  const shareOutside = Math.max(-x0 / width, -y0 / height, x1 / width - 1, y1 / height - 1);
  return shareOutside > DETECTIONS.outside.maxShare;
}

/** A fault if the boxes cannot be from this image. */
export function boxesInImage({ found, resized }: Detections, image: ImageSize): Detection[] | Fault {
  const moved = resized ? found.map((one) => ({ ...one, box: unresized(one.box, resized, image) })) : found;
  const likely = moved.filter(isLikely);
  if (likely.length > 0 && likely.every(({ box: [x0, y0, x1, y1] }) => Math.max(x1 - x0, y1 - y0) < 1.5))
    return fault('bad_answer', 'The detections are a pixel wide; if they go from 0 to 1, set detections.size to 1x1.');
  if (likely.some(({ box }) => isOutside(box, image)))
    return fault(
      'bad_answer',
      `A detection lies outside the ${image.width}x${image.height} image; set detections.size and detections.resize to those of the detector's picture.`,
    );
  return moved.map((one) => ({ ...one, box: clippedTo(image, one.box) })).filter(({ box }) => areaOf(box) >= 1);
}
