// Turns messages from a bag or from live topics into complete captures, in order. The caller supplies the time.
import { fault, isFault, type Detections, type Fault, type ImageMessage } from '../../core/contracts/index.ts';
import { frameName, stampToNs, TfBuffer, toNs, toSeconds } from '../../core/geometry/index.ts';
import type { Rigid, TfFault, TransformStamped } from '../../core/geometry/index.ts';
import { odometryJumped } from '../../core/tracking/index.ts';
import type { CameraInfo } from './calibration.ts';
import type { Capture } from './capture.ts';
import { detectionsOf, type Detection2DArray, type DetectionOptions } from './detections.ts';
import { LidarQueue } from './lidar-queue.ts';
import type { LidarCapture, LidarMessage } from './lidar.ts';
import type { FramedMap } from './map.ts';
import { opticalChildProblem } from './optical-frame.ts';
import { Pairing, type Stamped, type Stream } from './pairing.ts';
import { placementAt, type FrameNames } from './placement.ts';

interface IntakeOptions {
  frames: FrameNames & { camera: string };
  autoBase: boolean;
  robot: { speed: number };
  detections: DetectionOptions;
  input: { timeout: number; max_skew: number; field_of_view: number; lens: 'auto' | 'raw' | 'rectified' };
}

export interface Topics {
  color: string;
  /** Empty for a camera without depth. */
  depth: string;
  colorInfo: string;
  depthInfo: string;
  /** One of these is set for a lidar or a cloud, in place of the depth image or beside it. */
  scan?: string;
  points?: string;
  map?: string;
  /** Set if the locator uses a detector. */
  detections?: string;
}

export const namesOf = (topics: Topics): string[] => (Object.values(topics) as string[]).filter(Boolean);

export type Dropped = Fault & { stampNs: bigint };

interface Pair {
  color: Stamped<ImageMessage>;
  depth?: Stamped<ImageMessage>;
  sinceNs: bigint;
}

/** How long a pair waits for its TF and camera info. */
const MAX_WAIT_NS = toNs(0.5);
const MAX_WAITING = 16;
/** A frame does not wait for a newer scan than this, since scans are also used on their own. */
const RECENT_SCAN_S = 0.25;
/** A stamp this far in the past means that the clock has restarted, not that a frame is late. */
const CLOCK_JUMP_NS = toNs(1);

export const isRectifiedTopic = (name: string): boolean => /(^|[/_])rect(?!angl)/.test(name);

export class Intake {
  readonly tf = new TfBuffer();
  readonly info: Partial<Record<Stream, CameraInfo>> = {};
  /** Frames received, and colour frames that could not be used. */
  readonly counts = { color: 0, depth: 0, lidar: 0, dropped: 0 };
  options: IntakeOptions;
  lidar?: LidarQueue;
  map?: FramedMap;
  readonly #topics: Topics;
  #pairing = new Pairing<ImageMessage>();
  #newestNs: Partial<Record<Stream, bigint>> = {};
  #waiting: Pair[] = [];
  #dropped: Dropped[] = [];
  /** The colour camera's frame, once an image has been completed. */
  #optical = '';
  #base?: { stampNs: bigint; fixedFromBase: Rigid };

  constructor(topics: Topics, options: IntakeOptions) {
    this.#topics = topics;
    this.options = options;
    this.reset();
  }

