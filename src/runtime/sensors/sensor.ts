// A sensor turns what has come with a picture into an Observation.
import { isFault, type Fault } from '../../core/contracts/index.ts';
import type { Frame, Observation, SceneOptions, View } from '../../core/perception/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import type { Capture, Decoded } from '../../io/sensors/capture.ts';

export type Perceiver = (view: View, options: SceneOptions) => Promise<Observation | Fault> | Observation | Fault;

export interface Observed {
  frame: Frame;
  /** A fault if the frame has a picture but no usable ranges. */
  observation: Observation | Fault;
  /** With no robot, the base frame is estimated from the floor. A new estimate makes remembered positions invalid. */
  baseChanged?: boolean;
}

export interface Sensor {
  fits(capture: Capture, settings: Settings): boolean;
  /** A fault drops the frame. */
  observe(capture: Capture, frame: Frame, decoded: Decoded, settings: Settings): Promise<Observed | Fault> | Observed;
}

/** Missing ranges leave a picture that still gives a side. Any other fault makes the picture useless too. */
export const unlessUseless = (seen: Observed): Observed | Fault =>
  isFault(seen.observation) && seen.observation.status !== 'no_depth' ? seen.observation : seen;
