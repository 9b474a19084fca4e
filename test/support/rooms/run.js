// One seeded room from start to verdict.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { detourOf, driveThrough, roomOf } from './drive.js';
import { pictureOfRun } from './picture.js';
import { gapToAny, partsOf } from './truth.js';

const PICTURES = join(import.meta.dirname, '../../../out/rooms');

/** Whether the place that `blocked` gives is at the thing that closes the side. */
function namesBlocker({ room, engine }) {
  const blockers = [...partsOf(room, room.blocker), ...room.pits];
  return engine.blockers.some(([x, y]) => gapToAny(blockers, x, y) < 0.2);
}

export async function runRoom(seed, { kind = '', parameters = {}, onStep = (_run) => {} } = {}) {
  const room = roomOf(seed, kind);
  const { isClosed } = room;
  const run = await driveThrough(room, { parameters, onStep, restS: isClosed ? 4 : undefined });
  const { verdict, timeS, stepsMs, decision } = run;
  const wentWell = isClosed ? verdict === 'gave up: blocked' && namesBlocker(run) : verdict === 'reached';
  if (!wentWell) {
    mkdirSync(PICTURES, { recursive: true });
    writeFileSync(join(PICTURES, `${room.family.replaceAll(' ', '-')}-${seed}.png`), pictureOfRun(run));
  }
  const detour = verdict === 'reached' && !room.needsSearch && !room.destination ? detourOf(run) : undefined;
  return { family: room.family, verdict, wentWell, detail: decision.detail, detour, timeS, stepsMs };
}
