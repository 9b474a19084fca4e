// Decodes a capture and runs perception on it, which gives the engine's `seen` event.
import type { Settings } from '../io/config/settings.ts';
import { fault, isFault, type Fault } from '../core/contracts/fault.ts';
import type { Sighted } from '../core/engine.ts';
import { getOrCreate, type Workspace } from '../core/geometry/arrays.ts';
import { BODY_FROM_OPTICAL, IDENTITY, radians, type Rigid } from '../core/geometry/rigid.ts';
import { bareFloor, perceive, type Observation, type SceneOptions } from '../core/perception/perceive.ts';
import { baseUnderCamera } from '../core/perception/support.ts';
import { decodeCapture, type Capture } from '../io/sensors/capture.ts';
import type { Frame, View } from '../core/perception/frame.ts';
import { toSeconds } from '../core/geometry/time.ts';
import { isBlind, sweepOf, type Sweep } from '../core/perception/sweep.ts';
import { depthOfCloud } from '../io/sensors/cloud-depth.ts';
import { beamsOf, type LidarCapture } from '../io/sensors/lidar.ts';
import { opticalPoseProblem } from '../io/sensors/optical-frame.ts';
import { unitProblem } from './checks/depth-checks.ts';
import type { InputChecks } from './checks/input-checks.ts';

export type Perceiver = (view: View, options: SceneOptions) => Promise<Observation | Fault> | Observation | Fault;

export interface Observed {
  frame: Frame;
  /** A fault if the frame has a picture but no usable depth. */
  observation: Observation | Fault;
  /** With no robot, the base frame is estimated from the floor. A new estimate makes remembered positions invalid. */
  baseChanged: boolean;
  /** The lidar's sweep that goes with the frame. */
  sweep?: Sweep;
}

const NO_DEPTH = fault(
  'no_depth',
  'Without depth there is a side but no goal; add a depth camera, or set depth.source to scan, points or floor.',
);
const RECHECK_CLOUD_S = 2;
const BLIND_LIDAR = fault(
  'no_depth',
  'The lidar measures almost nothing beyond the robot; check that it turns and is not covered.',
);
const NO_POSE = fault('no_transform', 'depth.source floor needs the camera’s height and tilt; give its pose.');
/** Assumed for a camera with no robot and no depth. To choose a side, it is enough that the camera is upright. */
const UPRIGHT: Rigid = { ...BODY_FROM_OPTICAL, translation: [0, 0, 1] };

export const eventOf = (seen: Observed | Fault): Sighted =>
  isFault(seen)
    ? { kind: 'dropped', fault: seen }
    : { kind: 'seen', frame: seen.frame, observation: seen.observation, sweep: seen.sweep };

function isStillUnderBase(observation: Observation | Fault): boolean {
  if (isFault(observation)) return observation.status !== 'bad_calibration';
  const { normal, offset } = observation.support;
  return normal[2] > Math.cos(radians(4)) && Math.abs(offset) < 0.05;
}

export class Observer {
  readonly #perceive: Perceiver;
  readonly #checks?: InputChecks;
  readonly #workspace: Workspace = new Map();
  readonly #sweeps = new WeakMap<LidarCapture, Sweep>();
  #baseFromOptical?: Rigid;
  /** Whether the clouds come from a depth camera, and the last one that was looked at. */
  #cloud?: { isImage: boolean; last: LidarCapture };

