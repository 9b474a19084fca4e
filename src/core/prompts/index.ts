// The questions to a model, and the order in which they are asked.
export { baseQuestionOf } from './base-question.ts';
export { askBoxes, type Boxes } from './box-question.ts';
export { answerTo, askYesNo, InquiryFailed, pixelsOf, read, type Shown } from './choice.ts';
export { forYesOrNo, memoryBlock, mostRelevant, remembered, type Remembered } from './memory-block.ts';
export { aboutOf, aboutFrame, QueryScheduler, THINKING, type Asked, type Lane } from './query-scheduler.ts';
export { decode, type Claim } from './relations.ts';
export { askSide, sideOfBox, type SideAnswer, type SideClaims, type SideQuery } from './side-question.ts';
export { eitherOr, isThere, isThis, sideInOneSecond, sideInPicture, sideSeenBy } from './wording.ts';
export { STYLES, TO_SIDE, yesOrNo, type Style } from './wording.ts';
