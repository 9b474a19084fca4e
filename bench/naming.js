// `./run node bench/naming.js FOLDER... [NAME=VALUE...]`: how well a real model names the things in labelled frame folders.
// Each thing is asked for alone, by its name in objects.json, and so are names of things that are not there.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAssignment } from '../src/config/parameters.ts';
import { Engine } from '../src/decision/engine.ts';
import { openOracle, settle } from '../src/pipeline/answer.ts';
import { readFrameFolder } from '../src/pipeline/frame-folder.ts';
import { eventOf, Observer } from '../src/pipeline/observer.ts';
import { areaOf, overlapOf, sharedArea } from '../src/scene/grid-regions.ts';
import { settingsWith, taskWith } from '../test/support/world.js';

const ABSENT = [
  'dog',
  'laptop',
  'shoe',
  'apple',
  'book',
  'hammer',
  'teddy bear',
  'green ball',
  'blue box',
  'black mug',
];
/** SmolVLM does not know these two by their own names. */
const spoken = (name) => name.replace('rubber duck', 'yellow duck').replace('mustard', 'yellow');

const { folders, assignments = [] } = Object.groupBy(process.argv.slice(2), (word) =>
  word.includes('=') ? 'assignments' : 'folders',
);
const parameters = Object.assign({ 'robot.kind': 'arm' }, ...assignments.map(parseAssignment));
const oracle = openOracle(settingsWith(parameters).model, () => {}, console.error);
const counts = { present: 0, found: 0, mistaken: 0, absent: 0, imagined: 0 };

for (const folder of folders) {
  const { objects } = JSON.parse(readFileSync(join(folder, 'objects.json'), 'utf8'));
  const { capture } = await readFrameFolder(folder, settingsWith(parameters));
  const settings = settingsWith({ ...parameters, 'frames.base': capture.placement ? 'base_link' : 'auto' });
  const engine = new Engine(settings);
  engine.step({ ...eventOf(await new Observer().observe(capture, settings)), atNs: 0n });
  const present = objects.map(({ name }) => spoken(name));
  const tasks = [...present, ...ABSENT.filter((name) => !present.includes(name))].map((target) => taskWith({ target }));

  for (const [index, task] of tasks.entries()) {
    const { decision } = await settle(
      engine,
      engine.step({ kind: 'task', atNs: 0n, task, upcoming: tasks.slice(index + 1) }),
      oracle.answer,
      0n,
    );
    const id = decision.objects.find(({ role }) => role === 'target')?.id;
    const [shown, truth] = [engine.scene.visible.get(id)?.pixelBox, objects[index]?.box_xyxy];
    // Depth may show only a part of a thing, such as a whisk's handle.
    const right =
      shown &&
      truth &&
      (overlapOf(shown, truth) > 0.4 ||
        (sharedArea(shown, truth) > 0.8 * areaOf(shown) && areaOf(shown) > 0.2 * areaOf(truth)));
    counts[truth ? 'present' : 'absent']++;
    if (right) counts.found++;
    else if (shown || (!truth && decision.status !== 'not_found')) counts[truth ? 'mistaken' : 'imagined']++;
    if (truth ? !right : decision.status !== 'not_found')
      console.log(
        `${folder}: ${truth ? '' : 'absent '}${task.target}: ${shown ? `taken for [${shown.join()}]` : decision.status}`,
      );
  }
}
await oracle.close();
console.log(`found: ${counts.found} of ${counts.present}; taken for another thing: ${counts.mistaken}`);
console.log(`absent names not refused: ${counts.imagined} of ${counts.absent}`);
