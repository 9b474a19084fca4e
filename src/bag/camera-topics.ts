// Finds a camera among a list of topics, by type and name.
import { InputError } from '../contracts/fault.ts';
import type { Topics } from '../sensing/intake.ts';
import { TYPES } from './cdr.ts';
import type { Topic } from './storage.ts';

export const isCompressedTopic = (name: string): boolean => /\/compressed(Depth)?$/.test(name);

const withoutTransport = (name: string): string => name.replace(/\/compressed(Depth)?$/, '');
const parentOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf('/')));
const isDepth = (name: string): boolean => /compressedDepth$|depth(?!_?cam|_?sensor|ai)|\/stereo\/image/i.test(name);
const isNoCamera = (name: string): boolean =>
  /\/(infra\d?|(left_|right_)?ir|confidence|disparity|debug_image|preview)(\/|$)/.test(name);

function sharedSteps(a: string, b: string): number {
  const [first, second] = [a.split('/'), b.split('/')];
  const differs = first.findIndex((step, i) => step !== second[i]);
  return differs < 0 ? first.length : differs;
}

/** Those with the highest score. */
function best(names: string[], score: (name: string) => number | boolean): string[] {
  const highest = Math.max(...names.map((name) => Number(score(name))));
  return names.filter((name) => Number(score(name)) === highest);
}

function pick(
  what: 'image' | 'depth',
  candidates: string[],
  given: string | undefined,
  images: string[],
  all: Topic[],
): string {
  if (given) {
    const name = given.startsWith('/') ? given : `/${given}`;
    const found =
      images.find((one) => one === given || one === name) ?? images.find((one) => withoutTransport(one) === name);
    if (found) return found;
    throw new InputError(
      `There are no images on ${given}; give --${what} one of ${images.join(', ') || 'the topics, once there are any'}.`,
    );
  }
  // Raw, rectified and compressed forms of one stream share a parent.
  const streams = [
    ...Map.groupBy(candidates, (name) => parentOf(withoutTransport(name)) || withoutTransport(name)).values(),
  ];
  const choices = streams.map(
    (forms) => best(forms, (name) => 2 * Number(!isCompressedTopic(name)) + Number(name.endsWith('Depth')))[0],
  );
  if (choices.length === 1) return choices[0];
  const kind = what === 'image' ? 'colour' : 'depth';
  if (choices.length > 1)
    throw new InputError(
      `There are ${choices.length} ${kind} cameras: ${choices.join(', ')}; choose one with --${what}.`,
    );
  const present =
    all
      .slice(0, 30)
      .map(({ name }) => name)
      .join(', ') + (all.length > 30 ? ' …' : '');
  throw new InputError(
    `There is no ${kind} image among the topics (${present || 'none'}); name it with --${what} if it is there${what === 'depth' ? ', or set depth.source for a camera without' : ''}.`,
  );
}

function infoFor(image: string, all: Topic[]): string {
  const stream = withoutTransport(image);
  const places = [stream, parentOf(stream), parentOf(parentOf(stream))].map((place) => `${place}/camera_info`);
  return places.find((place) => all.some(({ name, type }) => name === place && type === TYPES.info)) ?? places[1];
}

export function findCamera(all: Topic[], given: { image?: string; depth?: string }, withDepth = true): Topics {
  const images = all.filter(({ type }) => type === TYPES.image || type === TYPES.compressed).map(({ name }) => name);
  const colors = images.filter((name) => !isDepth(name) && !isNoCamera(name));
  // A stereo camera's own left and right views are not further cameras.
  const main = colors.filter(
    (name) =>
      !/\/(left|right)(_\w+)?\//.test(name) ||
      !colors.some((other) => other.startsWith(name.replace(/\/(left|right)(_\w+)?\/.*/, '/rgb/'))),
  );
  const color = pick('image', main, given.image, images, all);
  if (!withDepth) return { color, depth: '', colorInfo: infoFor(color, all), depthInfo: '' };
  // image_transport offers compressedDepth under every image, colour included.
  const colorStreams = [color, ...colors].map(withoutTransport);
  const nearest = best(
    images.filter((name) => isDepth(name) && !isNoCamera(name) && !colorStreams.includes(withoutTransport(name))),
    (name) => sharedSteps(name, color),
  );
  const depth = pick(
    'depth',
    best(nearest, (name) => /to_color|registered/.test(name)),
    given.depth,
    images,
    all,
  );
  return { color, depth, colorInfo: infoFor(color, all), depthInfo: infoFor(depth, all) };
}

/** The global TF topics, and those of the camera's own namespace. */
export function findTf(all: Topic[], { color }: Topics): string[] {
  const names = all.filter(({ type }) => type === TYPES.tf).map(({ name }) => name);
  const own = names.filter((name) => color.startsWith(`${parentOf(name)}/`));
  return own.length > 0 ? own : names;
}
