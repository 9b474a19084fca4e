// ~/keepout and ~/filter_info, for the KeepoutFilter of Nav2's costmaps.
import type { Decision, Time } from '../../core/contracts/index.ts';
import { apply, boxIn, boxShiftM, dot, frameName, fromXyz, heading, IDENTITY } from '../../core/geometry/index.ts';
import { invert, planarDistance, toPose } from '../../core/geometry/index.ts';
import type { Box, Vec3 } from '../../core/geometry/index.ts';
import type { RobotState } from '../../core/options.ts';
import type { KeepoutZone } from '../../core/planning/index.ts';
import { decodeGrid, encode, TYPES } from '../../io/bag/cdr.ts';
import { areaFor, cellAt, cellsOf, maskOf, resendPeriodMs } from '../../runtime/nav2/mask.ts';
import type { MaskArea, Opening } from '../../runtime/nav2/mask.ts';
import type { Log } from '../client/log.ts';
import { hasInterface } from '../client/optional.ts';
import { qosOf, type Node, type Publisher, type Rcl } from '../client/rcl.ts';

export const FILTER_INFO = 'nav2_msgs/msg/CostmapFilterInfo';
const KEEPOUT_FILTER = 0;
const RESEND_SHIFT_M = 0.15;
/** When its costmap is cleared, as in Nav2's first recovery, the filter subscribes anew. */
const RESUBSCRIBE_MS = 2000;
/** A costmap may publish only its changes. It is then assumed to hold the wall after two of its usual updates. */
const SETTLE_MS = 2500;
/** In a published costmap, 99 and 100 cannot be entered. */
const MIN_LETHAL = 99;
/** The map and the furniture may close most of the wall's cells, and still leave a way. The filter closes them all. */
const MISSING = { share: 0.95, costmaps: 2 };
const RECENT_BOXES = 6;

interface Shown {
  obstacleId: number;
  /** In the mask's frame. */
  box: Box;
  spokes: Box[];
  openings: Opening[];
  /** An opening takes cells from the wall. */
  isBreached: boolean;
  cells: number[];
  uptake: Uptake;
}

/** What the costmap has shown of one side's wall. */
interface Uptake {
  sinceMs: number;
  /** The costmap lags behind a wall that moves. */
  recentBoxes: Box[];
  costmaps: number;
  /** The largest share of the wall's cells that any of them had closed. */
  bestShare: number;
}

function noteUptake({ uptake, openings }: Shown, area: MaskArea, costs: Int8Array): void {
  function shareOf(box: Box): number {
    // On another grid than the mask's, the cells along its faces may fall outside it.
    const [lengthM, thicknessM, heightM] = box.size;
    const cells = cellsOf({ ...box, size: [lengthM, thicknessM / 2, heightM] }, area, openings);
    return cells.length === 0 ? 1 : cells.filter((cell) => costs[cell] >= MIN_LETHAL).length / cells.length;
  }
  uptake.costmaps++;
  if (uptake.bestShare < 1) uptake.bestShare = Math.max(uptake.bestShare, ...uptake.recentBoxes.map(shareOf));
}

export class Keepout {
  readonly #mask: Publisher;
  readonly #info?: Publisher;
  #costmap?: MaskArea;
  #area: MaskArea;
  #shown?: Shown;
  #stamp: Time = { sec: 0, nanosec: 0 };
  #sentAtMs = -Infinity;
  #readAtMs = -Infinity;
  #hasNewCostmap = false;

