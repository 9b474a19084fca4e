// Works out the answer to each kind of question from the things that were found, and words it.
import { fault, isFault } from '../contracts/index.ts';
import type { Fault, PassingSide, SceneAnswer, Side, TrackedObject } from '../contracts/index.ts';
import { distance, distanceToPolygon, footprint, invert, length, nsToStamp } from '../geometry/index.ts';
import { apply, maxBy, planarDistance, rotate, toNs, toSeconds, type Vec3 } from '../geometry/index.ts';
import { searchedNameOf } from '../grounding/index.ts';
import { placeInWords, withArticle, type SceneQuestion } from '../language/index.ts';
import type { EngineOptions } from '../options.ts';
import { isInFullView, objectAt, placed } from '../tasks/index.ts';
import { boxAt, errorAt, isMover, isMoving } from '../tracking/index.ts';
import { areOne, isInView, type Found, type Lookup } from './lookup.ts';
import type { Moment } from './moment.ts';
import { QUESTIONS } from './thresholds.ts';
import { relationBetween, relationToViewpoint, viewpointNamed, viewpointOfTask } from './viewpoint.ts';
import type { Relation, Viewpoint } from './viewpoint.ts';

/** `lookups` are of the question's name and of its anchor, as far as the first that is not found. */
export interface Findings {
  lookups: Lookup[];
  /** A fault if the model could not be asked. */
  modelSide?: PassingSide | Fault;
}

type Now = Moment & { options: EngineOptions };
type Named = Found & { name: string };
type Said = Partial<Omit<SceneAnswer, 'header' | 'objects'>> & { answer: string; afterS?: number };
type Of<Kind> = SceneQuestion & { kind: Kind };

const SIDE_OF_THING = { left: 'to the left of', right: 'to the right of', front: 'in front of', behind: 'behind' };

const metres = (value: number): string => `${value.toFixed(value < 1 ? 2 : 1)} m`;
const the = ({ name }: { name: string }): string => (name.startsWith('id:') ? name : `the ${name}`);
const capitalised = (text: string): string => text[0].toUpperCase() + text.slice(1);
const unsure = (answer: string): Said => ({ status: 'ambiguous', answer });
const refusal = ({ status, detail }: Fault): Said => ({ status, answer: detail });
const centreOf = ({ track }: Found, stampNs: bigint): Vec3 => boxAt(track, stampNs).centre;
const placeOf = (thing: Found, { robot }: Now): string =>
  placeInWords(centreOf(thing, robot.stampNs), robot.fixedFromBase);

export const isCamera = (anchor?: string): boolean => anchor === 'camera';

/** A mobile robot's distances are over the floor. */
function rangeOf(point: Vec3, { robot, options }: Now): number {
  return (options.robot.kind === 'arm' ? distance : planarDistance)(point, robot.fixedFromBase.translation);
}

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

function side(question: Of<'side'>, [thing, anchor]: Named[], { modelSide }: Findings, now: Now): Said {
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
  const other = anchor ? the(anchor) : question.viewpoint.replace(/^(?:robot|camera)$/, 'the $&');
  const from = anchor ? `, ${viewpoint.words}` : '';
  const remark = remarkOn(modelSide, across);
  const isAlongAsked = asked === 'front' || asked === 'behind';
  const found = isAlongAsked ? (along ?? across) : asked ? across : sideIn(relation);
  if (!found) {
    const inLine = along
      ? `${SIDE_OF_THING[along]} ${other}, and too nearly in line with it`
      : `too nearly in line with ${other}`;
    return { ...evidence, ...unsure(`${the(thing)} is ${inLine} to tell left from right${from}.${remark}`) };
  }
  const also = [across, along].find((one) => one && one !== found);
  const statement = `${the(thing)} is ${SIDE_OF_THING[found]} ${other}${also ? ` and ${SIDE_OF_THING[also]} it` : ''}${from}.`;
  return {
    ...evidence,
    side: found,
    answer: `${asked ? (asked === found ? 'Yes, ' : 'No, ') : ''}${statement}${remark}`,
  };
}

/** With no range there is no position, but the picture may still give the side, as it does for a task. */
function sideInPicture([thing, anchor]: Lookup[], modelSide: PassingSide, cause: Fault): Said {
  const answer = `By the picture alone, ${the(thing)} is ${SIDE_OF_THING[modelSide]} ${the(anchor)}. ${cause.detail}`;
  return { status: cause.status, answer, side: modelSide, model_side: modelSide };
}

