// Finds a camera among a list of topics, by type and name.
import { InputError } from '../../core/contracts/index.ts';
import { isRectifiedTopic, type Topics } from '../sensors/intake.ts';
import { TYPES } from './cdr.ts';
import { absoluteTopic, type Topic } from './storage.ts';

type Flag = 'image' | 'depth';

/** The supported transports, best first. `compressed` depth is usually a JPEG, which cannot be used. */
const TRANSPORTS: Record<Flag, string[]> = {
  image: ['', 'compressed', 'zstd'],
  depth: ['', 'compressedDepth', 'zstd', 'compressed'],
};
const TRANSPORT_SUFFIX =
  /\/(compressed|compressedDepth|zstd|zlib|theora|ffmpeg|foxglove|h26[45]|svtav1|avif|zdepth|libav)$/;
/** The suffixes that drivers and image_proc add to a topic name for each processing stage. */
const STAGE_SUFFIXES = /(_(raw|rect|rectified|color|mono|gray))+$/;

export const isCompressedTopic = (name: string): boolean => /\/(compressed|compressedDepth|zstd)$/.test(name);

const transportOf = (name: string): string => TRANSPORT_SUFFIX.exec(name)?.[1] ?? '';
const withoutTransport = (name: string): string => name.replace(TRANSPORT_SUFFIX, '');
const parentOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf('/')));
const baseNameOf = (name: string): string => name.slice(name.lastIndexOf('/') + 1);
const stageOf = (name: string): string => baseNameOf(withoutTransport(name));
const cameraOf = (name: string): string => withoutTransport(name).replace(STAGE_SUFFIXES, '');
const isDepth = (name: string): boolean => /compressedDepth$|depth(?!_?cam|_?sensor|ai)|\/stereo\/image/i.test(name);
const isAuxiliaryImage = (name: string): boolean =>
  /\/(infra\d?|(left_|right_)?ir|confidence|disparity|debug_image|preview)(\/|$)/.test(name);

const isReadable = ({ name, type }: Topic): boolean =>
  type === TYPES.image || (type === TYPES.compressed && (!transportOf(name) || isCompressedTopic(name)));
const isPicture = (topic: Topic): boolean =>
  isReadable(topic) ||
  (!topic.type.includes('PointCloud') && transportOf(topic.name) !== '') ||
  /(Image|Video)( |$)/.test(topic.type);

function sharedNameParts(a: string, b: string): number {
  const first = a.split('/');
  const second = b.split('/');
  const differs = first.findIndex((part, i) => part !== second[i]);
  return differs < 0 ? first.length : differs;
}

/** The names with the highest score. */
function best(names: string[], score: (name: string) => number | boolean): string[] {
  const highest = Math.max(...names.map((name) => Number(score(name))));
  return names.filter((name) => Number(score(name)) === highest);
}

/** One topic for each camera. Prefers colour, then a stage that matches `rectified`, then the best transport. */
function onePerCamera(flag: Flag, names: string[], rectified = false): string[] {
  const rank = (name: string): number => (TRANSPORTS[flag].indexOf(transportOf(name)) + 10) % 10;
  return [...Map.groupBy(names, cameraOf).values()].map((forms) => {
    // image_proc's image_rect is grey if it has an image_rect_color beside it.
    const inColor = best(
      forms,
      (name) => !/mono|gray/.test(stageOf(name)) && !forms.some((other) => stageOf(other) === `${stageOf(name)}_color`),
    );
    const alike = best(inColor, (name) => isRectifiedTopic(name) === rectified);
    return best(alike, (name) => -rank(name))[0];
  });
}

/** If a namespace has an image with a camera's usual name, its other images are treated as overlays or copies. */
const withoutCopies = (names: string[]): string[] =>
  [...Map.groupBy(names, (name) => parentOf(withoutTransport(name)) || name).values()].flatMap((siblings) =>
    best(siblings, (name) => cameraOf(name).endsWith('/image')),
  );

function unreadable({ name, type }: Topic): InputError {
  const transport = transportOf(name);
  return new InputError(
    transport
      ? `${name} is in the ${transport} transport (${type}), which is not decoded; use the raw, compressed or zstd form, or convert it with \`ros2 run image_transport republish\`.`
      : `${name} is of type ${type}, which is not decoded; use sensor_msgs/msg/Image or CompressedImage.`,
  );
}

