// The side that the real model takes a hint to mean. Each frame is also mirrored.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import type { Decision, PassingSide } from '../../src/core/contracts/messages.ts';
import { axesOf, poseWithAxes, scaled, type Rigid, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { labelledSet, readJson, readJsonLines, shared } from '../../sim/shared.ts';
import type { Line, Workbench } from '../workbench.ts';
import { ask, robotIn, sideLine } from './ask.ts';
import { sampleOf } from './cases.ts';

interface Hint {
  set: string;
  frame: string;
  obstacle: string;
  hint: string;
  side: PassingSide;
}

interface CameraJson {
  width: number;
  height: number;
  k: number[];
  base_from_optical: Rigid;
}

/** Nothing checks a hint's side, so a wrong one is driven, and that count gets no room for noise. */
const SETS = [
  { set: 'tuned', minRight: 51, maxWrong: 0 },
  { set: 'held-out', minRight: 52, maxWrong: 2 },
];

/** Returns a new frame folder. */
async function mirrored(frame: string, scratch: string): Promise<string> {
  const folder = mkdtempSync(join(scratch, 'mirrored-'));
  await sharp(shared(frame, 'color.png')).flop().toFile(join(folder, 'color.png'));
  await sharp(shared(frame, 'depth.png')).toColourspace('grey16').flop().toFile(join(folder, 'depth.png'));
  const { width, height, k, base_from_optical: pose } = readJson<CameraJson>(shared(frame, 'camera.json'));
  const flip = ([x, y, z]: Vec3): Vec3 => [x, -y, z];
  const [right, , forward] = axesOf(pose).map(flip);
  const camera: CameraJson = {
    width,
    height,
    k: k.with(2, width - 1 - k[2]),
    base_from_optical: poseWithAxes(flip(pose.translation), scaled(right, -1), forward),
  };
  writeFileSync(join(folder, 'camera.json'), JSON.stringify(camera));
  return folder;
}

export async function* hints(workbench: Workbench): AsyncGenerator<Line> {
  await workbench.oracle();
  for (const { set, ...target } of SETS) {
    const cases = readJsonLines<Hint>(labelledSet('hints.jsonl')).filter((one) => one.set === set);
    const decisions: Decision[] = [];
    for (const [frame, some] of Map.groupBy(sampleOf(cases, workbench.flags.count), (one) => one.frame)) {
      const settings = [`robot.kind=${robotIn(frame)}`];
      const tasks = some.map(({ side, obstacle, hint }) => ({ id: side, obstacle, hint }));
      const swapped = tasks.map((task) => ({ ...task, id: task.id === 'left' ? 'right' : 'left' }));
      decisions.push(...ask(workbench, shared(frame), tasks, settings));
      decisions.push(...ask(workbench, await mirrored(frame, workbench.scratch), swapped, settings));
    }
    yield sideLine(`the ${set} hints`, 'model_side', decisions, 2 * cases.length, target);
  }
}
