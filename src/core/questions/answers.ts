// Works out the answer to each kind of question from the things that were found, and words it.
import { fault } from '../contracts/index.ts';
import type { Fault, SceneAnswer, TrackedObject } from '../contracts/index.ts';
import { distance, distanceToPolygon, footprint, invert, nsToStamp } from '../geometry/index.ts';
import { maxBy, toNs, toSeconds } from '../geometry/index.ts';
import { searchedNameOf } from '../grounding/index.ts';
import { capitalised, the, withArticle, type SceneQuestion } from '../language/index.ts';
import type { EngineOptions } from '../options.ts';
import { isInFullView, objectAt } from '../tasks/index.ts';
import { boxAt, isMover } from '../tracking/index.ts';
import { areOne, isInView, type Found, type Lookup } from './lookup.ts';
import type { Moment } from './moment.ts';
import { QUESTIONS } from './thresholds.ts';
import { centreOf, metres, placeOf, rangeOf, refusal, unsure } from './said.ts';
import type { Findings, Named, Now, Of, Said } from './said.ts';
import { bearingAt, side, sideInPicture } from './side-answer.ts';
import { future, motion } from './motion-answers.ts';

export const isCamera = (anchor?: string): boolean => anchor === 'camera';

function howFar({ anchor: from }: Of<'distance'>, [thing, anchor]: Named[], now: Now): Said {
  const { stampNs, fixedFromBase } = now.robot;
  const centre = centreOf(thing, stampNs);
  if (anchor || isCamera(from)) {
    const apartM = distance(centre, anchor ? centreOf(anchor, stampNs) : now.world.frame.fixedFromOptical.translation);
    const other = anchor ? `${the(anchor.name)}, centre to centre` : 'the camera';
    return { distance: apartM, answer: `${the(thing.name)} is ${metres(apartM)} from ${other}.` };
  }
  const rangeM = rangeOf(centre, now);
  const nearM = distanceToPolygon(fixedFromBase.translation, footprint(boxAt(thing.track, stampNs)));
  const part = nearM < QUESTIONS.nearPartShare * rangeM ? `, and its nearest part ${metres(nearM)}` : '';
  return { distance: rangeM, answer: `${the(thing.name)} is ${metres(rangeM)} from the robot${part}.` };
}

function where(thing: Named, now: Now): Said {
  return { ...bearingAt(thing, now.robot.stampNs, now), answer: `${the(thing.name)} is ${placeOf(thing, now)}.` };
}

const placesOf = (things: Found[], now: Now): string => things.map((thing) => placeOf(thing, now)).join('; ');

function count({ name, doubt }: Lookup, things: Named[], now: Now): Said {
  const scope = things.every(isInView) ? ' in view' : '';
  const subject = things.length === 1 ? `1 thing${scope} fits` : `${things.length} things${scope} fit`;
  const found = `${subject} "${name}": ${placesOf(things, now)}.`;
  return doubt ? unsure(`The number is not certain, since ${doubt}. So far ${found}`) : { answer: found };
}

function presence({ name }: Lookup, things: Named[], now: Now): Said {
  const surest = maxBy(things, ({ confidence }) => confidence || 1);
  const found = `${withArticle(name)} is ${placeOf(surest, now)}.`;
  return surest.confidence < QUESTIONS.confidence.sure
    ? unsure(`Perhaps: what may be ${found}`)
    : { answer: `Yes, ${found}` };
}

/** What the user should know of how a thing was found. */
function caveatsOn(thing: Named, isCounted: boolean, { robot, world }: Now): string[] {
  const { confidence, track } = thing;
  const subject = isCounted ? 'one' : the(thing.name);
  const unseenS = Math.max(0, toSeconds(robot.stampNs - track.lastSeenNs));
  return [
    ...(isInView(thing) || isInFullView(track, world)
      ? []
      : [`${subject} is out of view, and was last seen ${unseenS.toFixed(0)} s ago.`]),
    ...(confidence < QUESTIONS.confidence.sure && !isCounted
      ? [`It is only ${Math.round(100 * confidence)}% likely that this is ${subject}.`]
      : []),
  ].map(capitalised);
}

function say(question: SceneQuestion, findings: Findings, things: Named[], now: Now): Said {
  const { lookups, modelSide } = findings;
  const missing = lookups.find(({ failure, noRange }) => failure && !noRange) ?? lookups.find(({ failure }) => failure);
  if (missing?.noRange && typeof modelSide === 'string') return sideInPicture(lookups, modelSide, missing.failure!);
  if (missing) return refusal(missing.failure!);
  if (question.kind === 'count') return (question.asksIfAny ? presence : count)(lookups[0], things, now);
  const shared = lookups.find((lookup) => lookup.things.length > 1);
  if (shared) {
    const places = placesOf(
      things.filter(({ name }) => name === shared.name),
      now,
    );
    return unsure(`"${shared.name}" fits ${shared.things.length} things: ${places}. Say which, as with "nearest".`);
  }
  const [thing, anchor] = things;
  if (anchor && areOne(thing, anchor))
    return unsure(`"${thing.name}" and "${anchor.name}" fit the same thing; describe them so that they differ.`);
  switch (question.kind) {
    case 'side':
      return side(question, things, findings, now);
    case 'distance':
      return howFar(question, things, now);
    case 'where':
      return where(thing, now);
    case 'motion':
      return motion(thing, now);
    case 'future':
      return future(question, thing, now);
  }
}

/** The search took a while, and what moves has gone on since. */
function asOfNow(found: Found, { tracks }: Moment['world']): Found {
  const track = tracks.find(({ id }) => id === found.track.id);
  return track && isMover(track) ? { ...found, track } : found;
}

export function unanswered({ status, detail }: Fault, stampNs: bigint, { frames }: EngineOptions): SceneAnswer {
  const header = { stamp: nsToStamp(stampNs), frame_id: frames.base };
  return {
    header,
    status,
    answer: detail,
    side: 'none',
    distance: NaN,
    objects: [],
    model_side: '',
    geometry_side: '',
  };
}

export function answerOf(question: SceneQuestion, findings: Findings, now: Now): SceneAnswer {
  const { robot, world, options } = now;
  const things = findings.lookups.flatMap(({ name, things: found }) =>
    found.map((one) => ({ ...asOfNow(one, world), name })),
  );
  const { answer, afterS = 0, ...fields } = say(question, findings, things, now);
  const stampNs = robot.stampNs + toNs(afterS);
  const isCounted = question.kind === 'count';
  const caveats = fields.status ? [] : new Set(things.flatMap((thing) => caveatsOn(thing, isCounted, now)));
  const text = [answer.startsWith('id:') ? answer : capitalised(answer), ...caveats].join(' ');
  function objectOf({ name, track, confidence }: Named): TrackedObject {
    const object = objectAt(track, stampNs, invert(robot.fixedFromBase));
    if (name.startsWith('id:')) return object;
    const isOneOfSeveral = isCounted || things.filter((other) => other.name === name).length > 1;
    const role = isOneOfSeveral && fields.status ? 'candidate' : '';
    return { ...object, label: isCounted ? searchedNameOf(name) : name, label_confidence: confidence, role };
  }
  return { ...unanswered(fault('ok', text), stampNs, options), ...fields, objects: things.map(objectOf) };
}