function topicNamed(flag: Flag, given: string, all: Topic[]): string {
  const name = absoluteTopic(given);
  const images = all.filter(isReadable).map((topic) => topic.name);
  const forms = images.filter((one) => withoutTransport(one) === name);
  const found = images.includes(name) ? name : onePerCamera(flag, forms).at(0);
  if (found) return found;
  const other = all.find((topic) => isPicture(topic) && [topic.name, withoutTransport(topic.name)].includes(name));
  if (other) throw unreadable(other);
  throw new InputError(
    `There are no images on ${given}; give --${flag} one of ${images.join(', ') || 'the image topics (there are none yet)'}.`,
  );
}

function onlyOne(flag: Flag, candidates: string[], all: Topic[], rectified = false, otherSource = ''): string {
  const choices = withoutCopies(onePerCamera(flag, candidates, rectified));
  if (choices.length === 1) return choices[0];
  const kind = flag === 'image' ? 'colour' : 'depth';
  if (choices.length > 1)
    throw new InputError(
      `There are ${choices.length} ${kind} cameras: ${choices.join(', ')}; choose one with --${flag}.`,
    );
  const other = all.find(
    (topic) =>
      isPicture(topic) &&
      !isReadable(topic) &&
      !isAuxiliaryImage(topic.name) &&
      isDepth(topic.name) === (flag === 'depth'),
  );
  if (other) throw unreadable(other);
  const present =
    all
      .slice(0, 30)
      .map(({ name }) => name)
      .join(', ') + (all.length > 30 ? ' …' : '');
  throw new InputError(
    `There is no ${kind} image among the topics (${present || 'none'}); name it with --${flag} if it is there${flag === 'depth' ? `, or set depth.source${otherSource && ` to ${otherSource}`} for a camera without depth` : ''}.`,
  );
}

function infoFor(image: string, all: Topic[]): string {
  const stream = withoutTransport(image);
  const places = [stream, parentOf(stream), parentOf(parentOf(stream))].map((place) => `${place}/camera_info`);
  return places.find((place) => all.some(({ name, type }) => name === place && type === TYPES.info)) ?? places[1];
}

/** A TurtleBot 4 publishes only its camera's preview. */
function imagesIn(all: Topic[]): string[] {
  const names = all.filter(isReadable).map(({ name }) => name);
  const main = names.filter((name) => !isAuxiliaryImage(name));
  return main.some((name) => !isDepth(name))
    ? main
    : [...main, ...names.filter((name) => name.includes('/rgb/preview/'))];
}

/** A stereo camera's own left and right views do not count as separate cameras. */
const withoutStereoViews = (colors: string[]): string[] =>
  colors.filter(
    (name) =>
      !/\/(left|right)(_\w+)?\//.test(name) ||
      !colors.some((other) => other.startsWith(name.replace(/\/(left|right)(_\w+)?\/.*/, '/rgb/'))),
  );

export const hasDepthImage = (all: Topic[]): boolean =>
  all.some((topic) => isPicture(topic) && !isAuxiliaryImage(topic.name) && isDepth(withoutTransport(topic.name)));

/** `otherSource` is the depth.source to propose if there is no depth image. */
export function findCamera(
  all: Topic[],
  given: { image?: string; depth?: string },
  withDepth = true,
  otherSource?: string,
): Topics {
  const images = imagesIn(all);
  const colors = images.filter((name) => !isDepth(name) && withoutTransport(name) !== absoluteTopic(given.depth ?? ''));
  const colorTopic = (rectified: boolean): string =>
    given.image ? topicNamed('image', given.image, all) : onlyOne('image', withoutStereoViews(colors), all, rectified);
  const first = colorTopic(false);
  if (!withDepth) return { color: first, depth: '', colorInfo: infoFor(first, all), depthInfo: '' };
  // image_transport offers compressedDepth under every image, colour included.
  const colorStreams = [first, ...colors].map(withoutTransport);
  const nearest = best(
    images.filter((name) => isDepth(name) && !colorStreams.includes(withoutTransport(name))),
    (name) => sharedNameParts(name, first),
  );
  const aligned = best(nearest, (name) => /to_color|to_rgb|registered/.test(name));
  const depth = given.depth
    ? topicNamed('depth', given.depth, all)
    : onlyOne('depth', aligned, all, isRectifiedTopic(first), otherSource);
  const color = colorTopic(isRectifiedTopic(depth));
  return { color, depth, colorInfo: infoFor(color, all), depthInfo: infoFor(depth, all) };
}

/** Lists the other colour images, for when the camera was chosen automatically. */
export function otherCamerasNote(all: Topic[], { color, depth }: Topics): string | undefined {
  const colors = withoutStereoViews(imagesIn(all).filter((name) => !isDepth(name)));
  const others = onePerCamera('image', colors).filter((name) => ![color, depth].map(cameraOf).includes(cameraOf(name)));
  return others.length > 0 ? `${color} is used, not ${others.join(' or ')}; choose a camera with --image.` : undefined;
}
