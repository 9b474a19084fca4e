// The steps that a sentence has given so far, and where one ends and the next starts.
import { describeCommand } from '../describe.ts';
import type { Verb, Way } from '../grammar/slots.ts';
import type { Command, LanguageOptions } from '../utterance.ts';
import { commandOf, hasGoal, isEmpty, understoodIn, Unreadable, type GoStep } from './go-step.ts';
import { Mentions } from './mentions.ts';

/** Motion that has been asked for, but has no end yet, as after "go forward". */
export interface OpenMotion {
  ways: (Way | 'any')[];
  /** Such as "a bit". */
  isVague?: boolean;
  roughM?: number;
  isStep?: boolean;
  isReversing?: boolean;
  /** How many verbs of going it has had. With none, its words may be about the phrase before them. */
  verbs: number;
  /** A pause, "and" or "then" has come after its way. */
  isLinked?: boolean;
  /** Another verb has come since, so it is a move of its own. */
  isApart?: boolean;
}

/** What has come between the last phrase that said something about a step, and this one. */
interface Gap {
  verb?: boolean;
  link?: boolean;
  saysAnd?: boolean;
  saysThen?: boolean;
  waits?: boolean;
  /** This phrase replaces what it contradicts. */
  corrects?: boolean;
  /** The correction must be followed by something. */
  takesBack?: boolean;
}

export const OUT_OF_ORDER = 'it does not give its steps one after the other';
export const HOW_FAR = 'it does not say how far to go; give a length or a thing';
export const UNCLEAR_CORRECTION = 'it is unclear what is corrected';

export class Plan {
  readonly options: LanguageOptions;
  readonly mentions = new Mentions();
  /** The steps that are complete, and the one that later phrases may add to. */
  commands: Command[] = [];
  step: GoStep = { shunned: [] };
  gap: Gap = {};
  verb?: Verb;
  motion?: OpenMotion;
  /** "Turn" with no angle, which the next thing must explain. */
  isTurnOpen = false;
  /** The words are in a clause such as "while going to the door", which cannot be a step of its own. */
  isAside = false;
  /** The last verb gives an aim, as in "to get to". */
  isPurpose = false;
  stops = false;
  saysWait = false;
  /** Puts another name in the place of the last one. */
  rename?: (name: string) => void;

  constructor(options: LanguageOptions) {
    this.options = options;
  }

  get isBlank(): boolean {
    return this.commands.length === 0 && isEmpty(this.step);
  }

  /** The last command, if nothing has been said since. */
  get last(): Command | undefined {
    return isEmpty(this.step) ? this.commands.at(-1) : undefined;
  }

  /** The phrase belongs to the verb of a turn. */
  get isTurning(): boolean {
    return this.verb === 'turn' && !this.gap.link;
  }

  /** For a message. */
  get understood(): string {
    const whole = this.commands.filter((command) => command.kind !== 'abreast' || command.name);
    const done = whole.slice(0, 3).map((command) => `"${describeCommand(command, this.options)}"`);
    return [...done, ...(whole.length > 3 ? ['…'] : []), ...understoodIn(this.step)].join(', ') || 'nothing';
  }

  /** `hasNext` if another step follows. */
  closeStep(hasNext = false): void {
    const { step } = this;
    // In "go through the door, but avoid the box", the box is no step of its own.
    const isCondition = !isEmpty(step) && !hasGoal(step) && !step.isPassed;
    if (isCondition && (hasNext || this.commands.length > 0))
      throw new Unreadable('only a step that goes to a thing or a place can be told what to keep away from');
    if (step.topic && ![step.target, step.obstacle, ...step.shunned].includes(step.topic))
      throw new Unreadable(`it does not say what to do about the ${step.topic}`);
    if (step.target) this.mentions.check(step.target);
    if (!isEmpty(step)) this.commands.push(commandOf(step, this.options));
    else if (step.viewpoint ?? step.frame) throw new Unreadable('a frame or a viewpoint does not fit this step');
    this.step = { shunned: [] };
  }

  startStep(): void {
    if (!this.isBlank && (this.isAside || this.step.isGoalAside)) throw new Unreadable(OUT_OF_ORDER);
    this.closeStep(true);
  }

  /** For a phrase that adds to the open step. After a whole command, it starts the next, and cannot correct that one. */
  continueStep(): void {
    if (this.last && this.gap.corrects) throw new Unreadable(UNCLEAR_CORRECTION);
    if (this.last && this.isAside) throw new Unreadable(OUT_OF_ORDER);
  }

  /** A new goal starts a new step if the words set it apart from the last. */
  startGoal(isSame = false): void {
    const { verb, saysThen, corrects } = this.gap;
    this.continueStep();
    const { side, endsAtSide } = this.step;
    // A mobile robot passes a thing on the left or the right, so it goes in front of it or behind it as a step.
    const isPlace = this.options.robot.kind === 'mobile' && (side === 'front' || side === 'behind');
    const isComplete = hasGoal(this.step) || isPlace || (endsAtSide && !this.isPurpose);
    if (isComplete && !isSame && !corrects && (verb || saysThen)) this.startStep();
    if (!hasGoal(this.step)) this.step.isGoalAside = this.isAside;
    this.step.moves = true;
  }

  /** Adds a whole step. A correction replaces the last one, if that is of the same kind. */
  push(command: Command): void {
    if (this.gap.corrects && !this.isBlank) {
      if (this.last?.kind !== command.kind) throw new Unreadable(UNCLEAR_CORRECTION);
      this.commands.pop();
    }
    if ('name' in command) this.mentions.check(command.name!);
    if ('name' in command && command.name === this.step.topic) this.step.topic = undefined;
    this.startStep();
    this.commands.push(command);
    this.rename = 'name' in command ? (name) => (command.name = name) : undefined;
  }

  /** Fills a field of the open step. Only a correction may change one. */
  set<Field extends keyof GoStep>(field: Field, value: GoStep[Field], what: string = field): void {
    const before = this.step[field];
    if (before !== undefined && before !== value && !this.gap.corrects)
      throw new Unreadable(`it gives more than one ${what} for a step; say "then" between steps`);
    this.step[field] = value;
  }

  name(field: 'target' | 'obstacle', name: string): void {
    const { step } = this;
    this.set(field, name, field === 'target' ? 'goal' : field);
    this.rename = (other) => (step[field] = other);
  }

  refuseOpenMotion(): void {
    if (!this.motion) return;
    const { ways, isVague, isApart } = this.motion;
    if (ways.length === 0 && !isVague) throw new Unreadable('it does not say where to go');
    throw new Unreadable(this.verb === 'turn' && !isApart ? 'it does not say how far to turn; give an angle' : HOW_FAR);
  }

  /** A goal gives the open motion its end. The route finds its own way there, so "left" or "forward" adds nothing. */
  endMotion(): void {
    if (this.motion?.isReversing) throw new Unreadable('the robot can back up by a length, but not to a thing');
    this.motion = undefined;
    this.isTurnOpen = false;
  }
}
