// The side for pairs of labelled things, with the real models. `model_side` is the model's own answer.
import type { Decision } from '../../src/core/contracts/messages.ts';
import { shared } from '../../sim/shared.ts';
import { frankaPairs, MOUNTS, mountTruth, roomPairs, ROOMS, type Pair } from '../../sim/truth.ts';
import type { Line, Workbench } from '../workbench.ts';
import { ask, robotIn, sideLine, type SideTarget } from './ask.ts';
import { sampleOf } from './cases.ts';

type Case = { frame: string; pair: Pair };

interface Place {
  name: string;
  /** Of `side`, over both halves. Depth decides it where it can. */
  minRight: number;
  halves: { half: string; cases: () => Case[]; modelSide: SideTarget }[];
}

const onTable = (frame: string): Case[] =>
  frankaPairs(frame).map((pair) => ({ frame: `real/franka-table/${frame}`, pair }));
const inRooms = (rooms: string[]): Case[] =>
  rooms.flatMap((room) => roomPairs(room).map((pair) => ({ frame: `real/rooms/${room}`, pair })));

const PLACES: Place[] = [
  {
    name: 'the Franka table',
    minRight: 89,
    halves: [
      { half: 'tuned', cases: () => onTable('00'), modelSide: { minRight: 48, maxWrong: 1 } },
      { half: 'held out', cases: () => onTable('01'), modelSide: { minRight: 47, maxWrong: 1 } },
    ],
  },
  {
    name: 'real rooms',
    minRight: 62,
    halves: [
      { half: 'tuned', cases: () => inRooms(ROOMS.tuned), modelSide: { minRight: 40, maxWrong: 1 } },
      { half: 'held out', cases: () => inRooms(ROOMS['held out']), modelSide: { minRight: 27, maxWrong: 1 } },
    ],
  },
];

function decide(workbench: Workbench, cases: Case[]): Decision[] {
  return [...Map.groupBy(cases, ({ frame }) => frame)].flatMap(([frame, some]) => {
    const tasks = some.map(({ pair }) => pair);
    return ask(workbench, shared(frame), tasks, [`robot.kind=${robotIn(frame)}`]);
  });
}

export async function* sides(workbench: Workbench): AsyncGenerator<Line> {
  await workbench.oracle();
  for (const { name, minRight, halves } of PLACES) {
    const both: Decision[] = [];
    for (const { half, cases, modelSide } of halves) {
      const decisions = decide(workbench, sampleOf(cases(), workbench.flags.count));
      yield sideLine(`${name}, ${half}`, 'model_side', decisions, cases().length, modelSide);
      both.push(...decisions);
    }
    yield sideLine(name, 'side', both, halves.flatMap(({ cases }) => cases()).length, { minRight, maxWrong: 0 });
  }
}

export async function* mounts(workbench: Workbench): AsyncGenerator<Line> {
  await workbench.oracle();
  const decisions = sampleOf(MOUNTS, workbench.flags.count).flatMap((mount) => {
    const { task, side } = mountTruth(mount);
    return ask(workbench, shared('simulated', mount), [{ ...task, id: side }], ['side.source=model']);
  });
  yield sideLine('simulated mounts', 'model_side', decisions, MOUNTS.length, { minRight: MOUNTS.length, maxWrong: 0 });
}
