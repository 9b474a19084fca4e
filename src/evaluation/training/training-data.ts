// Questions with their answers, as the chat-format JSON Lines that trainers read.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, reasonOf, type PictureSpec, type Progress } from '../../core/contracts/index.ts';
import { boxInPicture, cameraOf, seededRandom, shuffled } from '../../core/geometry/index.ts';
import type { Parameters } from '../../io/config/schema.ts';
import { renderPicture } from '../../io/drawing/model-picture.ts';
import { promptParts } from '../../model/client.ts';
import type { TrueScene } from '../dataset.ts';
import { pictureFor } from '../evaluate-scene.ts';
import { pairOf, rounded } from '../labels.ts';
import { blockFor, trackedMemory } from '../memory.ts';
import { MEASURES, readsMemory, type Measure } from '../question.ts';
import type { Tally } from '../questions/choosing.ts';
import { folderName } from '../synthesis.ts';
import type { Example } from './general-data.ts';
import type { Exercise } from './lesson.ts';
import { lessonsAbout, type Syllabus } from './lessons.ts';
import { namingLesson } from './naming-lessons.ts';

interface ExportJob extends Omit<Syllabus, 'measures'> {
  scenes: TrueScene[];
  general: Example[];
  parameters: Parameters;
  out: string;
  seed: number;
  measures?: Measure[];
  /** The share of scenes that also give a lesson in naming. */
  crops: number;
  realShare: number;
  spatialShare: number;
  holdout: number;
  progress: Progress;
}

/** The lines of one lesson, which stay together. */
type Block = string[];

/** These have no answer that a model could learn, or are for the engine. */
const UNLEARNABLE = /^(in 1 s$|motion, (no|wrong)|own side, (parts|left-right))/;
const MAX_LINES = 2e7;

const linesIn = (blocks: Block[]): number => blocks.reduce((sum, block) => sum + block.length, 0);

/** A question about a part of a picture has no `camera`, since the node sends none. */
function lineOf(exercise: Exercise, scene: TrueScene, spec: PictureSpec, image: string): string {
  const { answer, measure, things } = exercise;
  const { baseFromOptical } = scene;
  const objects = things.map(({ name, box, position }) => ({
    name,
    box_xyxy: boxInPicture(spec, box),
    centre_m: position,
  }));
  const { system, text } = promptParts(exercise);
  const example = {
    messages: [
      ...system.map(({ role, content }) => ({ role, content: [{ type: 'text', text: content }] })),
      { role: 'user', content: [{ type: 'image' }, { type: 'text', text }] },
      { role: 'assistant', content: [{ type: 'text', text: answer }] },
    ],
    images: [image],
    camera: baseFromOptical && !spec.crop ? cameraOf(spec, scene.camera, baseFromOptical) : undefined,
    scene: scene.folder,
    set: scene.set,
    measure,
    frame: baseFromOptical ? 'base' : 'optical',
    objects,
    pair: objects.length > 1 ? pairOf(objects[1], objects[0], baseFromOptical !== undefined) : undefined,
  };
  return JSON.stringify(example, rounded);
}

/** About `lines` lines, repeating the blocks as often as needed. */
function take(blocks: Block[], lines: number): Block[] {
  if (lines > MAX_LINES)
    throw new InputError(`These shares would give over ${MAX_LINES} examples; give more even ones.`);
  const taken: Block[] = [];
  for (let count = 0; count < lines && blocks.length > 0; count += taken.at(-1)!.length)
    taken.push(blocks[taken.length % blocks.length]);
  return taken;
}

/** Repeats the scarcer kind until the second has that share. */
function mix(first: Block[], second: Block[], share: number): [Block[], Block[]] {
  if (first.length === 0 || second.length === 0) return [first, second];
  const total = Math.max(share < 1 ? linesIn(first) / (1 - share) : 0, share > 0 ? linesIn(second) / share : 0);
  return [take(first, Math.round(total * (1 - share))), take(second, Math.round(total * share))];
}

export async function writeTrainingData(
  job: ExportJob,
): Promise<Record<'rendered' | 'real' | 'general' | 'validation', number>> {
  const { out, measures = (Object.keys(MEASURES) as Measure[]).filter((measure) => !UNLEARNABLE.test(measure)) } = job;
  const random = seededRandom(job.seed + 1);
  const tally = new Map() as Tally;
  async function write(name: string, contents: Uint8Array | Iterable<string>): Promise<void> {
    try {
      await mkdir(join(out, 'images'), { recursive: true });
      await writeFile(join(out, name), contents, { flag: 'wx' });
    } catch (error) {
      throw new InputError(`Cannot write to ${out} (${reasonOf(error)}); give a writable folder.`);
    }
  }

  async function blocksAbout(scene: TrueScene, name: string): Promise<Block[]> {
    const { spec, jpeg } = (await pictureFor({}, scene, job.parameters))!;
    await write(`${name}.jpg`, jpeg);
    const names = scene.things.map((thing) => thing.name);
    const isTracked = scene.history.length > 0 && measures.some(readsMemory);
    const memory = isTracked ? await trackedMemory(scene, job.parameters, names) : undefined;
    const tracked = memory && blockFor(memory.fixedFromOptical, memory.things);
    const blocks = lessonsAbout(scene, { ...job, measures }, { tally, random, tracked }).map((lesson) =>
      lesson.exercises.map((exercise) => lineOf(exercise, lesson.scene, spec, `${name}.jpg`)),
    );
    const naming = random() < job.crops && namingLesson(scene, random);
    if (!naming) return blocks;
    const part = { ...spec, ...naming.view };
    await write(`${name}-part.jpg`, await renderPicture(part));
    return [...blocks, naming.exercises.map((exercise) => lineOf(exercise, scene, part, `${name}-part.jpg`))];
  }

  const blocks = { rendered: [] as Block[], real: [] as Block[], validation: [] as Block[] };
  let done = 0;
  for (const [kind, scenes] of Map.groupBy(job.scenes, ({ set }) => (set === 'rendered' ? set : 'real'))) {
    for (const [index, scene] of scenes.entries()) {
      // The last scenes, not scattered ones: neighbours in a recording are nearly the same picture.
      const into = blocks[index < scenes.length - Math.round(job.holdout * scenes.length) ? kind : 'validation'];
      into.push(...(await blocksAbout(scene, `images/${folderName(done)}`)));
      job.progress('exporting', ++done, job.scenes.length);
    }
  }

  const [rendered, real] = mix(blocks.rendered, blocks.real, job.realShare);
  const spatial = [...rendered, ...real];
  if (spatial.length === 0)
    throw new InputError(
      'These frames leave no question to train on; label at least two things in each, and check --holdout and --measure.',
    );
  const pool = shuffled(random, job.general).map((example) => [JSON.stringify(example)]);
  const general = pool.length > 0 ? take(pool, Math.round(linesIn(spatial) * (1 / job.spatialShare - 1))) : [];
  const textOf = (some: Block[]): Iterable<string> => some.values().map((block) => `${block.join('\n')}\n`);
  await write('validation.jsonl', textOf(blocks.validation));
  await write('train.jsonl', textOf(shuffled(random, [...spatial, ...general])));
  return {
    rendered: linesIn(rendered),
    real: linesIn(real),
    general: linesIn(general),
    validation: linesIn(blocks.validation),
  };
}
