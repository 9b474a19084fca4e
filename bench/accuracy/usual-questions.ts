// Questions of the kinds that the engine asks, about the labelled things of real and rendered frames.
import { shared } from '../../sim/shared.ts';
import { MOUNTS, objectsIn, ROOMS } from '../../sim/truth.ts';
import type { PictureSpec, PixelBox } from '../../src/core/contracts/index.ts';
import { between, seededRandom, shuffled, type Random } from '../../src/core/geometry/random.ts';
import { withArticle } from '../../src/core/language/index.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { renderPicture } from '../../src/io/drawing/model-picture.ts';
import { readFrameFolder } from '../../src/io/frame-folder.ts';
import type { Prompt } from '../../src/model/client.ts';

export interface UsualQuestion extends Prompt {
  frame: string;
}

const TABLES = ['franka-table/00', 'franka-table/01', 'tote/camera-0', 'tote/camera-1', 'ycb-video/000629'];
const FRAMES = [
  ...Object.values(ROOMS).flatMap((rooms) => rooms.map((room) => `real/rooms/${room}`)),
  ...TABLES.map((table) => `real/${table}`),
  ...MOUNTS.map((mount) => `simulated/${mount}`),
];

const memoryOf = (random: Random): string =>
  'Distances are in metres from me. Ahead and left are as in this picture.\n' +
  `object 1: ${between(random, 1, 4).toFixed(1)} ahead, ${between(random, 0, 1).toFixed(1)} left; still`;

async function questionsAbout(frame: string, random: Random): Promise<UsualQuestion[]> {
  const settings = settingsFrom();
  const { image } = await readFrameFolder(shared(frame), settings);
  const things = shuffled(random, objectsIn(frame));
  const [first, second, third] = [0, 1, 2].map((i) => things[i % things.length]);
  const questions: UsualQuestion[] = [];
  async function ask(part: Partial<PictureSpec>, choices: string[], open: string[] = []): Promise<void> {
    const format = settings.model.profile.picture;
    const picture = await renderPicture({ image, format, turnRad: 0, mirror: false, ...part });
    const shown = { frame, context: memoryOf(random), picture };
    questions.push(...choices.map((text) => ({ ...shown, text, maxTokens: 1 })));
    questions.push(...open.map((text) => ({ ...shown, text, maxTokens: 4 })));
  }
  const isThis = (name: string): string => `Is this ${withArticle(name)}? Answer yes or no.`;
  const isThere = (name: string): string => `Is there ${withArticle(name)} in this picture? Answer yes or no.`;
  const sideOf = (name: string, other: string): string =>
    `Is the ${name} to the left or to the right of the ${other}? Answer with one word.`;

  const names = [first.name, second.name, third.name];
  await ask({ mirror: random() < 0.5 }, [sideOf(names[0], names[1]), sideOf(names[1], names[0]), isThere('dog')]);
  await ask({ crop: first.box_xyxy }, [...names, 'box'].map(isThis), ['What kind of object is this? Answer briefly.']);
  const cutPx = Math.round(between(random, 0.3, 0.7) * image.width);
  const parts: PixelBox[] = [
    [0, 0, cutPx, image.height],
    [cutPx, 0, image.width, image.height],
  ];
  for (const crop of parts) await ask({ crop, isTight: true }, [...names, 'chair'].map(isThere));
  return questions;
}

/** Those about one picture come in a row. */
export async function usualQuestions(seed: number): Promise<UsualQuestion[]> {
  const random = seededRandom(seed);
  const questions: UsualQuestion[] = [];
  for (const frame of FRAMES) questions.push(...(await questionsAbout(frame, random)));
  return questions;
}
