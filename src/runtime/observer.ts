// Decodes a capture and runs perception on it, which gives the engine's `seen` event.
import type { Settings } from '../io/config/settings.ts';
import { fault, isFault, type Fault } from '../core/contracts/fault.ts';
import type { Sighted } from '../core/engine.ts';
import type { Workspace } from '../core/geometry/arrays.ts';
import { BODY_FROM_OPTICAL, IDENTITY, radians, type Rigid } from '../core/geometry/rigid.ts';
import { bareFloor, perceive, type Observation, type SceneOptions } from '../core/perception/perceive.ts';
import { baseUnderCamera } from '../core/perception/support.ts';
import { decodeCapture, type Capture } from '../io/sensors/capture.ts';
import type { Frame, View } from '../core/perception/frame.ts';
import { unitProblem } from './checks/depth-checks.ts';
import type { InputChecks } from './checks/input-checks.ts';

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
  'Without depth there is a side but no goal; add a depth camera, or set depth.source to floor with a model that draws boxes.',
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
  #baseFromOptical?: Rigid;

  constructor(perceiver: Perceiver = perceive, checks?: InputChecks) {
    [this.#perceive, this.#checks] = [perceiver, checks];
  }

  async observe(capture: Capture, settings: Settings): Promise<Observed | Fault> {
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

    if (!capture.depth) {
      const onFloor = settings.depth.source === 'floor' && settings.model.profile.locator === 'boxes';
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
