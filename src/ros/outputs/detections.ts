// The tracks as a vision_msgs/Detection3DArray, for nodes that do not know sidewise's messages.
import type { Header, TrackedObject, TrackedObjects } from '../../core/contracts/index.ts';

export const DETECTIONS_3D = 'vision_msgs/msg/Detection3DArray';

/** Of x, y, z and the three angles, row by row. The heading of a box says nothing about a thing's front. */
function covarianceOf({ position_error }: TrackedObject): number[] {
  const variances = [...Array<number>(3).fill(position_error ** 2), 0, 0, Math.PI ** 2];
  return variances.flatMap((variance, row) => variances.map((_, column) => (row === column ? variance : 0)));
}

function detectionOf(object: TrackedObject, header: Header): object {
  const { id, label, label_confidence, pose, size } = object;
  // A drawn box is the model's word, with no probability.
  const hypothesis = { class_id: label, score: Number.isNaN(label_confidence) ? 1 : label_confidence };
  // RViz's display reads the first result unchecked, so a track with no label has one too.
  const results = [{ hypothesis, pose: { pose, covariance: covarianceOf(object) } }];
  return { header, results, bbox: { center: pose, size }, id: String(id) };
}

export const detectionsMessageOf = ({ header, objects }: TrackedObjects): object => ({
  header,
  detections: objects.map((object) => detectionOf(object, header)),
});
