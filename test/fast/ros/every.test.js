import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { every } from '../../../src/ros/client/every.ts';

let lateMs;
beforeEach(() => {
  vi.useFakeTimers();
  lateMs = 0;
  const { setTimeout } = globalThis;
  vi.stubGlobal('setTimeout', (work, ms) => setTimeout(work, ms + lateMs));
});
afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

test('a timer keeps its rate although each call comes late', () => {
  const work = vi.fn();
  lateMs = 5;
  every(50, work);
  vi.advanceTimersByTime(10_010);
  expect(work).toHaveBeenCalledTimes(200);
});

test('a timer does not catch up in a burst after a stall', () => {
  const work = vi.fn();
  lateMs = 1000;
  every(50, work);
  lateMs = 0;
  vi.advanceTimersByTime(1100);
  expect(work).toHaveBeenCalledTimes(2);
});

test('a timer can be stopped from its own work', () => {
  const work = vi.fn(() => stop());
  const stop = every(50, work);
  vi.advanceTimersByTime(1000);
  expect(work).toHaveBeenCalledTimes(1);
});
