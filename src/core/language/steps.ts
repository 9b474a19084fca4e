// Makes the steps of a task from the phrases of a sentence, in the order in which they were said.
import type { PassingSide } from '../contracts/index.ts';
import { plus, radians, type Vec3 } from '../geometry/index.ts';
import { describeCommand } from './describe.ts';
import { commandOf, hasGoal, isEmpty, isNamedPlace, understoodIn, Unreadable, type GoStep } from './go-step.ts';
import { OPENINGS, ROUTES } from './grammar/lexicon.ts';
import { isOneOf } from './grammar/names.ts';
import { flipped } from './grammar/relations.ts';
import type { Name, Side, Slots, Verb, Way } from './grammar/slots.ts';
import { Mentions } from './mentions.ts';
import type { Command, LanguageOptions } from './utterance.ts';
import { isPlural } from './words.ts';

export const MAX_STEPS = 8;
const MAX_TURN_DEG = 720;

const isOpening = isOneOf(OPENINGS);
const isPartOfBuilding = isOneOf('corner|room|hall|hallway|corridor');
const isRoute = isOneOf(ROUTES);

const UNIT: Record<Way, Vec3> = {
  ahead: [1, 0, 0],
  back: [-1, 0, 0],
  left: [0, 1, 0],
  right: [0, -1, 0],
  up: [0, 0, 1],
  down: [0, 0, -1],
};

/** Motion that has been asked for, but has no end yet, as after "go forward". */
interface OpenMotion {
  ways: Way[];
  /** Such as "a bit". */
  isVague?: boolean;
  /** Another verb has come since, so it is a move of its own. */
  isApart?: boolean;
  isReversing?: boolean;
}

/** What has come between the last phrase that said something about a step, and this one. */
interface Gap {
  verb?: boolean;
  link?: boolean;
  then?: boolean;
  /** This phrase replaces what it contradicts. */
  corrects?: boolean;
  /** The correction must be followed by something. */
  takesBack?: boolean;
  waits?: boolean;
}

export class Steps {
  readonly #options: LanguageOptions;
  readonly #mentions = new Mentions();
  #commands: Command[] = [];
  #step: GoStep = { shunned: [] };
  #verb?: Verb;
  #motion?: OpenMotion;
  #gap: Gap = {};
  /** The words are in a clause such as "while going to the door", which cannot be a step of its own. */
  #isAside = false;
  #isPurpose = false;
  /** The goal was given in such a clause, so it is not where the words put it among the steps. */
  #isGoalAside = false;
  #isAfterGoal = false;
  /** The step ends at a side of its obstacle, and does not only pass there. */
  #endsAtSide = false;
  /** The last side was given as "keep it on your left". */
  #isSideKept = false;
  /** "Turn" with no angle, which the next thing must explain. */
  #isTurnOpen = false;
  #topic?: string;
  #stops = false;
  #hasInstead = false;
  /** Puts another name in the place of the last one. */
  #rename?: (name: string) => void;

  constructor(options: LanguageOptions) {
    this.#options = options;
  }

