// A detector's classes are the everyday labels of the tracks.
import type { Detection } from '../../contracts/index.ts';
import { maxBy, overlapOf } from '../../geometry/index.ts';
import type { WorldModel } from '../../mapping/index.ts';
import type { LabelStore } from '../../tracking/index.ts';
import { isLikely } from './image-boxes.ts';
import { DETECTIONS } from './thresholds.ts';

/** Gives each track in view the class of its box. Two things may have shared a track, so the newest view counts. */
export function labelByClass({ visible }: WorldModel, detections: Detection[], labels: LabelStore): void {
  const likely = detections.filter(isLikely);
  for (const [id, { pixelBox }] of visible) {
    const own = likely.filter(({ box }) => overlapOf(box, pixelBox) > DETECTIONS.minLabelIou);
    if (own.length === 0) continue;
    const [{ name, probability }] = maxBy(own, ({ classes }) => classes[0].probability).classes;
    labels.relabel(id, { label: name, confidence: probability });
  }
}
