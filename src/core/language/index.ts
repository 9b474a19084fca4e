// Reads what users write, and words things for them and for models.
export { shownNameOf } from './ahead-and-behind.ts';
export { englishNameOf } from './chinese/index.ts';
export { describeCommand } from './describe.ts';
export { readHint, type HintReading } from './hint.ts';
export { problemWithName } from './names.ts';
export { mayBeTwoNumbers } from './grammar/numbers.ts';
export { poseOfPlace, readPlaces } from './named-places.ts';
export { partIn, type Part } from './parts.ts';
export { anchorsOf, placeIn, plainNamesIn, type PlacedName, type Relation } from './place.ts';
export { readRules, type StandingRule } from './rules.ts';
export { isCommand, readUtterance } from './sentence.ts';
export type { Command, SceneQuestion, TaskFields, Utterance } from './utterance.ts';
export { asPromptText, capitalised, isPlural, nameOf, parseJson, placeInWords } from './words.ts';
export { singularOf, the, withArticle } from './words.ts';
