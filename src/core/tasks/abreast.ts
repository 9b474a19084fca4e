// Goes straight ahead until the target is level with the robot, on a given side.
import { fault, type PassingSide } from '../contracts/index.ts';
import { apply, invert, spanOf } from '../geometry/index.ts';
import { placeInWords } from '../language/index.ts';
import type { Situation, Spot } from '../planning/index.ts';
import type { LabelStore } from '../tracking/index.ts';
import type { Manoeuvre, Motion } from './executor.ts';
import { Pilot } from './pilot.ts';
import { TASKS } from './thresholds.ts';

const { shortM, asideM, penaltyPerM } = TASKS.abreast;

/** The step's destination is the pose that it starts from, which gives the line. */
export class Abreast implements Manoeuvre {
  readonly #name: string;
  readonly #side: PassingSide;
  readonly #pilot: Pilot;
  /** It is measured once, since the thing leaves the view as the robot comes level with it. */
  #lengthM?: number;

  constructor(name: string, side: PassingSide, labels: LabelStore) {
    this.#name = name;
    this.#side = side;
    this.#pilot = new Pilot(labels);
  }

  isOnItsOwn(): boolean {
    return this.#lengthM !== undefined;
  }

  step(now: Situation): Motion {
    const start = now.destination!;
    if (this.#lengthM === undefined) {
      const { box, errorM } = now.target!;
      const [aheadM, leftM] = apply(invert(start), box.centre);
      const isOnSide = (this.#side === 'left' ? leftM : -leftM) > errorM;
      if (!isOnSide || aheadM < -spanOf(box) / 2) {
        const where = `The ${this.#name} is ${placeInWords(box.centre, start)}`;
        return {
          result: fault('not_found', `${where}, so going ahead cannot bring it to the ${this.#side}; say another way.`),
        };
      }
      this.#lengthM = Math.max(0, aheadM);
    }
    const spots = spotsOf(this.#lengthM).map((spot) => ({ ...spot, position: apply(start, spot.position) }));
    const destination = { ...start, translation: spots[0].position };
    const spec = { ...now.spec, end: 'destination' } as const;
    return { result: this.#pilot.routeIn({ ...now, spec, target: undefined, destination, spots }) };
  }
}

/** In the frame of the start. A thing in a corner cannot be drawn level with, so the robot may stop short. */
const spotsOf = (lengthM: number): Spot[] =>
  shortM.flatMap((short) =>
    asideM.map((aside) => ({
      position: [Math.max(0, lengthM - short), aside, 0],
      penaltyM: penaltyPerM * Math.hypot(short, aside),
    })),
  );
