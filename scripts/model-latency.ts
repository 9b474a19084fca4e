// `./run node scripts/model-latency.ts URL SCENE MODEL...`: what a new picture, and a pose if it takes one, costs each model.
import { checkParameters } from '../src/io/config/parameters.ts';
import { settingsOf } from '../src/io/config/settings.ts';
import { isFault } from '../src/core/contracts/fault.ts';
import { readScene } from '../src/evaluation/dataset.ts';
import { pictureFor } from '../src/evaluation/evaluate-scene.ts';
import { median } from '../src/core/geometry/arrays.ts';
import { cameraOf } from '../src/core/geometry/picture-layout.ts';
import { renderPicture } from '../src/io/drawing/model-picture.ts';
import { openModel } from '../src/model/model.ts';

const [url, folder, ...names] = process.argv.slice(2);
const parameters = checkParameters({ 'model.url': url, 'model.api': 'chat-completions' });
const settings = settingsOf(parameters);
const scene = await readScene(folder, settings);
const { spec } = (await pictureFor({}, scene, parameters))!;
const models = names.map((name) => ({
  name,
  model: openModel({ ...settings.model, name }, () => {}, console.error),
  takenMs: [] as number[],
}));

// In turn, and with another picture and pose each time, so that the server can keep nothing.
for (let round = 0; round < 9; round++) {
  for (const { model, takenMs } of models) {
    const picture = await renderPicture({ ...spec, turnRad: Math.random() / 10 });
    const camera = cameraOf(spec, scene.camera, { ...scene.baseFromOptical!, translation: [round, 0, 1] });
    const text = 'As the robot sees it, is the ball to the left or to the right of the box? Answer with one word.';
    const startMs = performance.now();
    const reply = await model.ask({ context: '', text, picture, camera, maxTokens: 1 }, new AbortController().signal);
    if (isFault(reply)) throw new Error(reply.detail);
    takenMs.push(performance.now() - startMs);
  }
}
for (const { name, takenMs } of models)
  console.log(
    `${name}: ${median(takenMs).toFixed(0)} ms, ${(median(takenMs) / median(models[0].takenMs)).toFixed(2)} times ${names[0]}`,
  );
