import { fault, isFault, type Fault, type Task } from '../core/contracts/index.ts';
import { compose, frameName, IDENTITY, toSeconds } from '../core/geometry/index.ts';
import type { Lookup, Rigid } from '../core/geometry/index.ts';
import type { RobotState } from '../core/options.ts';
import type { Settings } from '../io/config/settings.ts';
import type { Intake } from '../io/sensors/intake.ts';

/** Where the robot is at `nowNs`, or at the newest time that TF has, if that is recent enough. */
export function robotStateAt(
  { tf, map }: Pick<Intake, 'tf' | 'map'>,
  { frames, autoBase, input, robot }: Settings,
  task: Task,
  nowNs: bigint,
  otherFrames: string[] = [],
): RobotState | Fault {
  if (autoBase) return { stampNs: nowNs, fixedFromBase: IDENTITY, fixedFrom: new Map() };
  function locate(frame: string): Lookup | Fault {
    const exact = tf.lookup(frames.fixed, frame, nowNs);
    const found = isFault(exact) ? tf.lookup(frames.fixed, frame, 0n) : exact;
    if (isFault(found)) return found;
    if (found.stampNs === 0n) return { ...found, stampNs: nowNs };
    const ageS = toSeconds(nowNs - found.stampNs);
    if (Math.abs(ageS) <= input.timeout) return found;
    if (Math.abs(ageS) > 60 && isFault(exact)) return exact;
    return fault(
      'no_transform',
      `TF ${frames.fixed} > ${frame} is over ${input.timeout} s old; check its publisher and the clocks.`,
    );
  }

  const base = locate(frames.base);
  if (isFault(base)) return base;
  const tool = robot.kind === 'arm' && frames.tool ? locate(frames.tool) : undefined;
  if (isFault(tool)) return tool;
  const fixedFrom = new Map<string, Rigid>(tool ? [[frames.tool, tool.targetFromSource]] : []);
  if (tool && frames.servo) {
    // Through the tool, since two lookups from the fixed frame could be of different times.
    const servo = tf.lookup(frames.tool, frames.servo, 0n);
    if (isFault(servo)) return servo;
    fixedFrom.set(frames.servo, compose(tool.targetFromSource, servo.targetFromSource));
  }
  const mapFrame = map?.frame || frames.map;
  for (const frame of [frames.map, mapFrame, task.viewpoint.trim(), task.destination.header.frame_id, ...otherFrames]
    .filter(Boolean)
    .map(frameName)) {
    // Localisation may publish rarely, and the route must stay in the map frame between its messages.
    const recent = locate(frame);
    const found =
      isFault(recent) && [frames.map, mapFrame].includes(frame) ? tf.lookup(frames.fixed, frame, 0n) : recent;
    if (!isFault(found)) fixedFrom.set(frame, found.targetFromSource);
  }
  const fixedFromMap = fixedFrom.get(mapFrame);
  return {
    stampNs: base.stampNs,
    toolStampNs: tool?.stampNs,
    fixedFromBase: base.targetFromSource,
    fixedFrom,
    map: map && fixedFromMap && { map: map.map, fixedFromGrid: compose(fixedFromMap, map.frameFromGrid) },
  };
}
