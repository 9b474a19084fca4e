// Checks a name before it is searched for. A locator sees what a thing looks like, and geometry checks the places that
// `placeIn` reads. Any other word of place, order, number, comparison or negation would have no effect, so it is refused.
import { withoutCompounds } from './grammar/compounds.ts';
import { FOREIGN_PLACE_SIGNS, FOREIGN_PLACE_WORD, UNLISTED_SCRIPT } from './foreign-words.ts';
import { negatesAt, withoutContractions } from './negation.ts';
import { plainNamesIn } from './place.ts';
import { wordsOf } from './words.ts';

const anyOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`);

const UNCHECKED = [
  // Place and relation.
  anyOf(`
    left right (?:left|right)(?:hand|wards?) between among amongst amid opposite across beyond past through along
    alongside around against facing towards? from to into onto at on in by inside outside within over above atop under
    underneath below beneath behind beside near nearby next adjacent adjoining neighbou?ring close far distant away
    ahead before after here there yonder up down upstairs downstairs front back rear top bottom upper lower inner outer
    ends? corners? edges? sides? middle mid halfway cent(?:re|er|ral) foreground background (?:north|south)?(?:east|west)(?:ern)?
    (?:north|south)(?:ern)? oclock you me us`),
  // Order and number.
  anyOf(`
    first second third (?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\\w+teen)th \\d+(?:st|nd|rd|th) last final penultimate
    starting original initial (?:un)?(?:explored|visited) previous preceding following former latter other others another same different remaining
    [^a-z]*\\d+(?:[kdcm]?m|mi|ft|in|yd|deg|°|s)? two three four five six seven eight nine ten eleven twelve \\w+teen(?<!canteen) twenty
    hundred thousand dozen both all every each either several`),
  // Comparison.
  anyOf(`
    more less least better best worse (?!almost)\\w*most
    (?!\\w*(?:rest(?<![aiu]rest)|quest|chest)$|(?:gu|harv|prot|cont|hon|dig|manif|pri|t|v|n|p|z)est$)\\w+est
    (?:bigg|larg|small|tall|short|long|wid|narrow|high|near|clos|farth|furth|heavi|dark|bright|thick|old|new|young|saf|empti|full|deep)er`),
];

/** After a noun, these say how or when to go, or that the way is shut. */
const STRAY = anyOf(`
  (?!(?:(?!ful|whol)[^aeiou]+[aeiou]lly|\\w*(?:fly|poly)|supply|ply|lily|emily|doily|family|assembly|italy|july)$)\\w+ly
  fast faster slow slower quick quiet gentle soon today tonight sometime sideways care caution haste hurry speed
  blocked shut danger dangerous unsafe impossible bad wrong`);

/** The word at the end of a name that belongs to the sentence around it, or a negation anywhere in it. */
export function strayWordIn(name: string): string | undefined {
  const words = wordsOf(withoutContractions(name).replace(/\b(?:no|do not)[- ]\w+ sign\b/, 'sign'));
  if (words.length > 1 && STRAY.test(words.at(-1)!)) return words.at(-1);
  const negated = /\bnon[- ](?!stick|slip)\w+|(?<![^ ])[!~]\w+/.exec(name)?.[0];
  return negated ?? words.find((_, i) => negatesAt(words, i));
}

function uncheckedWordIn(plainName: string): string | undefined {
  const rest = withoutCompounds(plainName);
  const english = rest.find((word) => UNCHECKED.some((list) => list.test(word)));
  return english ?? FOREIGN_PLACE_WORD.exec(rest.join(' '))?.[0] ?? FOREIGN_PLACE_SIGNS.exec(plainName)?.[0];
}

/** A locator would find the whole thing. Only a task with two things of a kind has an other one. */
const UNCHECKED_PHRASE = /\b(?:other\b(?! side| end)|(?:part|half)(?= of the )|head(?= of (?:the )?(?:bed|table)))/;

const MAX_PARTS = 4;

/** Why the name cannot be searched for, if it cannot. */
export function problemWithName(name: string): string | undefined {
  // Alone, such a word is the thing itself, and not its place.
  if (/^(?:edge|corner)s?$/.test(name)) return undefined;
  const stray = strayWordIn(name);
  if (stray) return `a search cannot follow the word "${stray}"`;
  const plainNames = plainNamesIn(name);
  if (plainNames.length > MAX_PARTS) return `it names over ${MAX_PARTS} things`;
  const unchecked = UNCHECKED_PHRASE.exec(name)?.[0] ?? plainNames.map(uncheckedWordIn).find(Boolean);
  if (unchecked) return `nothing can check the word "${unchecked}" in it`;
  if (plainNames.some((one) => UNLISTED_SCRIPT.test(one) && one.includes(' ')))
    return 'only a single word can be checked in that script';
  return undefined;
}
