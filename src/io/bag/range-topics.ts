// Finds the topics of the sensors, the map and the detector, and the source that fits the topics.
import { InputError } from '../../core/contracts/index.ts';
import { usesDetector } from '../../core/grounding/index.ts';
import type { Parameters } from '../config/schema.ts';
import type { Settings } from '../config/settings.ts';
import type { Topics } from '../sensors/intake.ts';
import { LIVOX_ADVICE } from '../sensors/lidar.ts';
import { findCamera, hasDepthImage } from './camera-topics.ts';
import { TYPES } from './cdr.ts';
import { absoluteTopic, type Topic } from './storage.ts';

export type DepthSource = Parameters['depth.source'];
export type GivenTopics = Partial<Record<'image' | 'depth' | 'scan' | 'points' | 'map' | 'detections', string>>;
export type Sources = Pick<Settings, 'depth' | 'lidar' | 'robot' | 'autoBase' | 'model'>;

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

/** The kind of lidar that is read, in place of depth or beside it. */
export const lidarKindOf = ({ depth, lidar }: Sources): 'scan' | 'points' | undefined =>
  (['scan', 'points'] as const).find((kind) => kind === depth.source || kind === lidar.source);

export const usesMap = ({ robot, autoBase }: Sources): boolean => robot.kind === 'mobile' && !autoBase;

/** Costmaps are grids too, so only the usual name is taken unasked. */
function mapTopic(all: Topic[], given?: string): string | undefined {
  const grids = all.filter(({ type }) => type === TYPES.grid).map(({ name }) => name);
  const name = absoluteTopic(given ?? 'map');
  if (!given || grids.includes(name)) return grids.find((grid) => grid === name);
  const advice = grids.length > 0 ? `give --map one of ${grids.join(', ')}` : 'leave out --map';
  throw new InputError(`There is no OccupancyGrid on ${given}; ${advice}.`);
}

/** The usual name stands in if there is none, since a detector may start later. */
function detectionsTopic(all: Topic[], given?: string): string {
  const names = all.filter(({ type }) => type === TYPES.detections).map(({ name }) => name);
  const usual = absoluteTopic(given ?? 'detections');
  if (names.length === 0 || names.includes(usual)) return usual;
  if (!given && names.length === 1) return names[0];
  const problem = given
    ? `There is no Detection2DArray on ${given}`
    : `There are ${names.length} Detection2DArray topics`;
  throw new InputError(`${problem}; give --detections one of ${names.join(', ')}.`);
}

export function findTopics(all: Topic[], given: GivenTopics, sources: Sources): Topics {
  const lidar = lidarKindOf(sources);
  const map = usesMap(sources) && mapTopic(all, given.map);
  return {
    ...findCamera(all, given, sources.depth.source === 'sensor', sourceFor(all)),
    ...(lidar && { [lidar]: lidarTopic(lidar, all, given[lidar]) }),
    ...(map && { map }),
    ...(usesDetector(sources.model.profile) && { detections: detectionsTopic(all, given.detections) }),
  };
}
