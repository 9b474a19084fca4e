// Decodes a capture and has its sensor observe it, which gives the engine's `seen` event.
import { isFault, type Fault } from '../core/contracts/index.ts';
import type { Sighted } from '../core/engine.ts';
import { BODY_FROM_OPTICAL, IDENTITY, type Workspace } from '../core/geometry/index.ts';
import { perceive } from '../core/perception/depth/index.ts';
import type { Settings } from '../io/config/settings.ts';
import { decodeCapture, type Capture, type Placement } from '../io/sensors/capture.ts';
import { opticalPoseProblem } from '../io/sensors/optical-frame.ts';
import type { InputChecks } from './checks/input-checks.ts';
import { depthCamera } from './sensors/depth-camera.ts';
import { Lidar } from './sensors/lidar.ts';
import { plainCamera } from './sensors/plain-camera.ts';
import type { Observed, Perceiver, Sensor } from './sensors/sensor.ts';

/** Until a sensor knows better. To choose a side, it is enough that the camera is upright. */
const NO_ROBOT: Placement = {
  fixedFromBase: IDENTITY,
  fixedFromOptical: { ...BODY_FROM_OPTICAL, translation: [0, 0, 1] },
};

export const eventOf = (seen: Observed | Fault): Sighted =>
  isFault(seen) ? { kind: 'dropped', fault: seen } : { kind: 'seen', frame: seen.frame, observation: seen.observation };

export class Observer {
  readonly lidar: Lidar;
  /** The first that fits a capture is used. The plain camera fits all, so it is the last. */
  readonly #sensors: Sensor[];
  readonly #checks?: InputChecks;
  readonly #workspace: Workspace = new Map();

  constructor(perceiver: Perceiver = perceive, checks?: InputChecks) {
    this.#checks = checks;
    this.lidar = new Lidar(perceiver, checks);
    this.#sensors = [this.lidar, depthCamera(perceiver, checks), plainCamera(checks)];
  }

  isRepeat({ lidar }: Capture): boolean {
    return this.lidar.reader.isRepeat(lidar);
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

  async #observe(capture: Capture, settings: Settings): Promise<Observed | Fault> {
    const decoded = await decodeCapture(capture, settings.depth.unit, this.#workspace);
    if (isFault(decoded)) return decoded;
    const { stampNs, color, placement = NO_ROBOT } = capture;
    const frame = {
      stampNs,
      color,
      camera: decoded.camera,
      depth: decoded.depth,
      workspace: this.#workspace,
      ...placement,
    };
    return this.#sensors.find((sensor) => sensor.fits(capture, settings))!.observe(capture, frame, decoded, settings);
  }
}
