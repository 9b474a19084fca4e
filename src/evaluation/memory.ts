// The memory of a labelled scene: what the real tracker makes of its frames.
import { Engine } from '../core/engine.ts';
import { overlapOf, toNs, uprightOf, type Rigid, type Upright } from '../core/geometry/index.ts';
import { memoryBlock, type Remembered } from '../core/prompts/index.ts';
import { isMoving, type Motion } from '../core/tracking/index.ts';
import type { Parameters } from '../io/config/schema.ts';
import { settingsOf, type Settings } from '../io/config/settings.ts';
import { readFrameFolder } from '../io/frame-folder.ts';
import { eventOf, Observer } from '../runtime/observer.ts';
import type { TrueScene } from './dataset.ts';

export const NOW_NS = toNs(1000);
const MIN_BOX_OVERLAP = 0.3;

/** An engine that has seen the scene's history and its last frame. */
export async function watch(scene: TrueScene, parameters: Parameters): Promise<{ engine: Engine; settings: Settings }> {
  // The engine runs as an arm: for a mobile robot, it would change the side where there is no room.
  const base = scene.baseFromOptical ? 'base_link' : 'auto';
  const settings = settingsOf({ ...parameters, 'robot.kind': 'arm', 'frames.base': base, 'frames.fixed': '' });
  const engine = new Engine(settings);
  const observer = new Observer();
  for (const { folder, agoS } of [...scene.history, { folder: scene.folder, agoS: 0 }]) {
    const atNs = NOW_NS - toNs(agoS);
    const { capture } = await readFrameFolder(folder, settings);
    engine.step({ ...eventOf(await observer.observe({ ...capture, stampNs: atNs }, settings)), atNs });
  }
  return { engine, settings };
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

/**
 * Only the names come from the labels, so that every model gets the same block, however well it finds things.
 * With the `names` of another scene, the block is a wrong one for that scene.
 */
export async function trackedMemory(scene: TrueScene, parameters: Parameters, names: string[]): Promise<string> {
  const world = (await watch(scene, parameters)).engine.world;
  if (!world) return '';
  const things = scene.things.slice(0, names.length).map(({ box }, i) => {
    const overlaps = world.tracks.map(({ id }) =>
      world.visible.has(id) ? overlapOf(world.visible.get(id)!.pixelBox, box) : 0,
    );
    return { name: names[i], track: world.tracks[overlaps.indexOf(Math.max(MIN_BOX_OVERLAP, ...overlaps))] };
  });
  return blockFor(world.frame.fixedFromOptical, things);
}
