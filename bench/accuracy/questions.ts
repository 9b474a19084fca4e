// How well the real models answer questions about real frames. The questions are made from the frames' labels.
import { labelledSet, readJson } from '../../sim/shared.ts';
import type { SceneAnswer } from '../../src/core/contracts/messages.ts';
import { distance, dot, fromXyz, leftOf, length, level, median, middleOf } from '../../src/core/geometry/index.ts';
import { minus, planarDistance, type Vec3 } from '../../src/core/geometry/index.ts';
import { confidenceOf, GROUNDING } from '../../src/core/grounding/index.ts';
import type { LabelledObject } from '../../src/evaluation/labels.ts';
import { answerQuestion } from '../../src/runtime/answer.ts';
import { note, type Line, type Workbench } from '../workbench.ts';
import { sampleOf } from './cases.ts';
import { engineFor, FRAMES, isRoom, labelsOf } from './real-frames.ts';

interface Case {
  frame: string;
  kind: 'side' | 'distance' | 'where' | 'count' | 'absent';
  text: string;
  /** The same question with its two things swapped. */
  swapped?: string;
  metres?: number;
  isRight(answer: SceneAnswer): boolean;
}

type Outcome = Case & { answer: SceneAnswer; contradicts: boolean };
type Pair = [LabelledObject, LabelledObject];

const SETS = {
  Tuned: [...FRAMES.rooms.tuned, ...FRAMES.tables.tuned],
  'Held out': [...FRAMES.rooms.heldOut, ...FRAMES.tables.heldOut],
};
const TARGET = { answered: 0.85, right: 0.98, medianError: 0.1, absentPlaced: 0.05 };
/** A label is one point of a thing's surface, and an answer is about its middle. */
const TOLERANCE = { share: 0.25, roomM: 0.3, tableM: 0.05 };
/** A side is asked about only if the labels leave no doubt of it. */
const MARGIN = { roomM: 0.15, tableM: 0.05, pixels: 40 };
const COUNTS = readJson<Partial<Record<string, Record<string, number>>>>(labelledSet('counts.json'));
const ABSENT_NAMES = readJson<Record<string, string[]>>(labelledSet('absent-names.json'));
const ACCEPTED = confidenceOf(GROUNDING.logOdds.accept);
const OPPOSITE: Record<string, string> = { left: 'right', right: 'left', front: 'behind', behind: 'front' };

const pointOf = ({ surface_m, point_m }: LabelledObject): Vec3 => surface_m ?? point_m!;

function isClose(frame: string, offM: number, metres: number): boolean {
  return Math.abs(offM) < Math.max(TOLERANCE.share * metres, isRoom(frame) ? TOLERANCE.roomM : TOLERANCE.tableM);
}

function sideCase(frame: string, [thing, anchor]: Pair, leftward: number, margin: number, from = ''): Case[] {
  const textOf = (a: string, b: string): string => `${from}which side of the ${b} is the ${a} on?`;
  const [text, swapped] = [textOf(thing.name, anchor.name), textOf(anchor.name, thing.name)];
  const isRight = ({ side }: SceneAnswer): boolean => side === (leftward > 0 ? 'left' : 'right');
  return Math.abs(leftward) > margin ? [{ frame, kind: 'side', text, swapped, isRight }] : [];
}

function sideInPicture(frame: string, pair: Pair): Case[] {
  const [thingPx, anchorPx] = pair.map(({ box_xyxy }) => middleOf(box_xyxy)[0]);
  return sideCase(frame, pair, anchorPx - thingPx, MARGIN.pixels, 'from the camera, ');
}

function sideFromRobot(frame: string, pair: Pair): Case[] {
  const [thing, anchor] = pair.map(pointOf);
  const leftM = dot(minus(thing, anchor), leftOf(level(anchor)));
  return sideCase(frame, pair, leftM, isRoom(frame) ? MARGIN.roomM : MARGIN.tableM);
}

function distanceCase(frame: string, text: string, metres: number, swapped?: string): Case {
  const isRight = (answer: SceneAnswer): boolean => isClose(frame, answer.distance - metres, metres);
  return { frame, kind: 'distance', text, swapped, metres, isRight };
}

function distanceBetween(frame: string, [thing, anchor]: Pair): Case {
  const textOf = (a: string, b: string): string => `how far is the ${a} from the ${b}?`;
  const metres = distance(pointOf(thing), pointOf(anchor));
  return distanceCase(frame, textOf(thing.name, anchor.name), metres, textOf(anchor.name, thing.name));
}

function aboutOne(frame: string, thing: LabelledObject): Case[] {
  const point = pointOf(thing);
  const rangeM = isRoom(frame) ? planarDistance(point, [0, 0, 0]) : length(point);
  const isRight = ({ objects }: SceneAnswer): boolean =>
    isClose(frame, planarDistance(fromXyz(objects[0].pose.position), point), rangeM);
  return [
    distanceCase(frame, `how far away is the ${thing.name}?`, rangeM),
    { frame, kind: 'where', text: `where is the ${thing.name}?`, isRight },
  ];
}

