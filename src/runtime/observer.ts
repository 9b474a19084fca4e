// Decodes a capture and runs perception on it, which gives the engine's `seen` event.
import { fault, isFault, type Fault } from '../core/contracts/fault.ts';
import type { Sighted } from '../core/engine.ts';
import { getOrCreate, type Workspace } from '../core/geometry/arrays.ts';
import { BODY_FROM_OPTICAL, IDENTITY, radians, type Rigid } from '../core/geometry/rigid.ts';
import { perceive } from '../core/perception/depth/observe.ts';
import { baseUnderCamera } from '../core/perception/depth/support.ts';
import { observeFloor } from '../core/perception/floor/observe.ts';
import type { Frame, SceneOptions, View } from '../core/perception/frame.ts';
import { observeSweep } from '../core/perception/lidar/observe.ts';
import type { Sweep } from '../core/perception/lidar/sweep.ts';
import type { Observation } from '../core/perception/observation.ts';
import type { Settings } from '../io/config/settings.ts';
import { decodeCapture, type Capture } from '../io/sensors/capture.ts';
import type { LidarCapture } from '../io/sensors/lidar.ts';
import { opticalPoseProblem } from '../io/sensors/optical-frame.ts';
import { unitProblem } from './checks/depth-checks.ts';
import type { InputChecks } from './checks/input-checks.ts';
import { LidarReader } from './lidar-reader.ts';

export type Perceiver = (view: View, options: SceneOptions) => Promise<Observation | Fault> | Observation | Fault;

export interface Observed {
  frame: Frame;
  /** A fault if the frame has a picture but no usable depth. */
  observation: Observation | Fault;
  /** With no robot, the base frame is estimated from the floor. A new estimate makes remembered positions invalid. */
  baseChanged: boolean;
}

const NO_DEPTH = fault(
  'no_depth',
  'Without depth there is a side but no goal; add a depth camera, or set depth.source to scan, points or floor.',
);
const NO_POSE = fault('no_transform', 'depth.source floor needs the camera’s height and tilt; give its pose.');
/** Assumed for a camera with no robot and no depth. To choose a side, it is enough that the camera is upright. */
const UPRIGHT: Rigid = { ...BODY_FROM_OPTICAL, translation: [0, 0, 1] };

export const eventOf = (seen: Observed | Fault): Sighted =>
  isFault(seen) ? { kind: 'dropped', fault: seen } : { kind: 'seen', frame: seen.frame, observation: seen.observation };

function isStillUnderBase(observation: Observation | Fault): boolean {
  if (isFault(observation)) return observation.status !== 'bad_calibration';
  const { normal, offset } = observation.support;
  return normal[2] > Math.cos(radians(4)) && Math.abs(offset) < 0.05;
}

export class Observer {
  readonly #perceive: Perceiver;
  readonly #checks?: InputChecks;
  readonly #workspace: Workspace = new Map();
  readonly #lidar = new LidarReader((found) => this.#checks?.checkSweep(found));
  /** A sweep is used when it comes, and again with a frame. */
  readonly #observed = new WeakMap<Sweep, Observation>();
  #baseFromOptical?: Rigid;

  constructor(perceiver: Perceiver = perceive, checks?: InputChecks) {
    [this.#perceive, this.#checks] = [perceiver, checks];
  }

  /** What a lidar's message shows, if it can be believed. */
  observeLidar(lidar: LidarCapture, settings: Settings): Observation | undefined {
    const sweep = this.#lidar.sweep(lidar, settings);
    return !sweep || isFault(sweep) || this.#checks?.fault ? undefined : this.#observeSweep(sweep, settings);
  }

  isRepeat({ lidar }: Capture): boolean {
    return this.#lidar.isRepeat(lidar);
  }

  async observe(capture: Capture, settings: Settings): Promise<Observed | Fault> {
    const seen = await this.#observe(capture, settings);
    const distrust = this.#checks?.fault;
    if (isFault(seen)) return seen.status === 'bad_calibration' ? seen : (distrust ?? seen);
    const isPoseChecked = !capture.placement || (capture.depth && !isFault(seen.observation));
    const notOptical = isPoseChecked ? undefined : opticalPoseProblem(capture.placement!.fixedFromOptical);
    if (notOptical || !distrust) return notOptical ?? seen;
    if (distrust.status !== 'no_depth') return distrust;
    // Without ranges, the picture still gives a side.
    const surfaceYawRad = isFault(seen.observation) ? seen.observation.surfaceYawRad : undefined;
    return { ...seen, observation: { ...distrust, surfaceYawRad } };
  }

  #observeSweep(sweep: Sweep, settings: Settings): Observation {
    return getOrCreate(this.#observed, sweep, () => observeSweep(sweep, settings));
  }

  async #withLidar(capture: Capture, view: View, settings: Settings): Promise<Observed | Fault> {
    const measured = this.#lidar.measure(capture.lidar!, view, settings);
    const frame = { ...view, color: capture.color };
    const withDepth = 'depthM' in measured ? { ...view, depth: measured } : view;
    if (this.#checks?.wantsFrame(capture)) this.#checks.checkFrame(capture, withDepth, settings);
    if (isFault(measured)) return { frame, observation: measured, baseChanged: false };
    if ('freeM' in measured) return { frame, observation: this.#observeSweep(measured, settings), baseChanged: false };
    const observation = await this.#perceive(withDepth, settings);
    return isFault(observation) && observation.status !== 'no_depth'
      ? observation
      : { frame: { ...frame, depth: measured }, observation, baseChanged: false };
  }

  async #observe(capture: Capture, settings: Settings): Promise<Observed | Fault> {
    const decoded = await decodeCapture(capture, settings.depth.unit, this.#workspace);
    if (isFault(decoded)) return decoded;
    if (!capture.lidar && this.#checks?.wantsFrame(capture)) this.#checks.checkFrame(capture, decoded, settings);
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

    if (capture.lidar) return this.#withLidar(capture, viewOf(), settings);
    if (!capture.depth) {
      const onFloor = settings.depth.source === 'floor';
      const baseChanged = !capture.placement && !this.#baseFromOptical;
      this.#baseFromOptical = UPRIGHT;
      const observation = !onFloor ? NO_DEPTH : capture.placement ? observeFloor(viewOf(), settings) : NO_POSE;
      return { frame: { ...viewOf(), color: capture.color }, observation, baseChanged };
    }

    const isPlaced = capture.placement ?? this.#baseFromOptical;
    let observation = isPlaced && (await this.#perceive(viewOf(), settings));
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
