// Loaded into a node under test: notes when things happen in it, on descriptor 3. It changes nothing.
import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import { isFault } from '../../src/core/contracts/fault.ts';
import { Engine, type Step } from '../../src/core/engine.ts';
import { stampToNs } from '../../src/core/geometry/time.ts';
import { LiveLoop } from '../../src/runtime/live.ts';
import { Outputs } from '../../src/ros/outputs/outputs.ts';

/** `value` is the stamp of an image, a transform or the frame behind a goal; for a tick or sweeps, how many were used so far; for a map, the CPU time that taking it cost at most. */
export type Happening = [
  kind: 'image' | 'tf' | 'map' | 'tick' | 'sweeps' | 'goal' | 'answer' | 'failure' | 'side',
  atMs: number,
  value: number,
];

// A model's process must not load this too: its descriptor 3 is its channel to the node.
delete process.env.NODE_OPTIONS;

const happenings: Happening[] = [];
const note = (kind: Happening[0], value: number): number => happenings.push([kind, Date.now(), value]);
const toMs = (stampNs: bigint): number => Number(stampNs / 1_000_000n);
const { receive, tick } = Object.getOwnPropertyDescriptors(LiveLoop.prototype);
const { publishGoal } = Object.getOwnPropertyDescriptors(Outputs.prototype);
const { step } = Object.getOwnPropertyDescriptors(Engine.prototype);
let frameStampNs = 0n;
let sweepsUsed = 0;
let hadSide = false;
let lastUsage: NodeJS.CpuUsage | undefined;

function cpuMsSinceLastInput(): number {
  const { user, system } = process.threadCpuUsage(lastUsage);
  return (user + system) / 1000;
}

Engine.prototype.step = function (event): Step {
  if (event.kind === 'measured') sweepsUsed++;
  if (event.kind === 'replied' && event.reply.kind === 'answer') note('answer', 0);
  if (event.kind === 'replied' && isFault(event.reply)) note('failure', 0);
  const result: Step = step.value!.call(this, event);
  const hasSide = result.decision.image_side !== '';
  if (hasSide && !hadSide) note('side', 0);
  hadSide = hasSide;
  return result;
};
LiveLoop.prototype.receive = function (input): void {
  if (input.kind === 'image' && input.stream === 'color') note('image', toMs(stampToNs(input.image.header.stamp)));
  if (input.kind === 'tf' && !input.isStatic) note('tf', toMs(stampToNs(input.transforms[0].header.stamp)));
  if (input.kind === 'map') note('map', cpuMsSinceLastInput());
  lastUsage = process.threadCpuUsage();
  receive.value!.call(this, input);
};
LiveLoop.prototype.tick = function (): void {
  tick.value!.call(this);
  frameStampNs = this.engine.world?.frame.stampNs ?? 0n;
  note('tick', this.framesUsed);
  note('sweeps', sweepsUsed);
};
Outputs.prototype.publishGoal = function (): boolean {
  const published = publishGoal.value!.call(this);
  if (published) note('goal', toMs(frameStampNs));
  return published;
};

if (isMainThread) setInterval(() => writeSync(3, `${JSON.stringify(happenings.splice(0))}\n`), 250).unref();
