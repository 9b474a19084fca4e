// Watches the inputs for a while and keeps what `doctor` needs to judge them.
import { isFault, type Detections, type Fault, type ImageMessage } from '../core/contracts/index.ts';
import { stampToNs } from '../core/geometry/index.ts';
import type { Settings } from '../io/config/settings.ts';
import { decodeCapture, type Capture, type Decoded } from '../io/sensors/capture.ts';
import { Intake, type Topics } from '../io/sensors/intake.ts';
import type { Stream } from '../io/sensors/pairing.ts';
import type { Finding } from '../runtime/checks/finding.ts';
import { InputChecks } from '../runtime/checks/input-checks.ts';
import { feed, type Input } from '../runtime/inputs.ts';
import { LidarReader } from '../runtime/sensors/lidar-reader.ts';

interface StreamSample {
  stampsNs: bigint[];
  last?: ImageMessage;
  /** When the last image arrived. */
  atNs: bigint;
}

export class Survey {
  readonly topics: Topics;
  readonly settings: Settings;
  readonly intake: Intake;
  readonly streams: Record<Stream, StreamSample> = {
    color: { stampsNs: [], atNs: 0n },
    depth: { stampsNs: [], atNs: 0n },
  };
  readonly lidarStampsNs: bigint[] = [];
  /** Each message of the detector, with the stamp of the newest image when it came. */
  readonly detected: { detections: Detections | Fault; newestImageNs: bigint }[] = [];
  readonly warnings = new Set<string>();
  readonly contradictions: Finding[] = [];
  /** The first complete frame; or the first with a correct floor, if there was one. */
  frame?: { capture: Capture; decoded: Decoded | Fault; floor?: Finding };
  /** Why the last dropped frame was dropped. */
  dropped?: Fault;
  newestTfNs?: bigint;
  readonly #checks: InputChecks;
  readonly #lidar = new LidarReader((found) => this.#checks.checkSweep(found));
  #checking = Promise.resolve();

  constructor(topics: Topics, settings: Settings) {
    this.topics = topics;
    this.settings = settings;
    this.intake = new Intake(topics, settings);
    this.#checks = new InputChecks(topics, this.intake.tf, (found) => this.contradictions.push(found));
  }

  /** Stores the message at once. The promise resolves when all frames so far have been checked. */
  add(input: Input, atNs: bigint): Promise<void> {
    if (input.kind === 'image') {
      const sample = Object.assign(this.streams[input.stream], { last: input.image, atNs });
      sample.stampsNs.push(stampToNs(input.image.header.stamp));
    }
    if (input.kind === 'tf' && !input.isStatic && input.transforms.length > 0)
      this.newestTfNs = stampToNs(input.transforms[0].header.stamp);
    const { warning, detections } = feed(this.intake, input, atNs);
    if (detections) this.detected.push({ detections, newestImageNs: this.streams.color.stampsNs.at(-1) ?? atNs });
    if (warning && this.warnings.size < 3) this.warnings.add(warning);
    this.#checks.checkMessage(input, this.settings, atNs);
    return this.#take(atNs, false);
  }

  async finish(): Promise<void> {
    await this.#take(0n, !this.dropped);
    this.#checks.finish(this.settings);
  }

  #take(atNs: bigint, end: boolean): Promise<void> {
    for (const lidar of this.intake.takeLidar(atNs, end)) {
      this.lidarStampsNs.push(lidar.stampNs);
      this.#checking = this.#checking.then(() => void this.#lidar.sweep(lidar, this.settings));
    }
    for (const capture of this.intake.take(atNs, end)) {
      if (isFault(capture)) this.dropped = capture;
      else this.#checking = this.#checking.then(() => this.#check(capture));
    }
    return this.#checking;
  }

  async #check(capture: Capture): Promise<void> {
    if (!this.#checks.wantsFrame(capture)) return;
    const decoded = await decodeCapture(capture, this.settings.depth.unit);
    if (isFault(decoded)) return void (this.frame ??= { capture, decoded });
    const sight = capture.placement && { camera: decoded.camera, ...capture.placement };
    const measured =
      capture.lidar && !capture.depth && sight && this.#lidar.measure(capture.lidar, sight, this.settings);
    if (measured && 'depthM' in measured) decoded.depth = measured;
    this.#checks.checkFrame(capture, decoded, this.settings);
    const floor = this.#checks.lastDepthFinding;
    if (!this.frame || (floor?.level === 'ok' && this.frame.floor?.level !== 'ok'))
      this.frame = { capture, decoded, floor };
  }
}
