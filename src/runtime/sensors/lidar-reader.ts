// Turns a lidar's messages into sweeps or depth images, and refuses those that cannot be believed.
import type { DepthGrid, Fault } from '../../core/contracts/index.ts';
import { angleBetween, distance, getOrCreate, toSeconds, type Rigid, type Sight } from '../../core/geometry/index.ts';
import { apply, heading, lerp, level, minus, plus, rotate, scaled, UP, type Vec3 } from '../../core/geometry/index.ts';
import { ownBodyTest } from '../../core/perception/index.ts';
import { floorZAt, seesThrough, sweepOf, type Stance, type Sweep } from '../../core/perception/lidar/index.ts';
import { odometryJumped } from '../../core/tracking/index.ts';
import type { Settings } from '../../io/config/settings.ts';
import { depthOfCloud } from '../../io/sensors/cloud-depth.ts';
import { beamsOf, hasSameValues, type LaserScan, type LidarCapture } from '../../io/sensors/lidar.ts';
import { faultOf, type Finding } from '../checks/finding.ts';
import { blindFinding, cloudSweepFinding, cloudValuesFinding, lidarError } from '../checks/lidar-checks.ts';
import { mountFinding, scanValuesFinding } from '../checks/lidar-checks.ts';
import { SectorWatch } from '../checks/scan-sectors.ts';
import { SpeckFilter } from './specks.ts';

const RECHECK_CLOUD_S = 2;
const SETTLING_S = 0.7;
const POST_REACH_M = 0.05;
/** So many points must have left their place before equal ranges count as stuck. */
const MIN_MOVED_POINTS = 3;

interface Read {
  sweep?: Sweep;
  findings: (Finding | undefined)[];
  surfaceYawRad?: number;
}

const isError = (found?: Finding): found is Finding => found?.level === 'error';
const isSamePose = (a: Rigid, b: Rigid): boolean =>
  distance(a.translation, b.translation) < 1e-3 && angleBetween(a, b) < 1e-3;

/** -Infinity says only that something is nearer than `range_min`. Where nearly all of that is inside the robot, it is the robot. */
function withoutPosts(
  scan: LaserScan,
  { fixedFromSensor, fixedFromBase }: LidarCapture,
  settings: Settings,
): LaserScan {
  const isInside = ownBodyTest(settings, fixedFromBase);
  function isOwn(beam: number): boolean {
    const end = apply(fixedFromSensor, scaled(heading(scan.angle_min + beam * scan.angle_increment), scan.range_min));
    const fromBase = minus(end, fixedFromBase.translation);
    const [x, y] = plus(fromBase, level(fromBase), -POST_REACH_M);
    return isInside(x, y);
  }
  return {
    ...scan,
    ranges: Float32Array.from(scan.ranges, (metres, beam) => (metres === -Infinity && isOwn(beam) ? NaN : metres)),
  };
}

export class LidarReader {
  readonly #onChecked: (found: Finding | undefined) => void;
  readonly #sweeps = new WeakMap<LidarCapture, Sweep | Fault>();
  readonly #sectors = new SectorWatch();
  /** Whether the clouds come from a depth camera, and the last one that was looked at. */
  #cloud?: { isImage: boolean; last: LidarCapture };
  readonly #specks = new SpeckFilter();
  readonly #stance: Stance & { stampNs?: bigint } = {};
  /** The first and the last of the messages that have had the same values. */
  #unchanged?: { first: LidarCapture; sweep: Sweep; last: LidarCapture };

  /** `onChecked` gets the worst finding of each message, if it has one. */
  constructor(onChecked: (found: Finding | undefined) => void = () => {}) {
    this.#onChecked = onChecked;
  }

