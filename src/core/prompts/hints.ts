// Reads a hint without the model, to check the model's answer.
import type { PassingSide } from '../contracts/messages.ts';

/** A hint whose answer is known. It tests the model first, since small ones often say the opposite side. */
export const CONTROL_HINT = 'pass on the left';

const EXPLICIT_SIDE =
  /^(please )?((pass|go|keep|stay|take|use|bear|veer|drive) )?((a?round|past) )?(it )?((on|to|by) )?(the )?(?<side>left|right)([- ]hand)?( side)?( of it)?( please)?$/;

/** Undefined for "keep it on the left", which gives the side of the obstacle and not of the robot. */
export function explicitSideIn(hint: string): PassingSide | undefined {
  const words = hint.toLowerCase().replace(/[\s.,!]+/g, ' ');
  if (words.includes('keep it')) return undefined;
  return EXPLICIT_SIDE.exec(words.trim())?.groups?.side as PassingSide | undefined;
}

export const swapSides = (text: string): string =>
  text.replace(/\b(left|right)/gi, (word) => (word.toLowerCase() === 'left' ? 'right' : 'left'));
