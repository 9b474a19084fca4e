// Knows which track is the thing that the robot follows. The tracker may lose it, or give its id to someone who crosses.
import type { Inquiry } from '../contracts/index.ts';
import {
  bottomOf,
  distanceToLeg,
  level,
  planarDistance,
  preferring,
  spanOf,
  topOf,
  toSeconds,
  type Vec3,
} from '../geometry/index.ts';
import { isOfKind, Looks, searchedNameOf, type Search } from '../grounding/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { boxAt, hasEverMoved, isMoving, type Track } from '../tracking/index.ts';
import { onceLocatable, startLook, type EngineContext } from './context.ts';
import { TASKS } from './thresholds.ts';

const { everyNs, maxUnseenNs, likeness, reach, maxSizeRatio, apartM, legs } = TASKS.follow.identity;

/** "The person in the red shirt" may be found as the shirt alone. The track that walks on is then that of the legs. */
function legsOf({ box }: Track, { tracks, visible, frame }: WorldModel): Track | undefined {
  const floorZ = frame.fixedFromBase.translation[2];
  const isUpperBody = bottomOf(box) > floorZ + legs.minHeightM && topOf(box) > floorZ + 2 * legs.minHeightM;
  const isUnder = (other: Track): boolean =>
    visible.has(other.id) &&
    bottomOf(other.box) < floorZ + legs.minHeightM / 2 &&
    spanOf(other.box) < legs.maxSpanM &&
    planarDistance(other.box.centre, box.centre) < legs.maxSpanM / 2;
  return isUpperBody ? tracks.find(isUnder) : undefined;
}

export class Leader {
  /** As last seen, while it was surely the leader. */
  last: Track;
  /** The way that it last went. */
  direction?: Vec3;
  /** The track that the name was put on. */
  readonly namedId: number;
  #id?: number;
  readonly #name: string;
  readonly #context: EngineContext;
  /** The highest that it has been seen to be, and how wide it then was. */
  #size: { heightM: number; spanM: number };
  #looks?: Looks;
  /** Tracks that are known to be something else, and those that are taken to be until they move. */
  #others = new Set<number>();
  readonly #stillOthers = new Set<number>();
  #inquiry?: Inquiry<void>;
  #checkedNs = 0n;
  #doubts = 0;

  constructor(track: Track, name: string, context: EngineContext) {
    this.last = track;
    this.#id = this.namedId = track.id;
    this.#size = { heightM: track.box.size[2], spanM: spanOf(track.box) };
    this.#name = name;
    this.#context = context;
  }

  get id(): number | undefined {
    return this.#id;
  }

