// With no range sensor, the floor is taken to be level and free, and a thing is where its outline meets it.
import type { SceneOptions, View } from '../frame.ts';
import { GROUND } from '../grid-cells.ts';
import { emptyObservation, type Observation } from '../observation.ts';
import { downToFloor } from './foot.ts';
import { isFootHidden, standOnFloor } from './measure.ts';

export function observeFloor(view: View, options: SceneOptions): Observation {
  const empty = emptyObservation(view.stampNs, view.fixedFromOptical, view.fixedFromBase);
  return {
    ...empty,
    caveat: 'There is no depth, so only the named things are avoided.',
    paintGround: ({ cells }) => void cells.fill(GROUND.seen),
    measure: (region, others, picture) =>
      isFootHidden(region, others)
        ? undefined
        : standOnFloor(downToFloor(region, picture), picture.frame, empty.support, options.depth.max_range),
    whyUnmeasured: 'its bottom edge is hidden or too far away',
  };
}
