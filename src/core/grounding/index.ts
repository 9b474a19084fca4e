// Finds the tracks that a name means.
export { isInPicture, isOfKind } from './classify.ts';
export { rankerFor, type Ranker } from './embedding/ranker.ts';
export { VOCABULARY } from './embedding/vocabulary.ts';
export { Grounder, type Closest, type Located } from './grounder.ts';
export type { Search } from './locator.ts';
export { locatorFor, LOCATORS } from './locators.ts';
export { guessPosition } from './no-range.ts';
export { cellsInView, needsRecheck, recheck, recogniseLost } from './recheck.ts';
export { leadingColor } from './verify/name-words.ts';
