// Whether another node's detector gives boxes that the `detections` locator can use.
import { isFault, type Detection, type Detections } from '../core/contracts/index.ts';
import { median, minBy, toSeconds, type ImageSize } from '../core/geometry/index.ts';
import { boxesInImage, classesAmong, DETECTIONS, isLikely, unmatchedStamp } from '../core/grounding/index.ts';
import { finding, type Finding } from '../runtime/checks/finding.ts';
import type { Survey } from './survey.ts';

/** Boxes that all keep within this share of the image's width may be from a smaller picture. */
const SMALLER_PICTURE = { minBoxes: 10, maxShare: 0.66 };

const error = (text: string): Finding[] => [finding('error', 'detections', text)];

function smallerPictureFindings(boxes: Detection[], { width, height }: ImageSize): Finding[] {
  const [right, bottom] = [2, 3].map((edge) =>
    Math.round(boxes.reduce((most, { box }) => Math.max(most, box[edge]), 0)),
  );
  if (boxes.length < SMALLER_PICTURE.minBoxes || right > SMALLER_PICTURE.maxShare * width) return [];
  const text = `No box goes beyond ${right}x${bottom} in the ${width}x${height} image; if the detector's picture is smaller, set detections.size.`;
  return [finding('warning', 'detections', text)];
}

export function detectorFindings({ topics, detected, streams, frame }: Survey): Finding[] {
  if (!topics.detections) return [];
  if (detected.length === 0)
    return error(`Nothing came on ${topics.detections}; start the detector, and have it publish empty arrays too.`);
  const read = detected.filter((one): one is typeof one & { detections: Detections } => !isFault(one.detections));
  const problem = detected.map(({ detections }) => detections).find(isFault);
  if (problem && read.every(({ detections }) => detections.found.length === 0)) return error(problem.detail);
  if (!frame || isFault(frame.decoded)) return [];

  const { maxAgeNs, maxSkewNs } = DETECTIONS.pairing;
  const skewNs = (stampNs: bigint, { stampNs: own }: Detections): number => Math.abs(Number(stampNs - own));
  const paired = read.filter(({ detections, newestImageNs }) => {
    const nearestNs = minBy(streams.color.stampsNs, (stampNs) => skewNs(stampNs, detections));
    return skewNs(nearestNs, detections) <= maxSkewNs && newestImageNs - detections.stampNs <= maxAgeNs;
  });
  const last = read.at(-1)!;
  if (paired.length === 0) return error(unmatchedStamp(last.detections.stampNs - last.newestImageNs).detail);

  const { camera } = frame.decoded;
  const inImage = paired.map(({ detections }) => boxesInImage(detections, camera));
  const misfit = inImage.find(isFault) ?? problem;
  if (misfit) return error(misfit.detail);
  const boxes = (inImage as Detection[][]).flat().filter(isLikely);
  const behindS = median(paired.map(({ detections, newestImageNs }) => toSeconds(newestImageNs - detections.stampNs)));
  const text = `${topics.detections}: boxes for ${paired.length} of ${streams.color.stampsNs.length} images, ${Math.max(0, behindS).toFixed(1)} s behind the camera. It finds: ${classesAmong(boxes)}.`;
  return [finding('ok', 'detections', text), ...smallerPictureFindings(boxes, camera)];
}
