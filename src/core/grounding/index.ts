// Finds the tracks that a name means.
export { beliefIn, Beliefs, confidenceOf, type Candidate } from './beliefs.ts';
export { isInPicture, isOfKind } from './classify.ts';
export { Ranker } from './embedding/ranker.ts';
export { Vocabulary } from './embedding/wording.ts';
export { VOCABULARY } from './embedding/vocabulary.ts';
export { Grounder, type Closest, type Located } from './grounder.ts';
export type { Search } from './locator.ts';
export { locatorFor, LOCATORS, openLocator, searchedNameOf } from './locators.ts';
export { guessPosition } from './no-range.ts';
export { isWingOf, liesOn } from './parts.ts';
export { PastViews } from './past-views.ts';
export { cellsInView, needsRecheck, recheck, recogniseLost } from './recheck.ts';
export { canBeReviewed, isDueForReview, isRefuted, review } from './review.ts';
export { GROUNDING } from './thresholds.ts';
export { leadingColor } from './verify/name-words.ts';
