// The default model in its worker, against the same model in Ollama. The two take turns.
import { shared } from '../../sim/shared.ts';
import { median } from '../../src/core/geometry/arrays.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { readFrameFolder } from '../../src/io/frame-folder.ts';
import { newPicture, secondsToAnswer, times, type Line, type Workbench } from '../workbench.ts';

const PICTURES = 9;
const MIN_SPEED_UP = 6;
const MAX_SECOND_SHARE = 0.2;
const SECOND_QUESTION = 'Is there a chair in this picture? Answer yes or no.';

export async function* question(workbench: Workbench): AsyncGenerator<Line> {
  const { image } = await readFrameFolder(shared('real/rooms/lounge'), settingsFrom());
  const model = await workbench.embedded();
  const inOllama: number[] = [];
  const first: number[] = [];
  const second: number[] = [];
  for (let i = 0; i < PICTURES; i++) {
    inOllama.push(await workbench.bareQuestion(image));
    const picture = await newPicture(image);
    first.push(await secondsToAnswer(model, picture));
    second.push(await secondsToAnswer(model, picture, SECOND_QUESTION));
  }
  const [ollamaS, firstS, secondS] = [inOllama, first, second].map((seconds) => median(seconds));
  yield {
    what: `A question about a new picture, against Ollama, the median of ${PICTURES}`,
    measured: `${times(ollamaS / firstS)} faster (${firstS.toFixed(2)} s against ${ollamaS.toFixed(2)})`,
    target: `at least ${MIN_SPEED_UP} times`,
    held: ollamaS / firstS >= MIN_SPEED_UP,
  };
  yield {
    what: 'Another question about that picture',
    measured: `${times(secondS / firstS)} the first (${secondS.toFixed(3)} s)`,
    target: `at most ${times(MAX_SECOND_SHARE)}`,
    held: secondS / firstS <= MAX_SECOND_SHARE,
  };
}