  constructor(perceiver: Perceiver = perceive, checks?: InputChecks) {
    [this.#perceive, this.#checks] = [perceiver, checks];
  }

  /** Undefined for a depth camera's cloud, which is used with its frame, and until the first frame has shown the kind. */
  sweep(lidar: LidarCapture, settings: Settings): Sweep | undefined {
    const isLidar = 'ranges' in lidar.message || this.#cloud?.isImage === false;
    return isLidar ? getOrCreate(this.#sweeps, lidar, () => sweepOf(beamsOf(lidar), settings)) : undefined;
  }

  /** A frame whose cloud has been used for an earlier one would show moving things standing still. */
  isRepeat({ lidar }: Capture): boolean {
    return this.#cloud?.isImage === true && lidar === this.#cloud.last;
  }

  async #withLidar(lidar: LidarCapture, view: View, { color }: Capture, settings: Settings): Promise<Observed | Fault> {
    // A lidar stays one, but the first clouds may show too little to tell, so its kind is checked again now and then.
    const checkedNs = this.#cloud?.isImage === false ? this.#cloud.last.stampNs : undefined;
    const isKnownLidar =
      'ranges' in lidar.message ||
      (checkedNs !== undefined && Math.abs(toSeconds(lidar.stampNs - checkedNs)) < RECHECK_CLOUD_S);
    const depth = isKnownLidar ? undefined : depthOfCloud(beamsOf(lidar), view, this.#cloud?.isImage);
    if (!isKnownLidar) this.#cloud = { isImage: depth !== undefined, last: lidar };
    if (!depth) {
      const sweep = this.sweep(lidar, settings);
      const observation = sweep && !isBlind(sweep) ? bareFloor(view) : BLIND_LIDAR;
      return { frame: { ...view, color }, observation, baseChanged: false, sweep };
    }
    const observation = await this.#perceive({ ...view, depth }, settings);
    return isFault(observation) && observation.status !== 'no_depth'
      ? observation
      : { frame: { ...view, depth, color }, observation, baseChanged: false };
  }

  async observe(capture: Capture, settings: Settings): Promise<Observed | Fault> {
    const seen = await this.#observe(capture, settings);
    if (isFault(seen) || !capture.placement) return seen;
    const hasDepthImage = capture.depth && !isFault(seen.observation);
    return hasDepthImage ? seen : (opticalPoseProblem(capture.placement.fixedFromOptical) ?? seen);
  }

  async #observe(capture: Capture, settings: Settings): Promise<Observed | Fault> {
    const decoded = await decodeCapture(capture, settings.depth.unit, this.#workspace);
    if (isFault(decoded)) return decoded;
    if (this.#checks?.wantsFrame(capture)) this.#checks.checkFrame(capture, decoded, settings);
    const { camera, depth, summary } = decoded;
    // Depth in the wrong unit looks like missing depth or a missing floor, and the advice for those would be wrong.
    const wrongUnit = summary && unitProblem(summary, settings.depth.max_range);
    const explained = (problem: Fault): Fault => (wrongUnit ? fault('no_depth', wrongUnit) : problem);
    const viewOf = (): View => ({
      stampNs: capture.stampNs,
      camera,
      depth,
      workspace: this.#workspace,
      ...(capture.placement ?? { fixedFromBase: IDENTITY, fixedFromOptical: this.#baseFromOptical! }),
    });

    if (capture.lidar) return this.#withLidar(capture.lidar, viewOf(), capture, settings);
    if (!capture.depth) {
      const onFloor = settings.depth.source === 'floor';
      const baseChanged = !capture.placement && !this.#baseFromOptical;
      this.#baseFromOptical = UPRIGHT;
      const observation = !onFloor ? NO_DEPTH : capture.placement ? bareFloor(viewOf()) : NO_POSE;
      return { frame: { ...viewOf(), color: capture.color }, observation, baseChanged };
    }

    let observation = capture.placement || this.#baseFromOptical ? await this.#perceive(viewOf(), settings) : undefined;
    const baseChanged = !observation || (!capture.placement && !isStillUnderBase(observation));
    if (baseChanged) {
      const base = baseUnderCamera(decoded);
      if (isFault(base)) return explained(base);
      this.#baseFromOptical = base;
      observation = await this.#perceive(viewOf(), settings);
    }
    if (isFault(observation)) observation = explained(observation);
    return isFault(observation) && observation.status !== 'no_depth'
      ? observation
      : { frame: { ...viewOf(), color: capture.color }, observation: observation!, baseChanged };
  }
}
