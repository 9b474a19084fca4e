// Reads a vision_msgs/Detection2DArray, in the forms that detectors give it.
import { fault, isFault } from '../../core/contracts/index.ts';
import type { Detection, Detections, Fault, Header, PixelBox, RESIZINGS } from '../../core/contracts/index.ts';
import { frameName, length, stampToNs, type ImageSize, type TfBuffer } from '../../core/geometry/index.ts';
import { nameOf } from '../../core/language/index.ts';
import { classNamesOf } from './class-lists.ts';

interface Detection2D {
  header: Header;
  results: { hypothesis: { class_id: string; score: number } }[];
  bbox: { center: { position: { x: number; y: number }; theta: number }; size_x: number; size_y: number };
}

export interface Detection2DArray {
  header: Header;
  detections: Detection2D[];
}

export interface DetectionOptions {
  classes: string;
  size: string;
  resize: (typeof RESIZINGS)[number];
}

/** The likeliest are kept. */
const MAX = { detections: 100, classes: 5, nameChars: 60 };
/** The lenses of one stereo camera are nearer to each other. */
const MAX_CAMERA_OFFSET_M = 0.1;

const UNSTAMPED = fault('stale_input', "The detections are stamped 0; have the detector copy its image's header.");

const isNumber = (classId: string): boolean => /^\s*\d+(?:\.0)?\s*$/.test(classId);

/** For the value of detections.size. */
export function pictureSizeOf(size: string): ImageSize | undefined {
  const [, width, height] = /^([1-9]\d{0,4}) ?x ?([1-9]\d{0,4})$/i.exec(size) ?? [];
  return width ? { width: Number(width), height: Number(height) } : undefined;
}

/** The upright box round it, if it is turned. */
function boxOf({ bbox: { center, size_x, size_y } }: Detection2D): PixelBox {
  const [cos, sin] = [Math.cos(center.theta), Math.sin(center.theta)].map(Math.abs);
  const halfWidth = (cos * size_x + sin * size_y) / 2;
  const halfHeight = (sin * size_x + cos * size_y) / 2;
  const { x, y } = center.position;
  return [x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight];
}

function classesOf({ results }: Detection2D, names: string[]): Detection['classes'] {
  return results
    .map(({ hypothesis: { class_id, score } }) => {
      const written = isNumber(class_id) ? names[Number(class_id)] : class_id.slice(0, MAX.nameChars);
      return { name: nameOf(written.replaceAll('_', ' ')), probability: score };
    })
    .filter(({ name, probability }) => name && probability > 0)
    .sort((a, b) => b.probability - a.probability)
    .slice(0, MAX.classes);
}

function problemWithClasses(detections: Detection2D[], names: string[]): Fault | undefined {
  const hypotheses = detections.flatMap(({ results }) => results.map(({ hypothesis }) => hypothesis));
  const unnamed = hypotheses.find(({ class_id }) => isNumber(class_id) && names[Number(class_id)] === undefined);
  if (unnamed)
    return fault(
      'bad_answer',
      `The detector's class ${Number(unnamed.class_id)} has no name; set detections.classes to coco, to coco91, or to all its names in order.`,
    );
  const tooHigh = hypotheses.find(({ score }) => score > 1);
  if (tooHigh)
    return fault('bad_answer', `A detection has the score ${tooHigh.score}; have the detector's go from 0 to 1.`);
  return undefined;
}

/** Detectors name their frame loosely, so only TF can tell that it is another camera's. */
function problemWithFrame(frame: string, optical: string, tf: TfBuffer): Fault | undefined {
  const between = frame && optical && tf.lookup(optical, frame, 0n);
  if (!between || isFault(between) || length(between.targetFromSource.translation) < MAX_CAMERA_OFFSET_M)
    return undefined;
  return fault(
    'no_input',
    `The detections are in ${frame}, and the images in ${optical}; run the detector on the same camera, and have it copy the image's header.`,
  );
}

/** `optical` is the colour camera's frame, if that is known yet. */
export function detectionsOf(
  { header: own, detections }: Detection2DArray,
  options: DetectionOptions,
  optical: string,
  tf: TfBuffer,
): Detections | Fault {
  // Some detectors fill in only the header of each detection.
  const header = [own, detections.at(0)?.header].find((one) => one && stampToNs(one.stamp) > 0n);
  if (!header) return UNSTAMPED;
  // A network with a fixed number of outputs fills it up with empty boxes.
  const boxed = detections.filter(
    (one) => one.bbox.size_x > 0 && one.bbox.size_y > 0 && boxOf(one).every(Number.isFinite),
  );
  const names = classNamesOf(options.classes);
  const problem = problemWithFrame(frameName(header.frame_id), optical, tf) ?? problemWithClasses(boxed, names);
  if (problem) return problem;

  const found = boxed
    .map((one) => ({ box: boxOf(one), classes: classesOf(one, names) }))
    .filter(({ classes }) => classes.length > 0)
    .sort((a, b) => b.classes[0].probability - a.classes[0].probability)
    .slice(0, MAX.detections);
  const size = pictureSizeOf(options.size);
  return { stampNs: stampToNs(header.stamp), found, resized: size && { ...size, by: options.resize } };
}
