import { expect, test } from 'vitest';
import { asPromptText } from '../../../src/core/language/words.ts';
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
