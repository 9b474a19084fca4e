// `./run node bench/naming.js [SET...] [NAME=VALUE...]`: how well real models find the named things in real frames.
// Each thing is asked for alone, by its label, and so are names of things that are not there.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAssignment } from '../src/io/config/parameters.ts';
import { Engine } from '../src/core/engine.ts';
import { openOracle, settle } from '../src/runtime/answer.ts';
import { readFrameFolder } from '../src/io/frame-folder.ts';
import { eventOf, Observer } from '../src/runtime/observer.ts';
import { areaOf, overlapOf, sharedArea } from '../src/core/perception/grid-regions.ts';
import { settingsWith, taskWith } from '../test/support/world.js';

const REAL = join(import.meta.dirname, '../../shared/real');
const rooms = (...names) => names.map((name) => `rooms/${name}`);
/** No weight or threshold may be chosen on a held-out set. */
const SETS = {
  'rooms-tuned': rooms('lounge', 'five-people', 'office-door', 'copy-room'),
  'rooms-held-out': rooms('corridor', 'floor-bottles', 'floor-laptop', 'lab-empty', 'lab-person'),
  'tables-tuned': ['franka-table/00', 'tote/camera-0', 'tidy-tables/00', 'tidy-tables/02', 'tidy-tables/04'],
  'tables-held-out': ['franka-table/01', 'tote/camera-1', 'ycb-video/000629', 'tidy-tables/01', 'tidy-tables/03'],
};

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
// Both are model-labelled.
const ABSENT = readJson(import.meta.dirname, 'absent-names.json');
const MORE_LABELS = readJson(import.meta.dirname, 'tidy-table-labels.json');

const { sets = Object.keys(SETS), assignments = [] } = Object.groupBy(process.argv.slice(2), (word) =>
  word.includes('=') ? 'assignments' : 'sets',
);
const given = Object.assign({}, ...assignments.map(parseAssignment));
const oracle = openOracle(settingsWith(given).model, () => {}, console.error);

const labelsOf = (frame) =>
  existsSync(join(REAL, frame, 'objects.json'))
    ? readJson(REAL, frame, 'objects.json').objects.map(({ name, box_xyxy }) => [name, box_xyxy])
    : Object.entries(MORE_LABELS[frame]);

/** Depth may show only a part of a thing, such as a whisk's handle. */
const isRight = (shown, truth) =>
  overlapOf(shown, truth) > 0.4 ||
  (sharedArea(shown, truth) > 0.8 * areaOf(shown) && areaOf(shown) > 0.2 * areaOf(truth));

async function score(frame, counts) {
  const parameters = { 'robot.kind': frame.startsWith('rooms') ? 'mobile' : 'arm', ...given };
  const { capture } = await readFrameFolder(join(REAL, frame), settingsWith(parameters));
  const settings = settingsWith({ ...parameters, 'frames.base': capture.placement ? 'base_link' : 'auto' });
  const engine = new Engine(settings, { encoder: true });
  engine.step({ ...eventOf(await new Observer().observe(capture, settings)), atNs: 0n });

  for (const [target, truth] of [...labelsOf(frame), ...ABSENT[frame].map((name) => [name])]) {
    let askedVlm = false;
    function answer(question) {
      askedVlm ||= question.kind === 'model';
      return oracle.answer(question);
    }
    const { decision } = await settle(
      engine,
      engine.step({ kind: 'task', atNs: 0n, task: taskWith({ target }) }),
      answer,
      0n,
    );
    const shown = engine.scene.visible.get(decision.objects.find(({ role }) => role === 'target')?.id)?.pixelBox;
    const asPresent = () => (shown ? (isRight(shown, truth) ? 'found' : 'mistaken') : 'missed');
    const outcome = truth ? asPresent() : decision.status === 'not_found' ? 'refused' : 'accepted';
    counts[outcome]++;
    counts.askedVlm += askedVlm;
    if (askedVlm || !['found', 'refused'].includes(outcome))
      console.log(
        `  ${frame}: ${target}: ${outcome}${askedVlm ? ' with the VLM' : ''}, ${shown ? `at [${shown.join()}]` : decision.status}`,
      );
  }
}

for (const set of sets) {
  const counts = { found: 0, mistaken: 0, missed: 0, refused: 0, accepted: 0, askedVlm: 0 };
  for (const frame of SETS[set]) await score(frame, counts);
  const { found, mistaken, missed, refused, accepted, askedVlm } = counts;
  console.log(
    `${set}: found ${found} of ${found + mistaken + missed}; taken for another thing: ${mistaken}; ` +
      `absent names accepted: ${accepted} of ${accepted + refused}; second opinions: ${askedVlm}`,
  );
}
await oracle.close();