  /** Undefined for a depth camera's cloud, which is used with its frame, and until the first frame has shown the kind. */
  sweep(lidar: LidarCapture, settings: Settings): Sweep | Fault | undefined {
    const isLidar = 'ranges' in lidar.message || settings.lidar.source !== 'none' || this.#cloud?.isImage === false;
    return isLidar ? getOrCreate(this.#sweeps, lidar, () => this.#read(lidar, settings)) : undefined;
  }

  /** A frame whose cloud has been used for an earlier one would show moving things standing still. */
  isRepeat(lidar?: LidarCapture): boolean {
    return this.#cloud?.isImage === true && lidar === this.#cloud.last;
  }

  /** What the message gives to a frame. */
  measure(lidar: LidarCapture, sight: Omit<Sight, 'depth'>, settings: Settings): Sweep | DepthGrid | Fault {
    // A lidar stays one, but the first clouds may show too little to tell, so its kind is checked again now and then.
    const checkedNs = this.#cloud?.isImage === false ? this.#cloud.last.stampNs : undefined;
    const isKnownLidar =
      'ranges' in lidar.message ||
      (checkedNs !== undefined && Math.abs(toSeconds(lidar.stampNs - checkedNs)) < RECHECK_CLOUD_S);
    if (isKnownLidar) return this.sweep(lidar, settings)!;
    const beams = beamsOf(lidar);
    const depth = depthOfCloud(beams, sight, this.#cloud?.isImage);
    this.#cloud = { isImage: depth !== undefined, last: lidar };
    if (!depth) return this.sweep(lidar, settings)!;
    const error = mountFinding(lidar, settings) ?? cloudValuesFinding(lidar.topic, beams, settings);
    this.#onChecked(error);
    return error ? faultOf(error) : depth;
  }

  #read(lidar: LidarCapture, settings: Settings): Sweep | Fault {
    const { message } = lidar;
    this.#followTilt(lidar);
    const read = 'ranges' in message ? this.#readScan(message, lidar, settings) : this.#readCloud(lidar, settings);
    const frozen = read.sweep && this.#frozenFinding(lidar, read.sweep, settings);
    const findings = [mountFinding(lidar, settings), frozen, ...read.findings];
    const error = findings.find(isError);
    this.#onChecked(error ?? findings.find(Boolean));
    if (error)
      return { ...faultOf(error), surfaceYawRad: read.findings.includes(error) ? read.surfaceYawRad : undefined };
    const sweep = read.sweep!;
    const base = sweep.fixedFromBase.translation;
    if (sweep.isFloorKnown) this.#stance.baseHeightM = base[2] - floorZAt(sweep, base);
    return sweep;
  }

  /** A tilt that lasts is a slope. One that passes is the robot rocking, and its scan may then meet the floor. */
  #followTilt({ stampNs, fixedFromBase }: LidarCapture): void {
    const [x, y, z] = rotate(fixedFromBase, UP);
    const now: Vec3 = z > Math.SQRT1_2 ? [-x / z, -y / z, 0] : [0, 0, 0];
    const { gradient = now, stampNs: lastNs = stampNs } = this.#stance;
    this.#stance.gradient = lerp(gradient, now, Math.min(1, Math.abs(toSeconds(stampNs - lastNs)) / SETTLING_S));
    this.#stance.stampNs = stampNs;
  }

  #readScan(scan: LaserScan, lidar: LidarCapture, settings: Settings): Read {
    const wrongValues = scanValuesFinding(lidar.topic, scan, settings);
    if (wrongValues) return { findings: [wrongValues] };
    const { isBlind, finding, ranges, surfaceYawRad } = this.#sectors.sectorsOf(scan, lidar, settings);
    if (isBlind) return { findings: [blindFinding(lidar.topic)] };
    const message = this.#specks.withoutSpecks(withoutPosts({ ...scan, ranges }, lidar, settings), lidar);
    const sweep = sweepOf(beamsOf({ ...lidar, message }), settings, this.#stance);
    return { sweep, findings: [finding], surfaceYawRad };
  }

  #readCloud(lidar: LidarCapture, settings: Settings): Read {
    const beams = beamsOf(lidar);
    const wrongValues = cloudValuesFinding(lidar.topic, beams, settings);
    if (wrongValues) return { findings: [wrongValues] };
    const sweep = sweepOf(beams, settings, this.#stance);
    return { sweep, findings: [cloudSweepFinding(lidar.topic, sweep, settings)] };
  }

  /** A simulator with no noise repeats its ranges along a corridor, so the motion must also contradict them. */
  #frozenFinding(lidar: LidarCapture, sweep: Sweep, { robot }: Settings): Finding | undefined {
    const before = this.#unchanged;
    const isSame = before && hasSameValues(before.first.message, lidar.message);
    if (!isSame || odometryJumped(before.last, lidar, robot.speed)) {
      this.#unchanged = { first: lidar, sweep, last: lidar };
      return undefined;
    }
    before.last = lidar;
    // The frame of a cloud may stand still while the robot moves.
    if (isSamePose(before.first.fixedFromSensor, lidar.fixedFromSensor)) return undefined;
    const moved =
      before.sweep.occupied.filter((point) => seesThrough(sweep, point)).length +
      sweep.occupied.filter((point) => seesThrough(before.sweep, point)).length;
    if (moved < MIN_MOVED_POINTS) return undefined;
    return lidarError(
      `The lidar on ${lidar.topic} repeats the very same ranges while the robot moves; restart it, or check its driver.`,
    );
  }
}