  reset(): void {
    this.tf.clearDynamic();
    this.#pairing = new Pairing();
    this.#newestNs = {};
    this.#waiting = [];
    this.#base = undefined;
    const topic = this.#topics.scan ?? this.#topics.points;
    this.lidar = topic ? new LidarQueue(topic, this.#topics.scan ? 'scan' : 'points') : undefined;
  }

  /** Returns the reason if it is refused. After a restart of the odometry, the map's last transform is wrong. */
  addTransform(transform: TransformStamped, isStatic: boolean): string | undefined {
    const refusal = this.tf.insert(transform, isStatic);
    const { frames, robot, input } = this.options;
    if (frameName(transform.header.frame_id) !== frames.fixed) return refusal;
    const base = this.tf.lookup(frames.fixed, frames.base, 0n);
    if (isFault(base)) return refusal;
    const before = this.#base;
    const now = (this.#base = { stampNs: base.stampNs, fixedFromBase: base.targetFromSource });
    if (before && odometryJumped(before, now, robot.speed, toSeconds(now.stampNs - before.stampNs) > input.timeout))
      this.tf.forgetOrigin(frames.fixed, before.stampNs);
    return refusal;
  }

  addLidar(message: LidarMessage, nowNs: bigint): void {
    this.counts.lidar++;
    this.lidar?.add(message, nowNs);
  }

  /** The lidar's messages that TF can place. Call it before `take`, which gives each frame one of them. */
  takeLidar(nowNs: bigint, end = false): LidarCapture[] {
    return this.lidar?.take(this.tf, this.options.frames, (sinceNs) => !end && nowNs - sinceNs < MAX_WAIT_NS) ?? [];
  }

  readDetections(message: Detection2DArray): Detections | Fault {
    return detectionsOf(message, this.options.detections, this.#optical, this.tf);
  }

  /** Returns whether the stamp shows that the clock has restarted. The caller must then reset its own state too. */
  addImage(stream: Stream, message: ImageMessage, nowNs: bigint): boolean {
    this.counts[stream]++;
    const stampNs = stampToNs(message.header.stamp);
    const hasRestarted = stampNs > 0n && stampNs < (this.#newestNs[stream] ?? 0n) - CLOCK_JUMP_NS;
    if (hasRestarted) this.reset();
    const newestNs = this.#newestNs[stream] ?? 0n;
    if (stampNs <= newestNs) {
      const problem = stampNs <= 0n ? 'are stamped 0' : 'have stamps that repeat or go back';
      const detail = `Images on ${this.#topics[stream]} ${problem}; stamp each at capture, and check use_sim_time in the driver.`;
      if (stream === 'color') this.#dropped.push({ ...fault('stale_input', detail), stampNs: newestNs });
      return false;
    }
    this.#newestNs[stream] = stampNs;
    const { pair, unpaired } = this.#topics.depth
      ? this.#pairing.add(stream, { stampNs, message }, this.options.input.max_skew)
      : { pair: { color: { stampNs, message } }, unpaired: [] };
    this.#dropUnpaired(unpaired);
    if (pair) this.#waiting.push({ ...pair, sinceNs: nowNs });
    return hasRestarted;
  }

  /** The complete captures and the dropped frames. With `end`, frames that are still incomplete are dropped too. */
  take(nowNs: bigint, end = false): (Capture | Dropped)[] {
    if (end) this.#dropUnpaired(this.#pairing.flush());
    const out: (Capture | Dropped)[] = this.#dropped.splice(0);
    while (this.#waiting.length > 0) {
      const [pair] = this.#waiting;
      const mayWait = !end && nowNs - pair.sinceNs < MAX_WAIT_NS && this.#waiting.length <= MAX_WAITING;
      const capture = this.#complete(pair, mayWait);
      if (isFault(capture) && capture.early && mayWait) break;
      this.#waiting.shift();
      out.push(isFault(capture) ? { ...fault(capture.status, capture.detail), stampNs: pair.color.stampNs } : capture);
    }
    this.counts.dropped += out.filter(isFault).length;
    return out.sort((a, b) => Number(a.stampNs - b.stampNs));
  }

  /** A fault if colour and depth do not pair because their stamps are too far apart. */
  get mismatch(): Fault | undefined {
    const { skewS } = this.#pairing;
    if (skewS === undefined || Math.abs(skewS) <= this.options.input.max_skew) return undefined;
    const skew = `${Math.abs(skewS).toFixed(3)} s ${skewS > 0 ? 'after' : 'before'}`;
    return fault(
      'no_input',
      `The nearest depth is stamped ${skew} colour; switch on the driver's sync, or raise input.max_skew.`,
    );
  }

  #dropUnpaired(stamps: bigint[]): void {
    const lost = fault(
      'no_depth',
      `No depth came on ${this.#topics.depth} for this frame; check that topic, and that frames are not being lost.`,
    );
    this.#dropped.push(...stamps.map((stampNs) => ({ ...(this.mismatch ?? lost), stampNs })));
  }

  #complete({ color, depth }: Pair, mayWait: boolean): Capture | TfFault {
    const { frames, autoBase, input } = this.options;
    const { color: colorInfo, depth: depthInfo } = this.info;
    const waitFor = (detail: string): TfFault => ({ ...fault('bad_calibration', detail), early: true });
    if (!colorInfo && input.field_of_view === 0)
      return waitFor(
        `No camera info has come on ${this.#topics.colorInfo}; publish it, name the right topic, or set input.field_of_view.`,
      );
    const colorFrame = frameName(color.message.header.frame_id || (colorInfo?.header.frame_id ?? ''));
    const depthFrame = frameName(depth?.message.header.frame_id ?? '') || colorFrame;
    const optical = (this.#optical = frames.camera || colorFrame);
    const depthStampNs = (depth ?? color).stampNs;
    const depthOptical = depthFrame === colorFrame ? optical : depthFrame;
    if (depthOptical !== optical && !depthInfo) {
      return waitFor(
        `Depth is in ${depthOptical} and colour in ${optical}; switch on the driver's alignment, or publish ${this.#topics.depthInfo}.`,
      );
    }
    const between = depthOptical === optical ? undefined : this.tf.lookup(optical, depthOptical, depthStampNs);
    if (isFault(between)) return between;
    const placement = autoBase ? undefined : placementAt(this.tf, frames, optical, color.stampNs, depthStampNs);
    if (isFault(placement)) return placement;
    const notOptical = placement && opticalChildProblem(this.tf, optical);
    if (notOptical) return { ...notOptical, early: false };
    const wantedS = this.#topics.scan || this.#topics.depth ? RECENT_SCAN_S : input.max_skew;
    const lidar = this.lidar?.nearest(color.stampNs, wantedS, input.timeout / 2, mayWait);
    if (isFault(lidar)) return lidar;

    const isRectified = (stream: Stream): boolean =>
      input.lens === 'auto' ? isRectifiedTopic(this.#topics[stream]) : input.lens === 'rectified';
    // Some drivers keep publishing the depth sensor's own info beside depth that they have aligned.
    const describesDepth = between || [optical, colorFrame, ''].includes(frameName(depthInfo?.header.frame_id ?? ''));
    return {
      stampNs: color.stampNs,
      color: color.message,
      colorInfo: input.field_of_view > 0 ? undefined : colorInfo,
      fieldOfViewDeg: input.field_of_view,
      depth: depth?.message,
      depthInfo: describesDepth ? depthInfo : undefined,
      colorFromDepth: between?.targetFromSource,
      rectified: { color: isRectified('color'), depth: isRectified('depth') },
      placement,
      lidar,
    };
  }
}
