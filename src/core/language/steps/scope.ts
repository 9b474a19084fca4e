// Finds where it is unclear how far a negation reaches, or whether a word is one. Each phrase alone may still be clear.
import { standsBeforeNoun } from '../grammar/lexicon.ts';
import type { Phrase } from '../grammar/phrases/index.ts';
import type { Name, Slots } from '../grammar/slots.ts';
import { quoted } from '../grammar/tokens.ts';
import { mayBeNegation } from '../negation.ts';

const NEGATED = /^(?:not|without|do not|never) /;

const givesSide = ({ side, keptSide, lean, hint, turnSide }: Slots): boolean =>
  Boolean(side ?? keptSide ?? lean ?? hint ?? turnSide);

const rulesOut = ({ notSide, excluded, prohibited, shunned, hint }: Slots): boolean =>
  Boolean(notSide ?? excluded ?? prohibited ?? shunned) || NEGATED.test(hint ?? '');

/** In "go to the sofa dunt pass left of the chair", the word after the noun may be a negation. */
function endsInDoubt({ says, words }: Phrase): boolean {
  const endsInName = Object.values(says).some((one) => (one as Partial<Name>).text?.endsWith(words.at(-1)!));
  return endsInName && words.length > 1 && !standsBeforeNoun(words.at(-2)!) && mayBeNegation(words.at(-1)!);
}

const startsCommand = ({ says, words }: Phrase): boolean =>
  Boolean(says.verb ?? says.faced ?? says.keptSide) && !says.isAside && !says.isPurpose && words[0] !== 'with';

/** "No" with no pause after it may correct or forbid. Only "no the pencil" and "on the right no on the left" are sure. */
function mayForbid(before: Phrase[], after: Phrase[]): boolean {
  const { bare, correction, lean } = after[0].says;
  if (bare) return bare.isBare;
  const pause = after.findIndex(({ says }) => says.link === 'pause');
  const side = after.slice(0, pause < 0 ? undefined : pause).find(({ says }) => givesSide(says));
  if (!side || correction) return false;
  return (lean !== undefined && after[0].words.length === 1) || !before.some(({ says }) => givesSide(says));
}

/** The reason to refuse a sentence of these phrases, if there is one. */
export function doubtAbout(phrases: Phrase[]): string | undefined {
  for (const [i, phrase] of phrases.entries()) {
    const { says, words } = phrase;
    const next = phrases.at(i + 1);
    if (!next || says.link) continue;
    const addPause = `a comma or a full stop must show where ${quoted(words)} ends`;
    const [nextWord] = next.words;

    // In "not to ever go left", what is ruled out is no thing.
    const isNewCommand = startsCommand(next) && !says.excluded?.isBare;
    if (isNewCommand && endsInDoubt(phrase)) return addPause;
    if (isNewCommand && rulesOut(says)) continue;

    // "Do not go to the sofa by passing left of the chair" asks for nothing.
    if (says.prohibited && ![',', 'but', 'instead'].includes(nextWord)) return addPause;
    if (nextWord === 'by' && NEGATED.test(words.join(' '))) return addPause;
    if (next.says.link) continue;
    // In "not turning left", the side is ruled out too.
    if (
      rulesOut(says) &&
      (givesSide(next.says) || (next.says.verb && next.says.isAside && !next.says.isPurpose) || says.excluded)
    )
      return addPause;
    if (says.correction === 'no' && mayForbid(phrases.slice(0, i), phrases.slice(i + 1)))
      return `${quoted(['no', ...next.words])} may ask for that or rule it out`;
  }
  return undefined;
}
