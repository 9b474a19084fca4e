// Finds where it is unclear how far a negation reaches, or whether a word is one. Each clause alone may still be clear.
import type { Clause, Spoken } from './clauses.ts';
import { mayBeNegation } from './negation.ts';
import { BEFORE_A_NOUN } from './words.ts';

const NEGATED = /^(?:not|without|do not|never) /;

const givesSide = ({ side, keptSide, bareSide, hint }: Clause): boolean =>
  Boolean(side ?? keptSide ?? bareSide ?? hint);

const rulesOut = ({ notSide, excluded, prohibited, shunned, hint }: Clause): boolean =>
  Boolean(notSide ?? excluded ?? prohibited ?? shunned) || NEGATED.test(hint ?? '');

const NAME_FIELDS = ['target', 'obstacle', 'shunned', 'prohibited', 'excluded', 'topic', 'bare', 'from'] as const;
const COMMAND = /^(?:go|get|move|drive|head|come|pass|keep|stay|take|leave|steer|put|make|continue|proceed) /;

/** In "go to the sofa dunt pass left of the chair", the word after the noun may be a negation. */
function endsInDoubt({ says, words }: Spoken): boolean {
  const name = NAME_FIELDS.map((field) => says[field]).find((one) => one && words.endsWith(one));
  const [last, beforeLast] = name?.split(' ').reverse() ?? [];
  return beforeLast !== undefined && !BEFORE_A_NOUN.test(beforeLast) && mayBeNegation(last);
}

/** "No" with no pause after it may correct a side or forbid one. Only "on the right no on the left" is sure. */
function mayForbid(before: Spoken[], after: Spoken[]): boolean {
  const pause = after.findIndex(({ words }) => words === ',');
  const side = after.slice(0, pause < 0 ? undefined : pause).find(({ says }) => givesSide(says));
  const { bare, correction } = after[0].says;
  // "No the pencil" corrects a name, but "no room on the left" does not.
  if (bare) return !/^(?:the|an?|my|your|that) /.test(bare);
  if (!side || correction) return false;
  return side.says.bareSide !== undefined || !before.some(({ says }) => givesSide(says));
}

/** The reason to refuse a sentence of these clauses, if there is one. */
export function doubtAbout(clauses: Spoken[]): string | undefined {
  for (const [i, clause] of clauses.entries()) {
    const { says, words } = clause;
    const next = clauses.at(i + 1);
    if (!next || clause.isLink) continue;
    const addPause = `a comma or a full stop must show where "${words.slice(0, 60)}" ends`;

    // In "not to ever go left", what is ruled out is no thing.
    const isNewCommand = COMMAND.test(next.words) && (!says.excluded || says.excluded.startsWith('the '));
    if (isNewCommand && givesSide(next.says) && endsInDoubt(clause)) return addPause;
    if (isNewCommand && rulesOut(says)) continue;

    // "Do not go to the sofa by passing left of the chair" asks for nothing.
    if (says.prohibited && !/^(?:,|but|instead)$/.test(next.words)) return addPause;
    if (next.words === 'by' && NEGATED.test(words)) return addPause;
    if (next.isLink) continue;
    // In "not turning left", the side is ruled out too.
    if (rulesOut(says) && (givesSide(next.says) || says.excluded)) return addPause;
    if (words === 'no' && mayForbid(clauses.slice(0, i), clauses.slice(i + 1)))
      return `"no ${next.words.slice(0, 60)}" may ask for that or rule it out`;
  }
  return undefined;
}
