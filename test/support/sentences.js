// The sets of sentences, and how each one is read.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isFault } from '../../src/core/contracts/fault.ts';
import { readSentence } from '../../src/core/language/sentence.ts';
import { ROOT } from './files.js';
import { settingsWith } from './world.js';

/** In the form of the sets, which do not give a hint's words. */
function asLabelled({ hint, destination, ...fields }, task) {
  const away = task?.avoid && /^away from the (.*)/.exec(hint ?? '')?.[1];
  const { x, y } = destination?.pose.position ?? {};
  return {
    ...fields,
    ...(away ? { avoid: away } : hint && { hint: true }),
    ...(destination && { destination: { frame: destination.header.frame_id.replace('_link', ''), x, y } }),
  };
}

/** `misread` gives a task that the sentence does not ask for. */
export function readSet(name) {
  const lines = readFileSync(join(ROOT, 'bench/sentences', `${name}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => {
    const { say, robot = 'mobile', task } = JSON.parse(line);
    const read = readSentence(say, settingsWith({ 'robot.kind': robot, 'frames.fixed': 'odom' }));
    if (isFault(read)) return { say, read: read.detail, verdict: task ? 'refused' : 'right' };
    return { say, read, verdict: isDeepStrictEqual(asLabelled(read, task), task) ? 'right' : 'misread' };
  });
}
