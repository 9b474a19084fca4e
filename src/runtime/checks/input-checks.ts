// Finds input that contradicts itself. `replay`, the node's diagnostics and `doctor` all report what is found here.
import type { Fault } from '../../core/contracts/index.ts';
import { frameName, toNs, type TfBuffer } from '../../core/geometry/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import { calibrationWarning, rectifyingMatters, type CameraInfo } from '../../io/sensors/calibration.ts';
import { isHalfRectified, type Capture, type Decoded } from '../../io/sensors/capture.ts';
import type { Topics } from '../../io/sensors/intake.ts';
import type { Stream } from '../../io/sensors/pairing.ts';
import type { Input } from '../inputs.ts';
import { depthFinding } from './depth-checks.ts';
import { faultOf, finding, type Finding } from './finding.ts';

const PERIOD_NS = toNs(1);
const TF_PERIOD_NS = toNs(0.2);
/** Checking a frame delays it, so it is done less often while the floor is right. */
const FLOOR_OK_PERIOD_NS = toNs(5);
/** A finding is kept this long after it was last detected, so that the goal and the diagnostics do not flicker. */
const HOLD_NS = toNs(10);
/** A person or a bump can spoil one frame's floor, so this many checked frames in a row must agree. */
const FRAMES_TO_AGREE = 3;
/** Fewer bad sweeps in a row are treated like lost frames. */
const SWEEPS_TO_AGREE = 3;

const isDue = (lastNs: bigint | undefined, nowNs: bigint, periodNs = PERIOD_NS): boolean =>
  lastNs === undefined || nowNs < lastNs || nowNs - lastNs >= periodNs;
const opticsOf = ({ width, height, k }: CameraInfo): string => `${width}x${height} with fx ${k[0].toFixed(0)}`;

export class InputChecks {
  /** The result for the last frame that was checked; `ok` if its floor was right. */
  lastDepthFinding?: Finding;
  readonly #topics: Topics;
  readonly #tf: TfBuffer;
  readonly #onFinding: (found: Finding) => void;
  /** By subject, so that a finding whose numbers change is still the same one. */
  readonly #found = new Map<string, { found: Finding; atNs: bigint }>();
  /** By subject: its last few values, and when each began. */
  readonly #changes = new Map<string, { value: string; atNs: bigint }[]>();
  readonly #imageFrames: Partial<Record<Stream, string>> = {};
  #depthFindings: (Finding | undefined)[] = [];
  #sawCorrectFloor = false;
  #badSweeps?: { count: number; last: Finding };
  #nowNs = 0n;
  #tfCheckedNs?: bigint;
  #frameCheckedNs?: bigint;

  /** `onFinding` is called when a problem begins. */
  constructor(topics: Topics, tf: TfBuffer, onFinding: (found: Finding) => void) {
    this.#topics = topics;
    this.#tf = tf;
    this.#onFinding = onFinding;
  }

