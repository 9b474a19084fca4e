// Keeps people from leaving trails in the grid. In open space nothing is seen behind the place that a person has left,
// and a camera soon looks elsewhere. So a cell among people takes less to clear.
import { once, planarDistance, type Vec3 } from '../geometry/index.ts';
import { cellKey, type Observation, type Probe } from '../perception/index.ts';
import { isPassing, measuredPointOf, type BlindArea, type OccupiedCell } from './occupied-cells.ts';
import { MAPPING } from './thresholds.ts';

const { nearM, keptNs, placeM, missedNs, pausedNs, trustedTimes, blank, levelM, columnM } = MAPPING.people;

/** Where a forgotten thing could be hit before it shows again. `isInReach` is where the corners of a footprint swing. */
export interface Hazards {
  isBlind: BlindArea;
  isInReach: BlindArea;
}

/** The squares in which something is level with the sensor, so that it shows from any distance. */
function levelColumnsIn({ occupied: { points, heightsM }, ranges, fixedFromBase }: Observation): Set<number> {
  const sensorZ = ranges.fixedFromSensor.translation[2];
  const sensorHeightM = sensorZ - fixedFromBase.translation[2];
  const level = points.filter((point, i) => point[2] > sensorZ - levelM && heightsM[i] < sensorHeightM + levelM);
  return new Set(level.map((point) => cellKey(point, columnM)));
}

function hasLongBeenBlank(cell: OccupiedCell, observation: Observation, probe: Probe): boolean {
  const { stampNs, fixedFromSensor } = observation.ranges;
  // A dark thing may give a return only from near.
  const isInRange = planarDistance(cell.point, fixedFromSensor.translation) < blank.rangeShare * cell.rangeM;
  const isBlank = isInRange && probe.test(measuredPointOf(cell, observation)) === 'blank';
  cell.blankSinceNs = isBlank ? (cell.blankSinceNs ?? stampNs) : undefined;
  return isBlank && stampNs - cell.blankSinceNs! >= blank.forNs;
}

function isStale(cell: OccupiedCell, nowNs: bigint): boolean {
  const { firstSeenNs, lastSeenNs, showsFromNear } = cell;
  if (isPassing(cell)) return nowNs - lastSeenNs > missedNs;
  return Boolean(showsFromNear) && nowNs - lastSeenNs > trustedTimes * (lastSeenNs - firstSeenNs);
}

/** Near the robot: a low or overhanging thing, or someone who has paused beside it, whom it could brush as it turns. */
const mayBeHit = ({ showsFromNear, firstSeenNs, lastSeenNs }: OccupiedCell): boolean =>
  !showsFromNear || lastSeenNs - firstSeenNs >= pausedNs;

export class Trails {
  /** By `cellKey`. A track loses its velocity when little of the person is in view, so the places are remembered. */
  readonly #walked = new Map<number, { at: Vec3; stampNs: bigint }>();

  noteWalkers(walkers: Vec3[], stampNs: bigint): void {
    for (const at of walkers) this.#walked.set(cellKey(at, placeM), { at, stampNs });
    for (const [key, old] of this.#walked) if (stampNs - old.stampNs > keptNs) this.#walked.delete(key);
  }

  /** `cells` are those of the observation's sensor, which has just updated them. */
  dropFrom(cells: Map<number, OccupiedCell>, observation: Observation, { isBlind, isInReach }: Hazards): void {
    const { stampNs } = observation.ranges;
    const probe = observation.ranges.probe();
    const walked = [...this.#walked.values()];
    const levelColumns = once(() => levelColumnsIn(observation));
    cells.forEach((cell, key) => {
      const { point } = cell;
      cell.isAmongPeople ||= walked.some(({ at }) => planarDistance(at, point) < nearM);
      if (!cell.isAmongPeople) return;
      if (cell.lastSeenNs === stampNs) {
        // The edge of the view may show only a walker's foot.
        const isCut = isPassing(cell) && !observation.seesTopOf(point);
        cell.showsFromNear = isCut || levelColumns().has(cellKey(point, columnM));
        cell.blankSinceNs = undefined;
      } else if (isPassing(cell) && probe.shows(measuredPointOf(cell, observation))) {
        // Noise moves a surface between neighbouring cells, and neither would ever be measured for long enough.
        cell.lastSeenNs = stampNs;
      } else if (hasLongBeenBlank(cell, observation, probe)) cells.delete(key);
      else if (!cell.isKept && isStale(cell, stampNs)) {
        cell.isKept = isInReach(point[0], point[1]) || (isBlind(point[0], point[1]) && mayBeHit(cell));
        if (!cell.isKept) cells.delete(key);
      }
    });
  }
}
