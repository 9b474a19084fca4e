// Another node's detector is late, and skips frames. So the last frames are kept, and each gets the boxes with its stamp.
import { fault, isFault, type Detection, type Detections, type Fault, type Inquiry } from '../../contracts/index.ts';
import { minBy, toSeconds } from '../../geometry/index.ts';
import type { WorldModel } from '../../mapping/index.ts';
import type { Frame } from '../../perception/index.ts';
import { InquiryFailed } from '../../prompts/index.ts';
import type { LabelStore } from '../../tracking/index.ts';
import { boxesInImage } from './image-boxes.ts';
import { labelByClass } from './labels.ts';
import { PictureCheck } from './picture-check.ts';
import { DETECTIONS } from './thresholds.ts';

const { maxAgeNs, maxWaiting, maxSkewNs, exactForNs } = DETECTIONS.pairing;

const NEVER_HEARD = fault(
  'no_input',
  'No detections have come; start the detector, and remap the topic detections to its Detection2DArray, or set model.locator to embedding.',
);
const SILENT = fault(
  'no_input',
  `No detections have come for ${toSeconds(maxAgeNs)} s; check the detector, and have it publish empty arrays too.`,
);

export function unmatchedStamp(afterNewestNs: bigint): Fault {
  const when = `${Math.abs(toSeconds(afterNewestNs)).toFixed(2)} s ${afterNewestNs > 0n ? 'after' : 'before'}`;
  return fault(
    'stale_input',
    `The detections are stamped ${when} the newest image, and match none; have the detector copy its image's stamp, and answer within ${toSeconds(maxAgeNs)} s.`,
  );
}

/** Without the frame whose neighbours are closest, so that the others still reach as far back. */
function thinned(worlds: WorldModel[]): WorldModel[] {
  if (worlds.length <= maxWaiting) return worlds;
  const inner = [...worlds.keys()].slice(1, -1);
  const closest = minBy(inner, (i) => Number(worlds[i + 1].frame.stampNs - worlds[i - 1].frame.stampNs));
  return worlds.toSpliced(closest, 1);
}

export class Detector {
  /** The newest world whose frame has boxes. */
  newest?: WorldModel;
  readonly #boxes = new WeakMap<Frame, { own: Detection[]; previous?: Detection[] }>();
  /** The frames since then, and the boxes that have come before their frame. Oldest first. */
  #worlds: WorldModel[] = [];
  #early: Detections[] = [];
  /** Some of the last frames that have boxes. */
  #recent: WorldModel[] = [];
  /** Absent if the detector's picture is given. */
  #pictureCheck?: PictureCheck;
  #nowNs = 0n;
  #exactNs?: bigint;
  #distrustedUntilNs = 0n;
  /** Why the last message was not used, and when that was. */
  #refusal?: { cause: Fault; atNs: bigint };