  /** Starts with an empty mask in `frame`, which removes the wall of a node that was killed. */
  constructor(rcl: Rcl, node: Node, frame: string, { guard }: Log) {
    const latched = qosOf(rcl, 'latched', 1);
    this.#mask = node.createPublisher(TYPES.grid, '~/keepout', latched);
    this.#area = { frame, cellM: 1, width: 1, height: 1, corner: [0, 0, 0] };
    this.#publish();
    if (hasInterface(rcl, FILTER_INFO)) {
      this.#info = node.createPublisher(FILTER_INFO, '~/filter_info', latched);
      // Absolute, or Nav2 would look for it in the costmap's namespace.
      const filter_mask_topic = node.resolveTopicName('~/keepout');
      const header = { stamp: this.#stamp, frame_id: frame };
      this.#info.publish({ header, type: KEEPOUT_FILTER, filter_mask_topic, base: 0, multiplier: 1 });
    }
    node.createSubscription(
      TYPES.grid,
      'global_costmap/costmap',
      { ...latched, isRaw: true },
      guard((bytes: Uint8Array) => this.#onCostmap(bytes)),
    );
  }

  /** Whether a costmap filter listens, or did so a moment ago. Call it often. */
  checkReader(): boolean {
    if (this.#mask.subscriptionCount > 0 && this.#info?.subscriptionCount) this.#readAtMs = performance.now();
    return performance.now() - this.#readAtMs < RESUBSCRIBE_MS;
  }

  /** Whether a plan made now would avoid the wall. */
  get isSettled(): boolean {
    const uptake = this.#shown?.uptake;
    return !uptake || uptake.bestShare === 1 || performance.now() - uptake.sinceMs > SETTLE_MS;
  }

  /** Whether the costmap has had its time, and goes on without the wall. */
  get isMissing(): boolean {
    const uptake = this.#shown?.uptake;
    if (!uptake || !this.isSettled) return false;
    return uptake.costmaps >= MISSING.costmaps && uptake.bestShare < MISSING.share;
  }

  /** `missionGoal` is in the fixed frame. */
  show(zone: KeepoutZone, { route }: Decision, robot: RobotState, missionGoal?: Vec3): void {
    const { frame_id: frame, stamp } = route.header;
    const maskFromFixed = invert(robot.fixedFrom.get(frame) ?? IDENTITY);
    const { obstacleId } = zone;
    const [box, ...spokes] = [zone.box, ...zone.spokes].map((one) => boxIn(maskFromFixed, one));
    const points = route.poses.map(({ pose }) => fromXyz(pose.position));
    const start = apply(maskFromFixed, robot.fixedFromBase.translation);
    const end = missionGoal ? apply(maskFromFixed, missionGoal) : points.at(-1);
    const ends = end ? [start, end] : [start];
    const was = this.#shown;
    const isSameSide =
      was?.obstacleId === obstacleId &&
      frame === this.#area.frame &&
      dot(heading(was.box.yawRad), heading(box.yawRad)) > 0;
    if (isSameSide && !this.#isOutdated(was, [box, ...spokes], ends)) return;
    this.#area = areaFor(frame, box, points, this.#costmap);
    this.#stamp = stamp;
    // The wall is as thick as the robot is wide.
    const openings = ends.map((centre) => ({ centre, radiusM: box.size[1] / 2 }));
    const uptake = isSameSide ? was.uptake : { sinceMs: performance.now(), recentBoxes: [], costmaps: 0, bestShare: 0 };
    uptake.recentBoxes = [box, ...uptake.recentBoxes].slice(0, RECENT_BOXES);
    const cellsBut = (some: Opening[]): number[] => [box, ...spokes].flatMap((one) => cellsOf(one, this.#area, some));
    const cells = cellsBut(openings);
    const isBreached = cells.length < cellsBut([]).length;
    this.#shown = { obstacleId, box, spokes, openings, isBreached, cells, uptake };
    this.#publish();
  }

  clear(): void {
    if (!this.#shown) return;
    this.#shown = undefined;
    this.#area = this.#costmap ?? this.#area;
    this.#publish();
  }

  #isOutdated(shown: Shown, boxes: Box[], ends: Vec3[]): boolean {
    if (ends.some((point) => shown.cells.includes(cellAt(point, this.#area)))) return true;
    if (performance.now() - this.#sentAtMs < resendPeriodMs(this.#area)) return false;
    const haveEndsMoved = shown.openings.some(
      ({ centre }, i) => planarDistance(centre, ends[i] ?? centre) > RESEND_SHIFT_M,
    );
    const before = [shown.box, ...shown.spokes];
    const hasMoved =
      before.length !== boxes.length || boxes.some((box, i) => boxShiftM(before[i], box) > RESEND_SHIFT_M);
    return this.#hasNewCostmap || hasMoved || (shown.isBreached && haveEndsMoved);
  }

  #onCostmap(bytes: Uint8Array): void {
    const grid = decodeGrid(bytes);
    if (!grid || !(grid.info.resolution > 0) || grid.data.length === 0) return;
    const { resolution: cellM, width, height, origin } = grid.info;
    if (grid.data.length !== width * height) return;
    const was = this.#costmap;
    const shown = this.#shown;
    const area = { frame: frameName(grid.header.frame_id), cellM, width, height, corner: fromXyz(origin.position) };
    if (JSON.stringify(area) !== JSON.stringify(was)) {
      this.#costmap = area;
      this.#hasNewCostmap = true;
    }
    if (shown && area.frame === this.#area.frame) noteUptake(shown, area, grid.data);
    // Only a mask of the costmap's size makes Nav2 refresh the cells of an earlier wall.
    if (!shown && (width !== was?.width || height !== was.height)) {
      this.#area = area;
      this.#publish();
    }
  }

  #publish(): void {
    const { frame, cellM, width, height, corner } = this.#area;
    const origin = toPose({ ...IDENTITY, translation: corner });
    const header = { stamp: this.#stamp, frame_id: frame };
    const info = { map_load_time: this.#stamp, resolution: cellM, width, height, origin };
    // rclnodejs takes three times as long to serialise a large map.
    this.#mask.publish(encode(TYPES.grid, { header, info, data: maskOf(this.#area, this.#shown?.cells ?? []) }));
    this.#sentAtMs = performance.now();
    this.#hasNewCostmap = false;
  }
}