  /** The current problems, errors first. */
  get findings(): Finding[] {
    const held = [...this.#found.values()].filter(({ atNs }) => this.#isRecent(atNs)).map(({ found }) => found);
    return held.sort((a, b) => Number(b.level === 'error') - Number(a.level === 'error'));
  }

  /** Why there can be no goal at present. The first frames are not given the benefit of the doubt. */
  get fault(): Fault | undefined {
    const isError = (found?: Finding): boolean => found?.level === 'error';
    const errors = this.findings.filter(isError);
    // The lidar's error comes last, since it alone may let the robot turn.
    const error =
      errors.find(({ check }) => check !== 'lidar') ??
      errors.at(0) ??
      (this.#depthFindings.every(isError) && this.lastDepthFinding);
    return error ? { ...faultOf(error), withdrawsGoal: true } : undefined;
  }

  /** Call for each message of a lidar, with its worst finding. */
  checkSweep(found: Finding | undefined): void {
    if (found?.level === 'error') {
      this.#badSweeps = { count: (this.#badSweeps?.count ?? 0) + 1, last: found };
      if (this.#badSweeps.count >= SWEEPS_TO_AGREE) this.#report('lidar error', found);
      return;
    }
    this.#badSweeps = undefined;
    this.#found.delete('lidar error');
    if (found) this.#report('lidar warning', found);
  }

  /** Call once the intake has been given the message. */
  checkMessage(input: Input, settings: Settings, nowNs: bigint): void {
    this.#nowNs = nowNs;
    if (input.kind === 'info') {
      const topic = this.#topics[`${input.stream}Info`];
      const setFieldOfViewDeg = input.stream === 'color' ? settings.input.field_of_view : 0;
      const doubt = calibrationWarning(input.info, setFieldOfViewDeg);
      if (doubt) this.#report(`doubt ${topic}`, finding('warning', 'calibration', `${topic}: ${doubt}`));
      if (setFieldOfViewDeg === 0) this.#checkSteady(topic, opticsOf(input.info));
    }
    if (input.kind !== 'image') return;
    const frame = (this.#imageFrames[input.stream] = frameName(input.image.header.frame_id));
    this.#checkSteady(this.#topics[input.stream], `the frame ${frame}`);
    if (isDue(this.#tfCheckedNs, nowNs, TF_PERIOD_NS)) this.#checkTf(settings);
  }

  /** The first few frames are checked, and after that one in each period. */
  wantsFrame({ stampNs }: Capture): boolean {
    const periodNs = this.lastDepthFinding?.level === 'ok' ? FLOOR_OK_PERIOD_NS : PERIOD_NS;
    return this.#depthFindings.length < FRAMES_TO_AGREE || isDue(this.#frameCheckedNs, stampNs, periodNs);
  }

  checkFrame(capture: Capture, decoded: Decoded, settings: Settings): void {
    this.#frameCheckedNs = capture.stampNs;
    this.#checkCalibration(capture);
    this.lastDepthFinding = depthFinding(capture, decoded, settings);
    if (this.lastDepthFinding?.level === 'ok') this.#sawCorrectFloor = true;
    this.#clearDisproved(this.lastDepthFinding);
    this.#depthFindings = [...this.#depthFindings, this.lastDepthFinding].slice(-FRAMES_TO_AGREE);
    if (this.#depthFindings.length === FRAMES_TO_AGREE) this.#reportDepth();
  }

  /** Call at the end of the input. Reports problems even if only a few frames were checked. */
  finish(settings: Settings): void {
    this.#checkTf(settings);
    this.#reportDepth();
    if (this.#badSweeps) this.#report('lidar error', this.#badSweeps.last);
  }

  #isRecent(atNs: bigint): boolean {
    return atNs <= this.#nowNs && this.#nowNs - atNs < HOLD_NS;
  }

  #report(subject: string, found: Finding): void {
    const before = this.#found.get(subject);
    this.#found.set(subject, { found, atNs: this.#nowNs });
    if (!before || !this.#isRecent(before.atNs) || before.found.level !== found.level) this.#onFinding(found);
  }

  /** A frame with no floor in view does not show that the camera's pose has been corrected. */
  #clearDisproved(last: Finding | undefined): void {
    if (last?.check !== 'units') this.#found.delete('units');
    const isFloorBetter = last?.check === 'floor' && last.level !== 'error';
    if (isFloorBetter && this.#found.get('floor')?.found.level === 'error') this.#found.delete('floor');
  }

  #reportDepth(): void {
    const last = this.lastDepthFinding;
    // Once the floor has been right, a surface that is a little off is a table, a ramp, or the robot rocking.
    const counts = (one?: Finding): boolean =>
      one?.level === 'error' || (one?.level === 'warning' && !this.#sawCorrectFloor);
    if (last && this.#depthFindings.every((one) => counts(one) && one?.check === last.check))
      this.#report(last.check, last);
  }

  /** Checks only the transforms that lead to the camera and the robot. */
  #checkTf({ frames, autoBase }: Settings): void {
    this.#tfCheckedNs = this.#nowNs;
    if (autoBase) return;
    const used = [frames.base, frames.tool, frames.fixed, frames.camera, ...Object.values(this.#imageFrames)];
    for (const child of new Set(used.flatMap((frame) => this.#tf.ancestors(frame)))) {
      const conflict = this.#tf.takeConflict(child);
      if (conflict) this.#report(`tf ${child}`, finding(conflict.isCertain ? 'error' : 'warning', 'tf', conflict.text));
    }
  }

  /** One change is a new resolution, and another may undo it. More mean two publishers. */
  #checkSteady(topic: string, value: string): void {
    const before = this.#changes.get(topic) ?? [];
    if (before.at(-1)?.value === value) return;
    const changes = [...before, { value, atNs: this.#nowNs }].slice(-4);
    this.#changes.set(topic, changes);
    if (changes.length < 4 || changes[1].value !== value || !this.#isRecent(changes[1].atNs)) return;
    const both = [value, changes[2].value].toSorted().join(' and ');
    this.#report(
      `publishers ${topic}`,
      finding('error', 'topics', `${topic} alternates between ${both}; give each camera topics of its own.`),
    );
  }

  #checkCalibration(capture: Capture): void {
    for (const stream of ['color', 'depth'] as const) {
      const [image, info] = [capture[stream], capture[`${stream}Info`]].map((one) =>
        frameName(one?.header.frame_id ?? ''),
      );
      if (!image || !info || image === info) continue;
      const text = `The camera info on ${this.#topics[`${stream}Info`]} is for the frame ${info}, but the images on ${this.#topics[stream]} are in ${image}; use that stream's own info, or give both one frame id.`;
      this.#report(`info frame ${stream}`, finding('warning', 'calibration', text));
    }
    if (!capture.depth || !isHalfRectified(capture)) return;
    if (capture.depthInfo && !rectifyingMatters(capture.depthInfo)) return;
    const { color, depth } = this.#topics;
    const [rectified, raw] = capture.rectified.color ? [color, depth] : [depth, color];
    const text = `By their names, ${rectified} is rectified and ${raw} is not, so each is read with its own lens; use the same form of both, or set input.lens if both are raw or both are rectified.`;
    this.#report('rectified', finding('warning', 'registration', text));
  }
}
