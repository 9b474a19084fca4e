// The default model, without its LoRA, in llama.cpp's server, which batches the questions of its slots.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { progressBar } from '../../src/cli/output.ts';
import { cacheFolder } from '../../src/model/hub.ts';
import { exportGguf } from '../../src/model/import/import.ts';
import { knownSourceOf, PLAIN_MODEL } from '../../src/model/pins.ts';
import { freePort } from '../../src/model/server.ts';

/** A memory block, a picture and a question fit in this. */
const TOKENS_PER_SLOT = 1024;

async function ggufFiles(): Promise<string[]> {
  const folder = join(cacheFolder(), 'gguf', PLAIN_MODEL);
  const files = ['model.gguf', 'projector.gguf'].map((file) => join(folder, file));
  const job = { source: knownSourceOf(PLAIN_MODEL)!, progress: progressBar(), signal: new AbortController().signal };
  return files.every((file) => existsSync(file)) ? files : exportGguf(job, folder, () => {});
}

export async function startLlamaServer(slots: number): Promise<{ url: string; stop(): Promise<void> }> {
  const [model, projector] = await ggufFiles();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const flags = [
    ['--model', model, '--mmproj', projector, '--no-jinja', '--chat-template', 'smolvlm'],
    ['--parallel', `${slots}`, '--ctx-size', `${slots * TOKENS_PER_SLOT}`],
    ['--host', '127.0.0.1', '--port', `${port}`, '--log-verbosity', '1'],
  ].flat();
  // In a real fleet it has cores of its own, and takes none from the nodes.
  const child = spawn('nice', ['-n', '5', 'llama-server', ...flags], { stdio: ['ignore', 'ignore', 'inherit'] });
  const closed = once(child, 'close');
  const isReady = async (): Promise<boolean> => (await fetch(`${url}/health`).catch(() => undefined))?.ok ?? false;
  while (!(await isReady())) {
    if ((child.exitCode ?? child.signalCode) !== null) throw new Error('llama-server did not start; see above.');
    await sleep(200);
  }
  return {
    url,
    async stop() {
      child.kill('SIGKILL');
      await closed;
    },
  };
}
