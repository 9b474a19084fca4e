// Whether the embedded model, in eight bits, answers as PyTorch does in float32.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ROOT } from '../../sim/shared.ts';
import { isFault, type Answer } from '../../src/core/contracts/index.ts';
import { median } from '../../src/core/geometry/arrays.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import type { Model, Prompt } from '../../src/model/client.ts';
import { openModel } from '../../src/model/model.ts';
import { knownSourceOf, PLAIN_MODEL } from '../../src/model/pins.ts';
import { note, type Line, type Workbench } from '../workbench.ts';
import { usualQuestions } from './usual-questions.ts';

const MIN_SHARE = 0.97;

async function startPyTorch(): Promise<{ url: string; stop(): void }> {
  const words = ['train', 'serve', '--float32', '--port', '0', knownSourceOf(PLAIN_MODEL)!];
  const server = spawn(join(ROOT, 'run'), words, { stdio: ['ignore', 'pipe', 'inherit'] });
  for await (const line of createInterface(server.stdout)) {
    const [, url] = /model\.url=(\S+)/.exec(line) ?? [];
    if (url) return { url, stop: () => void server.kill() };
  }
  throw new Error('`./run train serve` did not start.');
}

async function answerOf(model: Model, prompt: Prompt): Promise<Answer> {
  const reply = await model.ask(prompt, new AbortController().signal);
  if (isFault(reply)) throw new Error(reply.detail);
  return reply;
}

/** How far the log-odds between the reference's two likeliest first tokens are off. */
function errorOf(answer: Answer, reference: Answer): number {
  const [best, next] = reference.tokens[0].top;
  const logprobOf = (wanted: string): number =>
    answer.tokens[0].top.find(({ token }) => token === wanted)?.logprob ?? -Infinity;
  return Math.abs(logprobOf(best.token) - logprobOf(next.token) - (best.logprob - next.logprob));
}

export async function* agreement(workbench: Workbench): AsyncGenerator<Line> {
  const { first = 0, count } = workbench.flags;
  const questions = (await usualQuestions(first)).slice(0, count);
  const embedded = await workbench.embedded();
  const server = await startPyTorch();
  const { model: options } = settingsFrom({
    'model.api': 'chat-completions',

    'model.url': server.url,
  });
  const pyTorch = openModel(options, () => {}, console.error);
  const errors: number[] = [];
  let same = 0;
  try {
    for (const question of questions) {
      const answer = await answerOf(embedded, question);
      const reference = await answerOf(pyTorch, question);
      errors.push(errorOf(answer, reference));
      if (answer.text === reference.text) same++;
      else note(`${question.frame}: ${question.text} "${answer.text.trim()}", not "${reference.text.trim()}"`);
    }
  } finally {
    server.stop();
  }
  yield {
    what: 'The same answer as PyTorch in float32, about real and rendered frames',
    measured: `${same} of ${questions.length}; the log-odds are ${median(errors).toFixed(2)} off at the median, and ${Math.max(...errors).toFixed(2)} at most`,
    target: `at least ${100 * MIN_SHARE}%`,
    held: same >= MIN_SHARE * questions.length,
  };
}
