// Reads an English sentence into the fields of a task. It refuses what it cannot read in full.
import { fault, isFault, type Fault } from '../contracts/index.ts';
import { IDENTITY, toPose, type Vec3 } from '../geometry/index.ts';
import type { EngineOptions } from '../options.ts';
import { isChinese, readChinese } from './chinese/index.ts';
import { clausesOf, type Clause } from './clauses.ts';
import { strayWordIn } from './names.ts';
import { normalise } from './normalise.ts';
import { coordinatesIn, metresOf } from './numbers.ts';
import { isPlural, isPronoun, withoutDeterminer } from './phrases.ts';
import { placeIn } from './place.ts';
import { doubtAbout } from './scope.ts';
import type { TaskFields as Fields, Utterance } from './utterance.ts';

type Robot = Pick<EngineOptions, 'frames' | 'robot'>;
type NameField = 'target' | 'obstacle' | 'topic';

const MAX_CHARS = 500;
const MAX_PAUSES = 30;
const EXAMPLES = { mobile: 'go to the sofa, passing left of the chair', arm: 'put the cup to the left of the bowl' };

/** Thrown with the reason why a sentence is refused. */
class Unreadable extends Error {}

const flipped = (side: string): string => (side === 'left' ? 'right' : 'left');

const givenIn = <Value>(fields: Record<string, Value>): [string, Value][] =>
  Object.entries(fields).filter(([, value]) => value !== undefined);

function sideIn(words: string): string {
  return /left|right|front|above/.exec(words)?.[0] ?? (words === 'over' ? 'above' : 'behind');
}

function lengthOf(words: string): number {
  const metres = metresOf(words);
  if (!Number.isFinite(metres)) throw new Unreadable(`"${words.slice(0, 60)}" is not a length`);
  return metres;
}

function positionOf(words: string): Vec3 {
  const position = coordinatesIn(words);
  const shown = words.slice(0, 60).replaceAll(' ,', ',');
  if (!position) throw new Unreadable(`the numbers "${shown}" are unclear; write them as in "x 1.5, y -2"`);
  return position;
}

function offsetOf(way: string, metres: number): Vec3 {
  if (/left|right/.test(way)) return [0, way.endsWith('left') ? metres : -metres, 0];
  return [/^$|back|reverse/.test(way) ? -metres : metres, 0, 0];
}

/** The task as the clauses so far give it. */
class Reading {
  target?: string;
  obstacle?: string;
  topic?: string;
  side?: string;
  hint?: string;
  standoff?: number;
  viewpoint?: string;
  /** A relative move is in the base frame. Coordinates are in the frame that the sentence names. */
  point?: { frame?: 'base'; position: Vec3 };
  shunned: string[] = [];
  /** The sentence asks for some motion, or for a stop. */
  moves = false;
  stops = false;
  /** An arm is told to take a thing, and to put it down. */
  carries = false;
  places = false;
  #notSide?: string;
  #frame = 'map';
  #prohibited: string[] = [];
  /** The next clause replaces what it contradicts. */
  #corrects = false;
  /** "Avoid the box" alone asks to pass it, but "do not hit the box" asks for nothing. */
  #avoids = false;
  #isTakenBack = false;
  /** The goal has been given, and then "then". */
  #isAfterGoal = false;
  #last?: { field: NameField | 'shunned'; name: string };
  /** The last side was given as "keep it on your left". */
  #isSideKept = false;

