// Describes the tracks to the model, with directions as seen in the picture.
import { distance, dot, minus, type Vec3 } from '../geometry/rigid.ts';
import { toNs, toSeconds } from '../geometry/time.ts';
import type { WorldModel } from '../mapping/world-model.ts';
import { boxAt, isMoving, type Track } from '../tracking/track.ts';
import type { LabelStore } from '../tracking/label-store.ts';
import { PROMPTS } from './thresholds.ts';
import type { Upright } from './upright.ts';

export interface Remembered {
  name: string;
  /** Absent for a thing without depth, which is left out. */
  track?: Track;
}

const HEADING = 'Distances are in metres from me. Ahead and left are as in this picture.';

export const remembered = (track: Track, labels: LabelStore): Remembered => ({
  track,
  name: labels.labelOf(track.id) || `object ${track.id}`,
});

/** Moving things first, then the nearest. Still things without a label are included only with `all`. */
export function worthMentioning({ tracks, frame }: WorldModel, labels: LabelStore, all = false): Remembered[] {
  const rangeM = ({ box }: Track): number => distance(box.centre, frame.fixedFromBase.translation);
  return tracks
    .filter((track) => all || isMoving(track) || labels.labelOf(track.id))
    .sort((a, b) => Number(isMoving(b)) - Number(isMoving(a)) || rangeM(a) - rangeM(b))
    .map((track) => remembered(track, labels));
}

/** `things` come most relevant first. A mirrored picture gets a mirrored block. */
export function memoryBlock(things: Remembered[], upright: Upright, stampNs: bigint, mirror = false): string {
  const { maxLines, lookBackS, fineRangeM } = PROMPTS.memory;
  const { eye, ahead, left } = upright;
  const leftward = (vector: Vec3): number => dot(vector, left) * (mirror ? -1 : 1);
  function place(point: Vec3): string {
    const [far, across] = [dot(minus(point, eye), ahead), leftward(minus(point, eye))];
    const digits = Math.hypot(far, across) < fineRangeM ? 2 : 1;
    return `${Math.abs(far).toFixed(digits)} ${far < 0 ? 'behind' : 'ahead'}, ${Math.abs(across).toFixed(digits)} ${across < 0 ? 'right' : 'left'}`;
  }

  function line(name: string, track: Track): string {
    const now = `${name}: ${place(boxAt(track, stampNs).centre)}`;
    if (!isMoving(track)) return `${now}; still`;
    const { trajectory, velocity } = track;
    const past = trajectory.find((point) => stampNs - point.stampNs <= toNs(lookBackS)) ?? trajectory.at(-1)!;
    const [away, across] = [dot(velocity, ahead), leftward(velocity)];
    const way = Math.abs(across) > Math.abs(away) ? (across > 0 ? 'left' : 'right') : away > 0 ? 'away' : 'closer';
    return [
      now,
      `${Math.round(toSeconds(stampNs - past.stampNs) * 10) / 10} s ago ${place(past.centre)}`,
      `moving ${way} at ${Math.hypot(away, across).toFixed(1)} m/s`,
      `in 1 s ${place(boxAt(track, stampNs + toNs(1)).centre)}`,
    ].join('; ');
  }

  const lines = things.flatMap(({ name, track }) => (track ? line(name, track) : []));
  return [HEADING, ...lines.slice(0, maxLines)].join('\n');
}
