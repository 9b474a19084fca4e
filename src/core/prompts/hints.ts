// What can be known of a hint without the model, to check its reading against.
import type { PassingSide } from '../contracts/messages.ts';

/** Its answer is known. A small model tends to say whichever side a hint does not, and so fails this one. */
export const TRIAL_HINT = 'pass on the left';

const PLAIN_ORDER =
  /^(please )?((pass|go|keep|stay|take|use|bear|veer|drive) )?((a?round|past) )?(it )?((on|to|by) )?(the )?(?<side>left|right)([- ]hand)?( side)?( of it)?( please)?$/;

/** The side that a hint orders in so many words. In "keep it on the left", the side is the obstacle's. */
export function sideOrderedBy(hint: string): PassingSide | undefined {
  const words = hint
    .toLowerCase()
    .replace(/[\s.,!]+/g, ' ')
    .trim();
  return words.includes('keep it') ? undefined : (PLAIN_ORDER.exec(words)?.groups?.side as PassingSide | undefined);
}

export const swapSides = (text: string): string =>
  text.replace(/\b(left|right)/gi, (word) => (word.toLowerCase() === 'left' ? 'right' : 'left'));
