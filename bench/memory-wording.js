// `./run node bench/memory-wording.js SCENES [NAME=VALUE...]`: which wording and place of the memory block a model reads best.
// The scenes come from `sidewise synth --motion`.
import { cameraOf } from '../src/core/geometry/picture-layout.ts';
import { findScenes, readScene } from '../src/evaluation/dataset.ts';
import { pictureFor } from '../src/evaluation/evaluate-scene.ts';
import { trackedMemory } from '../src/evaluation/memory.ts';
import { askAlone } from '../src/evaluation/model-alone.ts';
import { questionsAbout } from '../src/evaluation/questions/question-set.ts';
import { score } from '../src/evaluation/report/scores.ts';
import { cellOf } from '../src/evaluation/report/table.ts';
import { checkParameters, parseAssignment } from '../src/io/config/parameters.ts';
import { settingsOf } from '../src/io/config/settings.ts';
import { openModel } from '../src/model/model.ts';

const WORDINGS = {
  'as the node writes it': (block) => block,
  'with no past places': (block) => block.replace(/[\d.]+ s ago [^;]*; /g, ''),
  'as sentences with no numbers': (block) =>
    block
      .replace(/^.*\n/, '')
      .replace(/^(.*?): .*moving (left|right).*$/gm, 'The $1 is moving to the $2.')
      .replace(/^(.*?): .*$/gm, 'The $1 is not moving.'),
};

const [folder, ...assignments] = process.argv.slice(2);
const parameters = checkParameters(Object.assign({}, ...assignments.map(parseAssignment)));
const settings = settingsOf(parameters);
const model = openModel(settings.model, () => {});
async function ask(prompt) {
  const reply = await model.ask(prompt, new AbortController().signal);
  if (reply.status === 'model_unavailable') throw new Error(reply.detail);
  return reply.kind === 'answer' ? reply : undefined;
}

const results = [];
for (const path of findScenes([folder])) {
  const scene = await readScene(path, settings);
  const [block, { spec, jpeg }] = [await trackedMemory(scene, parameters), await pictureFor({}, scene, parameters)];
  const shown = { picture: jpeg, camera: cameraOf(spec, scene.camera, scene.baseFromOptical) };
  for (const [wording, reword] of Object.entries(WORDINGS))
    for (const contextVaries of [true, false])
      for (const question of questionsAbout(scene, new Map(), ['motion, with memory'])) {
        const response = await askAlone(question, { ...shown, context: reword(block), contextVaries }, ask);
        const label = `${wording}, ${contextVaries ? 'after' : 'before'} the picture`;
        results.push({ label, by: 'model', scene, question, ...response });
      }
}
for (const [label, some] of Map.groupBy(results, (result) => result.label))
  console.log(`${label}: ${cellOf(score(some)[0].model, 'accuracy')} of ${some.length}`);
await model.close();