  /** Why no boxes are to be expected. */
  get fault(): Fault | undefined {
    const isRecent = (stampNs: bigint): boolean => this.#nowNs - stampNs <= maxAgeNs;
    if (this.newest && isRecent(this.newest.frame.stampNs)) return undefined;
    if (this.#refusal && isRecent(this.#refusal.atNs)) return this.#refusal.cause;
    return this.newest || this.#refusal ? SILENT : NEVER_HEARD;
  }

  /** False while the boxes may be from a smaller picture, and so lie on other things. */
  get isPictureKnown(): boolean {
    return this.#pictureCheck?.isSure ?? true;
  }

  boxesIn(frame: Frame): Detection[] {
    return this.#boxes.get(frame)?.own ?? [];
  }

  /** Those of the last frame before it that had any answer. */
  previousBoxesOf(frame: Frame): Detection[] | undefined {
    return this.#boxes.get(frame)?.previous;
  }

  before({ stampNs }: Frame): WorldModel[] {
    return this.#recent.filter(({ frame }) => frame.stampNs < stampNs);
  }

  /** Here and in `add`: when a frame gets its boxes, their classes go into `labels`. */
  addFrame(world: WorldModel, labels?: LabelStore): void {
    const { stampNs } = world.frame;
    if (stampNs <= this.#nowNs) return;
    this.#nowNs = stampNs;
    this.#worlds = thinned([...this.#worlds.filter(({ frame }) => stampNs - frame.stampNs <= maxAgeNs), world]);
    for (const detections of this.#early.splice(0)) this.add(detections, labels);
  }

  add(detections: Detections | Fault, labels?: LabelStore): void {
    if (isFault(detections)) return this.#refuse(detections);
    const aheadNs = detections.stampNs - this.#nowNs;
    if (aheadNs <= 0n) return this.#pair(detections, labels);
    if (aheadNs > maxAgeNs && this.#nowNs > 0n) return this.#refuse(unmatchedStamp(aheadNs));
    this.#early = [...this.#early, detections].slice(-maxWaiting);
  }

  /** Waits for this frame's boxes, or for a later frame that has some. Unless `isPatient`, a fault ends the wait. */
  *worldFrom(world: WorldModel, isPatient: boolean): Inquiry<WorldModel> {
    while (!this.newest || this.newest.frame.stampNs < world.frame.stampNs) {
      if (this.fault && !isPatient) throw new InquiryFailed(this.fault);
      yield { kind: 'wait' };
    }
    // The caller's has the tracks that names have been given since.
    return this.newest.frame === world.frame ? world : this.newest;
  }

  #pair(detections: Detections, labels?: LabelStore): void {
    const { stampNs } = detections;
    const skewNsOf = ({ frame }: WorldModel): number => Math.abs(Number(frame.stampNs - stampNs));
    const world = this.#worlds.length > 0 ? minBy(this.#worlds, skewNsOf) : undefined;
    if (!world || skewNsOf(world) > maxSkewNs) return this.#refuse(unmatchedStamp(stampNs - this.#nowNs));
    // The boxes of a frame that was skipped here must not take the place of those that the next one will get.
    if (skewNsOf(world) === 0) this.#exactNs = stampNs;
    else if (this.#exactNs !== undefined && stampNs - this.#exactNs < exactForNs) return;

    const boxes = boxesInImage(detections, world.frame.camera);
    if (isFault(boxes)) return this.#distrust(boxes, DETECTIONS.outside.distrustNs);
    if (this.#nowNs < this.#distrustedUntilNs) return;
    const misfit = this.#checkPicture(detections, world);
    if (misfit) return this.#distrust(misfit, 0n);
    this.#boxes.set(world.frame, { own: boxes, previous: this.newest && this.boxesIn(this.newest.frame) });
    this.#worlds = this.#worlds.slice(this.#worlds.indexOf(world) + 1);
    this.#refusal = undefined;
    this.newest = world;
    this.#remember(world);
    if (labels) labelByClass(world, boxes, labels);
  }

  #checkPicture({ found, resized }: Detections, { frame: { camera }, observation }: WorldModel): Fault | undefined {
    if (resized) this.#pictureCheck = undefined;
    else if (!this.#pictureCheck?.isFor(camera)) this.#pictureCheck = new PictureCheck(camera);
    this.#pictureCheck?.add(
      found,
      observation.segments.flatMap(({ pixelBox }) => (pixelBox ? [pixelBox] : [])),
    );
    return this.#pictureCheck?.fault;
  }

  #remember(world: WorldModel): void {
    const ageNsOf = ({ frame }: WorldModel): bigint => world.frame.stampNs - frame.stampNs;
    const recent = this.#recent.filter((one) => ageNsOf(one) <= maxAgeNs);
    this.#recent = recent.every((one) => ageNsOf(one) >= DETECTIONS.recentEveryNs) ? [...recent, world] : recent;
  }

  #distrust(cause: Fault, forNs: bigint): void {
    this.#distrustedUntilNs = this.#nowNs + forNs;
    this.#refusal = { cause, atNs: this.#distrustedUntilNs };
    this.newest = undefined;
  }

  #refuse(cause: Fault): void {
    if (this.#nowNs >= this.#distrustedUntilNs) this.#refusal = { cause, atNs: this.#nowNs };
  }
}
