// How well the real models find named things in real frames. Each thing is asked for alone, by its label, and so are
// names of things that are not there.
import { labelledSet, readJson, shared } from '../../sim/shared.ts';
import { objectsIn, ROOMS } from '../../sim/truth.ts';
import type { PixelBox } from '../../src/core/contracts/images.ts';
import { areaOf, overlapOf, sharedArea } from '../../src/core/geometry/pixels.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { readFrameFolder } from '../../src/io/frame-folder.ts';
import type { Answerer } from '../../src/runtime/answer.ts';
import { decide, engineAfter } from '../still-frame.ts';
import { note, type Line, type Workbench } from '../workbench.ts';
import { countOf, sampleOf, scaledMax, scaledMin } from './cases.ts';

/** A name with no box is of a thing that is not there. */
type Case = { frame: string; name: string; box?: PixelBox };
type Outcome = 'found' | 'wrong box' | 'missed' | 'refused' | 'accepted';

const inRooms = (rooms: string[]): string[] => rooms.map((room) => `rooms/${room}`);

/** No weight or threshold may be chosen on a held-out set. */
const SETS = [
  { set: 'Rooms, tuned', frames: inRooms(ROOMS.tuned), limits: { found: 12, wrongBoxes: 2, accepted: 1 } },
  { set: 'Rooms, held out', frames: inRooms(ROOMS['held out']), limits: { found: 12, wrongBoxes: 3, accepted: 2 } },
  {
    set: 'Tables, tuned',
    frames: ['franka-table/00', 'tote/camera-0', 'tidy-tables/00', 'tidy-tables/02', 'tidy-tables/04'],
    limits: { found: 25, wrongBoxes: 2, accepted: 3 },
  },
  {
    set: 'Tables, held out',
    frames: ['franka-table/01', 'tote/camera-1', 'ycb-video/000629', 'tidy-tables/01', 'tidy-tables/03'],
    limits: { found: 22, wrongBoxes: 3, accepted: 3 },
  },
];

const ABSENT_NAMES = readJson<Record<string, string[]>>(labelledSet('absent-names.json'));
/** For the frames that come with no labels. */
const BOXES = readJson<Partial<Record<string, Record<string, PixelBox>>>>(labelledSet('tidy-table-labels.json'));

function presentIn(frame: string): Case[] {
  const boxes = BOXES[frame];
  if (boxes) return Object.entries(boxes).map(([name, box]) => ({ frame, name, box }));
  return objectsIn(`real/${frame}`).map(({ name, box_xyxy }) => ({ frame, name, box: box_xyxy }));
}

const absentFrom = (frame: string): Case[] => ABSENT_NAMES[frame].map((name) => ({ frame, name }));

function outcomeOf(truth: PixelBox | undefined, shown: PixelBox | undefined, status: string): Outcome {
  if (!truth) return status === 'not_found' ? 'refused' : 'accepted';
  if (!shown) return 'missed';
  // Depth may show only a part of a thing, such as a whisk's handle.
  const isPart = sharedArea(shown, truth) > 0.8 * areaOf(shown) && areaOf(shown) > 0.2 * areaOf(truth);
  return isPart || overlapOf(shown, truth) > 0.4 ? 'found' : 'wrong box';
}

async function outcomesIn(frame: string, cases: Case[], workbench: Workbench, answer: Answerer): Promise<Outcome[]> {
  const parameters = { 'robot.kind': frame.startsWith('rooms') ? 'mobile' : 'arm', ...workbench.parameters };
  const { capture } = await readFrameFolder(shared('real', frame), settingsFrom(parameters));
  const base = capture.placement ? 'base_link' : 'auto';
  const engine = await engineAfter(capture, settingsFrom({ ...parameters, 'frames.base': base }));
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
