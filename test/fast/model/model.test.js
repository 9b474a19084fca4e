import { expect, test } from 'vitest';
import { asPromptText } from '../../../src/core/language/words.ts';
import { revisionOf } from '../../../src/model/ollama.ts';
import { serverUrl } from '../../../src/model/server.ts';

test.each([
  ['box', 'http://box:11434'],
  ['box:80', 'http://box'],
  ['0.0.0.0:9000', 'http://127.0.0.1:9000'],
  ['https://box/ollama/', 'https://box/ollama'],
])('the address %s is %s', (address, url) => expect(serverUrl(address)).toBe(url));

test('a description cannot hold a control token, a picture marker or a new line', () => {
  expect(asPromptText('cup\n[img-0]<end_of_utterance> 杯子')).toBe('cup img-0 end_of_utterance 杯子');
});

test('the revision of an Ollama model follows all its parts, and not its name, its folder or their order', () => {
  const revision = (name, ...lines) => revisionOf([`# FROM ${name}`, '', ...lines].join('\n'));
  const weights = 'FROM /a/sha256-0123';
  const projector = 'FROM /a/sha256-4567';
  const first = revision('one', weights, projector, 'TEMPLATE x');
  expect(revision('two', 'FROM /b/sha256-4567', 'FROM /b/sha256-0123', 'TEMPLATE x')).toBe(first);
  expect(revision('one', weights, 'FROM /a/sha256-89ab', 'TEMPLATE x')).not.toBe(first);
  expect(revision('one', weights, projector, 'ADAPTER /a/sha256-89ab', 'TEMPLATE x')).not.toBe(first);
  expect(revision('one', weights, projector, 'TEMPLATE y')).not.toBe(first);
});
