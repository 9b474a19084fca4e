// The worlds of BARN, the Benchmark for Autonomous Robot Navigation, with its robot and its rules.
import { pinhole } from '../../src/core/geometry/camera.ts';
import { seededRandom } from '../../src/core/geometry/random.ts';
import { parseDestination } from '../../src/io/config/tasks.ts';
import { readJson, shared } from '../shared.ts';
import type { Part } from '../solids.ts';
import type { Room } from './room.ts';

const JACKAL = { frontM: 0.21, backM: 0.21, halfWidthM: 0.165 };
const PITCH_M = 0.15;
const COLUMNS = 30;
/** In BARN's own frame. The robot faces along y there. */
const START = { x: -2.25, y: 3 };
const FIRST_CYLINDER = { x: -4.425, y: 0.075 };

function cylindersIn(rows: number[]): Part[] {
  return rows.flatMap((bits, row) =>
    [...Array(COLUMNS).keys()]
      .filter((column) => (bits >> column) & 1)
      .map((column): Part => ({
        name: 'cylinder',
        shape: 'cylinder',
        centre: [FIRST_CYLINDER.y + PITCH_M * row - START.y, START.x - FIRST_CYLINDER.x - PITCH_M * column, 0.25],
        size: [PITCH_M, PITCH_M, 0.5],
      })),
  );
}

export function barnRooms(): Room[] {
  return Object.entries(readJson<Record<string, number[]>>(shared('benchmarks/barn/worlds.json'))).map(
    ([number, rows]) => ({
      family: 'barn',
      seed: Number(number),
      random: seededRandom(Number(number)),
      task: { destination: parseDestination('10,0,odom') },
      destination: [10, 0],
      bounds: [-3.5, -2.5, 11, 2.5],
      solids: cylindersIn(rows),
      pits: [],
      walkers: [],
      mount: { position: [0.1, 0, 0.4], pitch: 10 },
      camera: pinhole(160, 120, 87),
      rectangle: JACKAL,
      hasInertia: true,
      framePeriodS: 0.1,
      odometry: { distance: 0.01, turn: 0.01, radPerM: 0.003 },
      limits: { totalS: 100, toDestinationM: 1 },
    }),
  );
}
