// What the rules of the grammar can say about the words that they read.
import type { PassingSide } from '../../contracts/index.ts';
import type { Vec3 } from '../../geometry/index.ts';

export interface Name {
  /** As a task has it: with no article, and with its places. */
  text: string;
  /** The noun that says what kind of thing it is. */
  noun: string;
  /** It has no article, as in "people". */
  isBare: boolean;
  isPronoun?: boolean;
}

export type Side = PassingSide | 'front' | 'behind' | 'above';
export type Way = PassingSide | 'ahead' | 'back' | 'up' | 'down';

/** How the words after a verb are taken: "left" is a way to `go`, a side to `steer` or `keep` to, and an angle to `turn` by. */
export type Verb = 'go' | 'steer' | 'keep' | 'stand' | 'turn' | 'put';

interface Names {
  /** The thing that is gone to. */
  target: Name;
  /** The thing that is passed, or to whose side the robot goes. */
  obstacle: Name;
  /** A thing to stay away from. */
  shunned: Name;
  /** A thing that is only pointed out, for later words to refer to. */
  topic: Name;
  /** "Not the red one", and "do not go to the sofa". */
  excluded: Name;
  prohibited: Name;
  /** A name with no other words. */
  bare: Name;
  carried: Name;
  /** The thing that a distance is from. */
  from: Name;
  /** A thing that moves, and is passed behind or in front of. */
  crossed: Name;
  faced: Name;
  /** The thing that the robot backs away from. */
  backedFrom: Name;
  /** The thing that the robot is to come level with, on its `keptSide`. */
  abreast: Name;
  followed: Name;
  opening: Name;
  /** The thing that a hint, a rule or a question is about. */
  name: Name;
  /** The other thing of a relation. */
  anchor: Name;
  pair: [Name, Name];
}

interface Sides {
  /** The robot's side of the obstacle. */
  side: Side;
  /** The side of the robot on which the obstacle stays. */
  keptSide: PassingSide;
  /** A side that is ruled out. */
  notSide: PassingSide;
  excludedSide: Side;
  /** Left or right with no thing, whose meaning depends on the verb. */
  lean: PassingSide;
  /** It is "your" left or right. */
  isOwn: boolean;
  /** A goal comes straight after it. */
  leadsOn: boolean;
  /** The side may also be where the obstacle stands. */
  mayPlaceObstacle: boolean;
  hint: string;
  viewpoint: string;
}

interface Measures {
  point: Vec3;
  frame: string;
  metres: number;
  way: Way;
  standoffM: number;
  /** The distance asks for no motion, as in "stay 2 m away". */
  keepsAway: boolean;
  /** "Three more feet" needs no verb. */
  isMore: boolean;
  /** Such as "a bit" or "two steps". */
  isVague: boolean;
  /** What such words stand for, if the move has no goal to end it. */
  roughM: number;
  /** The verb is "step", which gives a length if nothing else does. */
  isStep: boolean;
  /** "Backward" is a way to drive, while "back" may only mean a return. */
  isReversing: boolean;
  turnSide: PassingSide;
  degrees: number;
  isTwice: boolean;
  seconds: number;
}

interface Phrasing {
  verb: Verb;
  /** The verb or link adds to the step before it, as in "passing" and "while", and starts no new one. */
  isAside: boolean;
  /** The verb gives the aim of the one before it, as in "to get to". */
  isPurpose: boolean;
  link: 'pause' | 'and' | 'then' | 'first' | 'instead' | 'other';
  /** The words give a way with no end, such as "forward" or "across the room". "Over" and "closer" give `any`. */
  heading: Way | 'any';
  relation: 'to' | 'toward' | 'at' | 'in' | 'on' | 'next to' | 'out of';
  /** The robot goes on beyond a gap. */
  passes: boolean;
  correction: string;
  /** `cancel` calls off all that was said before. */
  stop: 'halt' | 'wait' | 'cancel';
  /** "Avoid the box" alone asks to pass it, but "do not hit the box" asks for nothing. */
  avoids: boolean;
  /** Each reverses a hint or a rule, and both together restore it. */
  isNegated: boolean;
  isAgainst: boolean;
  isAlways: boolean;
}

export interface Slots extends Partial<Names>, Partial<Sides>, Partial<Measures>, Partial<Phrasing> {}