  /** Undefined while it is lost. A thing that stands still may be hidden for long, and one that walks may not. */
  trackIn(world: WorldModel, nowNs: bigint): Track | undefined {
    const { stampNs } = world.frame;
    const known = world.tracks.find(({ id }) => id === this.#id);
    const track = (known && legsOf(known, world)) ?? known;
    if (track !== known) [this.#id, this.#looks] = [track!.id, undefined];
    const isLost = !track || (isMoving(track) && stampNs - track.lastSeenNs > maxUnseenNs);
    if (isLost) this.#id = undefined;
    else if (this.#doubts === 0) this.#note(track);
    const isWorking = this.#context.scheduler.isRunning(this.#inquiry);
    if (!isWorking && stampNs - this.#checkedNs >= everyNs) {
      this.#checkedNs = stampNs;
      this.#inquiry = startLook((search) => this.#check(search), world, this.#context, nowNs);
    }
    return isLost ? undefined : track;
  }

  #note(track: Track): void {
    const { box, velocity } = track;
    this.last = track;
    if (isMoving(track)) this.direction = level(velocity);
    if (box.size[2] > this.#size.heightM && !hasEverMoved(track))
      this.#size = { heightM: box.size[2], spanM: spanOf(box) };
  }

  /** Whether it could be the leader, by its size, its place and its past. */
  #couldBe(track: Track, { visible, frame }: WorldModel): boolean {
    const segment = visible.get(track.id);
    if (!segment || !track.isConfirmed || this.#others.has(track.id)) return false;
    const { heightM, spanM } = this.#size;
    const isTooSmall = !segment.cut && maxSizeRatio * segment.box.size[2] < heightM;
    const isTooWide = spanOf(segment.box) > maxSizeRatio * spanM + apartM / 2;
    const unseenS = toSeconds(frame.stampNs - this.last.lastSeenNs);
    const isInReach = planarDistance(track.box.centre, this.last.box.centre) < reach.baseM + reach.speedMps * unseenS;
    const wasThere = track.firstSeenNs < this.last.lastSeenNs - maxUnseenNs;
    const isFurniture = !hasEverMoved(track) && (wasThere || this.#stillOthers.has(track.id));
    return !isTooSmall && !isTooWide && isInReach && !isFurniture;
  }

  *#check(search: Search): Inquiry<void> {
    const { world } = search;
    const likenessOf = ({ id }: Track): number | undefined => {
      const segment = world.visible.get(id);
      const view = segment && Looks.of(segment, search);
      return view && this.#looks?.likenessTo(view);
    };
    const track = world.tracks.find(({ id }) => id === this.#id);
    const segment = track && world.visible.get(track.id);
    const view = segment && Looks.of(segment, search);
    this.#looks ??= view;
    const own = track && likenessOf(track);
    if (view && (own ?? 1) >= likeness.same) return this.#confirm(track, view, world);
    // A stranger is not followed, but one poor view may be of two people in one segment.
    this.#doubts = own !== undefined && own < likeness.other ? this.#doubts + 1 : 0;
    if (this.#doubts > likeness.maxDoubts) this.#id = undefined;

    const least = Math.max(likeness.same, (own ?? 0) + likeness.lead);
    const fitting = world.tracks
      .filter((other) => other !== track && this.#couldBe(other, world))
      .filter((other) => (likenessOf(other) ?? (!track && this.#isWhereItWas(other, world) ? 1 : 0)) >= least);
    const likeliest = preferring(fitting, hasEverMoved);
    // Two that look the same are told apart only by where they are.
    const [found, twin] = likeliest.length > 1 ? likeliest.filter((one) => this.#isWhereItWas(one, world)) : likeliest;
    if (!found || twin) return;
    // A thing that comes into view may seem to move a little, but it does not walk.
    const hasWalked = isMoving(found) && planarDistance(found.trajectory[0].centre, found.box.centre) > reach.baseM;
    const isSure = hasWalked || this.#isWhereItWas(found, world);
    const isNamed = (later: Search): Inquiry<boolean | undefined> =>
      isOfKind(found.id, searchedNameOf(this.#name), later);
    const fits = isSure || (yield* onceLocatable(isNamed, search, this.#context));
    if (fits) this.#take(found, search);
    else if (fits === false) this.#stillOthers.add(found.id);
  }

  #isWhereItWas({ box }: Track, { frame }: WorldModel): boolean {
    const isRecent = frame.stampNs - this.last.lastSeenNs < 2n * maxUnseenNs;
    return (
      isRecent && distanceToLeg(box.centre, this.last.box.centre, boxAt(this.last, frame.stampNs).centre) < reach.baseM
    );
  }

  /** Whoever is seen well away from the leader is someone else, however alike they look. */
  #confirm(track: Track, view: Looks, { tracks, visible }: WorldModel): void {
    this.#looks!.add(view);
    this.#doubts = 0;
    this.#others = new Set(
      tracks
        .filter(({ id, box }) =>
          visible.has(id) ? planarDistance(box.centre, track.box.centre) > apartM : this.#others.has(id),
        )
        .map(({ id }) => id),
    );
  }

  #take({ id }: Track, { labels, frame }: Search): void {
    this.#id = id;
    this.#doubts = 0;
    labels.bind(this.#name, { id, confidence: NaN, foundAtNs: frame.stampNs });
  }
}