  add(clause: Clause): void {
    const { correction, excluded, prohibited, stop } = clause;
    if (clause.later) return void (this.#isAfterGoal = Boolean(this.target ?? this.point) && !this.carries);
    if (clause.returns || (this.#isAfterGoal && clause.obstacle && !isPronoun(clause.obstacle) && !this.#corrects))
      throw new Unreadable('it goes on after the goal; send one task at a time');
    if (clause.halt) {
      this.#takeBack();
      return this.add({ stop: 'stop' });
    }
    if (correction !== undefined || excluded || prohibited) {
      if (excluded ?? prohibited) this.#prohibited.push(withoutDeterminer((excluded ?? prohibited)!));
      this.#corrects ||= !prohibited || this.#prohibited.includes(this.target!);
      this.#isTakenBack ||= correction !== undefined && !/^(?:wait|sorry|actually)$/.test(correction);
      this.stops ||= correction === 'wait';
      return;
    }
    if (stop && this.moves && (this.#corrects || /^(?:cancel|abort|never|forget)/.test(stop))) this.#takeBack();
    this.stops ||= stop !== undefined;
    if (clause.ownSide) {
      // "Pass it on your left" can mean either side, so this only corrects a "keep it on your right".
      if (!this.#corrects || !this.#isSideKept)
        throw new Unreadable(`"on your ${clause.ownSide}" could mean either side`);
      return this.add({ keptSide: clause.ownSide });
    }
    if (clause.crossed) {
      // "Pass behind the walker" is about the way that something moves.
      const name = this.#resolve(clause.crossed, this.obstacle);
      return this.add({ obstacle: this.obstacle ?? name, hint: `${clause.side} the ${name}` });
    }
    this.#addNames(clause);
    this.#addSide(clause);
    this.#addPoint(clause);
    if (clause.hint) this.hint = this.#agreed('hint', this.hint, clause.hint);
    if (clause.bareMetres) this.#correctLength(lengthOf(clause.bareMetres));
    if (clause.standoff) this.standoff = this.#agreed('distance', this.standoff, lengthOf(clause.standoff));
    if (clause.excludedSide && sideIn(clause.excludedSide) === (this.side ?? sideIn(clause.excludedSide)))
      throw new Unreadable(`"${clause.excludedSide}" does not say which side to take`);
    if (clause.camera) this.viewpoint = 'camera';
    this.#corrects = this.#isTakenBack = false;
  }

  fields({ frames, robot }: Robot): Fields {
    if (!this.moves && this.stops && this.understood === 'nothing' && !this.topic) return {};
    if (this.#isTakenBack) throw new Unreadable('it ends with a correction that says nothing');
    if (!this.moves && !this.#avoids) throw new Unreadable('it does not say where to go');
    if (this.carries && robot.kind !== 'arm')
      throw new Unreadable('only an arm can move a thing, and robot.kind is mobile');
    if (this.carries && !(this.places && this.side))
      throw new Unreadable('it does not say on which side of what to put the thing');
    const side = this.#side();
    const { obstacle, avoid, hint } = this.#obstacles(side);
    const { target, point, viewpoint, standoff } = this;
    if (this.topic && ![target, obstacle, avoid].includes(this.topic))
      throw new Unreadable(`it does not say what to do about the ${this.topic}`);
    if (this.#prohibited.some((name) => name === target))
      throw new Unreadable(`it both asks for the ${target} and rules it out`);
    const prohibitedWords = this.#prohibited.flatMap((name) => name.split(' '));
    if (target && !target.includes(' ') && prohibitedWords.some((word) => word === 'one' || word === target))
      throw new Unreadable(`it says only which ${target} is not meant`);
    if (!target && !obstacle && !point) throw new Unreadable('it names no thing and no place');
    if (target && point) throw new Unreadable('it has two goals');
    if (standoff === 0) throw new Unreadable('the robot cannot stop at a distance of 0');
    if (standoff && point) throw new Unreadable('a distance can be kept from a thing, but not from a place');
    if (!obstacle && (side || hint)) throw new Unreadable('it does not say which thing the side is of');
    if (robot.kind === 'arm' && target && side && !this.carries)
      throw new Unreadable('an arm cannot be told a side on the way to a thing');
    const frameId =
      point &&
      { map: frames.map, odom: frames.fixed, base: frames.base }[point.frame ?? this.#frame.replace('_link', '')];
    const destination = point && {
      header: { stamp: { sec: 0, nanosec: 0 }, frame_id: frameId! },
      pose: toPose({ ...IDENTITY, translation: point.position }),
    };
    return Object.fromEntries(givenIn({ target, obstacle, side, avoid, hint, viewpoint, standoff, destination }));
  }

  /** For a message. */
  get understood(): string {
    const { target, obstacle, side, hint, standoff } = this;
    const avoid = this.shunned[0];
    const destination = this.point?.position.join(', ');
    const fields = givenIn({ target, obstacle, side, avoid, hint, standoff, destination });
    return fields.map(([field, value]) => `${field} "${value}"`).join(', ') || 'nothing';
  }

  #takeBack(): void {
    this.target = this.obstacle = this.topic = this.side = this.hint = this.standoff = this.point = undefined;
    this.shunned = [];
    this.moves = false;
    this.carries = false;
  }

  #agreed<Value>(what: string, before: Value | undefined, now: Value): Value {
    if (before !== undefined && before !== now && !this.#corrects)
      throw new Unreadable(`it gives more than one ${what}; send one task at a time`);
    return now;
  }

  /** "It" is the last thing that was named, and "the blue one" takes its noun. `likely` comes first for a pronoun. */
  #resolve(words: string, likely?: string): string {
    const earlier = likely ?? this.#last?.name;
    const name = withoutDeterminer(words);
    const stray = strayWordIn(name);
    if (stray) throw new Unreadable(`the word "${stray}" is not understood`);
    if (!isPronoun(words) && !/\bones?\b/.test(name)) return name;
    const noun = (this.#last?.name ?? this.#prohibited.at(-1))
      ?.split(/ (?:on|next|near|under|by|in|with) /)[0]
      .split(' ')
      .at(-1);
    if (isPronoun(words) ? !earlier : !noun || noun === 'one' || name === 'one')
      throw new Unreadable(`it does not say what "${words}" is`);
    return isPronoun(words) ? earlier! : name.replace(/\bones?\b/, noun!);
  }

  #name(field: NameField, name: string): void {
    this[field] = this.#agreed(field === 'obstacle' ? 'obstacle' : 'goal', this[field], name);
    this.#last = { field, name };
  }

  #addNames(clause: Clause): void {
    const { target, carried, obstacle, shunned, topic, bare, from, placed, go, notSide, avoiding, keepsAway } = clause;
    if (bare) this.#addBare(this.#resolve(bare));
    if (carried) this.#name('target', this.#resolve(carried, this.target));
    if (target) this.#name('target', this.#resolve(target, this.target ?? this.topic));
    if (obstacle) this.#name('obstacle', this.#resolve(obstacle, this.obstacle ?? this.shunned.at(-1) ?? this.topic));
    if (topic) this.#name('topic', this.#resolve(topic));
    if (shunned) {
      const name = this.#resolve(shunned, this.obstacle);
      if (this.#corrects && this.#last?.field === 'shunned') this.shunned.pop();
      this.shunned.push(name);
      this.#avoids ||= avoiding !== undefined;
      this.#last = { field: 'shunned', name };
    }
    if (from && !isPronoun(from) && ![this.target, this.obstacle].includes(this.#resolve(from))) {
      if (keepsAway !== undefined) throw new Unreadable(`a distance can only be kept from the goal, not from ${from}`);
      this.#name('target', this.#resolve(from));
    }
    this.carries ||= carried !== undefined;
    this.places ||= placed !== undefined;
    this.moves ||= Boolean(
      target ?? carried ?? go ?? (keepsAway === undefined ? from : undefined) ?? (!notSide && obstacle),
    );
  }

  /** A name alone corrects the last one, or introduces a thing that a later clause refers to. */
  #addBare(name: string): void {
    if (!this.#last) return this.#name('topic', name);
    if (name === this.#last.name) return;
    if (!this.#corrects) throw new Unreadable(`it does not say what to do about "${name}"`);
    if (this.#last.field !== 'shunned') return this.#name(this.#last.field, name);
    this.shunned.splice(-1, 1, (this.#last.name = name));
  }

  #addSide({ side, keptSide, bareSide, notSide, obstacle }: Clause): void {
    if (notSide) this.#notSide = this.#agreed('side', this.#notSide, notSide);
    // In "keep it on your left, no, on the right", the correction is about the same relation.
    const isKept = keptSide !== undefined || (this.#isSideKept && this.#corrects && !obstacle);
    const words = keptSide ?? side ?? bareSide;
    if (!words) return;
    if (this.#isSideKept && isKept && side) throw new Unreadable('it is unclear whose side the correction means');
    this.side = this.#agreed('side', this.side, isKept ? flipped(words) : sideIn(words));
    this.#isSideKept = isKept;
    this.moves = true;
  }

  #addPoint({ point, frame, frameAfter, barePoint, metres, way }: Clause): void {
    this.#frame = frame ?? frameAfter ?? this.#frame;
    if (point === undefined && metres === undefined) return;
    const before = this.point;
    if (barePoint !== undefined && !(before && this.#corrects))
      throw new Unreadable('it does not say what to do with the numbers');
    const position = metres ? offsetOf(way!, lengthOf(metres)) : positionOf(point!);
    // "2 m ahead and 1 m to the left" is one place.
    const isSecondMove = metres && before?.frame === 'base' && !this.#corrects;
    const adds = isSecondMove && position.every((value, i) => !value || !before.position[i]);
    if (before && !adds && !this.#corrects)
      throw new Unreadable('it gives more than one goal; send one task at a time');
    this.point = {
      frame: metres ? 'base' : undefined,
      position: adds ? (position.map((value, i) => value + before.position[i]) as Vec3) : position,
    };
    this.moves = true;
  }

  #correctLength(metres: number): void {
    const axes = this.point?.frame === 'base' ? this.point.position.filter(Boolean) : [];
    if (!this.#corrects || axes.length + Number(this.standoff !== undefined) !== 1)
      throw new Unreadable('it does not say what the distance is for');
    if (this.standoff !== undefined) this.standoff = metres;
    else this.point!.position = this.point!.position.map((value) => Math.sign(value) * metres) as Vec3;
  }

  #side(): string | undefined {
    if (this.#notSide && this.#notSide === this.side)
      throw new Unreadable(`it both asks for the ${this.side} and rules it out`);
    return this.side ?? (this.#notSide && flipped(this.#notSide));
  }

  /** The first thing to stay away from is the obstacle, unless one is named. */
  #obstacles(side?: string): Fields {
    const [obstacle, avoid, ...more] = new Set([...(this.obstacle ? [this.obstacle] : []), ...this.shunned]);
    if (obstacle !== undefined && obstacle === this.target)
      throw new Unreadable(`the ${obstacle} is both the goal and in the way`);
    if (more.length > 0 || (avoid && (side ?? this.target ?? this.hint)) || (this.hint && (side ?? this.target)))
      throw new Unreadable(
        'it asks for more than one task can hold: one thing to pass, and one way to choose its side',
      );
    // Several things cannot be bound to one role, but the model can say where they are.
    return avoid && isPlural(avoid) && !placeIn(avoid)
      ? { obstacle, hint: `away from the ${avoid}` }
      : { obstacle, avoid, hint: this.hint };
  }
}

/** No fields at all mean a stop. */
export function readSentence(sentence: string, options: Robot): Fields | Fault {
  const reading = new Reading();
  try {
    if (sentence.length > MAX_CHARS) throw new Unreadable(`it is over ${MAX_CHARS} characters`);
    if (sentence.trim() === '') return {};
    const text = normalise(sentence);
    if (text.split(' , ').length > MAX_PAUSES + 1) throw new Unreadable(`it has over ${MAX_PAUSES} commas and stops`);
    const { clauses, rest } = clausesOf(text);
    for (const { says, isLink } of clauses) if (!isLink) reading.add(says);
    if (rest) throw new Unreadable(`the words "${rest.slice(0, 60).replaceAll(' ,', ',')}" are not understood`);
    const doubt = doubtAbout(clauses);
    if (doubt) throw new Unreadable(doubt);
    return reading.fields(options);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const example = `Use plain English, as in "${EXAMPLES[options.robot.kind]}".`;
    return fault(
      'bad_task',
      `The instruction is refused, since ${error.message}. Understood: ${reading.understood}. ${example}`,
    );
  }
}

export function readUtterance(sentence: string, options: Robot): Utterance | Fault {
  if (isChinese(sentence)) return readChinese(sentence, options);
  const fields = readSentence(sentence, options);
  if (isFault(fields)) return fields;
  return Object.keys(fields).length > 0 ? { kind: 'commands', commands: [{ kind: 'go', fields }] } : { kind: 'stop' };
}

/** Whether a description that was given as a name is a whole command. */
export const isCommand = (text: string): boolean =>
  text.length <= MAX_CHARS &&
  /^(?:(?:go|get|move|drive|head|come|navigate|walk) (?:to|toward|a?round|past|behind|left of|right of|over to)|(?:pass|approach|put|keep|reach|find) the) /.test(
    normalise(text),
  );
