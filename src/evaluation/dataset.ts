// Finds labelled frame folders, and reads one.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, type PixelBox } from '../core/contracts/index.ts';
import { apply, invert, middleOf, project, radians } from '../core/geometry/index.ts';
import type { Camera, Pixel, Rigid, Vec3 } from '../core/geometry/index.ts';
import { nameOf } from '../core/language/index.ts';
import type { Settings } from '../io/config/settings.ts';
import { readFrameFolder } from '../io/frame-folder.ts';
import { FROM_DEPTH, readLabels, type Labels } from './labels.ts';

/** A thing in the base frame, or in the optical frame if the camera has no pose. */
export interface TrueThing {
  name: string;
  box: PixelBox;
  pixel: Pixel;
  position?: Vec3;
  size?: Vec3;
  velocity?: Vec3;
  occludedShare?: number;
}

export interface TrueScene {
  folder: string;
  /** `self-labelled`: by sidewise's own perception, which therefore agrees with it. */
  set: 'rendered' | 'real' | 'self-labelled';
  camera: Camera;
  baseFromOptical?: Rigid;
  gripperYawRad: number;
  /** Oldest first. */
  history: { folder: string; agoS: number }[];
  things: TrueThing[];
  swapped?: TrueScene;
}

const MAX_FOLDER_DEPTH = 4;
const MAX_THINGS = 8;

function labelledIn(folder: string, depth: number): string[] {
  if (existsSync(join(folder, 'objects.json'))) return [folder];
  if (depth === MAX_FOLDER_DEPTH) return [];
  const inside = readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .sort()
    .map((name) => join(folder, name));
  return inside
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((path) => labelledIn(path, depth + 1));
}

export function findScenes(paths: string[]): string[] {
  const found = paths.flatMap((path) => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
      throw new InputError(`There is no folder ${path}; give frame folders, or a folder that holds them.`);
    const folders = labelledIn(path, 0);
    if (folders.length === 0)
      throw new InputError(
        `${path} has no frame folder with an objects.json; label one, or make some with \`sidewise synth\`.`,
      );
    return folders;
  });
  return [...new Set(found)];
}

export const pixelOf = (
  { camera, baseFromOptical }: Pick<TrueScene, 'camera' | 'baseFromOptical'>,
  position: Vec3,
): Pixel | undefined => project(camera, baseFromOptical ? apply(invert(baseFromOptical), position) : position);

export function thingsOf({ objects, frame }: Labels, baseFromOptical?: Rigid): TrueThing[] {
  const named = objects.map((object) => ({ ...object, name: nameOf(object.name) }));
  function placed(point: Vec3): Vec3 | undefined {
    if (frame === 'base') return baseFromOptical && point;
    return baseFromOptical ? apply(baseFromOptical, point) : point;
  }
  return named
    .filter((a) => !a.note && named.every((b) => a === b || a.name !== b.name))
    .slice(0, MAX_THINGS)
    .map(({ name, box_xyxy, centre_m, surface_m, point_m, size_m, velocity_mps, occluded_share }) => {
      const given = centre_m ?? surface_m ?? point_m;
      return {
        name,
        box: box_xyxy,
        pixel: middleOf(box_xyxy),
        position: given ? placed(given) : undefined,
        size: size_m ?? undefined,
        velocity: velocity_mps ?? undefined,
        occludedShare: occluded_share ?? undefined,
      };
    });
}

export async function readScene(folder: string, settings: Settings, warn?: (text: string) => void): Promise<TrueScene> {
  const labels = readLabels(join(folder, 'objects.json'));
  const { capture, camera } = await readFrameFolder(folder, settings, warn);
  const baseFromOptical = capture.placement?.fixedFromOptical;
  // Only a simulator knows how many pixels of a thing are visible.
  const isRendered =
    labels.source === undefined
      ? labels.objects.some(({ visible_pixels }) => visible_pixels)
      : labels.source === 'rendered';
  const swappedFolder = join(folder, 'swapped');
  return {
    folder,
    set: isRendered ? 'rendered' : labels.source === FROM_DEPTH ? 'self-labelled' : 'real',
    camera,
    baseFromOptical,
    gripperYawRad: radians(labels.gripper_yaw_deg ?? 0),
    history: Object.entries(labels.history_s)
      .map(([name, agoS]) => ({ folder: join(folder, 'history', name), agoS }))
      .sort((a, b) => b.agoS - a.agoS),
    things: thingsOf(labels, baseFromOptical),
    swapped: existsSync(join(swappedFolder, 'objects.json'))
      ? await readScene(swappedFolder, settings, warn)
      : undefined,
  };
}
