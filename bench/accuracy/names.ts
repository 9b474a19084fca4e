// How well the real models find named things in real frames. Each thing is asked for alone, by its label, and so are
// names of things that are not there.
import { labelledSet, readJson } from '../../sim/shared.ts';
import type { PixelBox } from '../../src/core/contracts/images.ts';
import { areaOf, overlapOf, sharedArea } from '../../src/core/geometry/pixels.ts';
import type { Answerer } from '../../src/runtime/answer.ts';
import { decide } from '../still-frame.ts';
import { note, type Line, type Workbench } from '../workbench.ts';
import { countOf, sampleOf, scaledMax, scaledMin } from './cases.ts';
import { engineFor, FRAMES, labelsOf } from './real-frames.ts';

/** A name with no box is of a thing that is not there. */
type Case = { frame: string; name: string; box?: PixelBox };
type Outcome = 'found' | 'wrong box' | 'missed' | 'refused' | 'accepted';

const SETS = [
  { set: 'Rooms, tuned', frames: FRAMES.rooms.tuned, limits: { found: 12, wrongBoxes: 2, accepted: 1 } },
  { set: 'Rooms, held out', frames: FRAMES.rooms.heldOut, limits: { found: 12, wrongBoxes: 3, accepted: 2 } },
  { set: 'Tables, tuned', frames: FRAMES.tables.tuned, limits: { found: 25, wrongBoxes: 2, accepted: 3 } },
  { set: 'Tables, held out', frames: FRAMES.tables.heldOut, limits: { found: 22, wrongBoxes: 3, accepted: 3 } },
];

const ABSENT_NAMES = readJson<Record<string, string[]>>(labelledSet('absent-names.json'));

const presentIn = (frame: string): Case[] =>
  labelsOf(frame).map(({ name, box_xyxy }) => ({ frame, name, box: box_xyxy }));

const absentFrom = (frame: string): Case[] => ABSENT_NAMES[frame].map((name) => ({ frame, name }));

function outcomeOf(truth: PixelBox | undefined, shown: PixelBox | undefined, status: string): Outcome {
  if (!truth) return status === 'not_found' ? 'refused' : 'accepted';
  if (!shown) return 'missed';
  // Depth may show only a part of a thing, such as a whisk's handle.
  const isPart = sharedArea(shown, truth) > 0.8 * areaOf(shown) && areaOf(shown) > 0.2 * areaOf(truth);
  return isPart || overlapOf(shown, truth) > 0.4 ? 'found' : 'wrong box';
}

async function outcomesIn(frame: string, cases: Case[], workbench: Workbench, answer: Answerer): Promise<Outcome[]> {
  const engine = await engineFor(frame, workbench);
  const outcomes: Outcome[] = [];
  for (const { name, box } of cases) {
    const { status, objects } = await decide(engine, { target: name }, answer);
    const target = objects.find(({ role }) => role === 'target');
    const shown = target && engine.world!.visible.get(target.id)?.pixelBox;
    const outcome = outcomeOf(box, shown, status);
    if (outcome !== 'found' && outcome !== 'refused')
      note(`${frame}: ${name}: ${outcome}, ${shown ? `at [${shown.join()}]` : status}`);
    outcomes.push(outcome);
  }
  return outcomes;
}

export async function* names(workbench: Workbench): AsyncGenerator<Line> {
  const oracle = await workbench.oracle();
  for (const { set, frames, limits } of SETS) {
    const allPresent = frames.flatMap(presentIn);
    const allAbsent = frames.flatMap(absentFrom);
    const present = sampleOf(allPresent, workbench.flags.count);
    const absent = sampleOf(allAbsent, workbench.flags.count);
    let vlmQuestions = 0;
    const answer: Answerer = (question) => {
      vlmQuestions += Number(question.kind === 'model');
      return oracle.answer(question);
    };
    const outcomes: Outcome[] = [];
    for (const [frame, cases] of Map.groupBy([...present, ...absent], (one) => one.frame))
      outcomes.push(...(await outcomesIn(frame, cases, workbench, answer)));

    const found = countOf(outcomes, 'found');
    const wrongBoxes = countOf(outcomes, 'wrong box');
    const accepted = countOf(outcomes, 'accepted');
    const minFound = scaledMin(limits.found, present.length, allPresent.length);
    const maxWrongBoxes = scaledMax(limits.wrongBoxes, present.length, allPresent.length);
    const maxAccepted = scaledMax(limits.accepted, absent.length, allAbsent.length);
    yield {
      what: set,
      measured: `${found} of ${present.length} found, ${wrongBoxes} wrong boxes, ${accepted} of ${absent.length} absent names accepted; ${vlmQuestions} questions to the VLM`,
      target: `at least ${minFound} found, at most ${maxWrongBoxes} wrong boxes, and at most ${maxAccepted} accepted`,
      held: found >= minFound && wrongBoxes <= maxWrongBoxes && accepted <= maxAccepted,
    };
  }
}
