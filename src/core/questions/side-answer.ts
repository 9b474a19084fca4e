// Which side a thing is on: of another, or of the viewpoint.
import { isFault } from '../contracts/index.ts';
import type { Fault, PassingSide, SceneAnswer, Side } from '../contracts/index.ts';
import { distance } from '../geometry/index.ts';
import { the } from '../language/index.ts';
import { placed } from '../tasks/index.ts';
import { boxAt, errorAt } from '../tracking/index.ts';
import { type Found, type Lookup } from './lookup.ts';
import type { Moment } from './moment.ts';
import { relationBetween, relationToViewpoint, viewpointNamed, viewpointOfTask } from './viewpoint.ts';
import type { Relation, Viewpoint } from './viewpoint.ts';
import { rangeOf, refusal, unsure } from './said.ts';
import type { Findings, Named, Now, Of, Said } from './said.ts';

const SIDE_OF_THING = { left: 'to the left of', right: 'to the right of', front: 'in front of', behind: 'behind' };

/** The viewpoint of a question about these things. */
export function viewpointFor({ viewpoint }: Of<'side'>, things: Found[], now: Moment): Viewpoint | Fault {
  const ids = things.map(({ track }) => track.id);
  return (viewpoint === 'robot' && viewpointOfTask(ids, now)) || viewpointNamed(viewpoint, now);
}

const sideIn = ({ across, along, isInLine }: Relation): Exclude<Side, 'above' | 'none'> | undefined =>
  across ?? (isInLine ? along : undefined);

function remarkOn(modelSide: Findings['modelSide'], depthSide?: PassingSide): string {
  if (isFault(modelSide)) return ` The model has given no side of its own: ${modelSide.detail}`;
  return modelSide && modelSide !== depthSide ? ` The model says ${modelSide}.` : '';
}

export function side(question: Of<'side'>, [thing, anchor]: Named[], { modelSide }: Findings, now: Now): Said {
  const { asked } = question;
  const viewpoint = viewpointFor(question, anchor ? [thing, anchor] : [], now);
  if (isFault(viewpoint)) return refusal(viewpoint);
  const first = placed(thing.track, now.robot);
  const second = anchor && placed(anchor.track, now.robot);
  const measured = second ? relationBetween(first, second, viewpoint) : relationToViewpoint(first, viewpoint);
  const byModel = isFault(modelSide) ? undefined : modelSide;
  const evidence = {
    distance: second ? distance(first.box.centre, second.box.centre) : rangeOf(first.box.centre, now),
    model_side: byModel ?? '',
    geometry_side: measured.across ?? '',
  };
  const isModelAlone = anchor && now.options.side.source === 'model';
  if (isModelAlone && !byModel) {
    const cause = 'The model gives no side; it needs both things in view, or set side.source to checked.';
    return { ...evidence, ...(isFault(modelSide) ? refusal(modelSide) : unsure(cause)) };
  }
  const relation = isModelAlone ? { ...measured, across: byModel } : measured;
  const { across, along } = relation;
  const other = anchor ? the(anchor.name) : question.viewpoint.replace(/^(?:robot|camera)$/, 'the $&');
  const from = anchor ? `, ${viewpoint.words}` : '';
  const remark = remarkOn(modelSide, across);
  const isAlongAsked = asked === 'front' || asked === 'behind';
  const found = isAlongAsked ? (along ?? across) : asked ? across : sideIn(relation);
  if (!found) {
    const inLine = along
      ? `${SIDE_OF_THING[along]} ${other}, and too nearly in line with it`
      : `too nearly in line with ${other}`;
    return { ...evidence, ...unsure(`${the(thing.name)} is ${inLine} to tell left from right${from}.${remark}`) };
  }
  const also = [across, along].find((one) => one && one !== found);
  const statement = `${the(thing.name)} is ${SIDE_OF_THING[found]} ${other}${also ? ` and ${SIDE_OF_THING[also]} it` : ''}${from}.`;
  return {
    ...evidence,
    side: found,
    answer: `${asked ? (asked === found ? 'Yes, ' : 'No, ') : ''}${statement}${remark}`,
  };
}

/** With no range there is no position, but the picture may still give the side, as it does for a task. */
export function sideInPicture([thing, anchor]: Lookup[], modelSide: PassingSide, cause: Fault): Said {
  const answer = `By the picture alone, ${the(thing.name)} is ${SIDE_OF_THING[modelSide]} ${the(anchor.name)}. ${cause.detail}`;
  return { status: cause.status, answer, side: modelSide, model_side: modelSide };
}

/** The side of the robot that a thing is on, and how far it is, at some time. */
export function bearingAt({ track }: Found, stampNs: bigint, now: Now): Pick<SceneAnswer, 'side' | 'distance'> {
  const thing = { ...placed(track, now.robot), box: boxAt(track, stampNs), errorM: errorAt(track, stampNs) };
  const relation = relationToViewpoint(thing, viewpointNamed('robot', now) as Viewpoint);
  return { side: sideIn(relation) ?? 'none', distance: rangeOf(thing.box.centre, now) };
}
