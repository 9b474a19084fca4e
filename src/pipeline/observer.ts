// From a capture to what the engine is shown.
import type { Settings } from '../config/settings.ts';
import { isFault, type Fault } from '../contracts/fault.ts';
import { IDENTITY, radians, type Rigid } from '../geometry/rigid.ts';
import { perceive, type Observation, type SceneOptions } from '../scene/perceive.ts';
import { baseUnderCamera } from '../scene/support.ts';
import { decodeCapture, type Capture } from '../sensing/capture.ts';
import type { Frame, View } from '../sensing/frame.ts';

export type Perceiver = (view: View, options: SceneOptions) => Promise<Observation | Fault> | Observation | Fault;

export interface Observed {
  frame: Frame;
  observation: Observation;
  /** The base has been put under a camera with no robot, so what was remembered is in another frame. */
  rebased: boolean;
}

function isStillUnderBase(observation: Observation | Fault): boolean {
  if (isFault(observation)) return observation.status !== 'bad_calibration';
  const { normal, offset } = observation.support;
  return normal[2] > Math.cos(radians(4)) && Math.abs(offset) < 0.05;
}

export class Observer {
  readonly #perceive: Perceiver;
  #baseFromOptical?: Rigid;

  constructor(perceiver: Perceiver = perceive) {
    this.#perceive = perceiver;
  }

  async observe(capture: Capture, settings: Settings): Promise<Observed | Fault> {
    const decoded = await decodeCapture(capture, settings.depth.unit);
    if (isFault(decoded)) return decoded;
    const viewOf = (): View => ({
      stampNs: capture.stampNs,
      ...decoded,
      ...(capture.placement ?? { fixedFromBase: IDENTITY, fixedFromOptical: this.#baseFromOptical! }),
    });

    let observation = capture.placement || this.#baseFromOptical ? await this.#perceive(viewOf(), settings) : undefined;
    const rebased = !observation || (!capture.placement && !isStillUnderBase(observation));
    if (rebased) {
      const base = baseUnderCamera(decoded);
      if (isFault(base)) return base;
      this.#baseFromOptical = base;
      observation = await this.#perceive(viewOf(), settings);
    }
    return isFault(observation)
      ? observation
      : { frame: { ...viewOf(), color: capture.color }, observation: observation!, rebased };
  }
}
