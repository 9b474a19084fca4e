// One seeded room from start to verdict.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { driveThrough, type DriveOptions, type Run } from './drive.ts';
import { detourOf, wentWell, type Verdict } from './judge.ts';
import { KINDS, type Kind } from './kinds.ts';
import { pictureOfRun } from './picture.ts';

const PICTURES = join(import.meta.dirname, '../../out/rooms');

export interface Result {
  family: string;
  seed: number;
  verdict: Verdict;
  wentWell: boolean;
  detail: string;
  /** Only where the robot has reached a target that it saw from the start, among things that stand still. */
  detour?: number;
  timeS: number;
  leastGapM: number;
}

export function savePictureOf(run: Run): void {
  const { family, seed } = run.room;
  mkdirSync(PICTURES, { recursive: true });
  writeFileSync(join(PICTURES, `${family.replaceAll(/\W+/g, '-')}-${seed}.png`), pictureOfRun(run));
}

/** A run that fails leaves a picture in out/rooms. */
export async function runRoom(seed: number, options: DriveOptions & { kind?: Kind } = {}): Promise<Result> {
  const room = KINDS[options.kind ?? 'usual'](seed);
  const run = await driveThrough(room, options);
  const { verdict, timeS, leastGapM } = run;
  const hasDetour = verdict === 'reached' && !room.needsSearch && !room.destination && !room.slide;
  const result = {
    family: room.family,
    seed,
    verdict,
    wentWell: wentWell(room, verdict, run.engine.blockers),
    detail: run.decision.detail,
    detour: hasDetour ? detourOf(room, run.trail.at(-1)!, run.drivenM) : undefined,
    timeS,
    leastGapM,
  };
  if (!result.wentWell) savePictureOf(run);
  return result;
}
