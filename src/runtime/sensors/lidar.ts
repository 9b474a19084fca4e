// A scan or a point cloud. A cloud that a depth camera has made is turned back into a depth image.
import { isFault, type Fault } from '../../core/contracts/index.ts';
import type { Sighted } from '../../core/engine.ts';
import { getOrCreate } from '../../core/geometry/index.ts';
import type { Frame, Observation } from '../../core/perception/index.ts';
import { observeSweep, type Sweep } from '../../core/perception/lidar/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import type { Capture, Decoded } from '../../io/sensors/capture.ts';
import type { LidarCapture } from '../../io/sensors/lidar.ts';
import type { InputChecks } from '../checks/input-checks.ts';
import { LidarReader } from './lidar-reader.ts';
import { unlessUseless, type Observed, type Perceiver, type Sensor } from './sensor.ts';

export class Lidar implements Sensor {
  readonly #perceive: Perceiver;
  readonly #checks?: InputChecks;
  readonly reader = new LidarReader((found) => this.#checks?.checkSweep(found));
  /** A sweep is used when it comes, and again with a frame. */
  readonly #observed = new WeakMap<Sweep, Observation>();

  constructor(perceive: Perceiver, checks?: InputChecks) {
    this.#perceive = perceive;
    this.#checks = checks;
  }

  fits({ lidar, depth }: Capture): boolean {
    return lidar !== undefined && depth === undefined;
  }

  async observe(capture: Capture, given: Frame, _: Decoded, settings: Settings): Promise<Observed | Fault> {
    const measured = this.reader.measure(capture.lidar!, given, settings);
    const frame = 'depthM' in measured ? { ...given, depth: measured } : given;
    if (this.#checks?.wantsFrame(capture)) this.#checks.checkFrame(capture, frame, settings);
    if ('depthM' in measured) return unlessUseless({ frame, observation: await this.#perceive(frame, settings) });
    return { frame, observation: isFault(measured) ? measured : this.#observeSweep(measured, settings) };
  }

  /** What a message shows by itself, between the frames, if it can be believed. */
  observeAlone(lidar: LidarCapture, settings: Settings): Extract<Sighted, { kind: `measured${string}` }> | undefined {
    const sweep = this.reader.sweep(lidar, settings);
    if (!sweep || isFault(sweep) || this.#checks?.fault) return undefined;
    const kind = settings.lidar.source === 'none' ? 'measured' : 'measured beside';
    return { kind, observation: this.#observeSweep(sweep, settings) };
  }

  #observeSweep(sweep: Sweep, settings: Settings): Observation {
    return getOrCreate(this.#observed, sweep, () => observeSweep(sweep, settings));
  }
}
