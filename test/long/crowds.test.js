// Among recorded pedestrians, in the closed loop.
import { expect, test } from 'vitest';
import { crossing, peopleDrivenInto } from '../../sim/rooms/crowd.ts';
import { driveThrough } from '../../sim/rooms/drive.ts';
import { noShared } from '../../sim/shared.ts';

test.skipIf(noShared).each(['sensor', 'scan'])(
  'the robot crosses a crowded square, with depth.source %s',
  async (source) => {
    const room = crossing(11);
    const { verdict, trail } = await driveThrough(room, {
      parameters: { 'depth.source': source, 'side.rules': 'keep right' },
    });
    expect([verdict, peopleDrivenInto(room, trail)]).toEqual(['reached', 0]);
  },
);