function howFar({ anchor: from }: Of<'distance'>, [thing, anchor]: Named[], now: Now): Said {
  const { stampNs, fixedFromBase } = now.robot;
  const centre = centreOf(thing, stampNs);
  if (anchor || isCamera(from)) {
    const apartM = distance(centre, anchor ? centreOf(anchor, stampNs) : now.world.frame.fixedFromOptical.translation);
    const other = anchor ? `${the(anchor)}, centre to centre` : 'the camera';
    return { distance: apartM, answer: `${the(thing)} is ${metres(apartM)} from ${other}.` };
  }
  const rangeM = rangeOf(centre, now);
  const nearM = distanceToPolygon(fixedFromBase.translation, footprint(boxAt(thing.track, stampNs)));
  const part = nearM < QUESTIONS.nearPartShare * rangeM ? `, and its nearest part ${metres(nearM)}` : '';
  return { distance: rangeM, answer: `${the(thing)} is ${metres(rangeM)} from the robot${part}.` };
}

/** The side of the robot that a thing is on, and how far it is, at some time. */
function bearingAt({ track }: Found, stampNs: bigint, now: Now): Pick<SceneAnswer, 'side' | 'distance'> {
  const thing = { ...placed(track, now.robot), box: boxAt(track, stampNs), errorM: errorAt(track, stampNs) };
  const relation = relationToViewpoint(thing, viewpointNamed('robot', now) as Viewpoint);
  return { side: sideIn(relation) ?? 'none', distance: rangeOf(thing.box.centre, now) };
}

function where(thing: Named, now: Now): Said {
  return { ...bearingAt(thing, now.robot.stampNs, now), answer: `${the(thing)} is ${placeOf(thing, now)}.` };
}

const notWatched = (thing: Named): Said =>
  unsure(`${the(thing)} has not been watched for long enough to tell whether it moves; ask again in a second.`);

/** Why a thing with no velocity may not be standing still. */
function doubtOfRest(thing: Named): Said | undefined {
  if (!thing.isWatched) return notWatched(thing);
  const hasJustMoved = thing.track.shifts > 0;
  return hasJustMoved ? unsure(`${the(thing)} may be moving, but has no clear velocity yet; ask again.`) : undefined;
}

/** `side` is where it goes: `front` is towards the robot, as it is for a side of a thing. */
function motion(thing: Named, now: Now): Said {
  const { track } = thing;
  if (!isMoving(track))
    return doubtOfRest(thing) ?? { answer: `${the(thing)} ${isInView(thing) ? 'is' : 'was'} not moving.` };
  const baseFromFixed = invert(now.robot.fixedFromBase);
  const [forward, leftward] = rotate(baseFromFixed, track.velocity);
  const away = forward * Math.sign(apply(baseFromFixed, centreOf(thing, now.robot.stampNs))[0]);
  const across: PassingSide = leftward > 0 ? 'left' : 'right';
  const ways = [
    { side: across, speed: Math.abs(leftward), words: `to the robot's ${across}` },
    {
      side: away > 0 ? 'behind' : 'front',
      speed: Math.abs(forward),
      words: away > 0 ? 'away from the robot' : 'towards the robot',
    },
  ] satisfies { side: Side; speed: number; words: string }[];
  const [main, other] = ways.sort((a, b) => b.speed - a.speed);
  const also = other.speed > QUESTIONS.minDirectionShare * main.speed ? ` and ${other.words}` : '';
  return {
    side: main.side,
    answer: `${the(thing)} is moving ${main.words}${also} at ${length(track.velocity).toFixed(1)} m/s.`,
  };
}

function future({ afterS }: Of<'future'>, thing: Named, now: Now): Said {
  const { track } = thing;
  const thenNs = now.robot.stampNs + toNs(afterS);
  const place = placeInWords(centreOf(thing, thenNs), now.robot.fixedFromBase);
  const answer = isMoving(track)
    ? `In ${afterS} s ${the(thing)} will be ${place}, give or take ${metres(errorAt(track, thenNs))}, if it keeps its velocity.`
    : `${the(thing)} is not moving, so in ${afterS} s it should still be ${place}.`;
  return (isMoving(track) ? undefined : doubtOfRest(thing)) ?? { ...bearingAt(thing, thenNs, now), afterS, answer };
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
  const subject = isCounted ? 'one' : the(thing);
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
    const [{ things: namesakes }] = findings.lookups.filter((lookup) => lookup.name === name);
    const role = isCounted || namesakes.length > 1 ? (fields.status ? 'candidate' : '') : '';
    return { ...object, label: isCounted ? searchedNameOf(name) : name, label_confidence: confidence, role };
  }
  return { ...unanswered(fault('ok', text), stampNs, options), ...fields, objects: things.map(objectOf) };
}
