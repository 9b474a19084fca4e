// Holds a lidar's messages until TF has their poses.
import { fault, isFault, type Fault } from '../../core/contracts/index.ts';
import { frameName, stampToNs, toNs, toSeconds } from '../../core/geometry/index.ts';
import type { Lookup, TfBuffer, TfFault } from '../../core/geometry/index.ts';
import { lidarProblem, LIVOX_ADVICE, OWN_CLOCK_ADVICE, scanDurationS } from './lidar.ts';
import type { LaserScan, LidarCapture, LidarMessage } from './lidar.ts';
import type { FrameNames } from './placement.ts';
import { ScanTiming, type PosesAround } from './scan-timing.ts';

const MAX_WAITING = 16;
/** The last few are kept, for a colour frame that comes late. */
const KEPT = 4;
/** A stamp that is further than this from TF is on another clock. */
const OTHER_CLOCK_S = 60;

/** Whether a frame can be that of a sensor on the robot: it moves with the base, but is not the base or above it. */
function isSensorFrame(tf: TfBuffer, frame: string, { fixed, base }: FrameNames): boolean {
  const aboveBase = tf.ancestors(base);
  // REP 105 gives these names to the robot's own origin.
  if (aboveBase.includes(frame) || /base_(link|footprint)$/.test(frame)) return false;
  const joint = tf.ancestors(frame).find((ancestor) => aboveBase.includes(ancestor))!;
  return joint === base || !tf.ancestors(fixed).includes(joint);
}

/** TF may not reach as far as a scan's duration from its stamp. The sensor then counts as still on that side. */
function posesAround({ targetFromSource: atStamp }: Lookup, ...others: (Lookup | Fault)[]): PosesAround {
  const [before, after] = others.map((pose) => (isFault(pose) ? atStamp : pose.targetFromSource));
  return [before, atStamp, after];
}

export class LidarQueue {
  readonly #timing = new ScanTiming();
  readonly #topic: string;
  #waiting: { message: LidarMessage; stampNs: bigint; sinceNs: bigint }[] = [];
  #placed: LidarCapture[] = [];
  /** Why the last message was not used. */
  #problem?: Fault;

  constructor(topic: string, kind: 'scan' | 'points') {
    this.#topic = topic;
    const silence = `Nothing has come on ${topic}; start the lidar, or remap the topic.`;
    this.#problem = fault('no_input', kind === 'points' ? `${silence} ${LIVOX_ADVICE}` : silence);
  }

  /** For a message that the caller did not add. Frames that then lack one are dropped for this reason. */
  refuse(problem: Fault): void {
    this.#problem = problem;
  }

  add(message: LidarMessage, nowNs: bigint): void {
    const stampNs = stampToNs(message.header.stamp);
    const unstamped =
      stampNs <= 0n && fault('stale_input', `Messages on ${this.#topic} are stamped 0; stamp each at capture.`);
    const problem = unstamped || lidarProblem(message, this.#topic);
    if (problem) this.#problem = problem;
    else this.#waiting.push({ message, stampNs, sinceNs: nowNs });
  }

  /** `mayWait` tells whether a message that came at that time may still wait for TF. */
  take(tf: TfBuffer, frames: FrameNames, mayWait: (sinceNs: bigint) => boolean): LidarCapture[] {
    const { fixed, base } = frames;
    const taken: LidarCapture[] = [];
    while (this.#waiting.length > 0) {
      const [{ message, stampNs, sinceNs }] = this.#waiting;
      const frame = frameName(message.header.frame_id);
      const sensor = tf.lookupSensor(fixed, frame, stampNs);
      const robot = tf.lookupSensor(fixed, base, stampNs);
      const problem: TfFault | undefined = [sensor, robot].find((pose) => isFault(pose));
      const durationNs = toNs(scanDurationS(message));
      const [before, after] =
        durationNs === 0n
          ? []
          : [-durationNs, durationNs].map((offsetNs) => tf.lookupSensor(fixed, frame, stampNs + offsetNs));
      const isEarly = problem?.early || [before, after].some((pose) => isFault(pose) && pose.early);
      if (isEarly && mayWait(sinceNs) && this.#waiting.length <= MAX_WAITING) break;
      this.#waiting.shift();
      this.#problem = problem && this.#unplaced(problem, stampNs, tf.lookup(fixed, base, 0n));
      if (!isFault(sensor) && !isFault(robot))
        taken.push({
          stampNs,
          topic: this.#topic,
          message,
          isOriginUnknown: 'fields' in message && !isSensorFrame(tf, frame, frames),
          fixedFromSensor: sensor.targetFromSource,
          fixedFromSensorAtEnds:
            before && this.#timing.posesOf(message as LaserScan, posesAround(sensor, before, after)),
          fixedFromBase: robot.targetFromSource,
        });
    }
    this.#placed = [...this.#placed, ...taken].slice(-KEPT);
    return taken;
  }

  /** The one that is nearest in time to a frame. The fault is `early` if none is within `wantedS`, since one may still come. */
  nearest(stampNs: bigint, wantedS: number, maxS: number, mayWait: boolean): LidarCapture | TfFault {
    const apartS = (one: LidarCapture): number => Math.abs(toSeconds(one.stampNs - stampNs));
    const [best] = this.#placed.toSorted((a, b) => apartS(a) - apartS(b));
    const isOvertaken = this.#placed.some((one) => one.stampNs > stampNs);
    if (best && apartS(best) <= (mayWait && !isOvertaken ? Math.min(wantedS, maxS) : maxS)) return best;
    if (this.#problem) return { ...this.#problem, early: true };
    const apart = `The last message on ${this.#topic} is ${apartS(best).toFixed(1)} s from the image`;
    const advice = apartS(best) > OTHER_CLOCK_S ? `. ${OWN_CLOCK_ADVICE}` : '; check the lidar and its clock.';
    return { ...fault('stale_input', apart + advice), early: true };
  }

  #unplaced({ status, detail }: Fault, stampNs: bigint, newest: Lookup | Fault): Fault {
    const isOnOtherClock =
      !isFault(newest) && newest.stampNs > 0n && Math.abs(toSeconds(stampNs - newest.stampNs)) > OTHER_CLOCK_S;
    return fault(status, `${this.#topic} is not used. ${detail}${isOnOtherClock ? ` ${OWN_CLOCK_ADVICE}` : ''}`);
  }
}
