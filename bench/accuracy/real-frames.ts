// The labelled real frames, and an engine that has seen one.
import { labelledSet, readJson, shared } from '../../sim/shared.ts';
import { objectsIn, ROOMS } from '../../sim/truth.ts';
import type { PixelBox } from '../../src/core/contracts/images.ts';
import type { Engine } from '../../src/core/engine.ts';
import type { LabelledObject } from '../../src/evaluation/labels.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { readFrameFolder } from '../../src/io/frame-folder.ts';
import { engineAfter } from '../still-frame.ts';
import type { Workbench } from '../workbench.ts';

const inRooms = (rooms: string[]): string[] => rooms.map((room) => `rooms/${room}`);

/** No weight or threshold may be chosen on a held-out set. */
export const FRAMES = {
  rooms: { tuned: inRooms(ROOMS.tuned), heldOut: inRooms(ROOMS['held out']) },
  tables: {
    tuned: ['franka-table/00', 'tote/camera-0', 'tidy-tables/00', 'tidy-tables/02', 'tidy-tables/04'],
    heldOut: ['franka-table/01', 'tote/camera-1', 'ycb-video/000629', 'tidy-tables/01', 'tidy-tables/03'],
  },
};

/** For the frames that come with no labels. */
const BOXES = readJson<Partial<Record<string, Record<string, PixelBox>>>>(labelledSet('tidy-table-labels.json'));

export const isRoom = (frame: string): boolean => frame.startsWith('rooms');

export function labelsOf(frame: string): LabelledObject[] {
  const boxes = BOXES[frame];
  return boxes ? Object.entries(boxes).map(([name, box]) => ({ name, box_xyxy: box })) : objectsIn(`real/${frame}`);
}

export async function engineFor(frame: string, workbench: Workbench): Promise<Engine> {
  const parameters = { 'robot.kind': isRoom(frame) ? 'mobile' : 'arm', ...(await workbench.realParameters()) };
  const { capture } = await readFrameFolder(shared('real', frame), settingsFrom(parameters));
  const base = capture.placement ? 'base_link' : 'auto';
  return engineAfter(capture, settingsFrom({ ...parameters, 'frames.base': base }));
}
