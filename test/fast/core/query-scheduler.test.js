import { expect, test } from 'vitest';
import { fault } from '../../../src/core/contracts/fault.ts';
import { IDENTITY } from '../../../src/core/geometry/rigid.ts';
import { InquiryFailed } from '../../../src/core/prompts/choice.ts';
import { QueryScheduler } from '../../../src/core/prompts/query-scheduler.ts';

const FRAME = { stampNs: 0n, fixedFromBase: IDENTITY, fixedFromOptical: IDENTITY };
const DOWN = fault('model_unavailable', 'It is down.');
const LANES = {
  encoder: { question: { kind: 'search' }, reply: { kind: 'regions', regions: [] } },
  vlm: { question: { kind: 'model' }, reply: { kind: 'answer', text: 'Yes', tokens: [] } },
};

function* askForever(question) {
  for (;;) if ((yield question) === DOWN) throw new InquiryFailed(DOWN);
}

test.each([
  ['encoder', 'vlm'],
  ['vlm', 'encoder'],
])('a failure of the %s is cleared by its own next reply, and not by one of the %s', (failing, other) => {
  const scheduler = new QueryScheduler();
  function askAndReply(lane, reply = LANES[lane].reply) {
    scheduler.start(askForever(LANES[lane].question), FRAME, 0n, lane);
    scheduler.reply(scheduler.takeOutbox().ask.id, reply, 0n);
    scheduler.cancelLane(lane);
  }
  askAndReply(failing, DOWN);
  askAndReply(other);
  expect(scheduler.failure).toBe(DOWN);
  askAndReply(failing);
  expect(scheduler.failure).toBeUndefined();
});

test('an inquiry in the background gives way to any other, and its failure is no status', () => {
  const scheduler = new QueryScheduler();
  scheduler.startInBackground(askForever(LANES.encoder.question), FRAME, 0n);
  const { ask } = scheduler.takeOutbox();
  expect(scheduler.busy).toBe(false);
  scheduler.start(askForever(LANES.encoder.question), FRAME, 0n, 'encoder');
  expect(scheduler.takeOutbox().cancel).toBe(ask.id);
  expect(scheduler.startInBackground(askForever(LANES.encoder.question), FRAME, 0n)).toBeUndefined();

  scheduler.cancel();
  scheduler.startInBackground(askForever(LANES.encoder.question), FRAME, 0n);
  scheduler.reply(scheduler.takeOutbox().ask.id, DOWN, 0n);
  expect(scheduler.failure).toBeUndefined();
  expect(scheduler.mayStart(0n, 'encoder')).toBe(true);
  expect(scheduler.startInBackground(askForever(LANES.encoder.question), FRAME, 0n)).toBeUndefined();
});
