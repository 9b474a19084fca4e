// The topics that `replay` and `doctor` read from a bag, with warnings about that choice.
import { InputError } from '../core/contracts/index.ts';
import { otherCamerasNote } from '../io/bag/camera-topics.ts';
import { TYPES } from '../io/bag/cdr.ts';
import { findTopics } from '../io/bag/range-topics.ts';
import type { Topic } from '../io/bag/storage.ts';
import { findTf, tfTopicsIn } from '../io/bag/tf-topics.ts';
import type { Settings } from '../io/config/settings.ts';
import type { Topics } from '../io/sensors/intake.ts';
import type { TopicFlags } from './flags.ts';

export function ignoredDepthNote(flags: TopicFlags, { depth: { source }, lidar }: Settings): string | undefined {
  const ignored = (['depth', 'scan', 'points'] as const).find(
    (flag) => flags[flag] && flag !== source.replace('sensor', 'depth') && flag !== lidar.source,
  );
  return ignored && `--${ignored} is not used, since depth.source is ${source}.`;
}

export function chooseTopics(
  all: Topic[],
  flags: TopicFlags,
  settings: Settings,
): { topics: Topics; tfTopics: string[]; notes: string[] } {
  const topics = findTopics(all, flags, settings);
  if (topics.detections && !all.some(({ type }) => type === TYPES.detections))
    throw new InputError(
      'The bag has no Detection2DArray; record the detector’s topic too, or set model.locator to embedding.',
    );
  const tfTopics = findTf(all, topics.color, flags.tf);
  const unread = tfTopicsIn(all).filter((name) => !tfTopics.includes(name));
  const lacksTf = !settings.autoBase && tfTopics.every((name) => name.endsWith('_static')) && unread.length > 0;
  const notes = [
    !flags.image && otherCamerasNote(all, topics),
    lacksTf &&
      `The transforms on ${unread.join(', ')} are not read; if they are the robot's, name their topic with --tf.`,
  ];
  return { topics, tfTopics, notes: notes.filter((note) => typeof note === 'string') };
}
