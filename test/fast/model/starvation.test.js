import { expect, test } from 'vitest';
import { starvationBetween } from '../../../src/model/starvation.ts';

const BEFORE = { totalMs: 500_000, idleMs: 300_000, modelMs: 40_000 };
const after = (idleMs, modelMs) => ({
  totalMs: BEFORE.totalMs + 10_000,
  idleMs: BEFORE.idleMs + idleMs,
  modelMs: BEFORE.modelMs + modelMs,
});

test('a model server that gets a small share of a full CPU is starved', () =>
  expect(starvationBetween(BEFORE, after(0, 1500))).toMatch(/starved.* 15% .*model\.url/));

test.each([
  ['fills the CPU itself', 0, 8000],
  ['leaves the CPU idle, as with a GPU', 6000, 1500],
  ['is on another machine', 0, 0],
  ['has just been restarted', 0, -39_000],
])('a model server that %s is not starved', (_, idleMs, modelMs) =>
  expect(starvationBetween(BEFORE, after(idleMs, modelMs))).toBeUndefined(),
);
