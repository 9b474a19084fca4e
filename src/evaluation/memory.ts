// The memory of a labelled scene: what the real tracker makes of its frames.
import { asksFromBase, type PixelBox, type Profile, type Rgb } from '../core/contracts/index.ts';
import { Engine } from '../core/engine.ts';
import { cornersOf, maxBy, overlapOf, toNs, uprightOf, type Rigid, type Upright } from '../core/geometry/index.ts';
import type { WorldModel } from '../core/mapping/index.ts';
import { baseQuestionOf, memoryBlock, type Remembered } from '../core/prompts/index.ts';
import { isMoving, partTrackOf, type Motion, type Track } from '../core/tracking/index.ts';
import type { Parameters } from '../io/config/schema.ts';
import { settingsOf, type Settings } from '../io/config/settings.ts';
import { readFrameFolder } from '../io/frame-folder.ts';
import { eventOf, Observer } from '../runtime/observer.ts';
import type { TrueScene } from './dataset.ts';

export const NOW_NS = toNs(1000);
const MIN_BOX_OVERLAP = { loose: 0.3, still: 0.5 };

/** An engine that has seen the scene's history and its last frame. */
export async function watch(
  scene: TrueScene,
  parameters: Parameters,
): Promise<{ engine: Engine; settings: Settings; image: Rgb }> {
  // The engine runs as an arm: for a mobile robot, it would change the side where there is no room.
  const base = scene.baseFromOptical ? 'base_link' : 'auto';
  const settings = settingsOf({ ...parameters, 'robot.kind': 'arm', 'frames.base': base, 'frames.fixed': '' });
  const engine = new Engine(settings);
  const observer = new Observer();
  async function show(folder: string, agoS: number): Promise<Rgb> {
    const atNs = NOW_NS - toNs(agoS);
    const { capture, image } = await readFrameFolder(folder, settings);
    engine.step({ ...eventOf(await observer.observe({ ...capture, stampNs: atNs }, settings)), atNs });
    return image;
  }
  for (const { folder, agoS } of scene.history) await show(folder, agoS);
  return { engine, settings, image: await show(scene.folder, 0) };
}

export const uprightFor = (baseFromOptical: Rigid): Upright => uprightOf(baseFromOptical, [1, 0, 0]);

/** What moves comes first, as in the node. */
export function blockFor(baseFromOptical: Rigid, things: Remembered<Motion>[]): string {
  const rankOf = ({ track }: Remembered<Motion>): number => (track && isMoving(track) ? 0 : 1);
  return memoryBlock(
    things.toSorted((a, b) => rankOf(a) - rankOf(b)),
    uprightFor(baseFromOptical),
    NOW_NS,
  );
}

/** As in the node, a still thing that is only a part of a track, or has none, is measured and gets its own. */
function trackAt(box: PixelBox, world: WorldModel, image: Rgb): Track | undefined {
  const { tracks, visible, observation, frame } = world;
  const overlapWith = ({ id }: Track): number => (visible.has(id) ? overlapOf(visible.get(id)!.pixelBox, box) : 0);
  const near = tracks.filter((track) => overlapWith(track) >= MIN_BOX_OVERLAP.loose);
  const best = near.length > 0 ? maxBy(near, overlapWith) : undefined;
  if (best && (isMoving(best) || overlapWith(best) >= MIN_BOX_OVERLAP.still)) return best;
  const segment = observation.measure({ box, corners: cornersOf(box) }, [], { frame, image });
  return segment ? partTrackOf(0, segment, observation) : best;
}

/** What the tracker holds of a scene's things. */
export interface TrackedMemory {
  fixedFromOptical: Rigid;
  things: Remembered[];
}

/**
 * Only the names come from the labels, so that every model gets the same memory, however well it finds things.
 * With the `names` of another scene, the memory is a wrong one for that scene.
 */
export async function trackedMemory(
  scene: TrueScene,
  parameters: Parameters,
  names: string[],
): Promise<TrackedMemory | undefined> {
  const { engine, image } = await watch(scene, parameters);
  const { world } = engine;
  if (!world) return undefined;
  const things = scene.things
    .slice(0, names.length)
    .map(({ box }, i) => ({ name: names[i], track: trackAt(box, world, image) }));
  return { fixedFromOptical: world.frame.fixedFromOptical, things };
}

/** The block that the node would give this model for the side of two things. The robot stands at the camera. */
export function blockAbout(pair: string[], { fixedFromOptical, things }: TrackedMemory, profile: Profile): string {
  const [target, obstacle] = pair.map((wanted) => things.find(({ name }) => name === wanted));
  if (!asksFromBase(profile) || !target?.track || !obstacle?.track) return blockFor(fixedFromOptical, things);
  const places = { baseAt: fixedFromOptical.translation, obstacleAt: obstacle.track.box.centre };
  return baseQuestionOf({ ...places, stampNs: NOW_NS, target, obstacle, memory: things }).context!;
}
