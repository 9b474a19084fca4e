// What "it" and "the blue one" refer to.
import type { Name } from '../grammar/slots.ts';
import { strayWordIn } from '../names.ts';
import { Unreadable } from './go-step.ts';

const ONE = /\bones?(?=$| (?:on|in|by|at|to|next|near|with|behind|under)\b)/;

export class Mentions {
  /** The last thing that was named, with the name in full. */
  last?: Name;
  /** Things that are ruled out. */
  readonly excluded: Name[] = [];

  /** "It" is the last thing that was named, and "the blue one" takes its noun. `likely` comes first for a pronoun. */
  resolve(name: Name, likely?: string): string {
    const stray = strayWordIn(name.text);
    if (stray) throw new Unreadable(`the word "${stray}" is not understood`);
    const unknown = (): Unreadable => new Unreadable(`it does not say what "${name.text}" is`);
    if (name.isPronoun) {
      const text = likely ?? this.last?.text;
      if (!text) throw unknown();
      return text;
    }
    if (!ONE.test(name.text)) return (this.last = name).text;
    const noun = (this.last ?? this.excluded.at(-1))?.noun;
    if (!noun || noun === 'one') throw unknown();
    this.last = { ...name, noun: name.noun.replace(ONE, noun), text: name.text.replace(ONE, noun) };
    return this.last.text;
  }

  /** Throws if the goal is ruled out. */
  check(target: string): void {
    if (this.excluded.some(({ text }) => text === target))
      throw new Unreadable(`it both asks for the ${target} and rules it out`);
    if (!target.includes(' ') && this.excluded.some(({ noun }) => noun === 'one' || noun === target))
      throw new Unreadable(`it says only which ${target} is not meant`);
  }
}