  add(says: Slots): void {
    if (says.link) return this.#addLink(says);
    if (says.halts || says.stop) return this.#addStop(says);
    if (says.correction ?? says.excluded ?? says.prohibited) return this.#addCorrection(says);
    if (says.verb) this.#addVerb(says);
    if (says.viewpoint) this.#step.viewpoint = says.viewpoint;
    if (says.frame) this.#step.frame = says.frame;
    const isSaid = this.#addWay(says) || this.#addOwnStep(says) || this.#addToStep(says);
    if (isSaid && this.#gap.waits) throw new Unreadable('a wait cannot be a step; say "wait" when it is time');
    if (isSaid) this.#gap = {};
  }

  /** None for a stop. */
  finish(): Command[] {
    if (this.#stops && this.#isBlank && !this.#motion && !this.#topic) return [];
    if (this.#gap.takesBack || (this.#gap.corrects && this.#commands.length > 0))
      throw new Unreadable('it ends with a correction that says nothing');
    if (this.#isTurnOpen) throw new Unreadable('it does not say which way to turn');
    this.#refuseOpenMotion();
    this.#close();
    if (this.#commands.length === 0) throw new Unreadable('it does not say where to go');
    if (this.#hasInstead && this.#commands.length > 1) throw new Unreadable('it is unclear what "instead" replaces');
    if (this.#commands.length > MAX_STEPS) throw new Unreadable(`it has over ${MAX_STEPS} steps`);
    if (this.#commands.slice(0, -1).some(({ kind }) => kind === 'follow'))
      throw new Unreadable('following has no end, so no step can come after it');
    return this.#commands;
  }

  /** For a message. */
  get understood(): string {
    const done = this.#commands.map((command) => `"${describeCommand(command, this.#options)}"`);
    return [...done.slice(0, MAX_STEPS), ...understoodIn(this.#step)].join(', ') || 'nothing';
  }

  get #isBlank(): boolean {
    return this.#commands.length === 0 && isEmpty(this.#step);
  }

  /** The last command, if nothing has been said since. */
  get #last(): Command | undefined {
    return isEmpty(this.#step) ? this.#commands.at(-1) : undefined;
  }

  #addLink({ link, isAside }: Slots): void {
    if (link === 'first' && this.#commands.length + Number(!isEmpty(this.#step)) > 1)
      throw new Unreadable('it gives its steps out of order');
    if (link === 'then' && this.#gap.corrects && !this.#isBlank)
      throw new Unreadable('it is unclear what is corrected');
    if (link !== 'other' && link !== 'instead') this.#isAside = link === 'first' && !this.#isBlank;
    this.#isAside ||= isAside === true;
    this.#hasInstead ||= link === 'instead';
    this.#gap.link = true;
    this.#gap.then ||= link === 'then';
    this.#isAfterGoal ||= link === 'then' && hasGoal(this.#step) && !this.#step.carries;
  }

  #addStop({ halts, stop = '' }: Slots): void {
    if (halts || this.#gap.corrects || /^(?:cancel|abort|never|forget)/.test(stop)) {
      this.#commands = [];
      this.#step = { shunned: [] };
      this.#motion = this.#topic = undefined;
      this.#gap = {};
    } else if (!this.#isBlank && /^(?:wait|pause)| a /.test(stop)) this.#gap.waits = true;
    this.#stops = true;
  }

  #addCorrection({ correction, excluded, prohibited }: Slots): void {
    const name = excluded ?? prohibited;
    if (name) this.#mentions.excluded.push(name);
    if (correction === 'wait') this.#stops = true;
    this.#gap.corrects ||= !prohibited || prohibited.text === this.#step.target;
    this.#gap.takesBack ||= correction !== undefined && !['wait', 'sorry', 'actually'].includes(correction);
  }

  #addVerb({ verb, isAside, isPurpose = false }: Slots): void {
    // "Would you mind going" has no other verb.
    if (isAside && (this.#verb || isPurpose)) this.#isAside = true;
    if (this.#motion?.ways.length && !isPurpose && !isAside) this.#motion.isApart = true;
    if (verb === 'go') this.#motion ??= { ways: [] };
    this.#verb = verb;
    this.#isPurpose = isPurpose;
    this.#gap.verb = true;
  }

  /** Whether the phrase says more than a way with no end. */
  #addWay({ heading, isVague, isReversing, lean, isOwn }: Slots): boolean {
    const last = this.#last;
    if (lean && this.#verb === 'turn' && last?.kind === 'turn' && (this.#gap.corrects || this.#gap.then))
      return this.#addTurn({ turnSide: lean });
    const hasObstacle = Boolean(this.#step.obstacle ?? this.#step.shunned[0]);
    const isNewMove = this.#verb === 'go' && (!hasObstacle || (this.#gap.then ?? false) || this.#isAfterGoal);
    if (lean && !isNewMove) return this.#addLean(lean, isOwn);
    const way = heading ?? lean;
    if (!way && !isVague) return false;
    this.#motion ??= { ways: [] };
    this.#motion.isVague ||= isVague;
    this.#motion.isReversing ||= isReversing;
    if (way) this.#motion.ways.push(way);
    // In "turn left across the room to the desk", the robot goes there.
    if (this.#verb === 'turn' && heading) this.#verb = 'go';
    return false;
  }

  #addLean(lean: PassingSide, isOwn?: boolean): true {
    const isKept = this.#isSideKept && this.#gap.corrects;
    // "Pass it on your left" can mean either side, so this only corrects a "keep it on your right".
    if (isOwn && !isKept) throw new Unreadable(`"on your ${lean}" could mean either side`);
    if (isKept && !isOwn && this.#gap.verb) throw new Unreadable('it is unclear whose side the correction means');
    this.#setSide(isKept ? flipped(lean) : lean, isKept);
    this.#motion = undefined;
    return true;
  }

  #refuseOpenMotion(): void {
    if (!this.#motion) return;
    const what =
      this.#verb === 'turn' && !this.#motion.isApart ? 'turn; give an angle' : 'go; give a length or a thing';
    throw new Unreadable(
      this.#motion.ways.length || this.#motion.isVague
        ? `it does not say how far to ${what}`
        : 'it does not say where to go',
    );
  }

  /** A goal gives the open motion its end. The route finds its own way there, so "left" or "forward" adds nothing. */
  #endMotion(): void {
    if (this.#motion?.isReversing) throw new Unreadable('the robot can back up by a length, but not to a thing');
    if (this.#motion?.isApart && this.#motion.ways.includes('back')) this.#refuseOpenMotion();
    this.#motion = undefined;
    this.#isTurnOpen = false;
  }

  #close(): void {
    const step = this.#step;
    if (this.#topic && ![step.target, step.obstacle, ...step.shunned].includes(this.#topic))
      throw new Unreadable(`it does not say what to do about the ${this.#topic}`);
    if (step.target) this.#mentions.check(step.target);
    if (!isEmpty(step)) this.#commands.push(commandOf(step, this.#options));
    else if (step.viewpoint ?? step.frame) throw new Unreadable('a frame or a viewpoint does not fit this step');
    this.#step = { shunned: [] };
    this.#topic = undefined;
    this.#isAfterGoal = this.#endsAtSide = this.#isSideKept = false;
  }

  #startStep(): void {
    if (this.#isBlank) return;
    if (this.#isAside || this.#isGoalAside) throw new Unreadable('it does not give its steps one after the other');
    this.#close();
  }

  /** A correction replaces the last command, if that is of the same kind. */
  #push(command: Command): true {
    if (this.#gap.corrects && !this.#isBlank) {
      if (this.#last?.kind !== command.kind) throw new Unreadable('it is unclear what is corrected');
      this.#commands.pop();
    }
    if ('name' in command && command.name === this.#topic) this.#topic = undefined;
    if ('name' in command) this.#mentions.check(command.name!);
    this.#startStep();
    this.#close();
    this.#commands.push(command);
    this.#rename = 'name' in command ? (name) => (command.name = name) : undefined;
    return true;
  }

  /** In "go to the kitchen through the door", the door comes first. */
  #pushOnTheWay(command: Command): true {
    this.#endMotion();
    const isBeforeGoal =
      hasGoal(this.#step) && !this.#gap.then && (this.#isAside || this.#isGoalAside || !this.#gap.verb);
    if (!isBeforeGoal) return this.#push(command);
    const staysThere = command.kind === 'between' && !command.passes;
    if (!this.#step.target || staysThere || this.#gap.corrects)
      throw new Unreadable('it does not give its steps one after the other');
    this.#commands.push(command);
    return true;
  }

  /** Whether the phrase is a whole step. */
  #addOwnStep(says: Slots): boolean {
    const { verb, faced, followed, opening, pair, anchor, target, relation, standoffM } = says;
    const resolve = (name: Name): string => this.#mentions.resolve(name);
    if (verb === 'turn') return this.#addTurn(says);
    if (faced) return this.#addFace(faced);
    if (target && relation && this.#verb === 'turn' && !this.#gap.link) return this.#addFace(target);
    if (followed) {
      if (isRoute(followed))
        throw new Unreadable(`the robot can follow a thing that moves, but not the ${followed.noun}`);
      this.#motion = this.#motion?.ways.length ? this.#motion : undefined;
      this.#refuseOpenMotion();
      return this.#push({ kind: 'follow', name: resolve(followed), ...(standoffM && { standoffM }) });
    }
    if (opening) {
      const name = resolve(opening);
      if (!isOpening(this.#mentions.last!)) throw new Unreadable(`the robot cannot go through the ${name}`);
      return this.#pushOnTheWay({ kind: 'through', name });
    }
    if (pair) {
      const names = pair.map(resolve) as [string, string];
      if (this.#step.carries) return this.#place({ relation: 'between', anchors: names });
      return this.#pushOnTheWay({ kind: 'between', names, passes: says.passes ?? this.#verb !== 'stand' });
    }
    return anchor ? this.#addRelation(relation!, anchor) : false;
  }

  #addTurn({ turnSide, degrees, target }: Slots): true {
    if (target) {
      this.#goTo(target);
      this.#gap = {};
    }
    const last = this.#gap.corrects ? this.#last : undefined;
    const before = last?.kind === 'turn' ? last.yawRad : undefined;
    if (this.#motion?.ways.length === 0 && !this.#motion.isVague && !this.#gap.link) this.#motion = undefined;
    if (this.#motion) this.#motion.isApart = true;
    this.#refuseOpenMotion();
    if (!turnSide && degrees === undefined) return (this.#isTurnOpen = true);
    const sign = turnSide ? UNIT[turnSide][1] : before ? Math.sign(before) : undefined;
    if (!sign && degrees! % 180 !== 0) throw new Unreadable('it does not say which way to turn');
    if (degrees === 0 || degrees! > MAX_TURN_DEG)
      throw new Unreadable(`a turn is of over 0 and up to ${MAX_TURN_DEG} degrees`);
    const angleRad = degrees === undefined ? Math.abs(before ?? Math.PI / 2) : radians(degrees);
    this.#isTurnOpen = false;
    return this.#push({ kind: 'turn', yawRad: (sign ?? 1) * angleRad });
  }

  /** One who walks to face a thing goes to it. */
  #addFace(name: Name): true {
    const isWalked = this.#motion && (this.#motion.ways.length > 0 || this.#motion.isVague || this.#gap.verb);
    if (isWalked && this.#verb !== 'turn') {
      if (this.#motion!.ways.includes('back') && this.#gap.link) this.#refuseOpenMotion();
      return this.#goTo(name);
    }
    this.#refuseOpenMotion();
    const text = this.#withoutBehind(name);
    this.#isTurnOpen = false;
    return this.#push({ kind: 'face', name: text });
  }

  /** "Turn and go to the sink behind you" is half a turn. After that, the thing is behind the robot no longer. */
  #withoutBehind(name: Name): string {
    const text = name.text.replace(/ behind you$/, '');
    if (text !== name.text && this.#isTurnOpen) this.#push({ kind: 'turn', yawRad: Math.PI });
    const last = this.#last;
    const hasTurned = this.#commands.length === 1 && last?.kind === 'turn' && Math.abs(last.yawRad) === Math.PI;
    return this.#mentions.resolve(hasTurned ? { ...name, text } : name, this.#step.target ?? this.#topic);
  }

  /** "In", "on", "at" or "next to" a thing. */
  #addRelation(relation: NonNullable<Slots['relation']>, anchor: Name): true {
    if (this.#step.carries && (relation === 'in' || relation === 'on' || relation === 'next to'))
      return this.#place({ relation, anchors: [this.#mentions.resolve(anchor)] });
    const isEntered = relation === 'out of' || (relation === 'in' && this.#verb !== 'stand');
    if (isEntered && isOpening(anchor))
      return this.#pushOnTheWay({ kind: 'through', name: this.#mentions.resolve(anchor) });
    // A room is no thing that can be seen, but its doorway is.
    if (isEntered && /^(?:(?:first|next|second|third) )?room(?: on the \w+| in front of you)?$/.test(anchor.text))
      return this.#pushOnTheWay({ kind: 'through', name: anchor.text.replace('room', 'doorway') });
    // "In circles" and "on foot" are no places.
    const isPlace =
      !anchor.isBare || anchor.isPronoun || relation === 'next to' || isNamedPlace(anchor.text, this.#options);
    const isGoneTo = this.#verb === 'stand' || (this.#verb === 'go' && this.#motion && relation !== 'on');
    const isKnown =
      relation === 'next to' || !/^(?:line|circle|circles|time|angle|pace|place|spot|position)$/.test(anchor.noun);
    if (relation === 'out of' || !isPlace || !isKnown || !isGoneTo || this.#isAside || this.#step.carries)
      throw new Unreadable(`the words "${relation} the ${anchor.text}" are not understood`);
    return this.#goTo(anchor);
  }

  #place(placement: NonNullable<GoStep['placement']>): true {
    if (this.#step.placement && !this.#gap.corrects) throw new Unreadable('it gives more than one place for the thing');
    if (placement.anchors.includes(this.#step.target!) && placement.relation !== 'between')
      throw new Unreadable(`the ${this.#step.target} is both the thing and its place`);
    this.#step.placement = placement;
    this.#step.isPutDown = this.#verb === 'put';
    if (this.#gap.corrects) this.#step.side = this.#step.obstacle = undefined;
    this.#rename = (name) => (placement.anchors = placement.anchors.with(-1, name));
    return true;
  }

  #agreed<Value>(what: string, before: Value | undefined, now: Value): Value {
    if (before !== undefined && before !== now && !this.#gap.corrects)
      throw new Unreadable(`it gives more than one ${what} for a step; say "then" between steps`);
    return now;
  }

  #name(field: 'target' | 'obstacle', name: string): void {
    const step = this.#step;
    step[field] = this.#agreed(field === 'obstacle' ? 'obstacle' : 'goal', step[field], name);
    this.#rename = (other) => (step[field] = other);
  }

  /** A new goal starts a new step if the words set it apart from the last. */
  #startGoal(isSame = false): void {
    const { verb, then, corrects } = this.#gap;
    if (corrects && this.#last) throw new Unreadable('it is unclear what is corrected');
    const isComplete = hasGoal(this.#step) || (this.#endsAtSide && !this.#isPurpose);
    if (isComplete && !isSame && !corrects && (verb || then)) this.#startStep();
    else if (this.#last && (this.#isAside || this.#isGoalAside)) this.#startStep();
    if (!hasGoal(this.#step)) this.#isGoalAside = this.#isAside;
    this.#step.moves = true;
  }

  #goTo(name: Name): true {
    const text = this.#withoutBehind(name);
    this.#endMotion();
    this.#startGoal(text === this.#step.target && !this.#step.carries);
    this.#name('target', text);
    return true;
  }

  /** Whether the phrase says anything about the step that goes somewhere. */
  #addToStep(says: Slots): boolean {
    const { target, carried, obstacle, shunned, topic, bare, point, metres, standoffM, hint, crossed } = says;
    if (bare) this.#addBare(bare);
    if (carried) this.#addCarried(carried, says);
    if (obstacle ?? crossed) this.#addObstacle(says);
    else if (says.notSide) this.#step.notSide = this.#agreed('side', this.#step.notSide, says.notSide);
    if (target) this.#addTarget(target, says);
    if (shunned) this.#addShunned(shunned, says);
    if (topic) this.#topic = this.#agreed('thing', this.#topic, this.#mentions.resolve(topic));
    if (point) this.#addPoint(point, says);
    if (metres !== undefined) this.#addLeg(metres, says);
    if (standoffM !== undefined) this.#addStandoff(standoffM, says);
    if (hint) this.#step.hint = this.#agreed('hint', this.#step.hint, hint);
    if (hint && !this.#motion?.ways.length) this.#motion = undefined;
    if (says.excludedSide && says.excludedSide === (this.#step.side ?? says.excludedSide))
      throw new Unreadable(`"not ${says.excludedSide}" does not say which side to take`);
    const content = [target, carried, obstacle, shunned, topic, bare, point, metres, standoffM, hint, crossed];
    return [...content, says.notSide, says.excludedSide].some((value) => value !== undefined);
  }

  #addTarget(target: Name, { relation }: Slots): void {
    const { offsetM, carries } = this.#step;
    if (this.#verb === 'turn' && !this.#gap.link) throw new Unreadable('it does not say how far to turn');
    if (carries && !this.#gap.verb) throw new Unreadable('it does not say where by that thing to put it');
    if (relation === 'toward' && this.#motion?.isVague) this.#refuseOpenMotion();
    // In "2 m toward the door", the door gives the way.
    const isLeg = offsetM && offsetM[0] > 0 && !offsetM[1] && !this.#gap.verb && !this.#gap.link;
    if (relation === 'toward' && isLeg) this.#commands.push({ kind: 'face', name: this.#mentions.resolve(target) });
    else this.#goTo(target);
  }

  /** A name alone corrects the last one, is the next goal after "then", or is a thing that later words refer to. */
  #addBare(name: Name): void {
    const before = this.#mentions.last?.text;
    if (this.#gap.then && this.#step.target && !this.#step.carries && !name.isBare) return void this.#goTo(name);
    const text = this.#mentions.resolve(name);
    if (text === before) return;
    if (this.#isBlank && (!before || this.#gap.corrects)) this.#topic = text;
    else if (this.#gap.corrects && this.#rename) this.#rename(text);
    else throw new Unreadable(`it does not say what to do about "${text}"`);
  }

  #addCarried(carried: Name, { verb, from, standoffM }: Slots): void {
    const step = this.#step;
    if (this.#options.robot.kind !== 'arm')
      throw new Unreadable('only an arm can move a thing, and robot.kind is mobile');
    const previous = this.#commands.at(-1);
    const named = this.#mentions.resolve(
      carried,
      step.target ?? (previous && 'name' in previous ? previous.name : undefined),
    );
    const name = from && standoffM === undefined ? `${named} on the ${from.text}` : named;
    const isDone = step.carries ? step.target && (step.placement ?? step.offsetM ?? step.side) : hasGoal(step);
    // "Go to the cup and put it on the plate" is one step.
    if (isDone && !this.#gap.corrects && (step.carries || name !== step.target)) this.#startStep();
    this.#name('target', name);
    this.#step.carries = this.#step.moves = true;
    this.#step.isPutDown ||= verb === 'put';
    this.#motion = undefined;
  }

  #setSide(side: Side, isKept = false): void {
    if (this.#last && this.#gap.corrects) throw new Unreadable('it is unclear what is corrected');
    if (this.#gap.corrects) this.#step.mayPlaceObstacle = this.#step.placement = undefined;
    this.#step.side = this.#agreed('side', this.#step.side, side);
    this.#step.moves = true;
    this.#isSideKept = isKept;
  }

  /** An obstacle starts a new step after a goal that is done with, or after another obstacle. */
  #startObstacle(name: string, { side, obstacle }: Slots): void {
    const step = this.#step;
    const { verb, then, corrects } = this.#gap;
    if (corrects && this.#last) throw new Unreadable('it is unclear what is corrected');
    if (corrects || step.carries || (obstacle?.isPronoun && name !== step.target)) return;
    const isPlaceToBe =
      verb &&
      (name === step.target ||
        this.#verb === 'stand' ||
        (this.#verb === 'go' && (side === 'front' || side === 'behind')));
    const isAnother =
      step.obstacle && (step.obstacle !== name || this.#endsAtSide) && (then || (verb && !hasGoal(step)));
    if (this.#isAfterGoal || isAnother || (hasGoal(step) && isPlaceToBe && !this.#isAside)) this.#startStep();
    else if (this.#last && this.#isAside) this.#startStep();
  }

  #addObstacle(says: Slots): void {
    const { side, keptSide, notSide, crossed, mayPlaceObstacle } = says;
    const said = (says.obstacle ?? crossed)!;
    if (isPartOfBuilding(said)) throw new Unreadable(`the ${said.noun} is no thing that has a side to pass on`);
    if (this.#verb === 'turn' && !this.#gap.link) throw new Unreadable(`it is unclear how to turn by the ${said.noun}`);
    // In "round the bed to the front of the desk", the desk is the goal.
    if (side === 'front' && !crossed && this.#step.obstacle && !this.#step.carries && !this.#gap.link)
      return void this.#goTo(said);
    const name = this.#mentions.resolve(said, this.#step.obstacle ?? this.#step.shunned.at(-1) ?? this.#topic);
    if (crossed) {
      // "Pass behind the walker" is about the way that something moves.
      if (this.#gap.then) this.#startStep();
      this.#step.obstacle ??= name;
      this.#step.hint = this.#agreed('hint', this.#step.hint, `${side === 'front' ? 'in front of' : side} the ${name}`);
      this.#step.moves = true;
      return this.#endMotion();
    }
    this.#startObstacle(name, says);
    this.#name('obstacle', name);
    const step = this.#step;
    step.isAboutAKind = said.isBare && isPlural(name);
    step.moves ||= !notSide;
    if (notSide) step.notSide = this.#agreed('side', step.notSide, notSide);
    if (side ?? keptSide) this.#setSide(side ?? flipped(keptSide!), keptSide !== undefined);
    else if (!notSide) this.#takeSideFromMotion();
    step.mayPlaceObstacle ||= mayPlaceObstacle && !said.isPronoun;
    this.#endsAtSide =
      side !== undefined && (this.#verb === 'stand' || (this.#verb === 'go' && !['left', 'right'].includes(side)));
    this.#endMotion();
  }

  /** In "go left, round the box", left is the side. In "go left and walk past the box", it may not be. */
  #takeSideFromMotion(): void {
    const side = this.#motion?.ways.findLast((way) => way === 'left' || way === 'right');
    if (side && this.#motion!.isApart) this.#refuseOpenMotion();
    if (side) this.#setSide(side);
  }

  #addShunned(shunned: Name, { avoids }: Slots): void {
    const step = this.#step;
    const name = this.#mentions.resolve(shunned, step.obstacle);
    if (this.#gap.corrects && this.#rename && step.shunned.length > 0 && !step.obstacle) step.shunned.pop();
    step.shunned.push(name);
    step.moves ||= avoids;
    this.#rename = (other) => step.shunned.splice(-1, 1, other);
    if (!avoids) return;
    this.#takeSideFromMotion();
    this.#endMotion();
  }

  #addPoint(point: Vec3, { relation, verb }: Slots): void {
    if (!relation && !verb && !(this.#step.point && this.#gap.corrects))
      throw new Unreadable('it does not say what to do with the numbers');
    if (this.#verb === 'turn' && !this.#gap.link) throw new Unreadable('it does not say how far to turn');
    const { frame } = this.#step;
    this.#endMotion();
    this.#startGoal();
    this.#step.point = this.#agreed('goal', this.#step.point, point);
    // A frame that was named for one step holds for the next.
    this.#step.frame ??= frame;
  }

  #addLeg(metres: number, { way, isMore }: Slots): void {
    const step = this.#step;
    const { verb, link, then, corrects } = this.#gap;
    if (corrects && !way && !verb) return this.#correctLength(metres);
    const isArm = this.#options.robot.kind === 'arm';
    const ways = new Set([...(this.#motion?.ways ?? []), ...(way ? [way] : [])]);
    if (way && way !== 'ahead' && !this.#motion?.isApart) ways.delete('ahead');
    const isAsked = way ?? isMore ?? (this.#verb === 'go' && verb);
    if (!isAsked || (isArm && ways.size === 0)) throw new Unreadable('it does not say what the distance is for');
    if (this.#motion?.isVague || this.#motion?.isApart || ways.size > 1) this.#refuseOpenMotion();
    if (this.#last && !verb && !link) throw new Unreadable('it does not say what the distance is for');
    if (this.#isTurnOpen) throw new Unreadable('it does not say which way to turn');
    if (metres === 0) throw new Unreadable('the distance is 0');
    // A mobile robot goes "up" or "down" a corridor.
    const [said = 'ahead'] = ways;
    const unit = UNIT[!isArm && (said === 'up' || said === 'down') ? 'ahead' : said];
    const offsetM = unit.map((part) => part * metres) as Vec3;
    this.#motion = undefined;
    // "2 m ahead and 1 m to the left" is one place.
    const adds =
      step.offsetM && way && !verb && !then && !corrects && unit.every((part, i) => !part || !step.offsetM![i]);
    if (adds) return void (step.offsetM = plus(step.offsetM!, offsetM));
    if (!step.carries || step.offsetM || this.#verb === 'go') this.#startGoal();
    this.#step.offsetM = this.#agreed('goal', this.#step.offsetM, offsetM);
  }

  #correctLength(metres: number): void {
    const step = this.#step;
    const axes = step.offsetM?.filter(Boolean) ?? [];
    if (axes.length + Number(step.standoff !== undefined) !== 1)
      throw new Unreadable('it does not say what the distance is for');
    if (step.standoff !== undefined) step.standoff = metres;
    else step.offsetM = step.offsetM!.map((part) => Math.sign(part) * metres) as Vec3;
  }

  #addStandoff(standoffM: number, { from, keepsAway }: Slots): void {
    const { target, obstacle } = this.#step;
    const name = from && !from.isPronoun && this.#mentions.resolve(from);
    if (name && name !== target && name !== obstacle) {
      if (keepsAway) throw new Unreadable(`a distance can only be kept from the goal, not from the ${name}`);
      this.#goTo(from);
    }
    this.#step.standoff = this.#agreed('distance', this.#step.standoff, standoffM);
    if (name && !keepsAway) this.#endMotion();
  }
}
