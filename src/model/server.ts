// Finds an Ollama server, or starts a private one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../core/contracts/fault.ts';

export interface Server {
  url: string;
  /** This process started it, on a port that no other client knows. */
  isPrivate: boolean;
  /** False once a server that this process started has ended. */
  running(): boolean;
  stop(): Promise<void>;
}

const START_LIMIT_MS = 30_000;
const STOP_LIMIT_MS = 500;
const COMMAND_NOT_FOUND = 127;
// Descriptor 3 closes when this process ends, even by a crash. The subshell then kills the server and its runners.
// Nice 5 gives priority to frames and goals. At nice 10, its four spinning threads almost stop on a busy machine.
const GUARDED_SERVE = '(read _ <&3; kill -KILL 0) 2>/dev/null & exec nice -n 5 ollama serve 3<&-';

/** Reads an address as Ollama's own client does: the port is 11434 unless a scheme is given. */
export function serverUrl(address: string): string {
  const hasScheme = address.includes('://');
  const url = URL.parse(hasScheme ? address : `http://${address.replace(/^:/, '127.0.0.1:')}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.password || url.username) {
    throw new InputError('The model server’s address must look like http://host:11434, with no user or password.');
  }
  if (!hasScheme && !/:\d+(\/|$)/.test(address)) url.port = '11434';
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  return url.href.replace(/\/$/, '');
}

const answers = (url: string): Promise<boolean> =>
  fetch(`${url}/api/version`, { signal: AbortSignal.timeout(2000) }).then(
    (response) => response.ok,
    () => false,
  );

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

export async function startServer(signal: AbortSignal, triedUrl?: string): Promise<Server> {
  const host = `127.0.0.1:${await freePort()}`;
  const child = spawn('/bin/sh', ['-c', GUARDED_SERVE], {
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    env: { ...process.env, OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1', OLLAMA_NOPRUNE: '1' },
  });
  let lastLine = '';
  child.stderr!.on('data', (chunk: Buffer) => (lastLine = chunk.toString().trim().split('\n').at(-1)!));
  const exited = once(child, 'exit').finally(() => child.stdio[3]!.destroy());
  const closed = once(child, 'close');
  const server: Server = {
    url: `http://${host}`,
    isPrivate: true,
    running: () => child.exitCode === null && child.signalCode === null,
    async stop() {
      child.kill('SIGTERM');
      await Promise.race([exited, sleep(STOP_LIMIT_MS, undefined, { ref: false })]);
      child.stdio[3]!.destroy();
      await closed;
    },
  };

  for (const deadline = performance.now() + START_LIMIT_MS; performance.now() < deadline; await sleep(50)) {
    if (signal.aborted || !server.running()) break;
    if (await answers(server.url)) return server;
  }
  await server.stop();
  throw new InputError(
    child.exitCode === COMMAND_NOT_FOUND
      ? `No Ollama answers${triedUrl ? ` at ${triedUrl}` : ''} and there is no \`ollama\` on PATH; install it, or set model.url.`
      : `Ollama did not start (${lastLine}); try \`ollama serve\` by hand, or set model.url.`,
  );
}

export async function findServer(configuredUrl: string, signal: AbortSignal): Promise<Server> {
  const url = serverUrl(configuredUrl || process.env.OLLAMA_HOST || '127.0.0.1');
  if (configuredUrl || (await answers(url)))
    return { url, isPrivate: false, running: () => true, stop: () => Promise.resolve() };
  return startServer(signal, url);
}
