// Goes between the task's two things, which have the roles of target and obstacle.
import { footprint, planarDistance } from '../geometry/index.ts';
import type { Vec3 } from '../geometry/index.ts';
import { gapBetween, thinned, type Gap } from '../grounding/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import { cellsOf, type Placed, type Situation } from '../planning/index.ts';
import type { LabelStore } from '../tracking/index.ts';
import { Crossing } from './crossing.ts';
import type { Manoeuvre, Motion } from './executor.ts';
import { TASKS } from './thresholds.ts';

/** The grid lacks what is above the robot, such as a table's top, and lags behind a thing that moves. */
function surfaceOf(thing: Placed, world: WorldModel): Vec3[] {
  const cells = thing.isMoving ? [] : cellsOf(thing, world);
  return cells.length > 0 ? cells : (thing.cells ?? footprint(thing.box));
}

export const gapOfPair = (first: Placed, second: Placed, world: WorldModel): Gap =>
  gapBetween(surfaceOf(first, world), surfaceOf(second, world));

/** The encoder may outline only one end of a long thing, and the robot must get past all that is joined to it. */
function joinedTo(points: Vec3[], gap: Gap, { occupied }: WorldModel): Vec3[] {
  const { linkM, reachM } = TASKS.crossing.joined;
  const isNear = (cell: Vec3): boolean => gap.ends.some((end) => planarDistance(cell, end) < reachM);
  const others = new Set(thinned(occupied.filter(isNear)));
  const joined = points.filter(isNear);
  // This loop also visits the cells that are added while it runs.
  for (const point of joined)
    for (const cell of others) if (planarDistance(cell, point) < linkM && others.delete(cell)) joined.push(cell);
  return joined;
}

export class Between implements Manoeuvre {
  readonly #passes: boolean;
  readonly #newCrossing: () => Crossing;
  #crossing: Crossing;
  /** The gap was last measured between these tracks, in this frame. */
  #measured?: { ids: string; stampNs: bigint };

  constructor([first, second]: [string, string], passes: boolean, labels: LabelStore) {
    const what = first === second ? `gap between the two` : `gap between the ${first} and the ${second}`;
    this.#passes = passes;
    this.#newCrossing = () => new Crossing(what, passes, labels);
    this.#crossing = this.#newCrossing();
  }

  isOnItsOwn({ frame }: WorldModel): boolean {
    return this.#crossing.isAtGap(frame.fixedFromBase);
  }

  step(now: Situation, nowNs: bigint): Motion {
    const gap = this.#gapIn(now);
    return { result: this.#crossing.advance(gap, now, nowNs) };
  }

  forgetPositions(): void {
    this.#crossing = this.#newCrossing();
    this.#measured = undefined;
  }

  #gapIn({ target, obstacle, world }: Situation): Gap {
    const { gap } = this.#crossing;
    const { stampNs } = world.frame;
    if (!target || !obstacle) return gap!;
    const ids = `${target.id} ${obstacle.id}`;
    if (ids !== this.#measured?.ids) this.#crossing = this.#newCrossing();
    else if (stampNs === this.#measured.stampNs || this.#crossing.hasCrossed) return gap!;
    this.#measured = { ids, stampNs };
    const measured = gapOfPair(target, obstacle, world);
    if (!this.#passes) return measured;
    return { ...measured, flanks: [...measured.flanks, ...joinedTo(measured.flanks, measured, world)] };
  }
}
