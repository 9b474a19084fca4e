// A name that is only a colour and a shape can be checked against depth.
import type { Shape } from './shape.ts';
import { leadingColor } from './candidates.ts';

/** Log-odds. Depth confuses these solids about once in a hundred times. */
export const MEASURED = 4.5;
/** An apple is round and a book is square, so for these words a fit says less. */
const NECESSARY = 2;

const WORDS = new Map<string, { shape: Shape; ifItFits: number }>([
  ['cone', { shape: 'cone', ifItFits: MEASURED }],
  ['cylinder', { shape: 'cylinder', ifItFits: MEASURED }],
  ['sphere', { shape: 'ball', ifItFits: MEASURED }],
  ['cuboid', { shape: 'box', ifItFits: MEASURED }],
  ['ball', { shape: 'ball', ifItFits: NECESSARY }],
  ['box', { shape: 'box', ifItFits: NECESSARY }],
  ['block', { shape: 'box', ifItFits: NECESSARY }],
  ['cube', { shape: 'box', ifItFits: NECESSARY }],
]);

/** Log-odds that depth adds to a name; 0 if it has nothing to say. `shapes` is called only if it could. */
export function shapeEvidence(name: string, shapes: () => Shape[], isCut: boolean): number {
  const word = WORDS.get(leadingColor(name) ? name.slice(name.indexOf(' ') + 1) : name);
  const possible = word ? shapes() : [];
  if (!word || possible.length === 0) return 0;
  if (!possible.includes(word.shape)) return isCut ? 0 : -MEASURED;
  return possible.length === 1 ? word.ifItFits : 0;
}