function casesIn(frame: string): Case[] {
  const things = labelsOf(frame).filter((thing) => !thing.note);
  const pairs = things.length > 1 ? things.map((thing, i): Pair => [thing, things[(i + 1) % things.length]]) : [];
  // The other frames have no robot, and so no places in its frame.
  const hasRobot = isRoom(frame) || frame.startsWith('franka');
  const counts = Object.entries(COUNTS[frame] ?? {}).map(([plural, count]): Case => {
    return {
      frame,
      kind: 'count',
      text: `how many ${plural} are there?`,
      isRight: ({ objects }) => objects.length === count,
    };
  });
  if (!hasRobot) return [...pairs.flatMap((pair) => sideInPicture(frame, pair)), ...counts];
  return [
    ...things.flatMap((thing) => aboutOne(frame, thing)),
    ...pairs.flatMap((pair) => sideFromRobot(frame, pair)),
    ...pairs.flatMap((pair, i) => (i % 2 === 0 ? sideInPicture(frame, pair) : distanceBetween(frame, pair))),
    ...counts,
  ];
}

function contradict(one: SceneAnswer, swapped: SceneAnswer): boolean {
  const areOpposite = (field: 'side' | 'model_side'): boolean =>
    swapped[field] === (OPPOSITE[one[field]] ?? one[field]);
  const isSameDistance = !(Math.abs(one.distance - swapped.distance) > 0.01);
  return one.status !== swapped.status || !areOpposite('side') || !areOpposite('model_side') || !isSameDistance;
}

async function outcomesIn(frame: string, cases: Case[], workbench: Workbench): Promise<Outcome[]> {
  const [engine, oracle] = [await engineFor(frame, workbench), await workbench.oracle()];
  const ask = (text: string): Promise<SceneAnswer> => answerQuestion(engine, text, oracle.answer, 0n);
  const outcomes: Outcome[] = [];
  for (const one of cases) {
    const answer = await ask(one.text);
    const contradicts =
      one.swapped !== undefined && answer.status === 'ok' && contradict(answer, await ask(one.swapped));
    const verdict =
      answer.status !== 'ok' ? answer.status : contradicts ? 'contradicted' : !one.isRight(answer) && 'wrong';
    if (verdict && (one.kind !== 'absent' || answer.status === 'ok'))
      note(
        `${frame}: ${one.text} ${verdict}: ${answer.answer.slice(0, 160)}${one.metres ? ` (${one.metres.toFixed(2)} m)` : ''}`,
      );
    outcomes.push({ ...one, answer, contradicts });
  }
  return outcomes;
}

const isAnswered = ({ answer }: Outcome): boolean => answer.status === 'ok';
const percent = (share: number): string => `${Math.round(100 * share)}%`;

function tally(outcomes: Outcome[]): { answered: number; right: number; text: string } {
  const answered = outcomes.filter(isAnswered);
  const right = answered.filter((one) => one.isRight(one.answer)).length;
  return {
    answered: answered.length,
    right,
    text: `${answered.length} of ${outcomes.length} answered, ${right} rightly`,
  };
}

function lineOf(set: string, outcomes: Outcome[]): Line {
  const { answered, right, text } = tally(outcomes);
  const kinds = [...Map.groupBy(outcomes, ({ kind }) => kind)].map(([kind, some]) => `${kind}: ${tally(some).text}`);
  const errors = outcomes
    .filter(isAnswered)
    .flatMap(({ metres, answer }) => (metres ? Math.abs(answer.distance / metres - 1) : []));
  const medianError = median(errors);
  const contradictions = outcomes.filter(({ contradicts }) => contradicts).length;
  const hedged = tally(outcomes.filter(({ answer }) => answer.objects.some((one) => one.label_confidence < ACCEPTED)));
  const byModel = outcomes.filter(({ answer }) => answer.model_side);
  const modelRight = byModel.filter((one) =>
    one.isRight({ ...one.answer, side: one.answer.model_side as 'left' }),
  ).length;
  return {
    what: set,
    measured: `${text} (${kinds.join('; ')}); ${hedged.answered} answers, ${hedged.right} of them right, rest on a name that a task would refuse; distances off by ${percent(medianError)} at the median; ${contradictions} contradictions; the model's own side right in ${modelRight} of ${byModel.length}`,
    target: `${percent(TARGET.answered)} answered, ${percent(TARGET.right)} of those rightly, distances within ${percent(TARGET.medianError)}, and no contradiction`,
    held:
      answered >= TARGET.answered * outcomes.length &&
      right >= TARGET.right * answered &&
      !(medianError > TARGET.medianError) &&
      contradictions === 0,
  };
}

const absentFrom = (frame: string): Case[] =>
  ABSENT_NAMES[frame].map((name) => ({ frame, kind: 'absent', text: `where is the ${name}?`, isRight: () => false }));

export async function* questions(workbench: Workbench): AsyncGenerator<Line> {
  for (const [set, frames] of Object.entries(SETS)) {
    const cases = [casesIn, absentFrom].flatMap((kind) => sampleOf(frames.flatMap(kind), workbench.flags.count));
    const outcomes: Outcome[] = [];
    for (const [frame, some] of Map.groupBy(cases, (one) => one.frame))
      outcomes.push(...(await outcomesIn(frame, some, workbench)));
    const { absent = [], present = [] } = Object.groupBy(outcomes, ({ kind }) =>
      kind === 'absent' ? kind : 'present',
    );
    yield lineOf(set, present);
    const placed = absent.filter(isAnswered).length;
    yield {
      what: `${set}, things that are not there`,
      measured: `${placed} of ${absent.length} are given a place`,
      target: `at most ${percent(TARGET.absentPlaced)}`,
      held: placed <= TARGET.absentPlaced * absent.length,
    };
  }
}
