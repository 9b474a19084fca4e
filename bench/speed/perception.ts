// `perceive` against Open3D, on the same thinned depth.
import { execFileSync } from 'node:child_process';
import { globSync, existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shared } from '../../sim/shared.ts';
import { isFault } from '../../src/core/contracts/fault.ts';
import type { PixelBox } from '../../src/core/contracts/images.ts';
import { median } from '../../src/core/geometry/arrays.ts';
import { overlapOf } from '../../src/core/geometry/pixels.ts';
import { perceive } from '../../src/core/perception/depth/observe.ts';
import { readLabels } from '../../src/evaluation/labels.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { readFrameFolder } from '../../src/io/frame-folder.ts';
import { Observer } from '../../src/runtime/observer.ts';
import { times, type Line, type Workbench } from '../workbench.ts';

interface Result {
  ms: number;
  boxes: PixelBox[];
}

const SAME_THING = 0.4;

/** The median of many runs. */
export async function millisecondsOf(work: () => unknown, runs: number): Promise<number> {
  const taken: number[] = [];
  for (let run = 0; run < runs; run++) {
    const startMs = performance.now();
    await work();
    taken.push(performance.now() - startMs);
  }
  return median(taken);
}

export async function* perception({ scratch }: Workbench): AsyncGenerator<Line> {
  const folders = globSync(['real/*/*/depth.png', 'simulated/*/depth.png'], { cwd: shared() })
    .sort()
    .map((file) => shared(dirname(file)));
  const frames = [];
  for (const [index, folder] of folders.entries()) {
    const settings = settingsFrom({ 'robot.kind': folder.includes('/simulated/') ? 'mobile' : 'arm' });
    const seen = await new Observer().observe((await readFrameFolder(folder, settings)).capture, settings);
    if (isFault(seen) || isFault(seen.observation)) throw new Error(`${folder} is not usable.`);
    const {
      camera,
      depth: { depthM, ...grid },
    } = seen.frame;
    const path = join(scratch, `depth-${index}`);
    writeFileSync(path, depthM);
    const labels = join(folder, 'objects.json');
    frames.push({
      job: { path, ...camera, ...grid },
      run: () => perceive(seen.frame, settings),
      boxes: seen.observation.segments.map(({ pixelBox }) => pixelBox!),
      truth: existsSync(labels) ? readLabels(labels).objects.map(({ box_xyxy }) => box_xyxy) : [],
    });
  }

  // A node runs compiled code after its first second.
  for (const { run } of frames) await millisecondsOf(run, 20);
  const ours: Result[] = [];
  for (const { run, boxes } of frames) ours.push({ ms: await millisecondsOf(run, 40), boxes });
  const input = JSON.stringify(frames.map(({ job }) => job));
  const peer = execFileSync(process.env.OPEN3D_PYTHON ?? 'python3', [join(import.meta.dirname, 'open3d_peer.py')], {
    input,
    env: { ...process.env, LD_LIBRARY_PATH: process.env.OPEN3D_LIBRARIES },
  });
  const theirs = JSON.parse(peer.toString()) as Result[];

  const truths = frames.map(({ truth }) => truth);
  const [oursFound, theirsFound] = [ours, theirs].map(
    (results) =>
      truths.flatMap((truth, i) =>
        truth.filter((box) => results[i].boxes.some((found) => overlapOf(found, box) > SAME_THING)),
      ).length,
  );
  const ratios = ours.map(({ ms }, i) => theirs[i].ms / ms);
  const rangeOf = (results: Result[]): string =>
    [Math.min, Math.max].map((end) => end(...results.map(({ ms }) => ms)).toFixed(1)).join(' to ');
  yield {
    what: `perceive against Open3D, ${frames.length} frames`,
    measured:
      `${times(median(ratios))} faster at the median, ${times(Math.min(...ratios))} at least (${rangeOf(ours)} ms against ${rangeOf(theirs)}); ` +
      `${oursFound} against ${theirsFound} of ${truths.flat().length} labelled things found`,
    target: 'at least 4 times, finding no fewer',
    held: median(ratios) >= 4 && oursFound >= theirsFound,
  };
}
