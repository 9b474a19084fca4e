// Finds the topics for a `depth.source`, and the source that fits the topics.
import { InputError } from '../../core/contracts/index.ts';
import type { Parameters } from '../config/schema.ts';
import type { Topics } from '../sensors/intake.ts';
import { LIVOX_ADVICE } from '../sensors/lidar.ts';
import { findCamera, hasDepthImage } from './camera-topics.ts';
import { TYPES } from './cdr.ts';
import { absoluteTopic, type Topic } from './storage.ts';

export type DepthSource = Parameters['depth.source'];
export type GivenTopics = Partial<Record<'image' | 'depth' | 'scan' | 'points', string>>;

/** Nav2 publishes these clouds for display. */
const DISPLAY_CLOUD = /costmap|cost_cloud|clearing_endpoints|voxel_(marked|unknown)/;

const namesOfType = (kind: 'scan' | 'points', all: Topic[]): string[] =>
  all.filter(({ name, type }) => type === TYPES[kind] && !DISPLAY_CLOUD.test(name)).map(({ name }) => name);

/** Says so if the only lidar is a Livox that sends its own type of message. */
export function livoxNote(all: Topic[]): string | undefined {
  const livox = all.find(({ type }) => /^livox\w*\/msg\/CustomMsg$/.test(type));
  if (!livox || namesOfType('points', all).length > 0) return undefined;
  return `${livox.name} is a ${livox.type}, which is not read. ${LIVOX_ADVICE}`;
}

/** The best of the sources that the topics allow. */
export function sourceFor(all: Topic[], given: GivenTopics = {}): DepthSource {
  if (given.depth ?? given.scan ?? given.points) return given.depth ? 'sensor' : given.scan ? 'scan' : 'points';
  if (hasDepthImage(all)) return 'sensor';
  return (['points', 'scan'] as const).find((kind) => namesOfType(kind, all).length > 0) ?? 'floor';
}

function lidarTopic(kind: 'scan' | 'points', all: Topic[], given?: string): string {
  const names = namesOfType(kind, all);
  const fitting = given
    ? all.filter(({ name, type }) => name === absoluteTopic(given) && type === TYPES[kind]).map(({ name }) => name)
    : names;
  if (fitting.length === 1) return fitting[0];
  const type = TYPES[kind].split('/').at(-1);
  if (names.length > 0)
    throw new InputError(
      `${given ? `There is no ${type} on ${given}` : `There are ${names.length} ${type} topics`}; give --${kind} one of ${names.join(', ')}.`,
    );
  const livox = kind === 'points' && livoxNote(all);
  if (livox) throw new InputError(livox);
  throw new InputError(`There is no ${type} among the topics; publish one, or set depth.source to ${sourceFor(all)}.`);
}

export function findTopics(all: Topic[], given: GivenTopics, source: DepthSource): Topics {
  const camera = findCamera(all, given, source === 'sensor', sourceFor(all));
  return source === 'scan' || source === 'points'
    ? { ...camera, [source]: lidarTopic(source, all, given[source]) }
    : camera;
}
